"""A sample's sex, from its calls on X and Y."""

from dataclasses import dataclass

import polars as pl

from varsleuth.genome import Build
from varsleuth.inheritance.sites import ON_Y, on_x
from varsleuth.inputs.words import Sex

#: Misplaced reads give a male many heterozygous calls on X, but in few places. So each window
#: counts once, however many calls it has.
_WINDOW, _LEAST_WINDOWS = 1_000_000, 30
_MALE_BELOW, _FEMALE_ABOVE = 0.15, 0.3
#: Females have a few calls on Y too, from reads of X.
_MALE_Y_CALLS = 20


@dataclass(frozen=True)
class SexEvidence:
    """The `windows` of X with calls, their mean share of heterozygous ones, and the calls on Y."""

    windows: int
    heterozygosity: float | None
    y_calls: int

    @property
    def sex(self) -> Sex | None:
        """The sex that the calls show. None for too few, and for two X beside a Y."""
        has_y = self.y_calls >= _MALE_Y_CALLS
        if self.heterozygosity is None or self.windows < _LEAST_WINDOWS:
            return "male" if has_y and self.windows else None
        if self.heterozygosity > _FEMALE_ABOVE:
            return None if has_y else "female"
        return "male" if has_y or self.heterozygosity < _MALE_BELOW else None


def sex_evidence(markers: pl.DataFrame, build: Build) -> SexEvidence:
    """Count a sample's `markers` on X and Y."""
    carried = markers.filter(pl.col("dose") > 0)
    windows = carried.filter(on_x(build)).group_by(pl.col("pos") // _WINDOW)
    shares = windows.agg(share=(pl.col("dose") == 1).mean())
    mean = shares.select(pl.col("share").mean().round(3)).item()
    return SexEvidence(len(shares), mean, carried.filter(ON_Y).height)
