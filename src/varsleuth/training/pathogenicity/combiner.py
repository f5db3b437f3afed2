"""Fitting the meta-predictor."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from varsleuth.pathogenicity.additive import Floats
from varsleuth.pathogenicity.meta import Combiner
from varsleuth.reference.ragged import Ints
from varsleuth.training.folds import FOLDS

Doubles = NDArray[np.float64]

_QUANTILES = (0.005, 0.1, 0.3, 0.5, 0.7, 0.85, 0.95, 0.995)
#: A predictor needs this many examples of each label, and one set of scores gives at most so many.
_FEWEST, _MOST = 40, 12_000
#: The redundancy of two predictors that no example has together, and the pull towards it.
_USUAL_REDUNDANCY, _PULL = 0.7, 0.5
_STEPS = 150


def fit_combiner(builtin: Floats, scores: pl.DataFrame, labels: Ints, folds: Ints) -> Combiner:
    """Fit each fold's combiner on the other folds, with `scores` as from `damage_scores`."""
    known = [column.is_not_null().to_numpy() for column in scores]
    counts = [np.bincount(labels[has], minlength=2).min() for has in known]
    names = [name for name, count in zip(scores.columns, counts, strict=True) if count >= _FEWEST]
    if not names:
        return Combiner(names, *np.zeros((3, 1), np.float32))
    values = np.array([scores[name] for name in names]).T
    knots = np.array([_knots(column, labels) for column in values.T])
    rows, weights, values = _examples(values, labels)
    fits = []
    for fold in range(FOLDS):
        kept = folds[rows] != fold
        problem = _Problem(builtin[rows[kept]], values[kept], knots)
        fits.append(problem.solve(labels[rows[kept]], weights[kept]))
    heights, redundancy = (np.array(parts, np.float32) for parts in zip(*fits, strict=True))
    return Combiner(names, knots.astype(np.float32), heights, redundancy)


def _knots(column: Doubles, labels: Ints) -> Doubles:
    """Spread knots over both labels' scores, and keep them apart where scores tie."""
    levels = np.linspace(0, 1, 200)
    pooled = [np.nanquantile(column[labels == label], levels) for label in (0, 1)]
    knots = np.unique(np.quantile(pooled, _QUANTILES).astype(np.float32))
    places = np.linspace(0, len(knots) - 1, len(_QUANTILES))
    return np.asarray(np.interp(places, np.arange(len(knots)), knots))


def _examples(values: Doubles, labels: Ints) -> tuple[Ints, Doubles, Doubles]:
    """Return rows, weights and scores: each example whole, and again with some scores hidden.

    The labels weigh the same among examples with the same scores, so having one is no evidence.
    """
    random, present = np.random.default_rng(0), ~np.isnan(values)
    table = pl.DataFrame({"set": present @ 2 ** np.arange(present.shape[1]), "label": labels})
    size, alike = pl.len().over("set"), pl.len().over("set", "label")
    chosen = (
        table.with_row_index()
        .filter(pl.col("set") > 0, pl.int_range(pl.len()).shuffle(0).over("set") < _MOST)
        .select("index", weight=2 * (size - alike) / size)
    )
    rows, weights = (np.tile(column.to_numpy(), 2) for column in chosen)
    values = values[rows]
    copies = values[len(chosen) :]
    copies[random.random(copies.shape) < random.random((len(copies), 1))] = np.nan
    return rows.astype(np.int64), weights, values


class _Problem:
    """The loss of one fit. A curve's parameters are its first height and its rises."""

    def __init__(self, builtin: Floats, values: Doubles, knots: Doubles) -> None:
        self._shape = knots.shape
        present = np.column_stack([np.ones(len(values), bool), ~np.isnan(values)])
        codes = present @ 2 ** np.arange(present.shape[1])
        _, first, subset = np.unique(codes, return_index=True, return_inverse=True)
        self._subsets = present[first].astype(np.float64)
        sources, self._rows = np.nonzero(present.T)
        self._cells = subset[self._rows] * present.shape[1] + sources
        self._fixed = np.where(sources == 0, builtin[self._rows], 0)
        blocks = [_hats(v[~np.isnan(v)], k) for v, k in zip(values.T, knots, strict=True)]
        self._basis = sparse.block_diag([sparse.coo_array((len(values), 0)), *blocks], "csr")

    def solve(self, labels: Ints, weights: Doubles) -> tuple[Doubles, Doubles]:
        """Return the heights and the redundancies."""
        count, knots = self._shape
        curves = np.tile([-3.0, *[6 / (knots - 1)] * (knots - 1)], count)
        start = np.append(curves, np.full((count + 1) ** 2, _USUAL_REDUNDANCY))
        bounds = [(None if value < 0 else 0, None) for value in start]
        found = optimize.minimize(
            self._loss, start, (start, labels, weights), "L-BFGS-B", True,
            bounds=bounds, options={"maxiter": _STEPS},
        )  # fmt: skip
        return self._unpack(found.x)

    def _unpack(self, parameters: Doubles) -> tuple[Doubles, Doubles]:
        count, knots = self._shape
        rises, redundancy = np.split(parameters, [count * knots])
        others = 1 - np.eye(count + 1)
        return rises.reshape(self._shape).cumsum(axis=1), redundancy.reshape(others.shape) * others

    def _loss(
        self, parameters: Doubles, start: Doubles, labels: Ints, weights: Doubles
    ) -> tuple[float, Doubles]:
        heights, redundancy = self._unpack(parameters)
        shares = 1 / (1 + self._subsets @ redundancy.T)
        ratios, share = self._fixed + self._basis @ heights.ravel(), shares.ravel()[self._cells]
        logits = np.bincount(self._rows, ratios * share)
        errors = (weights * (special.expit(logits) - labels))[self._rows]
        by_height = (self._basis.T @ (errors * share)).reshape(self._shape)
        by_share = np.bincount(self._cells, errors * ratios, shares.size).reshape(shares.shape)
        by_redundancy = -(by_share * shares**2).T @ self._subsets * (1 - np.eye(len(redundancy)))
        gradient = np.append(by_height[:, ::-1].cumsum(axis=1)[:, ::-1], by_redundancy)
        drift = parameters - start
        loss = weights @ (np.logaddexp(0, logits) - labels * logits) + _PULL / 2 * drift @ drift
        return float(loss), gradient + _PULL * drift


def _hats(values: Doubles, knots: Doubles) -> sparse.coo_array:
    """Return the matrix that interpolates heights at `knots` to `values`."""
    return sparse.coo_array(np.array([np.interp(values, knots, at) for at in np.eye(len(knots))]).T)
