"""Sources of scores that stay in the user's own tabix-indexed files."""

import gzip
import struct
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from varsleuth.errors import DataError
from varsleuth.genome import Build, allele_keys, contig_code
from varsleuth.reference.fields import keeps_lowest
from varsleuth.reference.importers.dialects import DIALECTS
from varsleuth.reference.importers.value_table import ValueTable
from varsleuth.reference.pack import Source

#: Tabix can only seek to multiples of 16 kb, so nearby sites are read in one go.
_SAME_READ = 2000
_INDEX_HEADER = struct.Struct("<4s4i")


def index_of(path: Path) -> Path:
    """Return where a file's index would be."""
    return path.with_name(f"{path.name}.tbi")


def is_indexed_on(table: ValueTable, build: Build) -> bool:
    """Whether the file has a tabix index of the positions of `build`."""
    index = index_of(table.text.path)
    if not index.is_file():
        return False
    try:
        with gzip.open(index) as file:
            *_, start_column = _INDEX_HEADER.unpack(file.read(_INDEX_HEADER.size))
    except (OSError, EOFError, struct.error) as error:
        raise DataError(f"{index} is damaged ({error}). Make it again with `tabix`.") from error
    return (
        len(table.offered) < 2
        or table.text.columns[start_column - 1] == table.site_columns(build)["pos"]
    )


def describe(path: Path, pack: Path) -> dict[str, str | int]:
    """Return what a manifest keeps of a file. One that lies in the pack can move with it."""
    path, pack = path.absolute(), pack.absolute()
    place = path.relative_to(pack) if path.is_relative_to(pack) else path
    return {"path": str(place), "bytes": path.stat().st_size}


def lost_files(source: Source) -> list[str]:
    """Return the files of a source that have gone or changed since they were imported."""
    files = source.manifest.details.get("files", [])
    sizes = {source.path.parent / file["path"]: file["bytes"] for file in files}
    return [
        str(path)
        for path, size in sizes.items()
        if not (index_of(path).is_file() and path.is_file() and path.stat().st_size == size)
    ]


def look_up(source: Source, sites: pl.DataFrame, build: Build) -> pl.DataFrame:
    """Return `key` and the source's columns for those of `sites` (contig, pos, key) that it has."""
    name, details = source.manifest.name, source.manifest.details
    if lost := lost_files(source):
        raise DataError(
            f"The source '{name}' is read from {lost[0]}, which has moved, changed or lost its "
            f"index. Run `varsleuth data import {details['dialect']} FILE` again, or delete "
            f"{source.path}."
        )
    found = []
    for file in details["files"]:
        table = ValueTable(source.path.parent / file["path"], DIALECTS[details["dialect"]])
        column = table.text.columns.index(table.site_columns(build)["pos"])
        lines = "\n".join(_lines_at(table.text.path, sites, column))
        alleles = table.parse(lines.encode(), build)
        found.append(alleles.select(allele_keys(alleles), *table.columns))
    rows = pl.concat(found, how="diagonal")
    values = [pl.min(c) if keeps_lowest(c) else pl.max(c) for c in rows.columns[1:]]
    return rows.group_by("key").agg(values)


def _lines_at(path: Path, sites: pl.DataFrame, column: int) -> Iterator[str]:
    import pysam

    read = (pl.col("pos").diff().abs().fill_null(0) > _SAME_READ).cum_sum()
    reads = sites.sort("contig", "pos").group_by("contig", read.alias("read"), maintain_order=True)
    try:
        with pysam.TabixFile(str(path), encoding="latin-1") as file:
            names = {contig_code(name): name for name in file.contigs}
            for contig, _, positions in reads.agg("pos").filter(pl.col("contig") > 0).iter_rows():
                if contig in names:
                    wanted = set(map(str, positions))
                    for line in file.fetch(names[contig], positions[0] - 1, positions[-1]):
                        if line.split("\t", column + 1)[column] in wanted:
                            yield line
    except (OSError, ValueError) as error:
        raise DataError(f"{path} or its index is damaged ({error}). Get both again.") from error
