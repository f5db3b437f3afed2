"""The paper's four ways to turn calls into numbers. Each returns one row a call pattern."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from sklearn.neural_network import MLPRegressor

from varsleuth.pathogenicity.amazonforest import SHAPE

Matrix = NDArray[np.float32]

HIDDEN_UNITS = EPOCHS = (10, 20, 30)
#: Each activation, as scikit-learn's name for it and the share of inputs dropped.
ACTIVATIONS = {"rectifier": ("relu", 0.0), "dropout": ("relu", 0.5), "tanh": ("tanh", 0.0)}
_DIMENSIONS = 2


def label() -> Matrix:
    """Each call as its place among that predictor's letters."""
    levels = np.unravel_index(np.arange(math.prod(SHAPE)), SHAPE)
    return np.stack(levels, axis=1).astype(np.float32)


def one_hot() -> Matrix:
    """One column for each letter of each predictor."""
    levels = label().astype(int)
    return np.hstack([np.eye(n, dtype=np.float32)[levels[:, i]] for i, n in enumerate(SHAPE)])


def correspondence(patterns: NDArray[np.int64]) -> Matrix:
    """The first axes of a multiple correspondence analysis of the rows `patterns`."""
    profiles = one_hot() / len(SHAPE)
    mass = np.bincount(patterns, minlength=len(profiles)) / len(patterns)
    centre = mass @ profiles
    residuals = (profiles - centre) / np.sqrt(np.where(centre > 0, centre, np.inf))
    axes = np.linalg.svd(np.sqrt(mass)[:, None] * residuals, full_matrices=False).Vh
    return np.asarray(residuals @ axes[:_DIMENSIONS].T, np.float32)


def autoencoder(
    patterns: NDArray[np.int64], units: int, activation: str
) -> Iterator[tuple[int, Matrix]]:
    """Train on the rows `patterns`, and yield the bottleneck after each count of `EPOCHS`."""
    function, dropout = ACTIVATIONS[activation]
    network = MLPRegressor(
        hidden_layer_sizes=(units, _DIMENSIONS, units),
        activation=function,
        batch_size=min(256, len(patterns)),
        random_state=0,
    )
    every, random = one_hot(), np.random.default_rng(0)
    rows = every[patterns]
    for epoch in range(1, max(EPOCHS) + 1):
        kept = random.random(rows.shape, np.float32) >= dropout
        network.partial_fit(rows * kept / np.float32(1 - dropout), rows)
        if epoch in EPOCHS:
            hidden = every @ network.coefs_[0] + network.intercepts_[0]
            hidden = np.tanh(hidden) if function == "tanh" else np.maximum(hidden, 0)
            yield epoch, hidden @ network.coefs_[1] + network.intercepts_[1]
