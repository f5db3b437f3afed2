"""The tables of the ClinVar page, and their filters."""

import threading
from concurrent.futures import Future
from typing import Literal

import polars as pl
from pydantic import BaseModel, Field

from varsleuth.api.reclassify import Reclassification, reclassify
from varsleuth.errors import DataError, InputError
from varsleuth.genome import CONTIG_NAMES, Build, contig_code
from varsleuth.inputs.text import quoted
from varsleuth.reference.clinvar import ClinVar
from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import Data

View = Literal["release", "reclassified", "high", "genes", "pathways", "counts"]

MAX_ROWS = 1000
#: A request waits this long for the reclassification, and is then told to come again.
_PATIENCE_SECONDS = 3
_CHROM = pl.Enum(CONTIG_NAMES)
_LISTS = {"genes": "gene", "consequences": "consequence", "diseases": "diseases"}
_RECORD = ("contig", "pos", "ref", "alt", "clinvar_id", "clinvar", "stars", *_LISTS)
_starting = threading.Lock()


class Filters(BaseModel):
    """Which table, and which of its rows. An empty filter, or one with no column, passes all."""

    view: View = "release"
    build: Build | None = None
    chrom: str = Field("", max_length=20)
    significance: str = Field("", max_length=20, description="A class, such as likely_benign.")
    consequence: str = Field("", max_length=100, description="A part of a consequence's name.")
    gene: str = Field("", max_length=100)
    disease: str = Field("", max_length=200, description="A part of a disease's name.")
    offset: int = Field(0, ge=0, lt=2**31)
    limit: int = Field(50, ge=1, le=MAX_ROWS)


def chosen_build(filters: Filters, data: Data) -> Build:
    """Return the build asked for, or else the newest for which ClinVar is installed."""
    only_37 = data.find("clinvar", "GRCh37") and not data.find("clinvar", "GRCh38")
    return filters.build or ("GRCh37" if only_37 else "GRCh38")


def filtered_table(filters: Filters, data: Data) -> pl.DataFrame:
    """Return every row that passes. Raises `TimeoutError` while the variants are being scored."""
    build = chosen_build(filters, data)
    data.require("clinvar", build)
    table = _table(filters.view, build, data)
    patterns = {name: found for name, found in _patterns(filters, data).items() if name in table}
    return table.filter(True, *(_matching(table[name], p) for name, p in patterns.items()))


def _table(view: View, build: Build, data: Data) -> pl.DataFrame:
    if view == "release":
        return data.view(_release, build)
    with _starting:
        scoring = data.view(_start_scoring, build)
    found = scoring.result(_PATIENCE_SECONDS)
    table: pl.DataFrame | None = getattr(found, "variants" if view == "reclassified" else view)
    if table is None:
        raise DataError("Pathways need Reactome. Run `varsleuth data fetch reactome`.")
    return table


def _release(data: Data, build: Build) -> pl.DataFrame:
    """Hold the records with their text as categories, a small part of their size as lists."""
    joined = {new: pl.col(old).list.join("; ").cast(pl.Categorical) for old, new in _LISTS.items()}
    return pl.concat(
        batch.select(
            (pl.col("contig") - 1).cat.to(_CHROM).alias("chrom"),
            *("pos", "ref", "alt", "clinvar_id"),
            pl.col("clinvar").fill_null("other").cast(pl.Categorical).alias("class"),
            "stars",
            **joined,
        )
        for batch in data.view(ClinVar, build).batches(_RECORD)
    )


def _start_scoring(data: Data, build: Build) -> Future[Reclassification]:
    """Score in a daemon thread, which unlike an executor's does not delay the server's exit."""
    scoring: Future[Reclassification] = Future()

    def score() -> None:
        try:
            scoring.set_result(reclassify(build=build, data=data))
        except Exception as error:
            scoring.set_exception(error)

    threading.Thread(target=score, daemon=True).start()
    return scoring


def _patterns(filters: Filters, data: Data) -> dict[str, str]:
    """Return, for each filtered column, a regular expression that its text must contain."""

    def literal(text: str) -> str:
        return "[ _]".join(map(pl.escape_regex, text.replace("_", " ").split()))

    chrom, gene = filters.chrom.strip(), filters.gene.strip()
    if chrom and not contig_code(chrom):
        raise InputError(f"{quoted(chrom)} is no chromosome. Give 1 to 22, X, Y or MT.")
    genes, symbols = data.view(Genes), {gene}
    if gene and (gene_id := genes.resolve(gene)):
        symbols.add(genes.symbols(pl.Series([gene_id], dtype=pl.UInt32))[0])
    patterns = {
        "chrom": chrom and f"^{CONTIG_NAMES[contig_code(chrom) - 1]}$",
        "class": filters.significance and f"^{literal(filters.significance)}$",
        "gene": gene and f"(^|; )({'|'.join(map(literal, symbols))})(;|$)",
        "consequence": literal(filters.consequence),
        "diseases": literal(filters.disease),
    }
    return {column: f"(?i){pattern}" for column, pattern in patterns.items() if pattern}


def _matching(column: pl.Series, pattern: str) -> pl.Series:
    if column.dtype == pl.List:
        return column.list.join("; ").str.contains(pattern)
    distinct = column.unique()
    return column.is_in(distinct.filter(distinct.cast(pl.String).str.contains(pattern)).implode())
