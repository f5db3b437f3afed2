"""Estimating how much each gene resembles those that cause recessive disease.

Constraint cannot say so, since carriers are healthy. Animal models and related genes can.
"""

import numpy as np
import polars as pl
from sklearn.ensemble import HistGradientBoostingClassifier

from varsleuth.genome import X
from varsleuth.phenotype.indirect import Relatives, gene_groups
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.models import AnimalModels, installed_animals
from varsleuth.reference.pack import Data
from varsleuth.training.folds import FOLDS, fold_of

_TRAITS = (
    "protein_length",
    "pli",
    "p_recessive",
    "loeuf",
    "lof_oe",
    "lof_expected",
    "missense_z",
    "missense_oe",
    "synonymous_z",
    r"^(het|hom)_.*$",
    "artefacts",
)


def recessive_resemblance(genes: pl.DataFrame, data: Data) -> pl.Series:
    """Return a log likelihood ratio for each gene, from trees that never saw its own diseases.

    `genes` is the table of `Genes` with what healthy people carry.
    """
    links = data.view(Diseases).links.filter(pl.col("disease").str.starts_with("OMIM"))
    recessive, dominant = (
        genes["gene_id"].is_in(links.filter(mode)["gene_id"].implode()).to_numpy()
        for mode in (pl.col("recessive"), pl.any_horizontal("dominant", "x_dominant", "x_linked"))
    )
    traits = [*genes.select(*_TRAITS, pl.col("contig") == X).cast(pl.Float32).to_numpy().T]
    for members in gene_groups(data, genes["gene_id"].to_numpy()).values():
        relatives = Relatives(members, np.ones(len(genes)))
        shares = (relatives.log_ratios(label / label.mean()) for label in (recessive, dominant))
        traits += [relatives.reach, *shares]
    for species in installed_animals(data):
        models = data.view(AnimalModels, species)
        counts = genes["gene_id"].replace_strict(models.gene_ids, models.term_counts, default=0)
        traits.append(counts.to_numpy())
    table, folds = np.column_stack(traits), np.array(list(map(fold_of, genes["gene_id"])))
    log_odds = np.zeros(len(genes))
    for fold in range(FOLDS):
        trees = HistGradientBoostingClassifier(
            learning_rate=0.05,
            max_iter=150,
            max_leaf_nodes=12,
            min_samples_leaf=40,
            l2_regularization=5,
            early_stopping=False,
        ).fit(table[folds != fold], recessive[folds != fold])
        log_odds[folds == fold] = trees.decision_function(table[folds == fold])
    return pl.Series("like_recessive", log_odds - np.log(recessive.sum() / (~recessive).sum()))
