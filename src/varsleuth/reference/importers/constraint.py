"""Importing gnomAD's gene constraint, in the layout of version 2 or 4."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from varsleuth.errors import DataError
from varsleuth.genome import Build
from varsleuth.reference.genes import Genes
from varsleuth.reference.importers.text_table import TextTable, file_date
from varsleuth.reference.pack import EMBEDDED, Data, Manifest, write_source

#: Our columns, and their names in gnomAD 2 and gnomAD 4. Counts are left out: they grow with the
#: number of people, and the models were fitted on those of the embedded release.
COLUMNS = {
    "pli": ("pLI", "lof.pLI"),
    "p_recessive": ("pRec", "lof.pRec"),
    "loeuf": ("oe_lof_upper", "lof.oe_ci.upper"),
    "lof_oe": ("oe_lof", "lof.oe"),
    "missense_z": ("mis_z", "mis.z_score"),
    "missense_oe": ("oe_mis", "mis.oe"),
    "synonymous_z": ("syn_z", "syn.z_score"),
}
_PREFERRED = ("mane_select", "canonical")
_MISSING = ("NA", "N/A", "NAN", "")


def import_constraint(paths: Sequence[Path], pack: Path, build: Build | None = None) -> None:
    """Install the values of each gene's MANE Select transcript, or else its canonical one."""
    genes = Genes(Data(EMBEDDED))
    table = pl.concat((_read(path, genes) for path in paths), how="diagonal")
    table = table.drop_nulls("gene_id").sort("preference", descending=True, maintain_order=True)
    if table.is_empty():
        raise DataError(f"{paths[0]} names no known gene. Give gnomAD's constraint table.")
    manifest = Manifest("constraint", "constraint", file_date(paths[0]), "CC0")
    with write_source(pack, manifest) as source:
        best = table.unique("gene_id", keep="first").sort("gene_id")
        source.table("constraint", best.drop("preference"))


def _read(path: Path, genes: Genes) -> pl.DataFrame:
    def find_columns(cells: list[str]) -> list[str] | None:
        names = {cell.lower() for cell in cells}
        known = "gene" in names and any(name.lower() in names for name in COLUMNS["pli"])
        cells[:] = map(str.lower, cells)
        return cells if known else None

    file = TextTable(path, find_columns, "the columns gene and pLI (or lof.pLI)")
    present = {
        name.lower(): ours
        for ours, names in COLUMNS.items()
        for name in names
        if name.lower() in file.columns
    }
    ids, flags = (
        [n for n in names if n in file.columns] for names in (("gene_id", "gene"), _PREFERRED)
    )
    text = file.read([*ids, *flags, *present])
    values = text.select(pl.col(*present).str.strip_chars().cast(pl.Float32, strict=False))
    for name in present:
        missing = text[name].str.strip_chars().str.to_uppercase().is_in(_MISSING)
        for line, cell in (
            text.filter(values[name].is_null() & ~missing).select("line", name).rows()
        ):
            raise DataError(f"Line {line} of {path} has {cell!r} for {name}, which is no number.")
    votes = [
        (pl.col(flag).str.to_lowercase() == "true") * (2 if flag == _PREFERRED[0] else 1)
        for flag in flags
    ]
    return (
        values.rename(present)
        .fill_nan(None)
        .with_columns(
            gene_id=pl.coalesce(genes.resolve_all(text[name]) for name in ids),
            preference=text.with_columns(preference=pl.sum_horizontal(0, *votes))["preference"],
        )
    )
