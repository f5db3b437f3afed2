"""Fitting the network, with Adam and dropout, and the forest."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier

from varsleuth.ranking.deeppvp.classifiers import LEAF, Forest, Network
from varsleuth.ranking.deeppvp.features import Floats
from varsleuth.training.deeppvp.examples import Examples

EPOCHS, DROPOUT = 100, 0.2
TREES, FEATURES_A_SPLIT = 100, 6
#: The paper's trees grow without limit, and would fill tens of megabytes.
_MOST_LEAVES = 1024
_RATE, _MOMENTUM, _SQUARES_MOMENTUM, _EPSILON = 0.001, 0.9, 0.999, 1e-7
#: Keras' "uniform" start lies within this of 0.
_START = 0.05


@dataclass(frozen=True)
class Shape:
    """The units of each hidden layer, and the rows of a batch."""

    units: tuple[int, ...]
    batch: int


PUBLISHED = Shape((67, 32, 256), 2500)


def fit_network(examples: Examples, shape: Shape, epochs: int, seed: int) -> Network:
    """Minimise the cross-entropy. A feature that never varied has no effect on the result."""
    rng = np.random.default_rng(seed)
    low, spread = examples.features.mean(axis=0), np.ptp(examples.features, axis=0)
    # Flags keep their scale, so that a rare one does not become a large input.
    unit = np.where(spread == 1, 1, examples.features.std(axis=0))
    scale = np.divide(1, unit, out=np.zeros_like(low), where=spread > 0)
    inputs = (examples.features - low) * scale
    layers = [
        rng.uniform(-_START, _START, (rows + 1, columns)).astype(np.float32)
        for rows, columns in pairwise((inputs.shape[1], *shape.units, 1))
    ]
    adam = _Adam(layers)
    for _ in range(epochs):
        for rows in np.array_split(rng.permutation(len(inputs)), -(-len(inputs) // shape.batch)):
            adam.step(gradients(layers, inputs[rows], examples.labels[rows], DROPOUT, rng))
    layers[0][:-1] *= scale[:, None]
    layers[0][-1] -= low @ layers[0][:-1]
    return Network(tuple(layers))


def gradients(
    layers: list[Floats],
    inputs: Floats,
    labels: NDArray[np.bool_],
    dropout: float,
    rng: np.random.Generator,
) -> list[Floats]:
    """Return the gradient of the mean cross-entropy for each layer, under one draw of dropout."""
    values, boost = [inputs], 1 / (1 - dropout)
    for layer in layers[:-1]:
        hidden = values[-1] @ (layer[:-1] * boost)
        hidden += layer[-1] * boost
        hidden *= (hidden > 0) & (
            rng.integers(256, size=hidden.shape, dtype=np.uint8) >= 256 * dropout
        )
        values.append(hidden)
    odds = values[-1] @ layers[-1][:-1] + layers[-1][-1]
    error = ((1 + np.tanh(odds / 2)) / 2 - labels[:, None]) / len(labels)
    found = []
    for layer, value in zip(layers[::-1], values[::-1], strict=True):
        found.append(np.vstack([value.T @ error, error.sum(axis=0)]))
        if value is not inputs:
            error = error.dot(layer[:-1].T * boost)
            error *= value > 0
    return found[::-1]


class _Adam:
    def __init__(self, layers: list[Floats]) -> None:
        self._state = [(layer, np.zeros_like(layer), np.zeros_like(layer)) for layer in layers]
        self._steps = 0

    def step(self, slopes: list[Floats]) -> None:
        self._steps += 1
        rate = _RATE * (1 - _SQUARES_MOMENTUM**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
        for (layer, mean, square), slope in zip(self._state, slopes, strict=True):
            mean += (1 - _MOMENTUM) * (slope - mean)
            square += (1 - _SQUARES_MOMENTUM) * (slope * slope - square)
            layer -= rate * mean / (np.sqrt(square) + _EPSILON)


def fit_forest(examples: Examples, seed: int) -> Forest:
    """Grow the forest."""
    grower = RandomForestClassifier(
        TREES, max_features=FEATURES_A_SPLIT, max_leaf_nodes=_MOST_LEAVES, random_state=seed
    )
    return as_arrays(grower.fit(examples.features, examples.labels))


def as_arrays(grown: Any) -> Forest:
    """Lay out scikit-learn's trees, which must be grown best first, so that siblings adjoin."""
    trees = [estimator.tree_ for estimator in grown.estimators_]
    steps = np.concatenate([tree.children_left - np.arange(tree.node_count) for tree in trees])
    feature, threshold, votes = (
        np.concatenate([getattr(tree, name) for tree in trees])
        for name in ("feature", "threshold", "value")
    )
    leaf = feature < 0
    return Forest(
        roots=np.cumsum([0, *(tree.node_count for tree in trees[:-1])], dtype=np.int32),
        feature=np.where(leaf, LEAF, feature).astype(np.uint8),
        value=np.where(leaf, votes[:, 0, 1], threshold).astype(np.float32),
        left_step=np.where(leaf, 0, steps).astype(np.uint16),
    )
