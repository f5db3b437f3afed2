"""Codes that rest on predictors: PP3, BP4 and BP7."""

from collections.abc import Collection

from varsleuth.acmg.facts import CERTAIN, Allele, Predictor, Subject
from varsleuth.acmg.scale import Strength, Verdict, met, not_assessed, not_met
from varsleuth.acmg.truncation import NULL_VARIANTS
from varsleuth.pathogenicity.scales import evidence_cuts
from varsleuth.reference.pack import Data

_LEVELS = (Strength.STRONG, Strength.MODERATE, Strength.SUPPORTING)
_NEVER = -1.0

#: In order of preference, with their published calibrations.
PUBLISHED = (
    Predictor("REVEL", "score_revel", (0.932, 0.773, 0.644), (0.016, 0.183, 0.290)),
    Predictor("AlphaMissense", "score_alphamissense", (0.99, 0.906, 0.792), (_NEVER, 0.099, 0.169)),
)
_SPLICING, _NO_SPLICING = 0.2, 0.1
#: BP7 starts this far into an intron, after the donor and before the acceptor.
_PAST_DONOR, _BEFORE_ACCEPTOR = 7, -21

_OTHER_KIND = not_met("No calibrated predictor covers this kind of variant.")


def choose_predictor(columns: Collection[str], data: Data) -> Predictor:
    """Return the one predictor for a whole run: the first that is there, whatever it says."""
    harmful, harmless = evidence_cuts(data)
    # A protein model misses gain of function, so its word for benign is only ever supporting.
    built_in = Predictor("The built-in model", "builtin", harmful, (_NEVER, _NEVER, harmless[-1]))
    return next((each for each in PUBLISHED if each.column in columns), built_in)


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
    score, predictor = subject.allele.missense_score, subject.predictor
    if score is None:
        return not_assessed(f"{predictor.name} has no score for it.")
    if not subject.allele.surely_missense:
        return not_assessed("The consequence is in doubt.")
    reason = f"{predictor.name} scores it {score:.3f}."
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
