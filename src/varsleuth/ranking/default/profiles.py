"""What is known of each gene before any patient is seen."""

from pathlib import Path

import numpy as np
import polars as pl

from varsleuth.phenotype.indirect import scored_genes
from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import Data

PATH = Path(__file__).parents[2] / "weights" / "gene_profiles.npz"

#: Each is a logarithm. Rates are shrunk towards what a gene of that size shows.
COLUMNS = (
    "known_alleles",  # pathogenic alleles reported
    "rare_altering",  # rare protein-altering alleles in a healthy person
    "rare_truncating",
    "het_altering",  # heterozygous genotypes of any frequency in a healthy person
    "het_truncating",
    "hom_altering",  # the same, homozygous
    "hom_truncating",
    "artefacts",  # calls that fail a population database's filters
    "like_recessive",  # a likelihood ratio: how much it resembles the genes of recessive diseases
)


def gene_profiles(data: Data) -> pl.DataFrame:
    """Return `COLUMNS` and constraint for every gene; one without an estimate takes the median.

    A gene is `seldom_causal` if it has no disease, and is neither coding nor a small nuclear RNA.
    """
    with np.load(PATH) as stored:
        fitted = pl.DataFrame({name: stored[name] for name in ("gene_id", *COLUMNS)})
    seldom_causal = ~pl.col("gene_id").is_in(data.view(scored_genes))
    genes = data.view(Genes).table.select(
        "gene_id", "coding", "loeuf", "missense_z", seldom_causal=seldom_causal
    )
    values = pl.col(COLUMNS).cast(pl.Float32)
    return genes.join(fitted, on="gene_id", how="left").with_columns(
        values.fill_null(values.median()),
        pl.col("loeuf").fill_null(1.0),
        pl.col("missense_z").fill_null(0.0),
    )
