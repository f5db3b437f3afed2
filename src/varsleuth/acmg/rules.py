"""Every code, and how their verdicts combine."""

from collections.abc import Callable

from varsleuth.acmg import patient, population, prediction, protein, truncation
from varsleuth.acmg.facts import Context, Subject
from varsleuth.acmg.scale import Strength, Verdict, classify, not_assessed, not_met, points_of

Verdicts = dict[str, Verdict]

ALLELE_CODES: dict[str, Callable[[Subject], Verdict]] = {
    "PVS1": truncation.pvs1,
    "PS1": protein.ps1,
    "PM1": protein.pm1,
    "PM2": population.pm2,
    "PM4": protein.pm4,
    "PM5": protein.pm5,
    "PP2": protein.pp2,
    "PP3": prediction.pp3,
    "BA1": population.ba1,
    "BS1": population.bs1,
    "BS2": population.bs2,
    "BP1": protein.bp1,
    "BP4": prediction.bp4,
    "BP7": prediction.bp7,
}
PATIENT_CODES: dict[str, Callable[[Subject, Context], Verdict]] = {
    "PS2": patient.ps2,
    "PM3": patient.pm3,
    "PM6": patient.pm6,
    "PP1": patient.pp1,
    "PP4": patient.pp4,
    "BS4": patient.bs4,
    "BP2": patient.bp2,
}
_KINDS = ("PVS", "PS", "PM", "PP", "BA", "BS", "BP")
CODES = sorted([*ALLELE_CODES, *PATIENT_CODES], key=lambda code: (_KINDS.index(code[:-1]), code))

_NO_PATIENT = not_assessed("It needs a patient.")


def judge(subject: Subject, context: Context | None) -> Verdicts:
    """Return the verdict on each code."""
    verdicts = {code: rule(subject) for code, rule in ALLELE_CODES.items()}
    for code, patient_rule in PATIENT_CODES.items():
        verdicts[code] = patient_rule(subject, context) if context else _NO_PATIENT
    # Both say that the place matters, so together they may not pass strong.
    if verdicts["PM1"].strength and verdicts["PP3"].strength == Strength.STRONG:
        verdicts["PM1"] = not_met("PP3 is already strong, and the two are capped at 4 points.")
    return verdicts


def conclude(verdicts: Verdicts) -> tuple[str, int]:
    """Return the class and the points. BA1 stands alone."""
    if verdicts["BA1"].strength:
        return "benign", points_of("BA1", verdicts["BA1"])
    points = sum(points_of(code, verdict) for code, verdict in verdicts.items())
    return classify(points), points
