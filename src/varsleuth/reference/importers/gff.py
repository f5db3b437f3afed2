"""Reading transcripts from GFF3 or GTF, as Ensembl, GENCODE, RefSeq and MANE write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import polars as pl

from varsleuth.errors import DataError
from varsleuth.genome import BUILDS, Build, contig_codes
from varsleuth.reference.genes import Genes
from varsleuth.reference.importers.text_table import TextTable
from varsleuth.reference.transcript_models import Model, Span, oriented

_COLUMNS = ("seqid", "source", "type", "start", "end", "score", "strand", "phase", "attributes")
_CODING = ("CDS", "stop_codon")
_PARTS = ("exon", *_CODING)
_IGNORED = r"(?i)utr|codon|match|region|^chromosome$|selenocysteine"
_PARTIAL = (
    r"cds_(start|end)_NF|partial=true|partial \"true\"|nonsense_mediated_decay|non_stop_decay"
)


@dataclass
class Annotation:
    """A file's transcripts, best first, the build that its comments name, and the unsound ones."""

    models: list[Model] = field(default_factory=list)
    build: Build | None = None
    #: The names of transcripts that are tagged as partial, or that begin inside a codon.
    partial: set[str] = field(default_factory=set)


def read_gff(path: Path, genes: Genes) -> Annotation:
    """Read the transcripts of known genes on main contigs. Features may be in any order.

    Whether a CDS has its start and stop is taken on trust here.
    """
    file = TextTable(path, _find_columns, "the nine columns of GFF3 or GTF")
    wanted = [name for name in _COLUMNS if name not in ("source", "score")]
    batches = [_features(batch, path) for batch in file.batches(wanted)]
    features = pl.concat(batches)
    comments = " ".join(file.comments)
    named = [build for build in BUILDS if re.search(f"genome-build.{{0,60}}{build}", comments)]
    found = Annotation(build=named[0] if len(named) == 1 else None)
    for row in _transcripts(features, genes).iter_rows(named=True):
        found.models.extend(_models(row))
        if row["partial"] or row["phase"]:
            found.partial.add(row["name"])
    return found


def _find_columns(cells: list[str]) -> tuple[str, ...] | None:
    return _COLUMNS if len(cells) >= len(_COLUMNS) and (cells[3] + cells[4]).isdigit() else None


def _attribute(*keys: str) -> pl.Expr:
    text = pl.col("attributes")
    return pl.coalesce(text.str.extract(rf'(?:^|;)\s*{key}(?:=|\s+"?)([^;"]+)') for key in keys)


def _features(batch: pl.DataFrame, path: Path) -> pl.DataFrame:
    """Keep what is needed of each line. In GTF, a transcript's id is its parts' parent."""
    kind, text = pl.col("type"), pl.col("attributes")
    start, end = (pl.col(name).cast(pl.Int32, strict=False) for name in ("start", "end"))
    batch = batch.filter(kind.is_not_null())
    for line in batch.filter(~(start <= end).fill_null(False) | text.is_null())["line"]:
        raise DataError(f"Line {line} of {path} is no GFF3 or GTF line. Mend it, or get it again.")
    batch = batch.with_columns(contig_codes(batch["seqid"])).filter(pl.col("contig") > 0)
    part, gff = kind.is_in(_PARTS), text.str.contains(r"(?:^|;)\s*(?:ID|Parent)=")
    return (
        batch.filter(part | ~kind.str.contains(_IGNORED))
        .select(
            "type", "contig", "strand", start, end,
            phase=pl.col("phase").cast(pl.Int8, strict=False),
            id=pl.when(gff).then(_attribute("ID")).otherwise(_attribute("transcript_id")),
            parent=pl.when(gff).then(_attribute("Parent")).otherwise(_attribute("transcript_id")),
            name=_attribute("transcript_id"),
            version=_attribute("transcript_version", "version"),
            ensembl=text.str.extract(r"Ensembl:(ENST[\d.]+)"),
            entrez=text.str.extract(r"GeneID:(\d+)"),
            ensg=text.str.extract(r"(ENSG\d+)"),
            symbol=_attribute("gene_name", "gene", "Name"),
            select=text.str.contains("MANE[ _]Select"),
            mane=text.str.contains("MANE[ _](Select|Plus)"),
            canonical=text.str.contains("Ensembl_canonical|RefSeq Select|appris_principal"),
            partial=text.str.contains(_PARTIAL),
        )
    )  # fmt: skip


def _transcripts(features: pl.DataFrame, genes: Genes) -> pl.DataFrame:
    """Join each transcript's parts with its own line and its gene's, wherever a fact is given."""
    facts = ("name", "version", "ensembl", "entrez", "ensg", "symbol")
    flags = ("select", "mane", "canonical", "partial")
    kind, start, end = pl.col("type"), pl.col("start"), pl.col("end")
    exon, coding = kind == "exon", kind.is_in(_CODING)
    along = pl.when(strand="-").then(-start).otherwise(start)
    parts = (
        features.filter(kind.is_in(_PARTS), pl.col("strand").is_in(["+", "-"]))
        .with_columns(id=pl.col("parent").str.split(","))
        .explode("id")
        .drop_nulls("id")
        .sort(along, maintain_order=True)
        .group_by("id", "contig", "strand", maintain_order=True)
        .agg(
            pl.col(facts).drop_nulls().first(),
            pl.col(flags).any(),
            starts=start.filter(exon),
            ends=end.filter(exon),
            coding_starts=start.filter(coding),
            coding_ends=end.filter(coding),
            phase=pl.col("phase").filter(kind == "CDS").first(),
        )
    )
    owners = features.filter(~kind.is_in(_PARTS)).unique("id", keep="first")
    owners = owners.select("id", "parent", *facts, *flags)
    table = parts.join(owners, "id", "left", suffix="_own", maintain_order="left").join(
        owners, left_on="parent", right_on="id", how="left", suffix="_gene", maintain_order="left"
    )
    names = [f"{fact}{level}" for fact in facts[3:] for level in ("_gene", "_own", "")]
    name = pl.coalesce("name_own", "name", pl.col("id").str.replace("^(transcript:|rna-)", ""))
    version = pl.when(~name.str.contains(".", literal=True)).then("version_own")
    return (
        table.with_columns(
            *(pl.any_horizontal(flag, pl.col(f"{flag}_own").fill_null(False)) for flag in flags),
            gene_id=pl.coalesce(genes.resolve_all(table[column]) for column in names),
            name=pl.concat_str(name, version, separator=".", ignore_nulls=True),
            ensembl=pl.coalesce("ensembl_own", "ensembl"),
        )
        .drop_nulls("gene_id")
        .sort("select", "mane", "canonical", descending=True, maintain_order=True)
    )


def _models(row: dict[str, Any]) -> Iterator[Model]:
    """Yield the transcript, unless its exons overlap. A CDS with no exons is its own exons."""
    strand = 1 if row["strand"] == "+" else -1
    coding = oriented(zip(row["coding_starts"], row["coding_ends"], strict=True), strand)
    exons = oriented(set(zip(row["starts"], row["ends"], strict=True)), strand) or _joined(coding)
    if all(left[1] < right[0] for left, right in pairwise(exons)):
        ensembl = row["name"] if row["name"].startswith("ENST") else row["ensembl"]
        model = Model(row["name"], ensembl, row["gene_id"], row["contig"], strand, exons)
        model.mane = row["mane"]
        if coding:
            model.set_cds(coding[0][0], max(end for _, end in coding))
            model.has_start = model.has_stop = True
        yield model


def _joined(spans: list[Span]) -> list[Span]:
    joined = spans[:1]
    for start, end in spans[1:]:
        if start <= joined[-1][1] + 1:
            start, end = joined[-1][0], max(end, joined.pop()[1])
        joined.append((start, end))
    return joined
