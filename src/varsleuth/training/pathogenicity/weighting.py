"""Which fold an example is in, and how much it counts."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import Data
from varsleuth.reference.ragged import Ints
from varsleuth.training.folds import fold_of

#: Past this many examples, a gene's total weight grows only as the square root of their number.
_WELL_STUDIED = 20


def gene_folds(data: Data) -> pl.Series:
    """Return the fold of each row of `Genes.table`. Genes with the same protein share one."""
    first = pl.min("gene_id").over(pl.coalesce("protein_hash", pl.col("gene_id").cast(pl.String)))
    gene_ids = data.view(Genes).table.select(first).to_series()
    return pl.Series("fold", map(fold_of, gene_ids), pl.UInt8)


def gene_weights(examples: pl.DataFrame) -> NDArray[np.float64]:
    """Return weights that keep a few well-studied genes from deciding a fit."""
    counts = examples.select(pl.len().over("gene_id")).to_series().to_numpy()
    return np.asarray((1 + counts / _WELL_STUDIED) ** -0.5)


def balanced(labels: Ints, weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Rescale weights to a mean of 1 and equal totals for both labels, so that odds are ratios."""
    return np.asarray(weights * len(labels) / 2 / np.bincount(labels, weights)[labels])
