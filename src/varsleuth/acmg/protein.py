"""Codes that rest on what an allele does to the protein, and on its neighbours in ClinVar."""

from varsleuth.acmg.facts import CERTAIN, Change, Subject
from varsleuth.acmg.scale import Strength, Verdict, met, not_assessed, not_met

#: A hot spot has this many other pathogenic residues within reach, and no benign one.
_HOT_SPOT_RESIDUES, _HOT_SPOT_REACH = 5, 7
#: gnomAD's cut for missense constraint, at p = 0.001.
_CONSTRAINED_Z = 3.09
#: BP1 needs this many pathogenic variants in a gene, with at most this share of them missense.
_ENOUGH_PATHOGENIC, _FEW_MISSENSE = 30, 0.05
_LENGTH_CHANGES = ("inframe_deletion", "inframe_insertion", "stop_lost")

_NOT_MISSENSE = not_met("It is not a missense variant.")
_NO_CLINVAR = not_assessed("ClinVar is not installed.")


def _obstacle(subject: Subject) -> Verdict | None:
    """Return the verdict that keeps a missense variant from being set beside ClinVar's, if any."""
    allele = subject.allele
    if not allele.missense:
        return _NOT_MISSENSE
    if subject.gene.changes is None:
        return _NO_CLINVAR
    if allele.residue is None or not allele.surely_missense:
        return not_assessed("The consequence is in doubt.")
    return None


def _at_residue(subject: Subject) -> list[Change]:
    here = subject.allele.residue
    return [c for c in subject.others if c.residue == here and c.missense and c.pathogenic]


def ps1(subject: Subject) -> Verdict:
    """The same change of amino acid as a pathogenic variant."""
    if obstacle := _obstacle(subject):
        return obstacle
    new, known = subject.allele.new_residue, [change.aa_alt for change in _at_residue(subject)]
    if known and not new:
        return not_assessed("The new amino acid is in doubt.")
    if new in known:
        return met(
            Strength.STRONG, "ClinVar has another pathogenic allele with this protein change."
        )
    return not_met("ClinVar has no other pathogenic allele with this protein change.")


def pm5(subject: Subject) -> Verdict:
    """Another pathogenic change of the same residue."""
    if obstacle := _obstacle(subject):
        return obstacle
    if ps1(subject).strength:
        return not_met("PS1 applies instead.")
    if known := _at_residue(subject):
        return met(Strength.MODERATE, f"Other pathogenic alleles at this residue: {len(known)}.")
    return not_met("ClinVar has no other pathogenic change of this residue.")


def pm1(subject: Subject) -> Verdict:
    """In a hot spot that has no benign variation."""
    if obstacle := _obstacle(subject):
        return obstacle
    here = subject.allele.residue or 0
    near = [
        c
        for c in subject.others
        if c.missense and c.residue and abs(c.residue - here) <= _HOT_SPOT_REACH
    ]
    harmful = len({c.residue for c in near if c.pathogenic} - {here})
    benign = sum(not change.pathogenic for change in near)
    reason = (
        f"Within {_HOT_SPOT_REACH} residues, ClinVar has pathogenic missense variants at {harmful} "
        f"others, and {benign} benign."
    )
    if harmful >= _HOT_SPOT_RESIDUES and not benign:
        return met(Strength.MODERATE, reason)
    return not_met(reason)


def pm4(subject: Subject) -> Verdict:
    """A change of the protein's length, in frame."""
    if subject.allele.consequence not in _LENGTH_CHANGES:
        return not_met("It is neither an in-frame change of length nor a lost stop.")
    if subject.allele.p_altering < CERTAIN:
        return not_assessed("The consequence is in doubt.")
    return met(
        Strength.MODERATE, "It changes the protein's length. Check that it is not in a repeat."
    )


def pp2(subject: Subject) -> Verdict:
    """Missense in a disease gene that has little benign missense variation."""
    gene = subject.gene
    if not subject.allele.missense:
        return _NOT_MISSENSE
    if gene.missense_z is None:
        return not_assessed(f"{gene.gene} has no missense constraint.")
    if not gene.known or bp1(subject).strength:
        return not_met(f"Missense variants of {gene.gene} are not a known cause of disease.")
    reason = f"The missense Z score of {gene.gene} is {gene.missense_z:.2f}."
    return met(Strength.SUPPORTING, reason) if gene.missense_z > _CONSTRAINED_Z else not_met(reason)


def bp1(subject: Subject) -> Verdict:
    """Missense in a gene where nearly all pathogenic variants truncate."""
    if not subject.allele.missense:
        return _NOT_MISSENSE
    if subject.gene.changes is None:
        return _NO_CLINVAR
    harmful = [change.missense for change in subject.others if change.pathogenic]
    reason = (
        f"{sum(harmful)} of the gene's {len(harmful)} pathogenic variants in ClinVar are missense."
    )
    if len(harmful) >= _ENOUGH_PATHOGENIC and sum(harmful) <= _FEW_MISSENSE * len(harmful):
        return met(Strength.SUPPORTING, reason)
    return not_met(reason)
