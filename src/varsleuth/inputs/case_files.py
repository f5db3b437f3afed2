"""What a case file says of the patient: a phenopacket, a PhenoTips export or a list of terms."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from varsleuth.inputs.documents import Node, parse_document
from varsleuth.inputs.limits import MAX_DOCUMENT_BYTES
from varsleuth.inputs.pedigree import Person, family_members
from varsleuth.inputs.problems import Problems
from varsleuth.inputs.tables import headed_table
from varsleuth.inputs.terms import TERM_ID, TermReader
from varsleuth.inputs.text import quoted, read_text
from varsleuth.inputs.words import (
    Sex,
    parse_answer,
    parse_presence,
    parse_sex,
    phenopacket_sex,
)

_TERM_COLUMNS = {
    "hpo id": (
        "hpo",
        "hpo ids",
        "hpo term id",
        "term id",
        "hpo code",
        "hpo term",
        "hpo terms",
        "id",
    ),
    "label": ("hpo label", "hpo name", "hpo term", "term name", "term", "phenotype", "name"),
    "observed": ("present", "presence", "status"),
    "excluded": ("absent", "negated"),
    "patient": ("patient id", "sample", "sample id", "case", "case id", "subject"),
}
_DURATION = re.compile(r"P(?:([0-9.]+)Y)?(?:([0-9.]+)M)?(?:([0-9.]+)W)?(?:([0-9.]+)D)?(?:T.*)?")
_YEARS_IN = (1, 1 / 12, 7 / 365.25, 1 / 365.25)


@dataclass
class Findings:
    """Terms, and whatever else a file says."""

    present: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    sex: Sex | None = None
    subject: str | None = None
    age_years: float | None = None
    onset_years: float | None = None
    people: tuple[Person, ...] | None = None

    def add(self, terms: list[str], observed: bool) -> None:
        """Record terms as present or absent."""
        (self.present if observed else self.absent).extend(terms)


def read_case_file(path: Path, reader: TermReader, problems: Problems) -> Findings:
    """Read a file of any of the kinds, told apart by content."""
    text = read_text(path, MAX_DOCUMENT_BYTES)
    document = parse_document(path, text)
    if document is None:
        return _term_table(path, text, reader, problems) or _term_list(path, text, reader)
    patient = _only_patient(document)
    if patient["features"] or patient["nonstandardFeatures"]:
        return _phenotips(patient, reader, problems)
    findings = _phenopacket(patient["proband"] or patient, reader, problems)
    if patient["pedigree"]["persons"]:
        findings.people = tuple(family_members(patient))
    return findings


def _only_patient(document: Node) -> Node:
    patients = document if isinstance(document.value, list) else document["members"]
    if not patients:
        return document
    if len(members := patients.items()) > 1:
        raise patients.error(f"holds {len(members):,} patients. Give each a file of their own")
    return members[0]


def _phenopacket(packet: Node, reader: TermReader, problems: Problems) -> Findings:
    """Read version 2 or 1. Its diseases and interpretations are the answer, so are not used."""
    subject, features = packet["subject"], packet["phenotypicFeatures"].items()
    onsets = [_years(item["onset"]) for item in [*features, *packet["diseases"].items()]]
    findings = Findings(
        subject=subject["id"].text() or None,
        age_years=_years(subject["timeAtLastEncounter"]),
        onset_years=min((onset for onset in onsets if onset is not None), default=None),
    )
    with problems.gather(f"{packet.path}, subject"):
        findings.sex = parse_sex(phenopacket_sex(subject["sex"].text()))
    for feature in features:
        with problems.gather(_place(feature)):
            absent = parse_answer((feature["excluded"] or feature["negated"]).text())
            findings.add(_feature(feature["type"], reader), observed=not absent)
    return findings


def _phenotips(patient: Node, reader: TermReader, problems: Problems) -> Findings:
    findings = Findings(subject=patient["externalId"].text() or None)
    with problems.gather(f"{patient.path}, sex"):
        findings.sex = parse_sex(patient["sex"].text())
    for feature in patient["features"].items():
        with problems.gather(_place(feature)):
            stated = feature["observed"].text()
            observed = parse_presence(stated) if stated else True
            if observed is not None:
                findings.add(_feature(feature, reader), observed)
    for feature in patient["nonstandardFeatures"].items():
        label = feature["label"].text()
        reader.notes.append(f"The free-text feature {quoted(label)} has no id, and was not used.")
    return findings


def _feature(term: Node, reader: TermReader) -> list[str]:
    identifier, label = term["id"].text(), term["label"].text()
    if not identifier and not label:
        raise term.error("has no id")
    if re.fullmatch(r"[A-Za-z]+:\S+", identifier) and not re.match("(?i)[HM]P", identifier):
        reader.notes.append(f"{quoted(identifier)} is not an HPO term, and was not used.")
        return []
    return reader.read_labelled(identifier, label, _place(term))


def _place(node: Node) -> str:
    return f"{node.path}, {node.place.lstrip('.')}"


def _years(time: Node) -> float | None:
    """Return the age that a time element gives as a duration, if it does."""
    if not isinstance(time.value, dict):
        return None
    age = time["age"] or time["ageRange"]["start"]
    text = age["iso8601duration"].text() if isinstance(age.value, dict) else age.text()
    try:
        parts = _DURATION.fullmatch(text).groups()  # type: ignore[union-attr]
        return sum(float(part or 0) * years for part, years in zip(parts, _YEARS_IN, strict=True))
    except (AttributeError, ValueError):
        return None


def _term_table(path: Path, text: str, reader: TermReader, problems: Problems) -> Findings | None:
    """Read a table with a header, or return None if its term columns miss any of the ids."""
    table = headed_table(path, text, _TERM_COLUMNS)
    if table is None:
        return None
    cells = [*table["hpo id"].drop_nulls(), *table["label"].drop_nulls()]
    uncommented = re.sub(r"(?m)^#.*", "", text)
    if not cells or len(TERM_ID.findall(" ".join(cells))) < len(TERM_ID.findall(uncommented)):
        return None
    if (patients := table["patient"].drop_nulls().n_unique()) > 1:
        problems.append(f"{path} holds {patients:,} patients. Give each a file of their own.")
    findings = Findings()
    for line, identifier, label, observed, excluded, _ in table.iter_rows():
        place = f"{path}, line {line}"
        with problems.gather(place):
            presence = parse_presence(observed) if observed else True
            if presence is not None:
                if label and TERM_ID.search(label):
                    identifier = label
                terms = reader.read_labelled(identifier or "", label or "", place)
                findings.add(terms, presence and not parse_answer(excluded))
    return findings


def _term_list(path: Path, text: str, reader: TermReader) -> Findings:
    """Read lines of terms. Above a list of ids, a line that names no term is its title."""
    findings = Findings()
    first_id = TERM_ID.search(text)
    title_lines = text.count("\n", 0, first_id.start()) if first_id else 0
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip(" \t,;") or line.lstrip().startswith("#"):
            continue
        if number <= title_lines and not findings.present and reader.is_title(line):
            reader.notes.append(f"{path}, line {number}, {quoted(line)}, was taken for a title.")
        else:
            findings.present += reader.read(line, f"{path}, line {number}")
    return findings
