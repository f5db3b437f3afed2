"""Verdicts on codes, and the points that add up to a class (Tavtigian et al. 2020)."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

Status = Literal["met", "not met", "not assessed"]

#: The odds that very strong evidence gives, and the odds before any.
VERY_STRONG_ODDS, PRIOR_ODDS = 350, 1 / 9
#: Each class with its fewest points.
_CLASSES = {"pathogenic": 10, "likely_pathogenic": 6, "uncertain": 0, "likely_benign": -6}


class Strength(IntEnum):
    """The points of a code, without their sign."""

    SUPPORTING = 1
    MODERATE = 2
    STRONG = 4
    VERY_STRONG = 8

    def lowered(self, levels: int) -> "Strength | None":
        """Return the strength so many levels down, or None below the weakest."""
        points = self >> levels
        return Strength(points) if points else None


@dataclass(frozen=True)
class Verdict:
    """Whether a code applies, and why. Only a code that is met has a strength."""

    status: Status
    reason: str
    strength: Strength | None = None


def met(strength: Strength, reason: str) -> Verdict:
    """Return the verdict on a code that applies."""
    return Verdict("met", reason, strength)


def not_met(reason: str) -> Verdict:
    """Return the verdict on a code that the data rules out."""
    return Verdict("not met", reason)


def not_assessed(reason: str) -> Verdict:
    """Return the verdict on a code whose data is missing."""
    return Verdict("not assessed", reason)


def points_of(code: str, verdict: Verdict) -> int:
    """Return a verdict's points, which are negative for a benign code."""
    return (verdict.strength or 0) * (-1 if code.startswith("B") else 1)


def strength_name(code: str, strength: Strength) -> str:
    """Return a strength as ClinGen writes it."""
    return "Stand-alone" if code == "BA1" else strength.name.title().replace("_", "")


def label(code: str, strength: Strength) -> str:
    """Return a code with its strength where that is not the usual one, such as PM2_Supporting."""
    usual = {"V": 8, "A": 8, "S": 4, "M": 2, "P": 1}[code[1]]
    return code if strength == usual else f"{code}_{strength_name(code, strength)}"


def classify(points: int) -> str:
    """Return the class of a sum of points."""
    return next((name for name, least in _CLASSES.items() if points >= least), "benign")


def posterior(points: int) -> float:
    """Return the probability that a variant with so many points is pathogenic."""
    odds: float = PRIOR_ODDS * VERY_STRONG_ODDS ** (points / Strength.VERY_STRONG)
    return odds / (1 + odds)
