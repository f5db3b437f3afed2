"""Gene panels and BED regions."""

import re
from pathlib import Path

import polars as pl

from varsleuth.errors import InputError
from varsleuth.files import StrPath
from varsleuth.genome import POSITION_BITS, contig_codes
from varsleuth.inputs.limits import MAX_PROBLEMS
from varsleuth.inputs.tables import headed_table, positional_table
from varsleuth.inputs.text import quoted, read_text, refuse
from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import Data

_PANEL_COLUMNS = {
    "gene symbol": (
        *("hgnc symbol", "approved symbol", "symbol"),
        *("gene", "genes", "gene name", "entity name"),
    ),
    "hgnc id": ("hgnc",),
    "gene id": ("entrez id", "entrez gene id", "ncbi gene id", "ensembl id", "ensembl gene id"),
}
_NAME = r"""[^\s,;|()"'*]+"""
_MONTH = r"(?i:mar|sept?|oct|dec|apr|feb|nov)"
_DATE = re.compile(rf"\d+-{_MONTH}(-\d+)?|{_MONTH}-\d+|\d+[/.-]\d+[/.-]\d+")

_BED_COLUMNS = {
    "chrom": ("chr", "chromosome", "contig", "seqnames"),
    "start": ("chromStart", "begin", "from"),
    "end": ("chromEnd", "stop", "to"),
}
_BED_SETTINGS = re.compile(r"^(track|browser)\b.*", re.MULTILINE)
_TYPED_REGION = re.compile(r"^[ \"]*([\w.]+): *(\d[\d,]{0,11}) *[-\u2013] *(\d[\d,]{0,11})", re.M)
_MINOR_CONTIG = r"(?i)_|^(chr)?(GL|KI|JH|KN|KQ|KV|KZ|ML|MU|HLA|EBV|Un|hs3)"


def read_panel(path: StrPath, data: Data) -> set[int]:
    """Return the `gene_id` of every gene in a list, or in a table's gene column.

    A name that is not understood is an error, since its gene would be left out unseen.
    """
    path = Path(path)
    text, genes = read_text(path), data.view(Genes)
    table = headed_table(path, text, _PANEL_COLUMNS)
    names = _listed_genes(text, genes) if table is None else _tabled_genes(table, genes)
    unknown = names.filter(pl.col("gene_id").is_null()).unique("name", maintain_order=True)
    refuse([_unknown_gene(path, *row) for row in unknown.select("line", "name").iter_rows()])
    if names.is_empty():
        raise InputError(f"{path} names no genes. Give one symbol or id on each line.")
    return set(names["gene_id"])


def _tabled_genes(table: pl.DataFrame, genes: Genes) -> pl.DataFrame:
    """Resolve the symbols, and fall back on a row's id where its symbol fails."""
    ids = pl.coalesce(pl.col("hgnc id").str.replace(r"^(\d+)$", "HGNC:${1}"), "gene id")
    cells = table.select("line", text=pl.coalesce("gene symbol", ids), id=ids)
    cells = cells.with_columns(by_id=genes.resolve_all(cells["id"]))
    return _resolved(cells, genes).with_columns(gene_id=pl.coalesce("gene_id", "by_id"))


def _listed_genes(text: str, genes: Genes) -> pl.DataFrame:
    """Resolve every word. Lines of several words above the first gene are a title."""
    lines = pl.DataFrame({"text": text.split("\n")}).with_row_index("line", 1)
    names = _resolved(lines.with_columns(pl.col("text").str.replace("#.*", "")), genes)
    line, name = pl.col("line"), pl.col("name")
    symbol = pl.col("gene_id").is_not_null() & (
        (name == name.str.to_uppercase()) & name.str.contains(r"\D") | (pl.len().over(line) == 1)
    )
    prose = name.str.contains("^[A-Za-z][a-z]{3,}:?$") & pl.col("gene_id").is_null()
    title = (line < line.filter(symbol).min()) & prose.any().over(line) & (pl.len().over(line) > 1)
    return names.filter(~title.fill_null(False))


def _resolved(cells: pl.DataFrame, genes: Genes) -> pl.DataFrame:
    names = cells.with_columns(name=pl.col("text").str.extract_all(_NAME)).explode("name")
    names = names.drop_nulls("name")
    return names.with_columns(genes.resolve_all(names["name"]))


def _unknown_gene(path: Path, line: int, name: str) -> str:
    if _DATE.fullmatch(name):
        fix = "is a date: a spreadsheet has changed a symbol such as SEPT9. Type the symbol again"
    else:
        fix = (
            "is not the symbol of one known gene. Give its HGNC id or remove it; in a table, head "
            "the genes' column 'gene'"
        )
    return f"{path}, line {line}: {quoted(name)} {fix}."


def read_regions(path: StrPath) -> pl.DataFrame:
    """Return `contig`, `start` and `end`, 1-based and closed, of a BED file's main contigs.

    A line may also be typed as chr1:100-200, which is 1-based.
    """
    path = Path(path)
    text = _TYPED_REGION.sub(_as_bed, _BED_SETTINGS.sub("", read_text(path)))
    table = headed_table(path, text, _BED_COLUMNS, required=list(_BED_COLUMNS))
    if table is None:
        table = positional_table(path, text, list(_BED_COLUMNS), least=len(_BED_COLUMNS))
    start, end = _coordinate("start"), _coordinate("end")
    table = table.with_columns(contig_codes(table["chrom"]))
    named = (pl.col("contig") > 0) | pl.col("chrom").str.contains(_MINOR_CONTIG)
    valid = named & (start <= end) & (end < 2**POSITION_BITS)
    broken = table.filter(~valid.fill_null(False)).select("line", *_BED_COLUMNS)
    refuse(
        [
            f"{path}, line {line}: {quoted(' '.join(filter(None, cells)))} is not a region. Give a "
            "chromosome, a start, and an end that is not before it."
            for line, *cells in broken.head(MAX_PROBLEMS).iter_rows()
        ]
    )
    regions = table.filter(pl.col("contig") > 0).select(
        "contig",
        start=pl.min_horizontal(start + 1, end).cast(pl.Int32),
        end=end.cast(pl.Int32),
    )
    if regions.is_empty():
        raise InputError(f"{path} has no region on a main chromosome. Give a BED file.")
    return regions


def _as_bed(region: re.Match[str]) -> str:
    start, end = (int(number.replace(",", "")) for number in region.groups()[1:])
    return f"{region[1]}\t{max(start - 1, 0)}\t{end}\t"


def _coordinate(name: str) -> pl.Expr:
    """Read a whole number, with or without marks between its thousands."""
    text = pl.col(name).str.strip_suffix(".0")
    whole = text.str.contains(r"^([0-9]+|[0-9]{1,3}([,.'\s][0-9]{3})+)$")
    return pl.when(whole).then(text.str.replace_all("[^0-9]", "").cast(pl.Int64, strict=False))
