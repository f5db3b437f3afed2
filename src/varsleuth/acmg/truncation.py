"""PVS1, by ClinGen's decision tree (Abou Tayoun et al. 2018)."""

from varsleuth.acmg.facts import CERTAIN, Allele, Subject
from varsleuth.acmg.scale import Strength, Verdict, met, not_assessed, not_met

_SPLICE_SITES = ("splice_donor_variant", "splice_acceptor_variant")
_PREMATURE_STOPS = ("stop_gained", "frameshift_variant")
NULL_VARIANTS = (
    *_SPLICE_SITES,
    *_PREMATURE_STOPS,
    "start_lost",
    "exon_loss_variant",
    "transcript_ablation",
)

#: A duplication or insertion this likely to break the reading frame is presumed to.
_PRESUMED = 0.75
#: Losing more than this share of a protein is strong evidence wherever it lies.
_LARGE_SHARE = 0.1
#: A stretch is critical if it holds this many pathogenic missense residues or truncations.
_CRITICAL_CHANGES = 3
#: ClinGen's scores for haploinsufficiency, and how many levels each takes off PVS1.
_DOSAGE_LEVELS = {3: 0, 2: 1}
_DOSAGE_RECESSIVE, _DOSAGE_UNLIKELY = 30, 40
_VALIDITY_LEVELS = {"definitive": 0, "strong": 0, "moderate": 1}
_INTOLERANT_LOEUF = 0.35


def pvs1(subject: Subject) -> Verdict:
    """A null variant in a gene where loss of function causes disease."""
    allele = subject.allele
    if allele.consequence not in NULL_VARIANTS and allele.p_truncating < 1 - CERTAIN:
        return not_met("It is not a null variant.")
    least = CERTAIN if allele.kind in ("small", "DEL") else _PRESUMED
    if allele.p_truncating < least and not _in_frame(allele):
        return not_assessed(f"It is a null variant with probability {allele.p_truncating:.2f}.")
    if not subject.gene.known:
        return not_met(f"{subject.gene.gene} has no known disease.")
    levels, mechanism = _mechanism(subject)
    if levels is None:
        return not_met(mechanism)
    if not allele.main:
        return not_met("It is null only outside the gene's main transcripts.")
    if allele.consequence in _SPLICE_SITES and allele.cds_pos is None and allele.kind == "small":
        return not_assessed("The splice site lies outside the coding sequence.")
    full, effect = _effect(subject)
    if strength := full.lowered(levels):
        return met(strength, f"{effect} {mechanism}")
    return not_met(f"{effect} {mechanism} Together that is too weak.")


def _in_frame(allele: Allele) -> bool:
    """Whether the exons that a deletion removes, or a splice site skips, hold whole codons."""
    skips = allele.consequence in (*_SPLICE_SITES, "exon_loss_variant")
    inner = allele.exon not in (1, allele.exon_count)
    return skips and inner and allele.exon_length is not None and allele.exon_length % 3 == 0


def _effect(subject: Subject) -> tuple[Strength, str]:
    allele = subject.allele
    if allele.consequence == "transcript_ablation":
        return Strength.VERY_STRONG, "The whole gene is deleted."
    if allele.kind not in ("small", "DEL"):
        return Strength.STRONG, "It is presumed to break the coding sequence."
    if allele.consequence == "start_lost":
        second = subject.gene.second_start or 0
        if any(c.pathogenic and 1 < (c.residue or 0) < second for c in subject.others):
            return (
                Strength.MODERATE,
                "The start is lost; the next is past a pathogenic variant.",
            )
        return Strength.SUPPORTING, "The start codon is lost, and a later one may serve."
    codons = (allele.cds_length or 0) // 3
    first = allele.residue or allele.protein_pos or (allele.cds_pos or 0) // 3
    if _in_frame(allele):
        lost = (allele.exon_length or 0) // 3
        first -= lost if allele.consequence == "splice_donor_variant" else 0
        return _partial_loss(subject, "Exons are lost in frame", range(first, first + lost), codons)
    if allele.escapes_decay:
        lost_residues = range(first, codons)
        return _partial_loss(subject, "It escapes nonsense-mediated decay", lost_residues, codons)
    return Strength.VERY_STRONG, "Nonsense-mediated decay is predicted."


def _partial_loss(subject: Subject, how: str, lost: range, codons: int) -> tuple[Strength, str]:
    share = len(lost) / max(codons, 1)
    harmful = {c.residue for c in subject.others if c.pathogenic and c.residue in lost}
    if len(harmful) >= _CRITICAL_CHANGES:
        return Strength.STRONG, f"{how}; {len(harmful)} lost residues have pathogenic variants."
    strength = Strength.STRONG if share > _LARGE_SHARE else Strength.MODERATE
    return strength, f"{how}, and {share:.0%} of the protein is lost."


def _mechanism(subject: Subject) -> tuple[int | None, str]:
    """Return the levels to take off for doubt of the mechanism, or None where it is another."""
    gene = subject.gene
    modes = (
        ("recessive", "semidominant")
        if subject.recessive
        else ("dominant", "semidominant", "x_linked")
    )
    curated = [
        (_VALIDITY_LEVELS[validity], mechanism)
        for mode, validity, mechanism in gene.curations
        if mode in modes and validity in _VALIDITY_LEVELS
    ]
    shown = [levels for levels, mechanism in curated if mechanism == "loss_of_function"]
    if gene.haploinsufficiency in _DOSAGE_LEVELS:
        shown.append(_DOSAGE_LEVELS[gene.haploinsufficiency])
    if shown:
        return min(shown), f"Loss of function is a curated mechanism for {gene.gene}."
    if subject.recessive or (gene.recessive and not gene.dominant):
        sure = gene.haploinsufficiency == _DOSAGE_RECESSIVE
        levels = 0 if sure else min((levels for levels, _ in curated), default=1)
        return levels, f"{gene.gene} has a recessive disease, so loss of function is presumed."
    if any(mechanism for _, mechanism in curated) or gene.haploinsufficiency == _DOSAGE_UNLIKELY:
        return None, f"Curators give {gene.gene} a mechanism other than loss of function."
    if gene.x_linked or (gene.loeuf is not None and gene.loeuf < _INTOLERANT_LOEUF):
        why = "has an X-linked disease" if gene.x_linked else f"has a LOEUF of {gene.loeuf:.2f}"
        return 1, f"{gene.gene} {why}, but loss of function is not a curated mechanism."
    return None, f"Nothing shows that losing one copy of {gene.gene} causes disease."
