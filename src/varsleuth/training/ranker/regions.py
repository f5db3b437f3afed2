"""Estimating where in each protein healthy people lack missense alleles."""

from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from varsleuth.ranking.default.regions import STEP, STRETCH
from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import Data
from varsleuth.reference.ragged import Ints, starts_of

#: The reach of the smoothing, in residues, and the alleles a residue that shrink it towards even.
_REACH, _SHRINKAGE = 6, 0.2
#: So long a run of residues with no allele at all was not surveyed.
_GAP = 50


def write_regions(missense: pl.DataFrame, data: Data, path: Path) -> None:
    """Store what `Regions` reads, from a row of `gene_id` and `residue` for each allele seen."""
    seen = missense.drop_nulls("residue").group_by("gene_id").agg("residue")
    genes = data.view(Genes).table.join(seen, "gene_id").sort("protein_hash", "gene_id")
    proteins = genes.unique("protein_hash", keep="first", maintain_order=True)
    values = [
        _stretches(np.bincount(residues, minlength=length + 1)[1:])
        for residues, length in proteins.select("residue", "protein_length").iter_rows()
    ]
    np.savez(
        path,
        allow_pickle=False,
        hash=proteins["protein_hash"].to_numpy().astype("S"),
        start=starts_of(np.array(list(map(len, values)))),
        values=np.concatenate(values),
    )


def _stretches(counts: Ints) -> NDArray[np.int8]:
    run = np.cumsum(counts > 0)
    surveyed = (np.bincount(run)[run] < _GAP) | (counts > 0)
    expected = surveyed * counts.sum() / surveyed.sum()
    seen, usual = gaussian_filter1d(np.array([counts, expected]), _REACH) + _SHRINKAGE
    middles = np.arange(0, len(counts), STRETCH) + STRETCH // 2
    return (
        np.asarray(np.log(seen / usual).take(middles, mode="clip") / STEP).round().astype(np.int8)
    )
