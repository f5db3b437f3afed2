"""A re-implementation of Exomiser's Phenodigm and hiPHIVE scores."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from varsleuth.phenotype.corpus import Corpus, disease_corpus
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.ontology import Ontology
from varsleuth.reference.pack import Data
from varsleuth.reference.ragged import Floats, Indices, Ragged

LEAST_INFORMATION = 2.5


def term_scores(corpus: Corpus, term: int) -> Floats:
    """Return √(Jaccard x information) of `term` with every term; 0 where too little is shared."""
    information = corpus.shared_information(term)
    common = np.zeros(len(corpus.above), np.float32)
    for ancestor in corpus.above[term]:
        common[corpus.below[ancestor]] += 1
    jaccard = common / (corpus.above.lengths + len(corpus.above[term]) - common)
    return np.sqrt(jaccard * information * (information >= LEAST_INFORMATION), dtype=np.float32)


def set_scores(matches: Iterable[Floats], models: Ragged, ideal: Floats) -> Floats:
    """Score every model from 0 to 1.

    `matches` has each patient term's score with every term, and `ideal` its best in a human.
    """
    if not ideal.any():
        return np.zeros(len(models), np.float32)
    annotated = [match[models.values] for match in matches]
    forward = np.array([models.reduce(np.maximum, scores) for scores in annotated])
    backward = np.maximum.reduce(annotated)
    total = forward.sum(axis=0) + models.reduce(np.add, backward)
    matched = len(ideal) + models.reduce(np.add, np.sign(backward))
    scores = (forward.max(axis=0) / ideal.max() + total / matched / ideal.mean()) / 2
    return np.asarray(np.minimum(scores, 1), np.float32)


def _ideal(data: Data, terms: Indices) -> Floats:
    information = data.view(disease_corpus).information[terms]
    return np.sqrt(information * (information >= LEAST_INFORMATION))


def disease_scores(data: Data, terms: Sequence[str]) -> pl.DataFrame:
    """Return each link's `score`, in the order of `Diseases.links`."""
    corpus, links = data.view(disease_corpus), data.view(Diseases).links
    indices = data.view(Ontology).indices(terms)
    matches = (term_scores(corpus, term) for term in indices)
    scores = set_scores(matches, corpus.models, _ideal(data, indices))
    return links.select("gene_id", "disease", score=scores[links["disease_index"]])


def gene_scores(data: Data, terms: Sequence[str]) -> pl.DataFrame:
    """Return each gene's `human`, `mouse`, `fish` and `network` score; `score` is the highest."""
    human = disease_scores(data, terms).group_by("gene_id").agg(human=pl.max("score"))
    zero = pl.lit(0, pl.Float32)
    return human.with_columns(mouse=zero, fish=zero, network=zero, score="human").sort("gene_id")
