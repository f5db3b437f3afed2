"""One ontology of human, mouse and zebrafish phenotypes, and the models described in it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl

from varsleuth.phenotype.corpus import Corpus, information_content
from varsleuth.phenotype.terms import is_mouse
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.models import AnimalModels, installed_animals, mappings
from varsleuth.reference.ontology import Ontology
from varsleuth.reference.pack import Data
from varsleuth.reference.sparse import Indices, Ragged


class JoinedOntology:
    """HPO, followed by the ontology of each installed animal.

    A term's ancestors are its own, and those of the terms that any of them maps to. Mappings are
    not chained, since two loose ones in a row join terms that have nothing in common.
    """

    def __init__(self, data: Data) -> None:
        self._data = data
        self.animals = installed_animals(data)
        parts = [data.view(Ontology), *(data.view(Ontology, name) for name in self.animals)]
        self._shifts = np.cumsum([0, *map(len, parts)])
        own = Ragged.stacked([part.above for part in parts], self._shifts)
        self.above = own.through(self._bridges(len(own))).through(own)

    def _bridges(self, count: int) -> Ragged:
        """Return, for each term, itself and the other species' terms that are as broad."""
        lower, upper = [np.arange(count)], [np.arange(count)]
        for name, shift in zip(self.animals, self._shifts[1:], strict=False):
            pairs = self._data.view(mappings, name).with_columns(pl.col("animal") + int(shift))
            upward = pairs.filter(pl.col("relation").is_in(["equal", "broader"]))
            downward = pairs.filter(pl.col("relation").is_in(["equal", "narrower"]))
            lower += [upward["human"].to_numpy(), downward["animal"].to_numpy()]
            upper += [upward["animal"].to_numpy(), downward["human"].to_numpy()]
        return Ragged.from_pairs(np.concatenate(lower), np.concatenate(upper), count)

    def index(self, term: str) -> int:
        """Return the index of an HP or MP term."""
        if not is_mouse(term):
            return self._data.view(Ontology).index(term)
        self._data.require("mappings")
        return self._data.view(Ontology, "mouse").index(term) + int(self._shifts[1])

    def indices(self, terms: Sequence[str]) -> Indices:
        """Return the distinct indices of HP or MP terms."""
        return np.array(sorted({self.index(term) for term in terms}), np.intp)

    def falls_under(self, terms: Sequence[str], classes: Sequence[str]) -> list[bool]:
        """Say, for each HP or MP class, whether any of the terms is at or below it."""
        reached = self.above.union(self.indices(terms))
        return [bool(found) for found in np.isin([self.index(name) for name in classes], reached)]

    @cached_property
    def corpus(self) -> Corpus:
        """The diseases, then each animal's models."""
        described = [self._data.view(Diseases).described]
        described += [self._data.view(AnimalModels, name).described for name in self.animals]
        models = Ragged.stacked(described, self._shifts)
        carriers = models.through(self.above).transposed(len(self.above))
        information = information_content(carriers.lengths, len(models))
        below = self.above.transposed(len(self.above))
        return Corpus(self.above, below, models, carriers, information)

    @cached_property
    def genes(self) -> pl.DataFrame:
        """The `gene_id` and `species` (human, mouse or zebrafish) of each `model` of the corpus."""
        diseases = self._data.view(Diseases)
        parts = [diseases.links.select("gene_id", model="disease_index", species=pl.lit("human"))]
        start = len(diseases)
        for name in self.animals:
            table = self._data.view(AnimalModels, name).table.with_row_index("row", start)
            parts.append(table.select("gene_id", model="row", species=pl.lit(name)))
            start += table.height
        return pl.concat(parts).sort("gene_id", "model")
