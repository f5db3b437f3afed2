"""Pedigrees, from a PED file or a Phenopacket Family."""

from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from varsleuth.errors import InputError
from varsleuth.files import StrPath
from varsleuth.inputs.documents import Node, parse_document
from varsleuth.inputs.problems import Problems
from varsleuth.inputs.tables import headed_table, positional_table
from varsleuth.inputs.text import quoted, read_text
from varsleuth.inputs.words import UNKNOWN, Sex, parse_affected, parse_sex, phenopacket_sex

_COLUMNS = {
    "family": ("family id", "fid", "famid", "fam", "kindred", "kindred id", "pedigree"),
    "id": ("individual id", "individual", "iid", "sample id", "sample", "person", "name"),
    "father": ("paternal id", "father id", "paternal", "pat", "pid", "dad", "dad id"),
    "mother": ("maternal id", "mother id", "maternal", "mat", "mid", "mom", "mum", "mom id"),
    "sex": ("gender",),
    "affected": (
        "phenotype",
        "affected status",
        "affection status",
        "affection",
        "status",
        "pheno",
    ),
}
_Entry = tuple[str, list[str | None]]


@dataclass(frozen=True)
class Person:
    """One row of a pedigree. A parent may be named without having a row."""

    family: str
    id: str
    father: str | None
    mother: str | None
    sex: Sex | None
    affected: bool | None


def read_pedigree(path: StrPath) -> list[Person]:
    """Return everyone in the file, of whatever family, in its order."""
    path = Path(path)
    text = read_text(path)
    document = parse_document(path, text)
    if document is None:
        return _people(path, _table_entries(path, text))
    return family_members(document)


def family_members(document: Node) -> list[Person]:
    """Return everyone in the pedigree of a Phenopacket Family."""
    return _people(document.path, _document_entries(document))


def _people(path: Path, entries: list[_Entry]) -> list[Person]:
    problems, people = Problems(), []
    spellings: dict[str, str | None] = {}
    for place, (family, *cells) in entries:
        family = spellings.setdefault((family or "").casefold(), family)
        with problems.gather(f"{path}, {place}"):
            people.append(_person(family, *cells))
    people = list(dict.fromkeys(people))
    if not people and not problems:
        raise InputError(
            f"{path} lists nobody. A PED file has six columns: family, individual, father, "
            "mother, sex and affected status."
        )
    problems.extend(f"{path}: {problem}" for problem in _contradictions(people))
    problems.refuse()
    return people


def _table_entries(path: Path, text: str) -> list[_Entry]:
    table = headed_table(path, text, _COLUMNS, required=list(_COLUMNS)[1:])
    if table is None:
        table = positional_table(path, text, list(_COLUMNS), least=len(_COLUMNS))
        short = table.filter(table["affected"].is_null())
        Problems(
            f"{path}, line {line}, needs six columns: family, individual, father, mother, sex and "
            "affected status. Write 0 for what is unknown."
            for line in short["line"]
        ).refuse()
    return [(f"line {line}", cells) for line, *cells in table.iter_rows()]


def _document_entries(document: Node) -> list[_Entry]:
    persons = document["pedigree"]["persons"]
    if not persons:
        raise persons.error("is missing. Give a Phenopacket Family, or a PED file")
    return [
        (
            person.place.lstrip("."),
            [
                person["familyId"].text() or document["id"].text(),
                *(person[role].text() for role in ("individualId", "paternalId", "maternalId")),
                phenopacket_sex(person["sex"].text()),
                person["affectedStatus"].text(),
            ],
        )
        for person in persons.items()
    ]


def _person(*cells: str | None) -> Person:
    family, name, father, mother, sex, affected = cells
    if not name or name == "0":
        raise InputError("the individual has no id.")
    father, mother = (None if (p or "").lower() in UNKNOWN else p for p in (father, mother))
    return Person(family or "", name, father, mother, parse_sex(sex), parse_affected(affected))


def _contradictions(people: list[Person]) -> Iterator[str]:
    known: dict[tuple[str, str | None], Person] = {}
    for person in people:
        if known.setdefault((person.family, person.id), person) != person:
            yield f"{quoted(person.id)} has two rows that differ. Keep one."
    families = {person.id: person.family for person in people}
    for child in people:
        if child.father and child.father == child.mother:
            yield f"{quoted(child.id)} has the same person for father and mother."
        for role, name, sex in (
            ("father", child.father, "female"),
            ("mother", child.mother, "male"),
        ):
            parent = known.get((child.family, name))
            if name and not parent and name in families and len(families) == len(known):
                yield (
                    f"{quoted(name)}, the {role} of {quoted(child.id)}, is in another family, "
                    f"{quoted(families[name])}. Give them one family id."
                )
            if parent and parent.sex == sex:
                yield (
                    f"{quoted(name)} is the {role} of {quoted(child.id)}, but is {sex}. "
                    "The father's column comes first, and sex is 1 for male and 2 for female."
                )
    parents = {key: [(p.family, p.father), (p.family, p.mother)] for key, p in known.items()}
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        yield f"{quoted(error.args[1][0][1])} is their own ancestor."
