"""DeepPVP's 67 features, in the published order."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from varsleuth.pathogenicity.scales import as_phred
from varsleuth.ranking.deeppvp.query import CLASSES, MODES
from varsleuth.reference.pack import Data

Floats = NDArray[np.float32]

#: The published means, which take the place of a missing value.
MEANS = {"cadd": 24.1787, "gwava": 0.4662, "dann": 0.9060, "similarity": 0.7850}
_FLAGGED = ("cadd", "gwava", "similarity", "dann")
FEATURES = ("homozygous", *MEANS, *CLASSES, *MODES, *(f"no_{name}" for name in _FLAGGED))
#: The scores that a user may have.
REAL_SCORES = ("cadd", "gwava", "dann")
#: The columns of a variant that its features are made from.
VARIANT = ("homozygous", "stand_in", *REAL_SCORES, "similarity")
#: The stand-in of an allele that the built-in predictor does not assess, which leaves CADD alone.
FAR_FROM_EXONS = pl.col("cadd").fill_null(0)

_CONTEXT_START = 1 + len(MEANS)


def real_scores(evidence: pl.DataFrame) -> list[pl.Series]:
    """Return `REAL_SCORES` from the `score_*` columns; null where there is none."""
    absent = pl.Series(dtype=pl.Float32).clear(len(evidence))
    return [evidence.get_column(f"score_{n}", default=absent).alias(n) for n in REAL_SCORES]


def with_scores(assessed: pl.DataFrame, data: Data) -> pl.DataFrame:
    """Add `REAL_SCORES`, and the built-in predictor on CADD's scale as `stand_in`."""
    # A structural variant has only its `pathogenicity`.
    builtin = assessed["builtin"].fill_null(assessed["pathogenicity"])
    return assessed.with_columns(*real_scores(assessed), stand_in=as_phred(builtin, data))


def context_of(classes: NDArray[np.bool_], mode: str) -> NDArray[np.bool_]:
    """Return the features that all of a patient's variants share."""
    return np.append(classes, np.array(MODES) == mode)


def feature_matrix(variants: pl.DataFrame, context: NDArray[np.bool_]) -> Floats:
    """Return `FEATURES` for rows of `VARIANT`, given one context or one for each row.

    The stand-in replaces a missing CADD, whose flag is still set. Where there are both, their mean
    is used, which tells harmful from benign better than either.
    """
    values = {name: pl.col(name) for name in MEANS}
    values["cadd"] = pl.mean_horizontal("cadd", "stand_in")
    own = variants.select(
        "homozygous",
        *(value.fill_null(MEANS[name]).alias(name) for name, value in values.items()),
        *(pl.col(name).is_null().alias(f"no_{name}") for name in _FLAGGED),
    ).cast(pl.Float32)
    first, last = np.hsplit(own.to_numpy(), [_CONTEXT_START])
    return np.hstack([first, np.broadcast_to(context, (len(own), context.shape[-1])), last])
