"""Checking the stated sexes and parents against the genotypes, and mending the family."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import polars as pl

from varsleuth.genome import Build
from varsleuth.inheritance.calls import markers_of
from varsleuth.inheritance.family import Family, Member
from varsleuth.inheritance.parentage import Link, check_link, could_be_siblings, explained
from varsleuth.inheritance.sex import SexEvidence, sex_evidence

_FAILED = {
    "inconsistent": "does not have the genotypes of a parent of",
    "same person": "has the same genotypes as",
    "other coverage": "has no calls in much of what was sequenced of",
}


@dataclass(frozen=True)
class SampleChecks:
    """What the genotypes say of a stated family.

    `family` is the one to analyse. Only `notes` are fit for a report: the rest speaks of
    parentage, and belongs in the quality file.
    """

    stated: Family
    family: Family
    sexes: dict[str, SexEvidence]
    links: tuple[Link, ...]
    false_siblings: tuple[str, ...]

    @property
    def notes(self) -> list[str]:
        """Findings on the patient alone."""
        stated, seen = self.stated.sex, self.sexes[self.stated.proband].sex
        notes = []
        if seen and not stated:
            notes.append(f"No sex was given. The calls on X and Y are those of a {seen}.")
        elif seen and seen != stated:
            notes.append(
                f"The patient is given as {stated}, but the calls on X and Y are those of a "
                f"{seen}. Check the sample. X was analysed for either sex."
            )
        own = [link for link in self.links if link.child == self.stated.proband]
        return notes + [
            f"{r.chrom}:{r.start:,}-{r.end:,} shows the pattern of {r.cause}."
            for link in own
            for r in link.regions
        ]

    @property
    def alarms(self) -> list[str]:
        """Every way in which the genotypes contradict the pedigree."""
        sexes = [
            f"{member.id} is given as {member.sex}, but has the calls of a {seen}."
            for member in self.stated.members
            if member.sequenced and member.sex
            if (seen := self.sexes[member.id].sex) not in (None, member.sex)
        ]
        siblings = [
            f"{name} does not have the genotypes of a sibling of the patient, so was not used."
            for name in self.false_siblings
        ]
        return (
            sexes
            + siblings
            + [
                f"{link.parent} {_FAILED[link.verdict]} {link.child}, so was left out."
                for link in self.links
                if link.verdict in _FAILED
            ]
        )

    def as_dict(self) -> dict[str, Any]:
        """Return the content of the quality file."""
        sexes = [
            {"sample": m.id, "stated": m.sex, "seen": self.sexes[m.id].sex}
            | asdict(self.sexes[m.id])
            for m in self.stated.members
            if m.sequenced
        ]
        return {"alarms": self.alarms, "sex": sexes, "parentage": list(map(asdict, self.links))}


def check_samples(
    alleles: pl.DataFrame, genotypes: pl.DataFrame, family: Family, build: Build
) -> SampleChecks:
    """Check a family. A parent who fails is cut off, so that no false de novo allele appears.

    An unstated sex is taken from the calls, and one that they contradict becomes unknown.
    """
    markers = {sample: markers_of(alleles, genotypes, sample) for sample in family.samples}
    sexes = {sample: sex_evidence(marked, build) for sample, marked in markers.items()}
    children = [member for member in family.members if member.sequenced]
    links = tuple(link for child in children for link in _check_parents(child, markers, sexes))
    failed = {(link.child, link.parent) for link in links if link.verdict in _FAILED}
    false_siblings = _false_siblings(family, markers)
    members = _with_parents_in_place(family, sexes, failed)
    members = [
        replace(m, sequenced=False, affected=None) if m.id in false_siblings else m for m in members
    ]
    patient, *relatives = (_mended(member, sexes, failed) for member in members)
    confirmed = [k for k in links if k.child == family.proband and k.verdict == "consistent"]
    mended = Family(patient, tuple(relatives), parents_confirmed=len(confirmed) == 2)
    return SampleChecks(family, mended.connected(), sexes, links, false_siblings)


def _check_parents(
    child: Member, markers: dict[str, pl.DataFrame], sexes: dict[str, SexEvidence]
) -> list[Link]:
    father, mother = (name if name in markers else None for name in (child.father, child.mother))
    links = [
        check_link(child.id, parent, markers, other)
        for parent, other in ((father, mother), (mother, father))
        if parent
    ]
    if not (father and mother) or any(link.verdict in _FAILED for link in links):
        return links
    if explained(markers[child.id], markers[father], markers[mother]):
        return links
    # Each could be a parent, but not both: one parent twice, or a grandchild in one's place.
    fitting = [sexes[father].sex == "male", sexes[mother].sex == "female"]
    return [
        link if fits and not all(fitting) else replace(link, verdict="inconsistent", regions=())
        for link, fits in zip(links, fitting, strict=True)
    ]


def _false_siblings(family: Family, markers: dict[str, pl.DataFrame]) -> tuple[str, ...]:
    parents = family.patient.father, family.patient.mother
    return tuple(
        member.id
        for member in family.relatives
        if member.sequenced and all(parents) and (member.father, member.mother) == parents
        if not could_be_siblings(markers[family.proband], markers[member.id])
    )


def _with_parents_in_place(
    family: Family, sexes: dict[str, SexEvidence], failed: set[tuple[str, str]]
) -> list[Member]:
    """Return the members, the parents' samples exchanged if they bear each other's names."""
    father, mother = family.patient.father or "", family.patient.mother or ""
    seen = [sexes[name].sex for name in (father, mother) if name in sexes]
    if failed or seen != ["female", "male"]:
        return list(family.members)
    other: dict[str | None, str] = {father: mother, mother: father}
    return [
        replace(
            member,
            id=other.get(member.id, member.id),
            father=other.get(member.father, member.father),
            mother=other.get(member.mother, member.mother),
        )
        for member in family.members
    ]


def _mended(member: Member, sexes: dict[str, SexEvidence], failed: set[tuple[str, str]]) -> Member:
    if not member.sequenced:
        return member
    seen = sexes[member.id].sex
    sex = None if seen and member.sex and seen != member.sex else member.sex or seen
    father, mother = (
        parent if parent and (member.id, parent) not in failed else None
        for parent in (member.father, member.mother)
    )
    return replace(member, sex=sex, father=father, mother=mother)
