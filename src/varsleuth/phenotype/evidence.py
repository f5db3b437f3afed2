"""What the annotations say of a patient's terms, for every link between a gene and a disease.

Annotations are very incomplete, so there are several ways for a disease to explain a term. Each
gives a ratio: how much likelier the term is in that disease than in an average one.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from varsleuth.reference.diseases import LOAD_STEPS, Diseases
from varsleuth.reference.ontology import Ontology
from varsleuth.reference.pack import Data
from varsleuth.reference.sparse import Floats, Indices, Ragged

WEIGHTS = Path(__file__).parents[1] / "weights"

EXPLANATIONS = ("own terms", "broader terms", "similar diseases", "their neighbours", "same gene")
TERM_TRAITS = ("any", "rarity", "redundancy", "number of terms")
LINK_TRAITS = ("terms", "genes", "gene's diseases", "gene's known alleles")
SIZE = LINK_TRAITS.index("terms")

#: Unlisted features that every disease is taken to have, and cases that every term is.
_UNLISTED_LOAD, _UNSEEN_SHARE = 2.0, 0.1
#: How quickly a broader term's weight falls with the information that it loses.
_BROADER_DECAY = 0.4
#: Other diseases lend a term itself when it is common, and its broader terms when it is rare.
_COMMON_FROM, _MOST_OWN = 20, 0.8
_NOISE = 0.1
#: The middle of each trait of a term, and of the logarithm of a disease's number of terms.
_TERM_CENTRES, _SIZE_CENTRE = (0, 4, 0.3, 2.3), 3


@dataclass(frozen=True)
class Evidence:
    """`ratios` is terms by `EXPLANATIONS` by links, and `term_traits` terms by `TERM_TRAITS`."""

    ratios: Floats
    term_traits: Floats

    @cached_property
    def plain_fit(self) -> Floats:
        """Each link's fit with no learned weight: all explanations alike, and a little noise."""
        fits = np.log(_NOISE + self.ratios.mean(axis=1))
        return np.asarray(fits.sum(axis=0) / np.sqrt(max(len(fits), 1)))


class Explainer:
    """Gathers `Evidence`.

    `link_traits` is links by `LINK_TRAITS`, and `genes` groups the links by gene. `undescribed`
    marks the links of genes for which HPO lists no phenotype at all.
    """

    def __init__(self, data: Data) -> None:
        self._above = data.view(Ontology).above
        self._diseases = diseases = data.view(Diseases)
        self._linked = diseases.links["disease_index"].to_numpy().astype(np.intp)
        self.gene_of_link = diseases.links["gene_id"].rle_id().to_numpy().astype(np.intp)
        self.gene_ids = diseases.links["gene_id"].unique(maintain_order=True).to_numpy()
        self.genes = Ragged.from_pairs(
            self.gene_of_link, np.arange(len(self._linked)), len(self.gene_ids)
        )
        self._rarity = np.log(len(diseases) / (diseases.carriers.lengths + 1))
        load = diseases.described.reduce(np.add, diseases.frequencies)
        self._scale = 1 / (LOAD_STEPS * (load + _UNLISTED_LOAD))
        self._neighbours = diseases.source.array("neighbours").T.astype(np.intp, order="C")
        similarity = diseases.source.array("similarity").T.astype(np.float32, order="C")
        pull = (
            similarity**2 * np.sqrt(diseases.described.lengths, dtype=np.float32)[self._neighbours]
        )
        self._pull = pull / np.maximum(pull.sum(axis=0), 1)
        sizes = self.genes.reduce(np.add, diseases.described.lengths[self._linked])
        self.undescribed = sizes[self.gene_of_link] == 0
        self.link_traits = _link_traits(diseases)

    def evidence(self, terms: Indices) -> Evidence:
        """Return the evidence of a patient's terms."""
        ratios = np.empty((len(terms), len(EXPLANATIONS), len(self._linked)), np.float32)
        for row, term in enumerate(terms):
            ratios[row] = self._ratios(term)
        count = np.full(len(terms), max(len(terms), 1))
        traits = [count**0, self._rarity[terms], np.log(self._overlaps(terms)), np.log(count)]
        return Evidence(ratios, np.asarray(np.column_stack(traits) - _TERM_CENTRES, np.float32))

    def _ratios(self, term: int) -> list[Floats]:
        own = self._under(np.array([term]), np.ones(1))
        ancestors = self._above[term][self._above[term] != term]
        closeness = np.exp(_BROADER_DECAY * self._rarity[ancestors])
        broader = self._under(ancestors, closeness / closeness.sum())
        carriers = len(self._diseases.carriers[term])
        own_share = _MOST_OWN * carriers / (carriers + _COMMON_FROM)
        lent = own_share * own + (1 - own_share) * broader
        similar = self._among_neighbours(lent)
        by_disease = own, broader, similar, self._among_neighbours(similar)
        by_gene = np.bincount(self.gene_of_link, lent[self._linked]) / self.genes.lengths
        return [*(ratio[self._linked] for ratio in by_disease), by_gene[self.gene_of_link]]

    def _under(self, terms: Indices, weights: Floats) -> Floats:
        """Add up, over terms, the share of each disease's features below it, against the mean."""
        diseases = self._diseases
        ratios = np.zeros(len(diseases), np.float32)
        for term, weight in zip(terms, weights, strict=True):
            carriers = diseases.carriers[term].astype(np.intp)
            shares = diseases.loads[diseases.carriers.span(term)] * self._scale[carriers]
            ratios[carriers] += shares * float(
                weight * len(ratios) / (shares.sum() + _UNSEEN_SHARE)
            )
        return ratios

    def _among_neighbours(self, ratios: Floats) -> Floats:
        return np.asarray(np.einsum("kd,kd->d", self._pull, ratios.take(self._neighbours)))

    def _overlaps(self, terms: Indices) -> Floats:
        """Return how many of the patient's terms say the same as each: 1 if it stands alone."""
        rows, places = self._above.places(terms)
        ancestors, columns = np.unique(self._above.values[places], return_inverse=True)
        lineages = np.zeros((len(terms), len(ancestors)))
        lineages[rows, columns] = np.abs(self._rarity[ancestors])[columns] + 1e-6
        lineages /= np.linalg.norm(lineages, axis=1, keepdims=True)
        return np.asarray(lineages @ lineages.sum(axis=0))


def _link_traits(diseases: Diseases) -> Floats:
    with np.load(WEIGHTS / "gene_profiles.npz") as stored:
        known = pl.DataFrame({name: stored[name] for name in ("gene_id", "known_alleles")})
    terms = pl.lit(diseases.described.lengths[diseases.links["disease_index"]])
    traits = diseases.links.join(known, on="gene_id", how="left", maintain_order="left").select(
        terms=terms.log1p() - _SIZE_CENTRE,
        genes=pl.len().over("disease_index").log(),
        diseases=pl.len().over("gene_id").log(),
        known_alleles=pl.col("known_alleles").fill_null(0),
    )
    return traits.cast(pl.Float32).to_numpy()
