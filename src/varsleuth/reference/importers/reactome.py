"""Importing Reactome's pathways."""

import zipfile
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from varsleuth.errors import DataError
from varsleuth.genome import Build
from varsleuth.reference.genes import Genes
from varsleuth.reference.importers.tabular import line_batches
from varsleuth.reference.importers.text_table import archive_members, file_date
from varsleuth.reference.pack import EMBEDDED, Data, Manifest, write_source


def import_reactome(paths: Sequence[Path], pack: Path, build: Build | None = None) -> None:
    """Install `reactome` from ReactomePathways.gmt, zipped or not."""
    lines = [line for path in paths for line in _lines(path)]
    cells = pl.col("line").str.split("\t")
    sets = pl.DataFrame({"line": lines}, {"line": pl.String}).select(
        pathway=cells.list.first(),
        id=cells.list.get(1, null_on_oob=True).str.extract(r"(R-HSA-\d+)"),
        symbol=cells.list.slice(2),
    )
    members = sets.explode("symbol", empty_as_null=True)
    gene_ids = Genes(Data(EMBEDDED, pack)).resolve_all(members["symbol"])
    members = members.select("pathway", "id", gene_ids).drop_nulls("gene_id")
    if members.is_empty():
        raise DataError("These files name no pathway's genes. Give ReactomePathways.gmt.")
    manifest = Manifest("reactome", "pathways", file_date(paths[0]), "CC0; Reactome")
    with write_source(pack, manifest) as writer:
        writer.table("members", members.unique(maintain_order=True))


def _lines(path: Path) -> list[str]:
    [member, *_] = archive_members(path, ".gmt")
    if member:
        return zipfile.Path(path, member).read_text("utf-8-sig", "replace").splitlines()
    return [line for batch in line_batches(path) for line in batch]
