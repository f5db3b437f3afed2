"""The built-in probability on other people's scales."""

import numpy as np
import polars as pl

from varsleuth.pathogenicity.models import SOURCE, stored_models
from varsleuth.reference.pack import Data


def as_phred(builtin: pl.Series, data: Data) -> pl.Series:
    """Return the CADD PHRED score of the same rank among classified variants."""
    phred = np.interp(builtin.to_numpy(), *data.view(stored_models).weights["phred"])
    return pl.Series("phred", phred, pl.Float32).fill_nan(None)


def evidence_cuts(data: Data) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Return the values of `builtin` from which a missense variant earns PP3, and up to which BP4.

    Each is for strong, moderate and supporting evidence. One that is never earned is outside 0-1.
    """
    cuts = data.require(SOURCE).manifest.details["cuts"]
    return tuple(cuts["PP3"]), tuple(cuts["BP4"])
