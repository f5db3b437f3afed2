"""The arithmetic of the fit to a known disease, which scoring and training share."""

import numpy as np

from varsleuth.phenotype.weights import FitWeights
from varsleuth.reference.sparse import Floats


def gated(ratios: Floats, term_traits: Floats, sizes: Floats, weights: FitWeights) -> Floats:
    """Weigh each ratio against noise, which is 1. `sizes` is terms by links, or just links."""
    parts = ratios * np.exp(term_traits @ weights.gates)[:, :, None]
    parts *= np.exp(weights.size_gates[:, None] * sizes[..., None, :])
    return parts


def emphasis(term_traits: Floats, weights: FitWeights) -> Floats:
    """Return how much each term counts: less in a long list, or beside terms that say the same."""
    return np.exp(term_traits @ weights.emphasis)


def log_sum_exp(values: Floats) -> Floats:
    """Return the logarithm of the sum of the exponentials along the last axis."""
    top = values.max(axis=-1, keepdims=True)
    return np.asarray(top + np.log(np.exp(values - top).sum(axis=-1, keepdims=True)))
