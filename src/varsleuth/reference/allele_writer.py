"""Writing a source of `reference.alleles` from unsorted rows, in bounded memory.

Rows are spilled to one file for each stretch of the genome, and the files are sorted one by one.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from varsleuth.errors import DataError
from varsleuth.genome import CHANGE_BITS, allele_keys
from varsleuth.reference.alleles import CONTIG_CODES, CONTIG_SHIFT, is_snv, snv_codes
from varsleuth.reference.coverage import Coverage
from varsleuth.reference.fields import keeps_lowest
from varsleuth.reference.growing import growing_array
from varsleuth.reference.pack import SourceWriter

_STRETCH_SHIFT = CHANGE_BITS + 22  # 4 Mb
_OTHERS = 2 ** (64 - _STRETCH_SHIFT)  # added to the stretch of an allele that is no SNV
#: The types and divisors that a column is stored in if no value suffers, the smallest first.
_PACKINGS = (("u1", 1), ("u1", 100), ("u2", 1), ("u2", 1000), ("u2", 10_000), ("u4", 1))
_UNPACKED = ("f4", 1)


class AlleleWriter:
    """Collects rows. Of an allele's several rows, each column keeps the most damaging value.

    With `best_by`, the whole row with the highest value of that column is kept instead, and the
    column itself is not stored.
    """

    def __init__(self, writer: SourceWriter, columns: Sequence[str], best_by: str | None = None):
        self._writer, self._best_by = writer, best_by
        self._packings = {column: list(_PACKINGS) for column in columns}
        spilled = [*columns, best_by] if best_by else columns
        self._row = np.dtype([("key", "u8"), *((column, "f4") for column in spilled)])
        self._stretches: set[int] = set()
        self._filled: set[str] = set()

    def add(self, alleles: pl.DataFrame) -> None:
        """Add normalised alleles (`contig`, `pos`, `ref`, `alt`) with any of the columns."""
        if alleles.is_empty():
            return
        alleles = alleles.with_columns(
            pl.lit(None).alias(c) for c in self._packings if c not in alleles
        )
        rows = np.empty(len(alleles), self._row)
        rows["key"] = keys = allele_keys(alleles).to_numpy()
        for column in (self._row.names or ())[1:]:
            rows[column] = alleles[column].cast(pl.Float32).to_numpy()
        for column in self._packings:
            self._narrow(column, alleles[column].drop_nulls().cast(pl.Float32).to_numpy())
        stretches = (keys >> np.uint64(_STRETCH_SHIFT)).astype(np.uint16)
        stretches[~is_snv(keys)] += _OTHERS
        order = np.argsort(stretches, kind="stable")
        names, firsts = np.unique(stretches[order], return_index=True)
        for stretch, part in zip(names.tolist(), np.split(order, firsts[1:]), strict=True):
            self._stretches.add(stretch)
            with self._spill(stretch).open("ab") as file:
                file.write(rows.take(part).data)

    def finish(self) -> None:
        """Write the arrays. A column without any value is left out."""
        manifest = self._writer.manifest
        if not self._filled:
            raise DataError(f"There is no value to import for '{manifest.name}'. Check the file.")
        packings = {c: [*p, _UNPACKED][0] for c, p in self._packings.items() if c in self._filled}
        types = {"snvs": "u4", "others": "u8"} | {c: kind for c, (kind, _) in packings.items()}
        counts, coverage = np.zeros(CONTIG_CODES + 1, np.int64), Coverage()
        with ExitStack() as stack:
            files = {
                name: stack.enter_context(growing_array(self._writer.folder / f"{name}.npy", kind))
                for name, kind in types.items()
            }
            for stretch in sorted(self._stretches):
                rows = self._sorted(stretch)
                if stretch < _OTHERS:
                    counts[1 + (int(rows["key"][0]) >> CONTIG_SHIFT)] += len(rows)
                    files["snvs"].write(snv_codes(rows["key"]).data)
                else:
                    files["others"].write(rows["key"].tobytes())
                for column, packing in packings.items():
                    files[column].write(_packed(rows[column], *packing).data)
                if "frequency" in packings:
                    coverage.add(rows["key"], rows["frequency"])
        self._writer.array("snv_starts", counts.cumsum())
        manifest.details["columns"] = {c: {"divisor": d} for c, (_, d) in packings.items()}
        coverage.write(self._writer)

    def _spill(self, stretch: int) -> Path:
        return self._writer.folder / f"{stretch}.spill"

    def _narrow(self, column: str, values: NDArray[np.float32]) -> None:
        if len(values):
            self._filled.add(column)
            self._packings[column] = [p for p in self._packings[column] if _fits(values, *p)]

    def _sorted(self, stretch: int) -> NDArray[Any]:
        rows = np.fromfile(self._spill(stretch), self._row)
        self._spill(stretch).unlink()
        order = [-rows[self._best_by]] if self._best_by else []
        rows = rows.take(np.lexsort([*order, rows["key"]]))
        firsts = np.flatnonzero(np.r_[True, rows["key"][1:] != rows["key"][:-1]])
        if len(firsts) == len(rows):
            return rows
        kept = rows.take(firsts)
        for column in () if self._best_by else self._packings:
            pick = np.fmin if keeps_lowest(column) else np.fmax
            kept[column] = pick.reduceat(rows[column], firsts)
        return kept


def _fits(values: NDArray[np.float32], kind: str, divisor: int) -> bool:
    whole = np.rint(values.astype(np.float64) * divisor)
    in_range = whole.min() >= 0 and whole.max() < np.iinfo(kind).max
    return bool(in_range and np.array_equal((whole / divisor).astype(np.float32), values))


def _packed(values: NDArray[np.float32], kind: str, divisor: int) -> NDArray[Any]:
    if (kind, divisor) == _UNPACKED:
        return np.ascontiguousarray(values)
    whole = np.rint(values.astype(np.float64) * divisor)
    return np.where(np.isnan(whole), np.iinfo(kind).max, whole).astype(kind)
