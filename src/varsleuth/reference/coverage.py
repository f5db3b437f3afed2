"""Where absence from a frequency source means that an allele is rare.

No file says which regions its samples were sequenced in, so the rows are the evidence: a source
covers the stretches in which it lists rare SNVs close together. A list of common variants, or the
database of a few hundred people, covers nothing.
"""

import numpy as np
from numpy.typing import NDArray

from varsleuth.genome import CHANGE_BITS
from varsleuth.reference.alleles import Keys, is_snv
from varsleuth.reference.pack import SourceWriter

RARE = 0.001
#: gnomAD 2's exomes list a rare missense allele every 7 bases, and far fewer in constrained genes.
_LARGEST_GAP = 100
_FEWEST_SITES = 3
_MARGIN = 30
#: The share of rare rows that must be indels for a source to count as having looked for them.
_FEWEST_INDELS = 0.005
_FEWEST_RARE = 0.2


class Coverage:
    """Gathers the covered stretches while a source is written."""

    def __init__(self) -> None:
        self._bounds: list[Keys] = []
        self._rows = self._rare = self._rare_indels = 0

    def add(self, keys: Keys, frequencies: NDArray[np.float32]) -> None:
        """Take in the next sorted rows."""
        rare = keys[(frequencies > 0) & (frequencies < RARE)]
        sites = rare[is_snv(rare)] >> np.uint64(CHANGE_BITS)
        self._rows += int((frequencies > 0).sum())
        self._rare += len(rare)
        self._rare_indels += len(rare) - len(sites)
        edges = np.r_[0, np.flatnonzero(np.diff(sites) > _LARGEST_GAP) + 1, len(sites)]
        dense = np.flatnonzero(np.diff(edges) >= _FEWEST_SITES)
        starts, ends = sites[edges[dense]] - _MARGIN, sites[edges[dense + 1] - 1] + _MARGIN + 1
        self._bounds.append(np.column_stack([starts, ends]).ravel())

    def write(self, writer: SourceWriter) -> None:
        """Store the stretches, and the kinds of allele covered unless the importer named them."""
        if not self._rare or self._rare < _FEWEST_RARE * self._rows:
            return
        writer.array("covered", np.maximum.accumulate(np.concatenate(self._bounds)))
        indels = ["indel"] if self._rare_indels >= _FEWEST_INDELS * self._rare else []
        writer.manifest.details.setdefault("covers", ["snv", *indels])
