"""Codes that rest on predictors: PP3, BP4 and BP7."""

from collections.abc import Collection
from dataclasses import dataclass

from varsleuth.acmg.facts import CERTAIN, Allele, Subject
from varsleuth.acmg.scale import VERY_STRONG_ODDS, Strength, Verdict, met, not_assessed, not_met
from varsleuth.acmg.truncation import NULL_VARIANTS

_LEVELS = (Strength.STRONG, Strength.MODERATE, Strength.SUPPORTING)
_BUILT_IN_PRIOR = 0.5


@dataclass(frozen=True)
class Predictor:
    """A column of scores, and the cuts for strong, moderate and supporting evidence each way."""

    column: str
    harmful: tuple[float, ...]
    harmless: tuple[float, ...]


def _cuts_of_probability(sign: int) -> tuple[float, ...]:
    """Return where a calibrated probability reaches each level's odds."""
    prior = _BUILT_IN_PRIOR / (1 - _BUILT_IN_PRIOR)
    odds = (prior * VERY_STRONG_ODDS ** (sign * level / Strength.VERY_STRONG) for level in _LEVELS)
    return tuple(each / (1 + each) for each in odds)


#: In order of preference. The published calibrations are Pejaver's and Bergquist's.
PREDICTORS = {
    "REVEL": Predictor("score_revel", (0.932, 0.773, 0.644), (0.016, 0.183, 0.290)),
    "AlphaMissense": Predictor("score_alphamissense", (0.990, 0.906, 0.792), (-1, 0.099, 0.169)),
    "The built-in model": Predictor("builtin", _cuts_of_probability(1), _cuts_of_probability(-1)),
}
_SPLICING, _NO_SPLICING = 0.2, 0.1
#: BP7 starts this far into an intron, after the donor and before the acceptor.
_PAST_DONOR, _BEFORE_ACCEPTOR = 7, -21

_OTHER_KIND = not_met("No calibrated predictor covers this kind of variant.")


def choose_predictor(columns: Collection[str]) -> str:
    """Return the one predictor for a whole run: the first that is there, whatever it says."""
    return next(name for name, predictor in PREDICTORS.items() if predictor.column in columns)


def pp3(subject: Subject) -> Verdict:
    """A predictor says that it is harmful."""
    allele = subject.allele
    if allele.consequence in NULL_VARIANTS or allele.kind != "small":
        return not_met("PVS1 covers what a null variant is predicted to do.")
    protein = _missense(subject, harmful=True) if allele.missense else None
    if (allele.score_spliceai or 0) >= _SPLICING and not (protein and protein.strength):
        return met(Strength.SUPPORTING, _splicing(allele))
    if protein:
        return protein
    return not_met(_splicing(allele)) if allele.score_spliceai is not None else _no_score(allele)


def bp4(subject: Subject) -> Verdict:
    """The predictors say that it is harmless."""
    allele = subject.allele
    if (allele.score_spliceai or 0) >= _NO_SPLICING:
        return not_met(_splicing(allele))
    if allele.missense:
        if allele.splice_region and allele.score_spliceai is None:
            return not_assessed("It lies at the edge of an exon, and has no SpliceAI score.")
        return _missense(subject, harmful=False)
    if allele.score_spliceai is not None and _silent(allele):
        return met(Strength.SUPPORTING, _splicing(allele))
    return _no_score(allele)


def bp7(subject: Subject) -> Verdict:
    """Synonymous or deep in an intron, with no sign of an effect on splicing."""
    allele = subject.allele
    if not _silent(allele):
        return not_met("It is neither surely synonymous nor intronic.")
    offset = allele.intron_offset
    if _BEFORE_ACCEPTOR < offset < _PAST_DONOR if offset else allele.splice_region:
        return not_met("It lies near a splice site.")
    if allele.score_spliceai is None:
        return met(
            Strength.SUPPORTING, "It lies away from splice sites. No SpliceAI score checks that."
        )
    if allele.score_spliceai < _NO_SPLICING:
        return met(Strength.SUPPORTING, _splicing(allele))
    return not_met(_splicing(allele))


def _silent(allele: Allele) -> bool:
    quiet = allele.consequence == "synonymous_variant" or bool(allele.intron_offset)
    return quiet and allele.kind == "small" and allele.p_altering <= 1 - CERTAIN


def _missense(subject: Subject, *, harmful: bool) -> Verdict:
    score, predictor = subject.allele.missense_score, PREDICTORS[subject.predictor]
    if score is None:
        return not_assessed(f"{subject.predictor} has no score for it.")
    if not subject.allele.surely_missense:
        return not_assessed("The consequence is in doubt.")
    reason = f"{subject.predictor} scores it {score:.3f}."
    cuts = predictor.harmful if harmful else predictor.harmless
    score = round(score, 4)  # Scores are stored in single precision, and the cuts are inclusive.
    for strength, cut in zip(_LEVELS, cuts, strict=True):
        if score >= cut if harmful else score <= cut:
            return met(strength, reason)
    return not_met(reason)


def _splicing(allele: Allele) -> str:
    return f"SpliceAI scores it {allele.score_spliceai:.2f}."


def _no_score(allele: Allele) -> Verdict:
    return not_assessed("It has no SpliceAI score.") if _silent(allele) else _OTHER_KIND
