"""Additive models: a log-odds is a sum of terms.

A model has one row of weights for each fold of genes, fitted on the other folds. An allele is
always scored by its own gene's row, so no score comes from weights that saw that gene.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from varsleuth.reference.ragged import Ints

Floats = NDArray[np.float32]


class Category(NamedTuple):
    """A term with one weight for each of `size` levels, and the level of each row."""

    levels: Ints
    size: int


#: Each term by its name. One that is not a category is a number, with a single weight.
Design = dict[str, Category | NDArray[Any]]
#: Arrays by `model/term`, each with one row a fold.
Weights = Mapping[str, Floats]
INTERCEPT = "intercept"


def evaluate(weights: Weights, model: str, design: Design, folds: Ints) -> Floats:
    """Return a model's log-odds for each row."""
    total = weights[f"{model}/{INTERCEPT}"].take(folds)
    for name, term in design.items():
        own = weights[f"{model}/{name}"]
        if isinstance(term, Category):
            total += own.take(folds * term.size + term.levels)
        else:
            total += own.take(folds) * term
    return total


def probability(log_odds: Floats) -> Floats:
    """Return the probability of each log-odds."""
    return np.asarray(1 / (1 + np.exp(-log_odds)))
