"""DeepPVP's similarity between a patient and each gene's human, mouse and zebrafish phenotypes."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import polars as pl

from varsleuth.phenotype.joined import JoinedOntology
from varsleuth.phenotype.resnik import best_match_average
from varsleuth.reference.pack import Data
from varsleuth.reference.sparse import Ragged

Species = Literal["all", "human", "animal"]


def gene_similarity(data: Data, terms: Sequence[str], species: Species = "all") -> pl.DataFrame:
    """Return each gene's `score`: that of its best model, scaled so that genes span 0 to 1.

    Terms are HP or MP ids. "all" is every species installed. A gene with no phenotype has no row.
    """
    if species == "animal":
        data.require("mouse")
        data.require("mappings")
    joined = data.view(JoinedOntology)
    gene_ids, models = data.view(_models_by_gene, species)
    similarity = best_match_average(joined.corpus, joined.indices(terms))
    best = models.reduce(np.maximum, similarity[models.values])
    return gene_ids.to_frame().with_columns(score=(best - best.min()) / (np.ptp(best) or 1))


def _models_by_gene(data: Data, species: Species) -> tuple[pl.Series, Ragged]:
    joined = data.view(JoinedOntology)
    genes = joined.genes.filter(joined.corpus.models.lengths[joined.genes["model"]] > 0)
    if species != "all":
        genes = genes.filter((pl.col("species") == "human") == (species == "human"))
    gene_ids = genes["gene_id"].unique(maintain_order=True)
    return gene_ids, Ragged.from_pairs(genes["gene_id"].rle_id(), genes["model"], len(gene_ids))
