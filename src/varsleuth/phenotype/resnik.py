"""Resnik similarity with the best-match average."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from varsleuth.phenotype.corpus import Corpus, disease_corpus
from varsleuth.phenotype.terms import present_terms
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.pack import Data
from varsleuth.reference.sparse import Floats, Indices


def best_match_average(corpus: Corpus, terms: Indices) -> Floats:
    """Score every model: the mean of its terms' best matches and the patient's, averaged."""
    models = corpus.models
    forward = np.zeros(len(models), np.float32)
    nearest = np.zeros(len(corpus.above), np.float32)
    for term in terms:
        best = np.zeros_like(forward)
        for ancestor in corpus.rising_ancestors(term):
            best[corpus.carriers[ancestor]] = corpus.information[ancestor]
        forward += best / len(terms)
        np.maximum(nearest, corpus.shared_information(term), out=nearest)
    backward = models.reduce(np.add, nearest[models.values]) / np.maximum(models.lengths, 1)
    return np.asarray((forward + backward) / 2, np.float32)


def disease_scores(data: Data, terms: Sequence[str]) -> pl.DataFrame:
    """Return each link's `score` in bits, in the order of `Diseases.links`."""
    links = data.view(Diseases).links
    scores = best_match_average(data.view(disease_corpus), present_terms(data, terms))
    return links.select("gene_id", "disease", score=scores[links["disease_index"]])


def gene_scores(data: Data, terms: Sequence[str]) -> pl.DataFrame:
    """Return the `score` of each disease gene's best disease."""
    return disease_scores(data, terms).group_by("gene_id").agg(pl.max("score")).sort("gene_id")
