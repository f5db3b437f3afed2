"""Finding HPO terms while their names are typed."""

import re

import polars as pl
from fastapi import APIRouter
from pydantic import BaseModel

from varsleuth.outputs.report.render import term_labels
from varsleuth.phenotype.corpus import disease_information
from varsleuth.reference.ontology import Ontology, name_key
from varsleuth.reference.pack import Data
from varsleuth.web.shared import DataOf, Text

_SHOWN = 8
_ID = re.compile(r"HP[:_ ]?(\d{1,7})", re.IGNORECASE)

router = APIRouter(tags=["Patient"])


class Term(BaseModel):
    """An HPO term, and the synonym by which it was found, if not by its label."""

    id: str
    label: str
    synonym: str | None = None


@router.get("/api/terms")
def search_terms(q: Text, data: DataOf) -> list[Term]:
    """Find phenotypes by the starts of words in a label or synonym, by a misspelling, or by ids."""
    ontology = data.view(Ontology)
    if numbers := _ID.findall(q):
        ids = [ontology.current(f"HP:{number:0>7}") for number in numbers]
    elif found := _by_words(q, data):
        return found
    else:
        ids = list(ontology.suggest(q, _SHOWN))
    return labelled([term for term in ids if term and ontology.is_phenotype(term)], data)


def labelled(ids: list[str], data: Data) -> list[Term]:
    """Return the terms that have these ids."""
    return [Term(id=term, label=label) for term, label in term_labels(data, ids).items()]


def _by_words(text: str, data: Data) -> list[Term]:
    """Put an exact name first, and then the terms that most diseases have."""
    key, name = pl.select(name_key(pl.lit(text))).item(), pl.col("name")
    if not key:
        return []
    found = (
        data.view(_names)
        .filter(_has_words("spaced", key))
        .sort(name != key, ~name.str.starts_with(key), "information", ~pl.col("is_label"), "name")
        .unique("id", keep="first", maintain_order=True)
        .head(_SHOWN)
        .select("id", "label", synonym=pl.when(~_has_words("spaced_label", key)).then(name))
    )
    return [Term(**row) for row in found.to_dicts()]


def _has_words(column: str, key: str) -> pl.Expr:
    starts = (pl.col(column).str.contains(f" {word}", literal=True) for word in set(key.split()))
    return pl.all_horizontal(starts)


def _names(data: Data) -> pl.DataFrame:
    terms = data.view(Ontology).terms.with_columns(information=data.view(disease_information))
    names = data.require("hpo").table("names").join(terms.filter("phenotype"), on="id")
    return names.with_columns(
        spaced=" " + pl.col("name"), spaced_label=" " + name_key(pl.col("label"))
    )
