"""Each gene's protein of record, on which domains and per-residue scores are numbered."""

from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from varsleuth.reference.dna import UNKNOWN
from varsleuth.reference.pack import Data
from varsleuth.reference.ragged import Bytes, Ints, starts_of


class Proteins:
    """All proteins end to end: `residues` holds their letters, in the order of `gene_ids`."""

    def __init__(self, data: Data) -> None:
        self._source = data.require("proteins")
        self.gene_ids = self._source.array("gene_ids")
        self.lengths: Ints = self._source.array("lengths")
        self.residues: Bytes = self._source.array("residues")
        self.starts = starts_of(self.lengths)

    @cached_property
    def domains(self) -> pl.DataFrame:
        """One row a feature: `gene_id`, `start`, `end` (1-based, closed), `id`, `name`, `kind`.

        `kind` is domain, membrane (a segment that crosses one), topology or signal.
        """
        return self._source.table("domains")

    def sequence(self, gene_id: int) -> str | None:
        """Return a gene's protein, without a stop, or None where it has none."""
        (start,), (length,) = self.spans([gene_id])
        return self.residues[start : start + length].tobytes().decode() or None

    def spans(self, gene_ids: ArrayLike) -> tuple[Ints, Ints]:
        """Return where each gene's protein starts in `residues`, and its length (0 for none)."""
        rows = np.minimum(self.gene_ids.searchsorted(gene_ids), len(self.gene_ids) - 1)
        return self.starts[rows], np.where(self.gene_ids[rows] == gene_ids, self.lengths[rows], 0)

    def letters(self, gene_ids: ArrayLike, residues: Ints) -> Bytes:
        """Return the ASCII code of each residue (from 1), or of X outside the protein."""
        starts, lengths = self.spans(gene_ids)
        inside = (residues >= 1) & (residues <= lengths)
        found = self.residues.take(starts + residues - 1, mode="clip")
        return np.where(inside, found, np.uint8(UNKNOWN))
