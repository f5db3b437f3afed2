"""A set of diseases or animal models described in one ontology: what similarity is measured on."""

from dataclasses import dataclass

import numpy as np

from varsleuth.reference.diseases import Diseases
from varsleuth.reference.ontology import Ontology
from varsleuth.reference.pack import Data
from varsleuth.reference.sparse import Floats, Indices, Ragged


@dataclass(frozen=True)
class Corpus:
    """`models` has each model's terms, and `carriers` the models at or below each term.

    `above` and `below` have each term's ancestors and descendants, and `information` is the
    number of bits that each term tells of a model.
    """

    above: Ragged
    below: Ragged
    models: Ragged
    carriers: Ragged
    information: Floats

    def rising_ancestors(self, term: int) -> Indices:
        """Return a term's ancestors, the most informative last."""
        ancestors = self.above[term]
        return ancestors[np.argsort(self.information[ancestors])]

    def shared_information(self, term: int) -> Floats:
        """Return, for every term, the information of its best common ancestor with `term`."""
        shared = np.zeros(len(self.above), np.float32)
        for ancestor in self.rising_ancestors(term):
            shared[self.below[ancestor]] = self.information[ancestor]
        return shared


def information_content(counts: Indices, models: int) -> Floats:
    """Return -log2 of the share of models with each term. An unused term counts as used once."""
    return np.asarray(np.log2(models / np.maximum(counts, 1)), np.float32)


def disease_information(data: Data) -> Floats:
    """Return each HPO term's information content among diseases."""
    counts = data.view(Diseases).carriers.lengths
    return information_content(counts, counts.max())


def disease_corpus(data: Data) -> Corpus:
    """Return the diseases, in HPO alone."""
    ontology, diseases = data.view(Ontology), data.view(Diseases)
    information = data.view(disease_information)
    return Corpus(
        ontology.above, ontology.below, diseases.described, diseases.carriers, information
    )
