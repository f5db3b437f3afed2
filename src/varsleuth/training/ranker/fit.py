"""Fitting the weights, by the likelihood of each case's answer among its rivals.

Each example also counts once without its causal gene, as a patient who has no answer. That is what
makes the scores log-odds of being the diagnosis, and not only an order.
"""

import math
from collections.abc import Collection, Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.optimize import minimize

from varsleuth.ranking.default.features import FEATURES, Feature, feature_value
from varsleuth.ranking.patient import DEFAULT_PRIOR

#: How hard a weight is drawn back to where it started, against the summed log-likelihood.
_SHRINKAGE = 3.0
_OFFSET = math.log(DEFAULT_PRIOR / (1 - DEFAULT_PRIOR))
#: The likelihood is kept above this, since some answers cannot be told from the evidence at all.
_HOPELESS = 1e-4

Floats = NDArray[np.float64]


def feature_matrix(rows: pl.DataFrame) -> NDArray[np.float32]:
    """Return a column for each of `FEATURES`."""
    values = {name: feature_value(feature) for name, feature in FEATURES.items()}
    return rows.lazy().select(**values).collect().to_numpy()


def fit_weights(
    examples: pl.DataFrame, start: Mapping[str, float], unused: Collection[str] = ()
) -> dict[str, float]:
    """Fit on the rows of `examples.labelled`. Features named in `unused` get no weight."""
    origin = np.array([0 if name in unused else start[name] for name in FEATURES], float)
    loss = Loss(examples.sort("example", "candidate"))

    def penalised(weights: Floats) -> tuple[float, Floats]:
        value, gradient = loss(weights)
        shift = weights - origin
        return value + _SHRINKAGE * shift @ shift / 2, gradient + _SHRINKAGE * shift

    bounds = [(0, 0) if name in unused else _bounds(f) for name, f in FEATURES.items()]
    found = minimize(penalised, origin, jac=True, bounds=bounds, options={"ftol": 1e-6})
    return {name: round(float(x), 3) for name, x in zip(FEATURES, found.x, strict=True)}


def _bounds(feature: Feature) -> tuple[float | None, float | None]:
    if feature.fit == "fixed":
        return feature.start, feature.start
    if feature.fit == "free":
        return None, None
    return (0, None) if feature.start > 0 else (None, 0)


class Loss:
    """The negative log-likelihood of rows sorted by example and candidate, and its gradient."""

    def __init__(self, rows: pl.DataFrame) -> None:
        self._features = feature_matrix(rows)
        first = rows.select(pl.struct("example", "candidate").is_first_distinct()).to_series()
        self._starts = first.arg_true().to_numpy()
        self._candidate = first.cum_sum().to_numpy() - 1
        candidates = rows.filter(first)
        self._example = candidates["example"].rle_id().to_numpy()
        self._stands_for = candidates["stands_for"].fill_null(1).to_numpy()
        self._causal = candidates["causal"].to_numpy()
        self._rival = ~candidates["in_causal_gene"].to_numpy()
        self._weight = candidates.filter(pl.col("example").is_first_distinct())["weight"].to_numpy()

    def __call__(self, weights: Floats) -> tuple[float, Floats]:
        by_row = self._features @ weights.astype(np.float32)
        best = np.maximum.reduceat(by_row, self._starts)
        odds = np.exp(best.astype(np.float64) + _OFFSET) * self._stands_for
        causal, rivals, everyone = (
            np.bincount(self._example, odds * chosen) for chosen in (self._causal, self._rival, 1)
        )
        right = causal / (1 + everyone)
        solved, unsolved = self._weight, self._weight * (1 - DEFAULT_PRIOR) / DEFAULT_PRIOR
        value = unsolved @ np.log1p(rivals) - solved @ np.log(right + _HOPELESS)
        pull = (solved / (right + _HOPELESS) / (1 + everyone))[self._example]
        slope = odds * (
            pull * (right[self._example] - self._causal)
            + self._rival * (unsolved / (1 + rivals))[self._example]
        )
        is_best = by_row == best[self._candidate]
        shared = slope / np.add.reduceat(is_best, self._starts, dtype=np.int32)
        by_feature = (shared[self._candidate] * is_best).astype(np.float32) @ self._features
        return float(value), by_feature.astype(np.float64)
