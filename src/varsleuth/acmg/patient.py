"""Codes that rest on the patient and their family."""

from varsleuth.acmg.facts import Context, Subject
from varsleuth.acmg.population import TOO_COMMON
from varsleuth.acmg.scale import Strength, Verdict, met, not_assessed, not_met
from varsleuth.inheritance.schema import Flag, Mode, Origin
from varsleuth.reference.clinvar import PATHOGENIC

#: A phenotype is specific to a gene that takes this share of its probability over all genes.
SPECIFIC_SHARE = 0.2

_NO_RELATIVES = not_assessed("No affected relative was sequenced.")


def _de_novo(subject: Subject, context: Context, *, confirmed: bool) -> Verdict:
    if context.origin in (None, Origin.POSSIBLY_DE_NOVO):
        return not_assessed("The parents' calls do not show where it came from.")
    if context.origin != Origin.DE_NOVO:
        return not_met("A parent carries it.")
    if context.parents_confirmed != confirmed:
        return not_met(f"{'PM6' if confirmed else 'PS2'} applies instead.")
    if not subject.gene.known:
        return not_met(f"It is de novo, but {subject.gene.gene} has no known disease.")
    # ClinGen gives the full strength only where the phenotype is specific to the gene.
    levels = (not confirmed) + (not pp4(subject, context).strength)
    return met(Strength(Strength.STRONG >> levels), "The parents' reads show that it is de novo.")


def ps2(subject: Subject, context: Context) -> Verdict:
    """De novo, with both parents borne out by the genotypes."""
    return _de_novo(subject, context, confirmed=True)


def pm6(subject: Subject, context: Context) -> Verdict:
    """De novo, with too few genotypes to bear out the parents."""
    return _de_novo(subject, context, confirmed=False)


def pm3(subject: Subject, context: Context) -> Verdict:
    """In trans with a pathogenic allele, in a recessive disease."""
    if not subject.recessive or subject.inheritance == Mode.LONE:
        return not_met("It is not one of two alleles in a recessive gene.")
    if (subject.allele.frequency or 0) >= TOO_COMMON[True]:
        return not_met("It is common enough to be a second allele by chance.")
    if subject.inheritance == Mode.HOMOZYGOUS:
        return met(Strength.SUPPORTING, "It is homozygous.")
    partner = f"The other allele is {str(context.partner_class).replace('_', ' ')}"
    if context.partner_class in PATHOGENIC and context.phase == "trans":
        return met(Strength.MODERATE, f"{partner}, and in trans.")
    if context.partner_class == "pathogenic":
        return met(Strength.SUPPORTING, f"{partner}, of unknown phase.")
    return not_met(f"{partner}{'' if context.phase == 'trans' else ', of unknown phase'}.")


def bp2(subject: Subject, context: Context) -> Verdict:
    """In cis with a pathogenic allele, or in trans with one in a dominant disease."""
    if context.cis_class in PATHOGENIC:
        return met(Strength.SUPPORTING, "It is in cis with a pathogenic allele.")
    if not subject.gene.recessive and any(name in PATHOGENIC for name in context.trans_classes):
        return met(
            Strength.SUPPORTING, "It is in trans with a pathogenic allele of a dominant gene."
        )
    if context.cis_class or context.trans_classes:
        return not_met("No allele phased with it explains the disease instead.")
    return not_assessed("No other allele of the gene is phased with it.")


def pp1(subject: Subject, context: Context) -> Verdict:
    """It segregates with the disease: a point for each ill relative, or two if recessive."""
    if not context.affected_tested:
        return _NO_RELATIVES
    if Flag.NOT_SEGREGATING in context.flags or not context.affected_carriers:
        return not_met("Not every affected relative is seen to have the genotype.")
    both_copies = subject.inheritance in (Mode.HOMOZYGOUS, Mode.COMPOUND)
    points = min(context.affected_carriers * (1 + both_copies), Strength.STRONG)
    strength = max(level for level in Strength if level <= points)
    return met(strength, f"Affected relatives with the genotype: {context.affected_carriers}.")


def bs4(subject: Subject, context: Context) -> Verdict:
    """An affected relative lacks it."""
    if not context.affected_tested:
        return _NO_RELATIVES
    if Flag.NOT_SEGREGATING not in context.flags:
        return not_met("No affected relative is seen to lack it.")
    if subject.recessive:
        return not_assessed("An affected relative lacks the genotype, but may have other alleles.")
    return met(Strength.STRONG, "An affected relative lacks it.")


def pp4(subject: Subject, context: Context) -> Verdict:
    """The phenotype is specific to the gene."""
    share = context.phenotype_share
    if share is None:
        return not_assessed("No phenotype was scored for the gene.")
    reason = f"By the phenotype alone, {subject.gene.gene} has a probability of {share:.0%}."
    return met(Strength.SUPPORTING, reason) if share >= SPECIFIC_SHARE else not_met(reason)
