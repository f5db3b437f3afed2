"""The phenotype model's learned weights, and the JSON file that holds them."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from varsleuth.errors import InputError
from varsleuth.files import staged_file
from varsleuth.phenotype.evidence import EXPLANATIONS, LINK_TRAITS, TERM_TRAITS, WEIGHTS
from varsleuth.reference.sparse import Floats

FORMAT = 1
#: The names along each axis of each array of `FitWeights`, in the order of its fields.
AXES = {
    "gates": (TERM_TRAITS, EXPLANATIONS),
    "size_gates": (EXPLANATIONS,),
    "emphasis": (TERM_TRAITS,),
    "prior": (LINK_TRAITS,),
}


@dataclass(frozen=True)
class FitWeights:
    """The weights of the fit to a known disease.

    `gates` and `size_gates` set how far each explanation is believed, by the kind of term and the
    length of the disease's description. `emphasis` sets how much a term counts.
    """

    gates: Floats
    size_gates: Floats
    emphasis: Floats
    prior: Floats


@dataclass(frozen=True)
class Weights:
    """`indirect` has a weight for each kind of indirect evidence, for each set of sources."""

    fit: FitWeights
    indirect: dict[str, dict[str, float]]

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read what `write` stored. A weight that the file does not name is 0."""
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] != FORMAT:
                raise ValueError(f"its format is {stored['format']}, not {FORMAT}")
            arrays = [np.array(_unnamed(stored[n], axes), np.float32) for n, axes in AXES.items()]
            indirect = {
                sources: {kind: float(weight) for kind, weight in weights.items()}
                for sources, weights in stored["indirect"].items()
            }
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"{path} holds no phenotype weights ({error}). "
                "Make them with `varsleuth train phenotype`."
            ) from error
        return cls(FitWeights(*arrays), indirect)

    def write(self, path: Path) -> None:
        """Store the weights under their names."""
        arrays = {name: _named(getattr(self.fit, name), axes) for name, axes in AXES.items()}
        stored = {"format": FORMAT, **arrays, "indirect": self.indirect}
        with staged_file(path) as staged:
            staged.write_text(json.dumps(stored, indent=1) + "\n")


@cache
def shipped_weights() -> Weights:
    """Return the weights that come with the package."""
    return Weights.read(WEIGHTS / "phenotype.json")


def _named(values: Any, axes: tuple[tuple[str, ...], ...]) -> Any:
    if not axes:
        return round(float(values), 4)
    return {name: _named(value, axes[1:]) for name, value in zip(axes[0], values, strict=True)}


def _unnamed(stored: Any, axes: tuple[tuple[str, ...], ...]) -> Any:
    if not axes:
        return float(stored or 0)
    return [_unnamed(stored.get(name, {}), axes[1:]) for name in axes[0]]
