"""The patient's phenotype, gathered from options and files."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from varsleuth.errors import InputError
from varsleuth.files import StrPath
from varsleuth.inputs.case_files import Findings, read_case_file
from varsleuth.inputs.pedigree import Person
from varsleuth.inputs.problems import Problems
from varsleuth.inputs.terms import TermReader
from varsleuth.inputs.words import Sex, parse_sex
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.pack import Data

#: Text that lists terms, or a `Path` to a file of them. Text is never taken for a file's name.
Terms = StrPath | Iterable[StrPath]

_DISEASE_ID = re.compile(r"([A-Z]*)[\s:_#]*([0-9]+)")
_DISEASE_PREFIXES = {"": "OMIM", "MIM": "OMIM", "ORPHANET": "ORPHA"}


@dataclass(frozen=True)
class Case:
    """Current ids of the features present and absent. `notes` say what was changed or left out.

    `people` is the pedigree of a Phenopacket Family.
    """

    terms: tuple[str, ...]
    excluded: tuple[str, ...] = ()
    sex: Sex | None = None
    subject: str | None = None
    age_years: float | None = None
    onset_years: float | None = None
    notes: tuple[str, ...] = ()
    people: tuple[Person, ...] = ()


def terms_or_file(text: str) -> StrPath:
    """Return a command line's value as a `Path` if it names a file, and else as it is."""
    is_path = os.path.isfile(text) or re.search(r"(?i)\.(txt|tsv|csv|json|ya?ml)$", text)  # noqa: PTH113
    return Path(text) if is_path else text


def read_case(
    data: Data,
    *,
    hpo: Terms = (),
    excluded: Terms = (),
    case: StrPath | None = None,
    disease: str | None = None,
    sex: str | None = None,
) -> Case:
    """Join what the arguments say of the patient, or report every problem with them at once.

    `case` is a phenopacket, a PhenoTips export or a list of terms. A `disease` id stands for that
    disease's terms.
    """
    problems = Problems()
    reader = TermReader(data, problems)
    found = Findings()
    for source in [*([Path(case)] if case else []), *_sources(hpo)]:
        with problems.gather():
            _merge(found, _read(source, reader, problems))
    for source in _sources(excluded):
        with problems.gather():
            listed = _read(source, reader, problems)
            found.absent += listed.present + listed.absent
    if disease:
        with problems.gather():
            typical = data.view(Diseases).terms_of(disease_id(disease))
            found.present += _unless_absent(typical, found.absent, reader)
    with problems.gather():
        _merge(found, Findings(sex=parse_sex(sex)))
    terms = _phenotypes(found.present, reader)
    absent = _consistent(_phenotypes(found.absent, reader), terms, reader)
    if not terms and not problems:
        problems.append(
            "No phenotype was given that the patient has. Give HPO terms with --hpo, such as "
            "HP:0001250, a file with --case, or a disease id with --disease."
        )
    problems.refuse()
    return Case(
        terms=terms,
        excluded=absent,
        sex=found.sex,
        subject=found.subject,
        age_years=found.age_years,
        onset_years=found.onset_years,
        notes=tuple(dict.fromkeys(reader.notes)),
        people=found.people or (),
    )


def _sources(terms: Terms) -> Iterable[StrPath]:
    return [terms] if isinstance(terms, str | os.PathLike) else terms


def _read(source: StrPath, reader: TermReader, problems: Problems) -> Findings:
    if isinstance(source, os.PathLike):
        return read_case_file(Path(source), reader, problems)
    return Findings(reader.read(str(source)))


def _merge(found: Findings, more: Findings) -> None:
    found.present += more.present
    found.absent += more.absent
    for name in ("subject", "age_years", "onset_years", "people"):
        if getattr(found, name) is None:
            setattr(found, name, getattr(more, name))
    if found.sex and more.sex and found.sex != more.sex:
        raise InputError(f"The sex is given as both {found.sex} and {more.sex}. Correct one.")
    found.sex = found.sex or more.sex


def disease_id(text: str) -> str:
    """Spell a disease id as HPO does: OMIM:101600 for `mim 101600`."""
    found = _DISEASE_ID.fullmatch(text.strip().upper())
    return f"{_DISEASE_PREFIXES.get(found[1], found[1])}:{found[2]}" if found else text


def _unless_absent(terms: list[str], absent: list[str], reader: TermReader) -> list[str]:
    return [term for term in terms if reader.ontology(term).ancestors(term).isdisjoint(absent)]


def _phenotypes(terms: list[str], reader: TermReader) -> tuple[str, ...]:
    kept = []
    for term in dict.fromkeys(terms):
        if reader.ontology(term).is_phenotype(term):
            kept.append(term)
        else:
            reader.notes.append(f"{reader.describe(term)} is no abnormality, and was not used.")
    return tuple(kept)


def _consistent(
    absent: tuple[str, ...], present: tuple[str, ...], reader: TermReader
) -> tuple[str, ...]:
    """Drop the absent terms that a present one implies."""
    implied = {above: term for term in present for above in reader.ontology(term).ancestors(term)}
    for term in absent:
        if term in implied:
            witness = "also as present" if term in present else f"{implied[term]} is a kind of it"
            reader.notes.append(
                f"{reader.describe(term)} is given as absent, but {witness}. It counts as present."
            )
    return tuple(term for term in absent if term not in implied)
