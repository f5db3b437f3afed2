"""The residue table: what a protein language model says of every substitution, in two bytes.

A shard is a source of kind `residues`, which holds some proteins as one model saw them:

- `proteins`: `protein_hash`, the `start` of its residues, and their `mean_level`.
- `levels`: each residue's log likelihood ratio, averaged over substitutions, in `LEVEL_STEP`s.
- `codes`: each residue's row in `profiles[its amino acid]`, which holds how far each new amino
  acid departs from that level.
"""

import numpy as np

from varsleuth.pathogenicity.additive import Floats
from varsleuth.proteins import AMINO_ACIDS
from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import Data, Source
from varsleuth.reference.ragged import Bools, Bytes, Ints

KIND = "residues"
LEVEL_STEP = 0.25
#: The sizes of ESM-2 that a shard may come from, the weakest first, and their names on the hub.
MODELS = {
    "8M": "facebook/esm2_t6_8M_UR50D",
    "150M": "facebook/esm2_t30_150M_UR50D",
    "650M": "facebook/esm2_t33_650M_UR50D",
}
#: The index of any letter but the twenty.
OTHER = len(AMINO_ACIDS)

_INDEX = np.full(256, OTHER, np.intp)
_INDEX[list(AMINO_ACIDS.encode())] = range(OTHER)


def amino_acid_index(letters: Bytes) -> Ints:
    """Return each letter's place in `AMINO_ACIDS`, or `OTHER`."""
    return _INDEX[letters]


class Shard:
    """One source of the table. A gene is its row in `Genes.table`, and residues count from 0."""

    def __init__(self, source: Source, genes: Genes) -> None:
        self.model: str = source.manifest.details["model"]
        found = genes.table.select("protein_hash").join(
            source.table("proteins"), "protein_hash", "left", maintain_order="left"
        )
        self.covers: Bools = found["start"].is_not_null().to_numpy()
        self.mean_level: Floats = found["mean_level"].to_numpy()
        self._start = found["start"].fill_null(0).to_numpy()
        self._levels, self._codes, self._profiles = map(
            source.array, ("levels", "codes", "profiles")
        )

    def level(self, gene: Ints, residue: Ints) -> Floats:
        """Return the log likelihood ratio of a typical change to each residue."""
        return np.asarray(self._levels[self._start[gene] + residue] * LEVEL_STEP, np.float32)

    def departure(self, gene: Ints, residue: Ints, ref: Ints, alt: Ints) -> Floats:
        """Return what each particular change adds to that."""
        codes = self._codes[self._start[gene] + residue]
        return np.asarray(self._profiles[ref, codes, alt], np.float32)


def shards(data: Data) -> list[Shard]:
    """Return the installed shards, those of the weakest model first."""
    sources = data.of_kind(KIND)
    return [
        Shard(source, data.view(Genes))
        for model in MODELS
        for source in sources
        if source.manifest.details["model"] == model
    ]
