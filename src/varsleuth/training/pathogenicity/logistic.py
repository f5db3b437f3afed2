"""Fitting an additive model in each fold, by Newton's method."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from varsleuth.pathogenicity.additive import INTERCEPT, Category, Design, Floats
from varsleuth.reference.ragged import Ints
from varsleuth.training.folds import FOLDS

Doubles = NDArray[np.float64]

_RIDGE = 2.0
_STEPS, _SETTLED, _LONGEST_STEP = 30, 1e-2, 2.0


def fit_additive(
    model: str, design: Design, labels: Ints, weights: Doubles, folds: Ints
) -> dict[str, Floats]:
    """Return a model's weights. Each fold's row is fitted on the examples of the other folds."""
    terms: Design = {INTERCEPT: np.ones(len(labels)), **design}
    categories = {name: term for name, term in terms.items() if isinstance(term, Category)}
    numbers = {name: term for name, term in terms.items() if not isinstance(term, Category)}
    dense = np.array(list(numbers.values()), np.float64).T
    indicators = sparse.hstack(
        [sparse.csr_array((len(labels), 0)), *map(_indicators, categories.values())], "csr"
    )
    rows = [
        _solve(dense[kept], indicators[kept], labels[kept], weights[kept])
        for kept in (folds != fold for fold in range(FOLDS))
    ]
    sizes = [1] * len(numbers) + [term.size for term in categories.values()]
    parts = np.split(np.array(rows, np.float32), np.cumsum(sizes)[:-1], axis=1)
    return {f"{model}/{name}": p for name, p in zip([*numbers, *categories], parts, strict=True)}


def _indicators(term: Category) -> sparse.csr_array:
    count = len(term.levels)
    return sparse.csr_array((np.ones(count), term.levels, np.arange(count + 1)), (count, term.size))


def _solve(dense: Doubles, indicators: sparse.csr_array, labels: Ints, weights: Doubles) -> Doubles:
    split, across = dense.shape[1], indicators.T.tocsr()
    found = np.zeros(split + indicators.shape[1])
    ridge = np.append(_RIDGE / 100, np.full(len(found) - 1, _RIDGE))
    found[0] = np.log((weights @ labels + 1) / (weights @ (1 - labels) + 1))
    for _ in range(_STEPS):
        chances = special.expit(dense @ found[:split] + indicators @ found[split:])
        errors, spread = weights * (chances - labels), weights * chances * (1 - chances)
        scaled = dense * spread[:, None]
        mixed = across @ scaled
        inner = (across @ (sparse.diags_array(spread) @ indicators)).toarray()
        curvature = np.block([[dense.T @ scaled, mixed.T], [mixed, inner]]) + np.diag(ridge)
        step = np.linalg.solve(
            curvature, np.append(errors @ dense, across @ errors) + ridge * found
        )
        longest = np.abs(step).max()
        found -= step / max(1, longest / _LONGEST_STEP)
        if longest < _SETTLED:
            break
    return found
