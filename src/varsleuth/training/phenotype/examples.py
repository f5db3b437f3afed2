"""Solved cases as examples: the causal gene's evidence beside that of a sample of the others."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from varsleuth.phenotype.evidence import Evidence, Explainer
from varsleuth.phenotype.indirect import IndirectEvidence
from varsleuth.reference.ontology import Ontology
from varsleuth.reference.pack import Data
from varsleuth.reference.sparse import Floats, Indices

#: One gene can have hundreds of published cases, which would teach the model that gene.
CASES_A_GENE = 8
_LINKS, _MOST_CAUSAL_LINKS, _RIVAL_GENES = 160, 16, 300
#: A rival is drawn with a chance that falls with its place in a rough ranking, from this offset.
_FIRST_PLACES = 10
_FITTING_LINKS = 50
_ROUGH_PRIOR = (0.3, -0.3, -0.2, 0.3)


@dataclass(frozen=True)
class Solved:
    """A patient's HPO terms and causal gene."""

    gene_id: int
    terms: tuple[str, ...]


@dataclass(frozen=True)
class Example:
    """A case against sampled links, each standing for `exp(offsets)`, and against sampled genes.

    `indirect` has each kind's values for the causal gene, and then for its rivals. A case is
    `explained` if a disease of its gene is among those that fit best.
    """

    gene_id: int
    evidence: Evidence
    link_traits: Floats
    causal: Indices
    offsets: Floats
    indirect: dict[str, Floats]
    explained: bool


def capped(cases: Iterable[Solved]) -> list[Solved]:
    """Draw a cohort's cases: a few distinct ones of each gene, whatever their order."""
    distinct = {Solved(case.gene_id, tuple(sorted(case.terms))) for case in cases if case.terms}
    seen: Counter[int] = Counter()
    kept = []
    for case in sorted(distinct, key=_digest):
        seen[case.gene_id] += 1
        if seen[case.gene_id] <= CASES_A_GENE:
            kept.append(case)
    return kept


def make_examples(data: Data, cohort: Iterable[Solved]) -> list[Example]:
    """Return examples drawn from the cases whose gene has a known disease."""
    known = {gene_id: gene for gene, gene_id in enumerate(data.view(Explainer).gene_ids)}
    cases = capped(case for case in cohort if case.gene_id in known)
    return [_example(data, case, known[case.gene_id]) for case in cases]


def _digest(case: Solved) -> int:
    return int.from_bytes(hashlib.sha256(f"{case.gene_id} {case.terms}".encode()).digest())


def _example(data: Data, case: Solved, gene: int) -> Example:
    explainer, related = data.view(Explainer), data.view(IndirectEvidence)
    random = np.random.default_rng(_digest(case))
    terms = data.view(Ontology).indices(case.terms)
    evidence = explainer.evidence(terms)
    rough = evidence.plain_fit + explainer.link_traits @ _ROUGH_PRIOR
    links, offsets = _sample_links(rough, explainer.gene_of_link == gene, random)
    rivals = random.choice(np.delete(related.known, gene), _RIVAL_GENES)
    genes = np.append(related.known[gene], rivals)
    return Example(
        case.gene_id,
        Evidence(evidence.ratios[:, :, links], evidence.term_traits),
        explainer.link_traits[links],
        explainer.gene_of_link[links] == gene,
        offsets,
        {kind: values[genes] for kind, values in related.features(terms, evidence).items()},
        gene in explainer.gene_of_link[np.argsort(-rough)[:_FITTING_LINKS]],
    )


def _sample_links(
    rough: Floats, causal: Indices, random: np.random.Generator
) -> tuple[Indices, Floats]:
    """Draw the causal links and the closest rivals surely, and the rest by priority sampling."""
    order = np.argsort(-rough)
    own, others = order[causal[order]][:_MOST_CAUSAL_LINKS], order[~causal[order]]
    chance = 1 / (np.arange(len(others)) + _FIRST_PLACES)
    priority = chance / (1 - random.random(len(others)))
    *drawn, first_left = np.argsort(-priority)[: _LINKS - len(own) + 1]
    offsets = np.log(np.maximum(1, priority[first_left] / chance[drawn]))
    return np.append(own, others[drawn]), np.append(np.zeros(len(own)), offsets)
