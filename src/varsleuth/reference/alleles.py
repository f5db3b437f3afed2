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

Keys = NDArray[np.uint64]


def is_snv(keys: Keys) -> NDArray[np.bool_]:
    """Say which keys are those of SNVs."""
    return (keys & np.uint64(2**CHANGE_BITS - 1)) < len(BASES)


def snv_codes(keys: Keys) -> NDArray[np.uint32]:
    """Return the short form of SNVs' keys, which leaves out the contig."""
    positions = (keys >> np.uint64(CHANGE_BITS)) & np.uint64(2**POSITION_BITS - 1)
    return np.asarray(positions * len(BASES) + keys % len(BASES), np.uint32)


def _find(stored: NDArray[Any], wanted: NDArray[Any], first_row: int) -> NDArray[np.int64]:
    if not len(stored):
        return np.full(len(wanted), -1)
    places = np.searchsorted(stored, wanted).clip(max=len(stored) - 1)
    return np.where(stored[places] == wanted, places + first_row, -1)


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

    def rows(self, keys: Keys) -> NDArray[np.int64]:
        """Return the row of each key, or -1. Sorted keys are found fastest."""
        rows = np.full(len(keys), -1)
        snv = is_snv(keys)
        rows[~snv] = _find(self._others, keys[~snv], len(self._snvs))
        places = np.flatnonzero(snv)
        contigs = (keys[places] >> np.uint64(CONTIG_SHIFT)).astype(np.uint8)
        places = places[np.argsort(contigs, kind="stable")]
        codes, ends = snv_codes(keys[places]), np.bincount(contigs).cumsum()
        for contig in range(1, len(ends)):
            first, last = self._starts[contig : contig + 2]
            part = slice(ends[contig - 1], ends[contig])
            rows[places[part]] = _find(self._snvs[first:last], codes[part], first)
        return rows

    def values(self, column: str, rows: NDArray[np.int64]) -> NDArray[np.float64]:
        """Return a column at `rows`, NaN where the row is -1 or the value is missing."""
        found = rows >= 0
        stored = self.source.array(column)[rows[found]]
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
