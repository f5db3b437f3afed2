"""Thresholds for the ACMG codes PP3 and BP4, by the local method of Pejaver et al. 2022."""

import numpy as np
from scipy import ndimage, sparse, special

from varsleuth.pathogenicity.additive import Floats
from varsleuth.reference.ragged import Ints

#: Their likelihood ratios for strong, moderate and supporting evidence.
RATIOS = tuple(1124 ** (1 / root) for root in (2, 4, 8))

_GRID = np.linspace(-8, 8, 321)
#: A window spans so many steps of the grid, and counts if it holds this share of the variants.
_WINDOW, _LEAST_SHARE = 11, 0.01
_RESAMPLES, _CONFIDENCE = 500, 0.95


def find_cuts(log_odds: Floats, labels: Ints, genes: Ints) -> dict[str, list[float]]:
    """Return the probabilities past which the local likelihood ratio surely stays past `RATIOS`.

    The ratio is counted in a sliding window, and its bound is by bootstrap over genes.
    """
    _, gene = np.unique(genes, return_inverse=True)
    place = np.searchsorted(_GRID, log_odds).clip(max=len(_GRID) - 1)
    draws = np.random.default_rng(0).poisson(size=(_RESAMPLES, gene.max() + 1))
    shares = []
    for label in (0, 1):
        cells = (labels == label).astype(float), (gene, place)
        counts = draws @ sparse.coo_array(cells, (draws.shape[1], len(_GRID)))
        windows = ndimage.convolve1d(counts, np.ones(_WINDOW), mode="constant")
        shares.append((windows + 0.5) / (counts.sum(axis=1, keepdims=True) + 1))
    filled = np.convolve(
        np.bincount(place, minlength=len(_GRID)), np.ones(_WINDOW), "same"
    ) >= _LEAST_SHARE * len(labels)
    low, high = np.quantile((shares[1] / shares[0])[:, filled], [1 - _CONFIDENCE, _CONFIDENCE], 0)
    chances = special.expit(_GRID[filled]).round(4)
    above, below = np.minimum.accumulate(low[::-1])[::-1], np.maximum.accumulate(high)
    return {
        "PP3": [float(chances[above >= ratio].min(initial=2)) for ratio in RATIOS],
        "BP4": [float(chances[below <= 1 / ratio].max(initial=-1)) for ratio in RATIOS],
    }
