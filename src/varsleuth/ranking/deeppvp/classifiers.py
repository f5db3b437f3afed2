"""The network and the forest as plain arrays, and their files."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from varsleuth.errors import InputError
from varsleuth.ranking.deeppvp.features import FEATURES, Floats

FORMAT = 1
SHIPPED = Path(__file__).parents[2] / "weights"
#: The models' names, which are also their files' stems.
NETWORK, FOREST = "deeppvp", "deeppvp-rf"
#: A forest's `feature` at a leaf.
LEAF = 255

_LEAST_PROBABILITY = 1e-6


@dataclass(frozen=True)
class Network:
    """Dense layers with ReLU between them. The last row of each layer is its bias."""

    layers: tuple[Floats, ...]

    def log_odds(self, features: Floats) -> Floats:
        """Return the log-odds that each row is causative."""
        for layer in self.layers[:-1]:
            features = np.maximum(features @ layer[:-1] + layer[-1], 0)
        odds: Floats = features @ self.layers[-1][:-1, 0] + self.layers[-1][-1, 0]
        return odds

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Return what a file holds."""
        return {f"layer_{depth}": layer for depth, layer in enumerate(self.layers)}


@dataclass(frozen=True)
class Forest:
    """Trees laid end to end, each starting at one of `roots`.

    A row goes `left_step` nodes on if its `feature` is at most `value`, and one further if not. At
    a `LEAF`, `value` is the probability.
    """

    roots: NDArray[np.int32]
    feature: NDArray[np.uint8]
    value: Floats
    left_step: NDArray[np.uint16]

    def log_odds(self, features: Floats) -> Floats:
        """Return the log-odds that each row is causative."""
        nodes = np.tile(self.roots, len(features))
        walking = np.flatnonzero(self.feature[nodes] != LEAF)
        while len(walking):
            at = nodes[walking]
            above = features[walking // len(self.roots), self.feature[at]] > self.value[at]
            nodes[walking] = at = at + self.left_step[at] + above
            walking = walking[self.feature[at] != LEAF]
        votes = self.value[nodes].reshape(-1, len(self.roots)).mean(axis=1)
        chance = votes.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
        return np.asarray(np.log(chance / (1 - chance)), np.float32)

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Return what a file holds."""
        return asdict(self)


Classifier = Network | Forest


def write_classifier(classifier: Classifier, path: Path) -> None:
    """Write an `.npz` file."""
    arrays: dict[str, Any] = {"format": FORMAT, "features": FEATURES, **classifier.arrays()}
    np.savez_compressed(path, **arrays)


def read_classifier(name: str, path: Path | None = None) -> Classifier:
    """Read the shipped weights of `NETWORK` or `FOREST`, or those at `path`."""
    path = path or SHIPPED / f"{name}.npz"
    try:
        arrays = dict(np.load(path))
        if arrays.pop("format") != FORMAT or tuple(arrays.pop("features")) != FEATURES:
            raise ValueError("another format")
        if name == FOREST:
            return Forest(**arrays)
        return Network(tuple(arrays[f"layer_{depth}"] for depth in range(len(arrays))))
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise InputError(
            f"{path} holds no weights for --model {name}. Give the {name}.npz that "
            "`varsleuth train deeppvp` wrote."
        ) from error
