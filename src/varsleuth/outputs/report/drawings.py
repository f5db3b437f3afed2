"""The geometry of a report's drawings. Horizontal measures are percentages of their width."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from varsleuth.outputs.words import plain
from varsleuth.ranking.patient import EVIDENCE
from varsleuth.reference.pack import Data
from varsleuth.reference.proteins import Proteins

_STEP_NAMES = {
    "prior": "Odds beforehand",
    "phenotype": "Phenotype",
    "allele": "Effect on the gene",
    "clinvar": "ClinVar",
    "rarity": "Rarity",
    "inheritance": "Inheritance mode",
    "segregation": "Relatives",
    "call_quality": "Call quality",
    "healthy_carriers": "Gene's tolerance",
}
_DOMAIN_COLOURS, _NAMED_DOMAINS = 6, 8
_MEMBRANE_NAMES = {"membrane": "Transmembrane", "signal": "Signal peptide"}
_MOST_CHILDREN, _PERSON_WIDTH = 4, 84


@dataclass(frozen=True)
class Step:
    """One term of a score, drawn from where the terms before it end."""

    name: str
    value: float
    left: float
    width: float


@dataclass(frozen=True)
class Waterfall:
    """How a score adds up. `even` is the place of even odds, and `end` that of the score."""

    steps: list[Step]
    even: float
    end: float


def change_name(allele: Mapping[str, Any]) -> str:
    """Name an allele's change, with a question mark if its consequence is in doubt."""
    name: str = allele["hgvs_p"] or allele["hgvs_c"] or plain(allele["consequence"])
    return name + "?" * bool(allele["alternatives"])


def waterfall(candidate: Mapping[str, Any]) -> Waterfall | None:
    """Lay out a candidate's terms, or return None where its model has none."""
    terms = {n.removeprefix(EVIDENCE): x for n, x in candidate.items() if n.startswith(EVIDENCE)}
    if not terms:
        return None
    totals = list(accumulate(terms.values(), initial=0.0))
    low, span = min(totals) - 0.5, max(totals) - min(totals) + 1
    places = [100 * (total - low) / span for total in totals]
    steps = [
        Step(_STEP_NAMES.get(name, plain(name).capitalize()), value, min(a, b), abs(b - a))
        for (name, value), a, b in zip(terms.items(), places, places[1:], strict=False)
    ]
    return Waterfall(steps, places[0], places[-1])


@dataclass(frozen=True)
class Protein:
    """A protein's `parts`, the alleles' `pins` on it, and the `key` from a name to its shade."""

    length: int
    parts: list[dict[str, Any]]
    pins: list[dict[str, Any]]
    key: dict[str, str]


def protein(data: Data, gene_id: int, alleles: Sequence[Mapping[str, Any]]) -> Protein | None:
    """Lay out a gene's protein of record, or return None where it has none."""
    proteins = data.view(Proteins)
    length = int(proteins.spans([gene_id])[1][0])
    if not length:
        return None
    features = proteins.domains.filter(gene_id=gene_id).to_dicts()
    names = list(dict.fromkeys(f["name"] for f in features if f["kind"] == "domain"))
    shades = {name: f"shade{n % _DOMAIN_COLOURS}" for n, name in enumerate(names[:_NAMED_DOMAINS])}
    parts, key = [], {}
    for part in features:
        if part["kind"] != "topology":
            name = _MEMBRANE_NAMES.get(part["kind"], part["name"])
            shade = shades.get(name, "other" if part["kind"] == "domain" else part["kind"])
            key["Other domains" if shade == "other" else name] = shade
            left, right = 100 * (part["start"] - 1) / length, 100 * part["end"] / length
            parts.append(part | {"name": name, "shade": shade, "left": left, "width": right - left})
    pins = [
        {
            "name": change_name(allele),
            "left": 100 * min(residue - 0.5, length) / length,
        }
        for allele in alleles
        if (residue := allele["residue"])
    ]
    return Protein(length, parts, pins, key)


@dataclass(frozen=True)
class Pedigree:
    """The patient's parents and their children, each with an `x` in pixels out of `width`."""

    parents: list[dict[str, Any]]
    children: list[dict[str, Any]]
    width: int


def pedigree(family: Sequence[Mapping[str, Any]]) -> Pedigree | None:
    """Lay out the patient's nearest family, or return None where no relative was analysed.

    A parent who was not analysed looks the same whatever the reason, so that a failed check of
    parentage does not show.
    """
    patient, *relatives = (dict(member) for member in family if member["sequenced"])
    if not relatives:
        return None
    by_id = {member["id"]: member for member in relatives}
    parents = [
        by_id.get(patient[role], {"id": None, "affected": None}) | {"sex": sex}
        for role, sex in (("father", "male"), ("mother", "female"))
    ]
    lineage = patient["father"], patient["mother"]
    siblings = [m for m in relatives if any(lineage) and (m["father"], m["mother"]) == lineage]
    children = [patient, *siblings][:_MOST_CHILDREN]
    width = _PERSON_WIDTH * max(len(children), 3)
    return Pedigree(_spread(parents, width, 1.4), _spread(children, width, 1), width)


def _spread(people: list[dict[str, Any]], width: int, spacing: float) -> list[dict[str, Any]]:
    middle, gap = (len(people) - 1) / 2, _PERSON_WIDTH * spacing
    return [
        person | {"x": round(width / 2 + (n - middle) * gap)} for n, person in enumerate(people)
    ]
