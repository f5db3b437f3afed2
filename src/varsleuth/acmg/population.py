"""Codes that rest on population frequencies: PM2, BA1, BS1 and BS2."""

from varsleuth.acmg.facts import Subject
from varsleuth.acmg.scale import Strength, Verdict, met, not_assessed, not_met
from varsleuth.reference.clinvar import PATHOGENIC

STAND_ALONE = 0.05
#: By whether the disease is recessive: the most for PM2, and the least for BS1.
RARE = {False: 0.00007, True: 0.0003}
TOO_COMMON = {False: 0.0005, True: 0.01}
_HOMOZYGOTES = 5
_WELL_REVIEWED = 2

#: Missense variants that cause disease though common, after ClinGen's exceptions to BA1.
COMMON_PATHOGENIC = {
    "ACADS": ("R171W",),
    "BTD": ("D424H", "D444H"),  # One variant, on today's transcript and on the older, longer one.
    "GJB2": ("V37I",),
    "HFE": ("H63D", "C282Y"),
    "MEFV": ("P369S", "R408Q"),
    "PIBF1": ("R405Q",),
}


def _obstacle(subject: Subject) -> Verdict | None:
    """Return the verdict that keeps an allele's frequency from counting against it, if any."""
    allele = subject.allele
    change = f"{allele.aa_ref}{allele.protein_pos}{allele.aa_alt}"
    reviewed = allele.clinvar in PATHOGENIC and allele.clinvar_stars >= _WELL_REVIEWED
    if reviewed or change in COMMON_PATHOGENIC.get(subject.gene.gene, ()):
        return not_met("It is known to cause disease, whatever its frequency.")
    return _unknown(subject)


def _unknown(subject: Subject) -> Verdict | None:
    if subject.allele.frequency is None:
        return not_assessed("No population source covers it.")
    if subject.allele.artefact:
        return not_assessed("It failed the population source's filters.")
    return None


def _stated(frequency: float) -> str:
    if not frequency:
        return "It is absent from the population sources."
    return f"Its highest population frequency is {100 * frequency:.2g}%."


def pm2(subject: Subject) -> Verdict:
    """Absent from populations, or very rare."""
    frequency = subject.allele.frequency or 0
    if obstacle := _unknown(subject):
        return obstacle
    if frequency <= RARE[subject.recessive]:
        return met(Strength.SUPPORTING, _stated(frequency))
    return not_met(_stated(frequency))


def _at_least(subject: Subject, cut: float, strength: Strength) -> Verdict:
    frequency = subject.allele.frequency or 0
    if obstacle := _obstacle(subject):
        return obstacle
    reached = round(frequency, 7) >= cut  # Frequencies are stored in single precision.
    return met(strength, _stated(frequency)) if reached else not_met(_stated(frequency))


def ba1(subject: Subject) -> Verdict:
    """So common that it is benign whatever else is known."""
    return _at_least(subject, STAND_ALONE, Strength.VERY_STRONG)


def bs1(subject: Subject) -> Verdict:
    """More common than the disease allows."""
    if ba1(subject).strength:
        return not_met("BA1 applies instead.")
    lenient = subject.recessive or not subject.gene.known
    return _at_least(subject, TOO_COMMON[lenient], Strength.STRONG)


def bs2(subject: Subject) -> Verdict:
    """Homozygous in people who are presumed well."""
    count = subject.allele.homozygotes
    if obstacle := _obstacle(subject):
        return obstacle
    if count is None:
        return not_assessed("The population source has no count of homozygotes.")
    reason = f"The population source has {count:,} homozygotes."
    return met(Strength.STRONG, reason) if count >= _HOMOZYGOTES else not_met(reason)
