"""Building the patient's family from a pedigree and the samples at hand."""

from collections.abc import Sequence
from dataclasses import replace

from varsleuth.errors import InputError
from varsleuth.inheritance.family import Family, Member
from varsleuth.inputs.pedigree import Person
from varsleuth.inputs.words import Sex

_LISTED = 10


def build_family(
    people: Sequence[Person],
    samples: Sequence[str],
    proband: str | None = None,
    sex: Sex | None = None,
) -> tuple[Family, list[str]]:
    """Return the patient's family, and notes that name the ids which do not match.

    Without `proband`, the patient is the one affected sample who is nobody's parent. Ids match
    samples in any letter case. `sex` fills in the patient's, and must not contradict the pedigree.
    """
    names = _SampleNames(samples)
    patient = _choose_patient(people, names, proband)
    if isinstance(patient, str):
        note = f"{patient} is not in the pedigree ({_listed([p.id for p in people])})"
        return Family.alone(patient, sex), [f"{note}, so no relatives were used."]
    if sex and patient.sex and sex != patient.sex:
        raise InputError(
            f"The pedigree gives {patient.id} as {patient.sex}, but the case or --sex says {sex}. "
            "Correct one of them."
        )
    members = _members([person for person in people if person.family == patient.family], names)
    own = replace(members.pop(names.of(patient.id)), sex=patient.sex or sex, affected=True)
    family = Family(own, tuple(members.values())).connected()
    return family, _mismatches(family, people, names)


class _SampleNames:
    def __init__(self, samples: Sequence[str]) -> None:
        self.samples = list(dict.fromkeys(samples))
        self._exact = set(samples)
        self._folded = {sample.casefold(): sample for sample in samples}

    def of(self, name: str) -> str:
        """Return the sample that an id stands for, or else the id."""
        return name if name in self._exact else self._folded.get(name.casefold(), name)

    def __contains__(self, name: str) -> bool:
        return self.of(name) in self._exact


def _choose_patient(
    people: Sequence[Person], names: _SampleNames, proband: str | None
) -> Person | str:
    """Return the patient's row, or their sample where the pedigree lacks them."""
    if proband is not None:
        if proband not in names:
            raise InputError(
                f"No VCF has a sample {proband!r}. Choose from: {_listed(names.samples)}."
            )
        rows = [person for person in people if names.of(person.id) == names.of(proband)]
        if len(rows) > 1:
            raise InputError(
                f"{proband} is in several families of the pedigree "
                f"({_listed([row.family for row in rows])}). Keep only the patient's."
            )
        return rows[0] if rows else names.of(proband)
    present = [person for person in people if person.id in names]
    if not present:
        raise InputError(
            f"No id of the pedigree ({_listed([p.id for p in people])}) is a sample "
            f"({_listed(names.samples)}). Make them match, or name the patient with --sample."
        )
    affected = [person for person in present if person.affected]
    parents = {(p.family, parent) for p in affected or present for parent in (p.father, p.mother)}
    youngest = [p for p in affected or present if (p.family, p.id) not in parents]
    if len(youngest) != 1:
        raise InputError(
            f"The pedigree does not say which of {_listed([p.id for p in youngest])} is the "
            "patient. Name them with --sample."
        )
    return youngest[0]


def _members(people: list[Person], names: _SampleNames) -> dict[str, Member]:
    """Return everyone by sample name, parents without a row of their own included."""
    members: dict[str, Member] = {}
    for person in people:
        father, mother = (parent and names.of(parent) for parent in (person.father, person.mother))
        name = names.of(person.id)
        members[name] = Member(name, person.sex, person.affected, father, mother, name in names)
    for child in list(members.values()):
        roles: tuple[tuple[str | None, Sex], ...] = (
            (child.father, "male"),
            (child.mother, "female"),
        )
        for parent, sex in roles:
            if parent:
                known = members.get(parent, Member(parent, sequenced=parent in names))
                members[parent] = replace(known, sex=known.sex or sex)
    return members


def _mismatches(family: Family, people: Sequence[Person], names: _SampleNames) -> list[str]:
    rows = {names.of(person.id) for person in people}
    used = set(family.samples)
    groups = {
        "In the pedigree but in no VCF": [m.id for m in family.relatives if not m.sequenced],
        "Named as a parent but without a row in the pedigree, so of unknown health": [
            member.id for member in family.relatives if member.id not in rows
        ],
        "Samples not used, as the pedigree does not relate them to the patient": [
            sample for sample in names.samples if sample not in used
        ],
    }
    return [f"{text}: {_listed(ids)}." for text, ids in groups.items() if ids]


def _listed(ids: Sequence[str]) -> str:
    more = f" and {len(ids) - _LISTED:,} more" if len(ids) > _LISTED else ""
    return ", ".join(ids[:_LISTED]) + more
