"""Learning from a patient's own calls what their false ones look like.

Nearly all calls of common alleles are real. False calls gather among the suspects, which look rare
and damaging. So a logistic model that tells suspects from common alleles by their reads alone says
how far such reads are to be doubted. It adapts to any caller, and to the base changes that one
library gets wrong.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from varsleuth.inheritance.likelihood import Floats
from varsleuth.inheritance.quality import FAILED, FAILED_FILTER
from varsleuth.inheritance.sites import ON_MT, SMALL

_SUSPECTS, _FEWEST_CALLS, _FEWEST_COMMON = 150, 2000, 1000
_RARE, _COMMON = 1e-4, 0.01
#: A measure's weakness is the logarithm of how far into this lower tail of real calls it lies.
_TAIL, _FARTHEST = 0.15, 0.002
_MEASURES = {
    "balance": (pl.col("fraction") - 0.5) * pl.col("depth").sqrt(),
    "support": pl.col("alt_depth"),
    # Joint calling raises the QUAL of common alleles, so all that reach a sound level are alike.
    "qual per read": (pl.col("qual") / pl.col("alt_depth")).clip(None, 20),
}
_CHANGES = {"AC": 1, "TG": 1, "CA": 2, "GT": 2, "CG": 3, "GC": 3, "AT": 4, "TA": 4}
_TRANSITION, _INDEL = 0, 5
_KINDS = _INDEL + 1
#: The fixed costs of reads and FILTER start at the first share, and keep at least the second.
_FIXED_SHARE, _LEAST_SHARE = 0.7, 0.25
_RIDGE, _STEPS, _SETTLED = 4.0, 12, 0.01
#: No call is doubted more than this, since a mosaic looks much like noise.
_WORST = -4.0


def describe_calls(alleles: pl.DataFrame, own: pl.DataFrame) -> pl.DataFrame:
    """Return what `Noise` reads of assessed alleles whose `quality` is that of `call_quality`."""
    indel = pl.col("ref").str.len_bytes() != pl.col("alt").str.len_bytes()
    change = pl.concat_str("ref", "alt").replace_strict(_CHANGES, default=_TRANSITION)
    calls = own.select(
        "allele_id", "copies", "ploidy", "depth", "alt_depth", "fraction", "sample_passed"
    )
    return alleles.join(calls, on="allele_id", maintain_order="left").select(
        "quality",
        "effect",
        pl.col("frequency", "artefact").fill_null(strategy="zero"),
        *(measure.cast(pl.Float32).alias(name) for name, measure in _MEASURES.items()),
        filter_cost=FAILED * FAILED_FILTER,
        change=pl.when(indel).then(_INDEL).otherwise(change),
        heterozygous=pl.col("copies") < pl.col("ploidy"),
        coding=pl.col("cds_pos").is_not_null(),
        judged=SMALL & ~ON_MT,
    )


@dataclass(frozen=True)
class Noise:
    """`real` has the calls taken to be real, and `weights` one for each row of `_doubts`."""

    real: pl.DataFrame
    weights: Floats | None

    @classmethod
    def learn(cls, calls: pl.DataFrame) -> Self:
        """Fit on the rows of `describe_calls`. Too few of them teach nothing."""
        calls = calls.filter("judged")
        if calls["coding"].sum() < _FEWEST_CALLS:
            return cls(calls, None)
        effect = pl.when(pl.col("frequency") < _RARE).then("effect")
        suspect = (effect.rank("min", descending=True) <= _SUSPECTS).fill_null(False)
        suspects, real = calls.filter(suspect), calls.filter("coding", ~suspect)
        common = real.filter(pl.col("frequency") >= _COMMON, ~pl.col("artefact"))
        if len(common) >= _FEWEST_COMMON:
            real = common
        both = pl.concat([suspects, real])
        is_suspect = np.arange(len(both)) < len(suspects)
        return cls(real, _fit(_doubts(both, real), _changes(both), is_suspect))

    def quality(self, calls: pl.DataFrame) -> pl.Series:
        """Return the log-odds, at most 0, that each call is real."""
        if self.weights is None:
            return calls["quality"]
        learnt = np.maximum(-self.weights @ _doubts(calls, self.real), _WORST)
        return pl.Series("quality", np.where(calls["judged"], learnt, calls["quality"]), pl.Float32)


def with_noise(alleles: pl.DataFrame, own: pl.DataFrame) -> pl.DataFrame:
    """Replace each assessed allele's `quality` by what the patient's other calls say of it."""
    calls = describe_calls(alleles, own)
    return alleles.with_columns(Noise.learn(calls).quality(calls))


def _changes(calls: pl.DataFrame) -> NDArray[np.bool_]:
    return np.asarray(np.arange(_KINDS)[:, None] == calls["change"].to_numpy())


def _doubts(calls: pl.DataFrame, real: pl.DataFrame) -> Floats:
    """Return as rows: the two fixed costs, each weakness, and their mean by kind of change."""
    weakness = np.zeros((len(_MEASURES), len(calls)))
    for heterozygous in (True, False):
        alike = calls["heterozygous"].to_numpy() == heterozygous
        peers = real.select(*_MEASURES).filter(real["heterozygous"] == heterozygous)
        for row, name in zip(weakness, _MEASURES, strict=True):
            usual, values = np.sort(peers[name].drop_nulls().to_numpy()), calls[name].to_numpy()
            tail = usual[: int(_TAIL * len(usual)) + 1]
            weak = alike & (values < tail.max(initial=-np.inf))
            share = (tail.searchsorted(values[weak], "right") + 1) / (len(usual) + 1)
            row[weak] = np.log(_TAIL / share.clip(_FARTHEST, _TAIL))
    filters = calls["filter_cost"].to_numpy()
    reads = calls["quality"].to_numpy() - filters
    return np.vstack([-reads, -filters, weakness, _changes(calls) * weakness.mean(axis=0)])


def _fit(doubts: Floats, changes: NDArray[np.bool_], suspect: NDArray[np.bool_]) -> Floats:
    """Return the doubts' weights, by Newton's method within their bounds.

    Each kind of change has its own intercept, which is dropped: damaging alleles, real or not, have
    other changes than common ones.
    """
    terms = np.vstack([doubts, changes])
    start, least = np.zeros((2, len(terms)))
    start[:2], least[:2] = _FIXED_SHARE, _LEAST_SHARE
    start[len(doubts) :], least[len(doubts) :] = np.log(suspect.mean() + 1e-6), -np.inf
    weights = start.copy()
    for _ in range(_STEPS):
        chance = 1 / (1 + np.exp(-weights @ terms))
        slope = terms @ (chance - suspect) + _RIDGE * (weights - start)
        free = (weights > least) | (slope < 0)
        curve = (terms * (chance * (1 - chance))) @ terms.T + _RIDGE * np.eye(len(terms))
        step = np.linalg.solve(curve[np.ix_(free, free)], slope[free])
        weights[free] = np.maximum(weights[free] - step / max(1, abs(step).max()), least[free])
        if abs(step).max() < _SETTLED:
            break
    return np.asarray(weights[: len(doubts)])
