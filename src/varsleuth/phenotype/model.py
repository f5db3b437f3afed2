"""How well each disease and gene fits a patient's phenotype, as log-odds."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from varsleuth.phenotype.evidence import SIZE, Evidence, Explainer
from varsleuth.phenotype.fit import emphasis, gated, log_sum_exp
from varsleuth.phenotype.indirect import IndirectEvidence, sources_key
from varsleuth.phenotype.terms import absent_terms, present_terms
from varsleuth.phenotype.weights import FitWeights, Weights, shipped_weights
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.ontology import Ontology
from varsleuth.reference.pack import Data
from varsleuth.reference.sparse import Floats, Indices

#: What the absence of an obligate feature costs. It falls with this power of the frequency.
_EXCLUSION_COST, _EXCLUSION_POWER = 0.5, 5
#: The share of patients whose disease is not yet described, and how far indirect evidence counts
#: for one that is.
_UNDESCRIBED, _INDIRECT_IF_KNOWN = 0.2, 0.1


class PhenotypeScores(NamedTuple):
    """`diseases` has a row for each of `Diseases.links`, in order, and `genes` one for each gene.

    Both have `gene_id`, `disease`, `fit` and `prior`; a gene shows its best disease, or nulls.
    `fit` is the log likelihood ratio of the terms against a patient with any other disease, and
    `prior` the logarithm of how much more often than the average link this one is the diagnosis.
    `genes` also has `indirect`, the log likelihood ratio from animal models and related genes,
    and `score`, the log-odds that the gene is the cause on all this evidence.
    """

    diseases: pl.DataFrame
    genes: pl.DataFrame


def score_phenotype(
    data: Data, terms: Sequence[str], excluded: Sequence[str] = (), weights: Weights | None = None
) -> PhenotypeScores:
    """Score every disease and gene against terms that are present and absent."""
    weights = weights or shipped_weights()
    present = present_terms(data, terms)
    evidence = data.view(Explainer).evidence(present)
    diseases = _score_diseases(data, evidence, absent_terms(data, excluded), weights.fit)
    features = data.view(IndirectEvidence).features(present, evidence)
    kinds = weights.indirect[sources_key(features)]
    indirect = np.sum([kinds.get(kind, 0) * values for kind, values in features.items()], axis=0)
    indirect += math.log(len(indirect)) - log_sum_exp(indirect)
    return PhenotypeScores(diseases, _score_genes(data, diseases, indirect))


def _score_diseases(
    data: Data, evidence: Evidence, absent: Indices, weights: FitWeights
) -> pl.DataFrame:
    explainer = data.view(Explainer)
    traits = explainer.link_traits
    parts = gated(evidence.ratios, evidence.term_traits, traits[:, SIZE], weights)
    fit = emphasis(evidence.term_traits, weights) @ np.log1p(parts.sum(axis=1))
    if len(absent):
        fit -= _contradictions(data, absent)
    prior = traits @ weights.prior
    prior -= log_sum_exp(prior)
    fit -= log_sum_exp(fit + prior)
    fit[explainer.undescribed] = 0
    links = data.view(Diseases).links
    return links.select("gene_id", "disease", fit=fit, prior=prior + math.log(len(prior)))


def _contradictions(data: Data, absent: Indices) -> Floats:
    """Return what each link loses for the frequent features that the patient is known to lack."""
    ontology, diseases = data.view(Ontology), data.view(Diseases)
    lacking = np.zeros(len(ontology), bool)
    lacking[ontology.below.union(absent)] = True
    places = np.flatnonzero(lacking[diseases.described.values])
    owners = diseases.described.starts.searchsorted(places, "right") - 1
    lost = np.bincount(owners, diseases.frequencies[places] ** _EXCLUSION_POWER, len(diseases))
    return _EXCLUSION_COST * lost[diseases.links["disease_index"]] / math.sqrt(len(absent))


def _score_genes(data: Data, diseases: pl.DataFrame, indirect: Floats) -> pl.DataFrame:
    explainer, related = data.view(Explainer), data.view(IndirectEvidence)
    odds = (diseases["fit"] + diseases["prior"]).to_numpy().astype(np.float64)
    known = (
        explainer.genes.reduce(np.logaddexp, odds) + _INDIRECT_IF_KNOWN * indirect[related.known]
    )
    probability = _UNDESCRIBED * np.exp(indirect) / len(indirect)
    probability[related.known] += (1 - _UNDESCRIBED) * np.exp(known - log_sum_exp(known))

    best = np.full(len(indirect), -1)
    highest = explainer.genes.reduce(np.maximum, odds)[explainer.gene_of_link]
    links = np.flatnonzero(odds == highest)
    best[related.known[explainer.gene_of_link[links]]] = links
    shown = diseases.drop("gene_id")[pl.Series(best).replace(-1, None)]
    return shown.select(
        pl.Series("gene_id", related.gene_ids),
        pl.all(),
        indirect=indirect.astype(np.float32),
        score=np.log(probability) - np.log1p(-probability),
    )
