"""Evidence for a gene that does not rest on its own diseases: its relatives, and its mice."""

from collections.abc import Collection

import numpy as np
import polars as pl

from varsleuth.phenotype.evidence import Evidence, Explainer
from varsleuth.phenotype.expected import Expected
from varsleuth.reference.models import AnimalModels, installed_animals, mappings
from varsleuth.reference.network import Network
from varsleuth.reference.ontology import Ontology
from varsleuth.reference.pack import Data
from varsleuth.reference.sparse import Floats, Indices, Ragged

#: Each of these sources adds the kind of evidence of the same name.
OPTIONAL_KINDS = ("mouse", "reactome", "string")

#: This brings a cosine near to a log likelihood ratio, as the other kinds are.
_EXPECTED_SCALE = 4
_LARGEST_GROUP = 300
#: A group's say falls with this power of its size.
_GROUP_DECAY = 1.5
#: A relative's fit counts to this power, and the least ratio that relatives can give.
_TEMPER, _FLOOR = 0.6, 0.1
#: STRING's score at which an edge would have no weight.
_WORTHLESS_EDGE = 600
#: A mouse term's weight rises with this power of its rarity, counting a few unseen genes.
_MOUSE_SHARPNESS, _MOUSE_UNSEEN = 0.7, 3
#: A gene's mouse matches are discounted by how many more terms than this it has.
_MOUSE_TERMS, _MOUSE_EXTRA_TERMS = 50, 20


def sources_key(kinds: Collection[str]) -> str:
    """Name a set of kinds by the optional sources that it needs, such as `mouse+string`."""
    return "+".join(kind for kind in OPTIONAL_KINDS if kind in kinds) or "embedded"


class Relatives:
    """Groups of related genes. A gene's evidence is how well the others in its groups fit.

    `members` has a `group` number, a `gene` index and the group's `weight`. `reach` is the total
    weight of each gene's `known` relatives.
    """

    def __init__(self, members: pl.DataFrame, known: Floats) -> None:
        self._groups = members["group"].to_numpy().astype(np.intp)
        self._genes = members["gene"].to_numpy().astype(np.intp)
        self._weights = members["weight"].to_numpy().astype(np.float64)
        self._own = np.bincount(self._genes, self._weights, len(known))
        self.reach = self._of_others(known)
        reached = self.reach[self.reach > 1e-9]
        self._shrinkage = float(np.median(reached)) if len(reached) else 1.0

    def log_ratios(self, ratios: Floats) -> Floats:
        """Return the mean ratio of each gene's relatives, shrunk towards 1, as a logarithm."""
        mean = (self._of_others(ratios) + self._shrinkage) / (self.reach + self._shrinkage)
        return np.asarray(np.log((mean + _FLOOR) / (1 + _FLOOR)))

    def _of_others(self, values: Floats) -> Floats:
        totals = np.bincount(self._groups, values[self._genes])
        shared = np.bincount(self._genes, totals[self._groups] * self._weights, len(values))
        return np.asarray(shared - self._own * values)


class Mice:
    """How much likelier a patient's terms are in each gene's mouse models than in any gene's."""

    def __init__(self, data: Data) -> None:
        self._human, self._models = data.view(Ontology), data.view(AnimalModels, "mouse")
        pairs = data.view(mappings, "mouse").filter(pl.col("relation").is_in(["equal", "broader"]))
        self._mapped = Ragged.from_pairs(pairs["human"], pairs["animal"], len(self._human))
        self.gene_ids = self._models.gene_ids
        carriers = self._models.carriers.lengths
        self._rarity = (carriers > 0) * len(self.gene_ids) / (carriers + _MOUSE_UNSEEN)
        self._discount = np.sqrt(_MOUSE_TERMS / (self._models.term_counts + _MOUSE_EXTRA_TERMS))

    def log_ratios(self, terms: Indices) -> Floats:
        """Return a score for each of `gene_ids`."""
        total = np.zeros(len(self.gene_ids))
        carriers = self._models.carriers
        for term in terms:
            mapped = self._mapped.union(self._human.above[term])
            alike = self._models.ontology.above.union(mapped)
            weights = self._rarity[alike] ** _MOUSE_SHARPNESS
            weights *= self._rarity[alike] / (weights.sum() or 1)
            owners, places = carriers.places(alike)
            ratios = np.bincount(carriers.values[places], weights[owners], len(total))
            total += np.log1p(ratios * self._discount) / np.sqrt(len(terms))
        return total


class IndirectEvidence:
    """Every kind of indirect evidence that the installed sources give, for each of `gene_ids`.

    `known` has the places in `gene_ids` of the genes with a disease.
    """

    def __init__(self, data: Data) -> None:
        self._explainer = data.view(Explainer)
        constraint = data.require("families").table("constraint")
        self.gene_ids = data.view(scored_genes)
        self._expected = Expected(self.gene_ids, self._explainer.gene_ids)
        self.known = self.gene_ids.searchsorted(self._explainer.gene_ids)
        groups = gene_groups(data, self.gene_ids)
        groups["constraint"] = placed(constraint.with_columns(weight=1), self.gene_ids)
        is_known = self._spread(np.ones(len(self.known)))
        self._relatives = {kind: Relatives(members, is_known) for kind, members in groups.items()}
        self._mice = Mice(data) if "mouse" in installed_animals(data) else None
        if self._mice:
            self._with_mice = placed(
                pl.DataFrame({"gene_id": self._mice.gene_ids}).with_row_index("mouse"),
                self.gene_ids,
            )

    def features(self, terms: Indices, evidence: Evidence) -> dict[str, Floats]:
        """Return each kind's value for every gene. None was learnt from patients."""
        fits = self._explainer.genes.reduce(np.maximum, evidence.plain_fit)
        ratios = np.exp(_TEMPER * (fits - fits.max()))
        ratios = self._spread(ratios / ratios.mean())
        features = {kind: group.log_ratios(ratios) for kind, group in self._relatives.items()}
        features["expected"] = self._expected.likeness(fits) * _EXPECTED_SCALE
        if self._mice:
            features["mouse"] = np.zeros(len(self.gene_ids))
            scores = self._mice.log_ratios(terms)[self._with_mice["mouse"]]
            features["mouse"][self._with_mice["gene"]] = scores
        return features

    def _spread(self, of_known: Floats) -> Floats:
        return np.asarray(np.bincount(self.known, of_known, len(self.gene_ids)), np.float64)


def scored_genes(data: Data) -> Indices:
    """Return the ids of the genes that have a disease or could have one, in order."""
    grouped = data.require("families").table("constraint")["gene_id"]
    return np.union1d(grouped, data.view(Explainer).gene_ids)


def gene_groups(data: Data, gene_ids: Indices) -> dict[str, pl.DataFrame]:
    """Return the members, as `Relatives` takes them, of each installed kind of related genes."""
    groups = {"family": _by_size(data.require("families").table("names"))}
    if reactome := data.find("reactome"):
        members = reactome.table("members", ["pathway", "gene_id"])
        groups["reactome"] = _by_size(members.with_columns(group=pl.col("pathway").rle_id()))
    if data.find("string"):
        groups["string"] = _pairs(data.view(Network).edges)
    return {kind: placed(members, gene_ids) for kind, members in groups.items()}


def placed(table: pl.DataFrame, gene_ids: Indices) -> pl.DataFrame:
    """Keep the rows of `gene_ids`, and add each one's place among them as `gene`."""
    places = pl.DataFrame({"gene_id": gene_ids}).with_row_index("gene")
    return table.join(places, on="gene_id", maintain_order="left")


def _by_size(members: pl.DataFrame) -> pl.DataFrame:
    size = pl.len().over("group")
    return members.filter(size <= _LARGEST_GROUP).with_columns(weight=size**-_GROUP_DECAY)


def _pairs(edges: pl.DataFrame) -> pl.DataFrame:
    once = edges.filter(pl.col("gene_id") < pl.col("partner")).with_row_index("group")
    once = once.with_columns(weight=pl.col("score") - _WORTHLESS_EDGE)
    return pl.concat([once, once.with_columns(gene_id="partner")])
