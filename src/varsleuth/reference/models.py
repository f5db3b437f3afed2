"""Animal models of human genes, and the mappings between their phenotypes and ours."""

import polars as pl

from varsleuth.reference.ontology import Ontology
from varsleuth.reference.pack import Data
from varsleuth.reference.sparse import Ragged

ANIMALS = ("mouse", "zebrafish")
_LEAST_CONFIDENCE = 0.5


class AnimalModels:
    """The source `mouse` or `zebrafish`.

    `table` has each model's human `gene_id` and its name, and `described` its terms in `ontology`.
    For the genes in `gene_ids`, `carriers` has those at or below each term, and `term_counts` says
    at how many terms each is.
    """

    def __init__(self, data: Data, animal: str) -> None:
        source = data.require(animal)
        self.ontology = data.view(Ontology, animal)
        self.table = source.table("models")
        self.gene_ids = self.table["gene_id"].unique().sort().to_numpy()
        self.carriers = Ragged.read(source, "carriers")
        self.term_counts = source.array("term_counts")
        self.described = Ragged.read(source, "described")


def installed_animals(data: Data) -> list[str]:
    """Return the animals whose models can be compared with a patient."""
    return [animal for animal in ANIMALS if data.find(animal) and data.find("mappings")]


def mappings(data: Data, animal: str) -> pl.DataFrame:
    """Return the indices of the `human` and `animal` terms that have a sure `relation`."""
    human, other = data.view(Ontology), data.view(Ontology, animal)
    pairs = data.require("mappings").table("pairs")
    pairs = pairs.filter(pl.col("relation") != "related", pl.col("confidence") >= _LEAST_CONFIDENCE)
    return pairs.with_columns(
        human.index_of(pl.col("human")), other.index_of(pl.col("animal"))
    ).drop_nulls()
