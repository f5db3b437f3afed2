"""A patient's terms as indices of HPO, whether they were given in HP or in MP."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from varsleuth.reference.models import mappings
from varsleuth.reference.ontology import Ontology
from varsleuth.reference.pack import Data
from varsleuth.reference.sparse import Indices


def is_mouse(term: str) -> bool:
    """Whether an id is of the Mammalian Phenotype Ontology."""
    return term.startswith("MP:")


def present_terms(data: Data, terms: Sequence[str]) -> Indices:
    """Return distinct indices. An MP term gives the nearest HP term that covers it, if any."""
    mapped = (human_term(data, term) if is_mouse(term) else term for term in terms)
    return data.view(Ontology).indices(filter(None, mapped))


def absent_terms(data: Data, excluded: Sequence[str]) -> Indices:
    """Return distinct indices. MP terms are left out: a broader HP term may yet be present."""
    return data.view(Ontology).indices(term for term in excluded if not is_mouse(term))


def human_term(data: Data, term: str) -> str | None:
    """Return the HP term that is mapped to an MP term, or else to its nearest ancestor."""
    human, mouse = data.view(Ontology), data.view(Ontology, "mouse")
    pairs = data.view(mappings, "mouse").filter(
        pl.col("animal").is_in(mouse.above[mouse.index(term)].tolist()),
        pl.col("relation") != "broader",
    )
    nearest = pairs.with_columns(
        depth=mouse.above.lengths[pairs["animal"].to_numpy()], equal=pl.col("relation") == "equal"
    ).sort("depth", "equal", "confidence", "human")
    return next(iter(human.ids(np.array(nearest["human"][-1:]))), None)
