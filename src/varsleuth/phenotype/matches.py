"""How a patient's terms compare with one disease's, for people to read."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from varsleuth.phenotype.corpus import disease_corpus, disease_information
from varsleuth.phenotype.phenodigm import LEAST_INFORMATION
from varsleuth.phenotype.terms import absent_terms, human_term, is_mouse, present_terms
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.ontology import Ontology
from varsleuth.reference.pack import Data
from varsleuth.reference.sparse import Indices

TYPICAL_FREQUENCY = 0.5
STATUSES = ("matched", "related", "unexplained", "contradicted", "missing")
SCHEMA = pl.Schema(
    {
        "status": pl.Enum(STATUSES),
        "term": pl.String(),
        "label": pl.String(),
        "disease_term": pl.String(),
        "disease_label": pl.String(),
        "frequency": pl.Float32(),
    }
)


def term_matches(
    data: Data, terms: Sequence[str], excluded: Sequence[str], disease: str
) -> pl.DataFrame:
    """Set the patient's terms beside the disease's, with its `frequency` where HPO gives one.

    An observed term is `matched` by the same, a narrower or a broader term, `related` to one with
    an informative common ancestor, or `unexplained`. A term that at least half of the disease's
    patients have is `contradicted` if the patient is known to lack it, and `missing` if the
    record does not speak of it.
    """
    ontology, diseases = data.view(Ontology), data.view(Diseases)
    index = diseases.index(disease)
    described = diseases.described[index]
    stated = diseases.annotations.filter(disease_index=index).drop_nulls("frequency")
    frequency: dict[int | None, float] = dict(stated.select("term", "frequency").iter_rows())
    observed, absent = present_terms(data, terms), set(absent_terms(data, excluded))
    rows: list[tuple[str, int | None, int | None]]
    rows = [_explain(data, term, described) for term in observed]
    for own in sorted(described, key=lambda term: -frequency.get(term, 0)):
        if frequency.get(own, 0) < TYPICAL_FREQUENCY:
            break
        if any(_in_line(ontology, term, own) for term in observed if not ontology.is_general(term)):
            continue
        denied = min(absent.intersection(ontology.above[own]), default=None)
        rows.append(("missing" if denied is None else "contradicted", denied, own))
    named = [
        (status, *_named(ontology, term), *_named(ontology, own), frequency.get(own))
        for status, term, own in rows
    ]
    return pl.DataFrame(named, SCHEMA, orient="row").sort("status", maintain_order=True)


def caveats(data: Data, terms: Sequence[str], excluded: Sequence[str] = ()) -> list[str]:
    """Return what the user should know of how these terms are used."""
    notes = [_translation(data, term) for term in terms if is_mouse(term)]
    notes += [
        f"{term} is an excluded MP term, and is not used." for term in filter(is_mouse, excluded)
    ]
    if (data.view(disease_information)[present_terms(data, terms)] < LEAST_INFORMATION).all():
        notes.append(
            "Every term given is found in over a sixth of all diseases, so the phenotype says "
            "little. Add more specific terms."
        )
    return notes


def _translation(data: Data, term: str) -> str:
    if human := human_term(data, term):
        return f"Against diseases, {term} counts as {human} ({data.view(Ontology).label(human)})."
    return f"{term} maps to no HPO term, and is not compared with diseases."


def _explain(data: Data, term: int, described: Indices) -> tuple[str, int, int | None]:
    ontology, corpus = data.view(Ontology), data.view(disease_corpus)
    shared = corpus.shared_information(term)[described]
    distance = np.abs(corpus.information[described] - corpus.information[term])
    for own in described[np.lexsort((distance, described != term, -shared))[:1]]:
        if own in ontology.below[term]:
            return "matched", term, own
        if shared.max() >= LEAST_INFORMATION:
            return "matched" if own in ontology.above[term] else "related", term, own
    return "unexplained", term, None


def _in_line(ontology: Ontology, first: int, second: int) -> bool:
    return first in ontology.above[second] or second in ontology.above[first]


def _named(ontology: Ontology, term: int | None) -> tuple[str | None, str | None]:
    return (None, None) if term is None else ontology.terms.row(term)[:2]
