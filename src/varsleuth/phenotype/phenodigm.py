"""A re-implementation of Exomiser's Phenodigm and hiPHIVE scores."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from varsleuth.phenotype.corpus import Corpus, disease_corpus
from varsleuth.phenotype.joined import JoinedOntology
from varsleuth.phenotype.terms import present_terms
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.models import installed_animals
from varsleuth.reference.network import Network
from varsleuth.reference.pack import Data
from varsleuth.reference.sparse import Floats, Indices, Ragged

LEAST_INFORMATION = 2.5
_SEED_SCORE = 0.6
_NETWORK_FLOOR = 0.5
_SPECIES = {"human": "human", "mouse": "mouse", "fish": "zebrafish"}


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
    indices = present_terms(data, terms)
    matches = (term_scores(corpus, term) for term in indices)
    scores = set_scores(matches, corpus.models, _ideal(data, indices))
    return links.select("gene_id", "disease", score=scores[links["disease_index"]])


def gene_scores(data: Data, terms: Sequence[str]) -> pl.DataFrame:
    """Return hiPHIVE: each gene's `human`, `mouse`, `fish` and `network` score, and their maximum.

    A species or network that is not installed scores 0.
    """
    human = disease_scores(data, terms).select("gene_id", "score", species=pl.lit("human"))
    models = pl.concat([human, _animal_scores(data, terms)]) if installed_animals(data) else human
    genes = models.group_by("gene_id").agg(
        pl.col("score").filter(species=species).max().fill_null(0).alias(column)
        for column, species in _SPECIES.items()
    )
    seeds = genes.select(seed="gene_id", score=pl.max_horizontal(*_SPECIES))
    network = _network_scores(data, seeds.filter(pl.col("score") > _SEED_SCORE))
    return (
        genes.join(network, on="gene_id", how="full", coalesce=True)
        .fill_null(0)
        .with_columns(score=pl.max_horizontal(*_SPECIES, "network"))
        .sort("gene_id")
    )


def _animal_scores(data: Data, terms: Sequence[str]) -> pl.DataFrame:
    joined, indices = data.view(JoinedOntology), present_terms(data, terms)
    matches = (term_scores(joined.corpus, term) for term in indices)
    scores = set_scores(matches, joined.corpus.models, _ideal(data, indices))
    genes = joined.genes.with_columns(score=scores[joined.genes["model"]])
    return genes.filter(pl.col("species") != "human").select("gene_id", "score", "species")


def _network_scores(data: Data, seeds: pl.DataFrame) -> pl.DataFrame:
    if seeds.is_empty() or not data.find("string"):
        return seeds.clear().select(gene_id="seed", network="score")
    nearness = (pl.col("proximity") * pl.col("score")).max().fill_null(0)
    walks = data.view(Network).walks.join(seeds, on="seed", how="left")
    return walks.group_by("gene_id").agg(network=_NETWORK_FLOOR + nearness)
