"""How well each stretch of a protein bears missense change, against the protein as a whole."""

from pathlib import Path

import numpy as np
import polars as pl

from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import Data

PATH = Path(__file__).parents[2] / "weights" / "missense_regions.npz"
#: The residues in a stretch, and the unit of its stored value.
STRETCH, STEP = 6, 0.05


class Regions:
    """The logarithm of healthy people's missense alleles near a residue, over the number expected.

    The file has each protein's `hash` and `start` in `values`. A protein that it lacks is even.
    """

    def __init__(self, data: Data, path: Path = PATH) -> None:
        with np.load(path) as stored:
            self._values = stored["values"]
            proteins = pl.DataFrame({"protein_hash": stored["hash"], "start": stored["start"]})
        genes = data.view(Genes).table.select("gene_id", "protein_hash", "protein_length")
        self._starts = genes.join(proteins.cast({"protein_hash": pl.String}), "protein_hash")

    def tolerance(self, alleles: pl.DataFrame) -> pl.Series:
        """Return the value at each row's `gene_id` and `residue`, or 0 where there is none."""
        found = alleles.select("gene_id", "residue").join(
            self._starts, "gene_id", "left", maintain_order="left"
        )
        residue = pl.col("residue").clip(1, "protein_length")
        place = found.select(pl.col("start") + (residue - 1) // STRETCH).to_series()
        return (pl.Series("tolerance", self._values).gather(place) * STEP).fill_null(0)
