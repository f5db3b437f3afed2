"""A VCF that many cases share, read once and kept on disk by family."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from varsleuth.inputs.vcf.batch import Batch, Groups, join_batches
from varsleuth.inputs.vcf.reader import JointCalls, Vcf
from varsleuth.inputs.vcf.schema import Calls, Screen

#: Genotypes go to disk this many at a time, in blocks that can be read alone.
_PART_ROWS, _BLOCK_ROWS = 1_000_000, 10_000
_SITES, _INDEX = ("alleles", "set_aside"), "index.json"
_COUNTS = ("records", "reference_rows", "unterminated", "ids_used")


def split_vcf(vcf: Vcf, groups: Groups, screen: Screen, folder: Path) -> None:
    """Write what each group of samples needs of a file into an empty folder."""
    sites = []
    for number, part in enumerate(_parts(vcf.parsed_batches(groups, screen))):
        part.genotypes.sort("group", maintain_order=True).write_parquet(
            folder / f"genotypes-{number:06}.parquet", compression="lz4", row_group_size=_BLOCK_ROWS
        )
        sites.append(replace(part, genotypes=part.genotypes.clear()))
    whole = join_batches(sites)
    for name in _SITES:
        getattr(whole, name).write_parquet(folder / f"{name}.parquet", compression="lz4")
    index = {"groups": groups, "counts": {name: getattr(whole, name) for name in _COUNTS}}
    (folder / _INDEX).write_text(json.dumps(index, default=int), encoding="utf-8")


def _parts(batches: Iterator[Batch]) -> Iterator[Batch]:
    held: list[Batch] = []
    for batch in batches:
        held.append(batch)
        if sum(len(each.genotypes) for each in held) >= _PART_ROWS:
            yield join_batches(held)
            held = []
    if held:
        yield join_batches(held)


class SplitVcf(Vcf):
    """A file that answers from what `split_vcf` wrote, as it would from its own records."""

    def __init__(self, path: Path, folder: Path) -> None:
        super().__init__(path)
        self._folder = folder
        self._peeked: dict[int, pl.DataFrame] = {}
        index = json.loads((folder / _INDEX).read_bytes())
        self._groups = {tuple(group): place for place, group in enumerate(index["groups"])}
        self._counts = index["counts"]

    def peek(self, count: int) -> pl.DataFrame:
        if count not in self._peeked:
            self._peeked[count] = super().peek(count)
        return self._peeked[count]

    def read(self, samples: Sequence[str] = (), screen: Screen | None = None) -> Calls:
        """Return the calls of one of the groups, under the screen that the file was split with."""
        own = self._genotypes.filter(group=self._groups[tuple(samples)])
        genotypes = own.with_columns(group=0).collect()
        batch = Batch(genotypes=genotypes, **self._sites, **self._counts)
        return JointCalls(self.path, [samples], batch).calls(0)

    @cached_property
    def _genotypes(self) -> pl.LazyFrame:
        return pl.scan_parquet(sorted(self._folder.glob("genotypes-*.parquet")), glob=False)

    @cached_property
    def _sites(self) -> dict[str, Any]:
        return {n: pl.read_parquet(self._folder / f"{n}.parquet", glob=False) for n in _SITES}
