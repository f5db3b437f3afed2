"""The meta-predictor: one log likelihood ratio from whichever scores an allele has.

Each score has a rising curve that gives its own ratio. The ratios add up, each divided by one plus
its redundancy with the other scores present. So any subset works, and a missing score says nothing.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from varsleuth.pathogenicity.additive import Floats
from varsleuth.reference.fields import LOWER_IS_WORSE
from varsleuth.reference.ragged import Ints

#: Where a tool gave only its call, the call stands for the median score that earns it.
#: MutationTaster's A and P restate ClinVar and frequency, so they count as D and N.
_TYPICAL_SCORES = {
    "sift": {"T": 0.25, "D": 0.001},
    "polyphen2_hdiv": {"B": 0.01, "P": 0.8, "D": 1.0},
    "polyphen2_hvar": {"B": 0.02, "P": 0.7, "D": 0.997},
    "lrt": {"N": 0.1, "D": 1e-6},
    "mutationassessor": {"N": 0.2, "L": 1.4, "M": 2.6, "H": 4.0},
    "fathmm": {"T": 0.7, "D": -3.4},
    "provean": {"N": -0.8, "D": -4.7},
    "mutationtaster": {"P": 0.0, "N": 0.0, "D": 1.0, "A": 1.0},
}
#: The predictor that is read as a second way to do harm, and not as a view of the protein.
SPLICING = "spliceai"
#: Its score is its confidence in the call, whichever that is.
_CALL_ONLY = "score_mutationtaster"


def damage_scores(evidence: pl.DataFrame) -> pl.DataFrame:
    """Return a column for each predictor in `evidence`, by its bare name. Higher is worse."""
    found: dict[str, list[pl.Expr]] = {}
    for column in sorted(evidence.columns, reverse=True):
        kind, _, name = column.partition("_")
        if kind == "score" and column != _CALL_ONLY:
            found.setdefault(name, []).append(pl.col(column).cast(pl.Float32))
        elif kind == "call" and name in _TYPICAL_SCORES:
            typical = pl.col(column).replace_strict(
                _TYPICAL_SCORES[name], default=None, return_dtype=pl.Float32
            )
            found.setdefault(name, []).append(typical)
    return evidence.select(
        (pl.coalesce(values) * (-1 if f"score_{name}" in LOWER_IS_WORSE else 1)).alias(name)
        for name, values in found.items()
    )


class Combiner(NamedTuple):
    """For each predictor in `names`: its `knots`, and in each fold the curve's `heights` there.

    `redundancy[fold, i, j]` is how much predictor j takes from i. Index 0 is the built-in model,
    and `names` follow.
    """

    names: list[str]
    knots: Floats
    heights: Floats
    redundancy: Floats

    def combine(self, builtin: Floats, scores: pl.DataFrame, folds: Ints) -> Floats:
        """Return the ratio given the built-in model's and the rows of `damage_scores`."""
        used = [i for i, name in enumerate(self.names) if name in scores]
        if not used:
            return builtin
        values = scores.select(self.names[i] for i in used).to_numpy()
        places = [0, *(i + 1 for i in used)]
        combined = builtin.copy()
        for fold, rows in _by_fold(folds, ~np.isnan(values).all(axis=1)):
            curves = [
                np.interp(column, self.knots[i], self.heights[fold, i])
                for i, column in zip(used, values[rows].T, strict=True)
            ]
            ratios = np.array([builtin[rows], *curves], np.float32)
            overlap = self.redundancy[fold][np.ix_(places, places)] @ ~np.isnan(ratios)
            combined[rows] = np.nansum(ratios / (1 + overlap), axis=0)
        return combined


def _by_fold(folds: Ints, wanted: NDArray[np.bool_]) -> Iterator[tuple[int, Ints]]:
    for fold in np.flatnonzero(np.bincount(folds[wanted])):
        yield int(fold), np.flatnonzero(wanted & (folds == fold))
