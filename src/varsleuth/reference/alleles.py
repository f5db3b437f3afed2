"""Sources of values keyed by allele: frequencies, predictor scores and ClinVar's classes.

The layout is a set of arrays with one row an allele, the SNVs first:

- `snvs`: position * 4 + ALT base, sorted within each contig; `snv_starts[code]` is a contig's
  first row. Most rows of a large source are SNVs, and this takes half the room of a key.
- `others`: the sorted keys of all other alleles.
- one array for each name in `details["columns"]`. A float is missing where it is NaN. An unsigned
  integer is missing at its type's maximum, and is divided by the column's `divisor`.
- `covered`, in a frequency source: the sorted bounds of the stretches in which it lists rare
  alleles, as `genome.allele_keys` without the change.
"""

import mmap
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from varsleuth.genome import CHANGE_BITS, CONTIG_NAMES, POSITION_BITS
from varsleuth.reference.pack import Source

KIND = "alleles"
#: The kind of a source that only points to the user's files: see `reference.in_place`.
IN_PLACE = "tabix"
BASES = "ACGT"
CONTIG_SHIFT = CHANGE_BITS + POSITION_BITS
CONTIG_CODES = len(CONTIG_NAMES) + 1

#: About how much of a source is kept mapped while it is searched.
_MAPPED_BYTES = 2**26

Keys = NDArray[np.uint64]
Rows = NDArray[np.int64]


def is_snv(keys: Keys) -> NDArray[np.bool_]:
    """Say which keys are those of SNVs."""
    return (keys & np.uint64(2**CHANGE_BITS - 1)) < len(BASES)


def snv_codes(keys: Keys) -> NDArray[np.uint32]:
    """Return the short form of SNVs' keys, which leaves out the contig."""
    positions = (keys >> np.uint64(CHANGE_BITS)) & np.uint64(2**POSITION_BITS - 1)
    return np.asarray(positions * len(BASES) + keys % len(BASES), np.uint32)


def _find(stored: NDArray[Any], wanted: NDArray[Any], first: Rows, count: Rows) -> Rows:
    """Return the row of each wanted value among `count` sorted ones from `first`, or -1.

    All searches take each step together, so their reads of memory overlap: on a large array this
    is twice as fast as `searchsorted`.
    """
    rows = np.full(len(wanted), -1)
    for part in np.array_split(np.flatnonzero(count), 1 + stored.nbytes // _MAPPED_BYTES):
        low, size, values = first[part], count[part], wanted[part]
        for _ in range(int(size.max(initial=0)).bit_length()):
            half = size >> 1
            low += half * (stored.take(low + half) <= values)
            size -= half
        rows[part] = np.where(stored.take(low) == values, low, -1)
        _release(stored)
    return rows


def _release(array: NDArray[Any]) -> None:
    """Unmap the pages of an array's file, which stay in the system's cache.

    An exome's look-ups touch most pages of a large source, which would count as memory in use.
    """
    owner: Any = array
    while not isinstance(owner, memoryview):
        owner = owner.base
    if isinstance(owner.obj, mmap.mmap):
        owner.obj.madvise(mmap.MADV_DONTNEED)


class AlleleSource:
    """Look-ups in one source."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.name = source.manifest.name
        self.details = source.manifest.details
        self.columns: list[str] = list(self.details["columns"])
        self._snvs, self._starts = source.array("snvs"), source.array("snv_starts")
        self._others = source.array("others")
        self.row_count = len(self._snvs) + len(self._others)

    def rows(self, keys: Keys) -> Rows:
        """Return the row of each key, or -1."""
        rows, snv = np.empty(len(keys), np.int64), is_snv(keys)
        contigs = (keys[snv] >> np.uint64(CONTIG_SHIFT)).astype(np.intp)
        first, count = self._starts[contigs], np.diff(self._starts)[contigs]
        rows[snv] = _find(self._snvs, snv_codes(keys[snv]), first, count)
        first = np.zeros(len(keys) - len(contigs), np.int64)
        others = _find(self._others, keys[~snv], first, first + len(self._others))
        rows[~snv] = np.where(others < 0, -1, others + len(self._snvs))
        return rows

    def values(self, column: str, rows: Rows) -> NDArray[np.float64]:
        """Return a column at `rows`, NaN where the row is -1 or the value is missing."""
        found = rows >= 0
        stored = self.source.array(column)[rows[found]]
        _release(self._snvs)
        values = np.full(len(rows), np.nan)
        values[found] = stored / self.details["columns"][column]["divisor"]
        if stored.dtype.kind == "u":
            values[np.flatnonzero(found)[stored == np.iinfo(stored.dtype).max]] = np.nan
        return values

    def look_up(self, keys: Keys) -> pl.DataFrame:
        """Return every column for each key, null where there is no value."""
        rows = self.rows(keys)
        return pl.DataFrame({c: self.values(c, rows) for c in self.columns}, nan_to_null=True)

    def covers(self, keys: Keys) -> NDArray[np.bool_]:
        """Say at which keys' positions the source would have listed a rare allele."""
        if "covered" not in self.source:
            return np.zeros(len(keys), bool)
        sites = keys >> np.uint64(CHANGE_BITS)
        return np.asarray(self.source.array("covered").searchsorted(sites, "right") % 2, bool)
