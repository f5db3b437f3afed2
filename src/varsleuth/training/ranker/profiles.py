"""Estimating, for each gene, what healthy people carry and what is known to cause disease."""

from pathlib import Path

import numpy as np
import polars as pl
from sklearn.linear_model import GammaRegressor

from varsleuth.ranking.default.profiles import COLUMNS
from varsleuth.reference.pack import Data
from varsleuth.training.ranker.resemblance import recessive_resemblance

_CLASSES = {"altering": 1 - pl.col("truncating"), "truncating": pl.col("truncating")}
_RARE = 1e-3
#: The weight, in logarithms, of a gene's own rare alleles against its size and constraint.
_OWN_WEIGHT = 0.6
#: Alleles a person that any gene may show: miscalls, and variants of unsampled populations.
_FLOOR = {"altering": 3e-4, "truncating": 1e-4}
#: How many of a gene's genotypes the tables miss, for each rare one that they have.
_UNLISTED = {"het": 1.0, "hom": 0.1}
_ARTEFACT_FLOOR = 0.01


def fit_profiles(
    genes: pl.DataFrame, population: pl.DataFrame, pathogenic: pl.DataFrame, data: Data
) -> pl.DataFrame:
    """Return `gene_id` and `COLUMNS` for `genes`, the table of `Genes` with a column `surveyed`.

    `surveyed` says that `population` has the gene's rare alleles. Both other frames have a row for
    each protein-altering allele, with its `gene_id`. `population` also has the probability that it
    is `truncating`, `popmax`, `artefact`, and the shares of people who are `het` and `hom`.
    """
    carried = population.group_by("gene_id").agg(
        (pl.col("het") * pl.col("artefact")).sum().alias("artefacts"),
        *(
            (pl.col(genotype) * share * counted).sum().alias(f"{kind}_{name}")
            for name, share in _CLASSES.items()
            for kind, genotype, counted in (
                ("rare", "het", pl.col("popmax") < _RARE),
                ("het", "het", pl.col("popmax") >= _RARE),
                ("hom", "hom", pl.lit(True)),
            )
        ),
    )
    known = pathogenic.group_by("gene_id").agg(count=pl.len())
    table = genes.join(carried, on="gene_id", how="left").join(known, on="gene_id", how="left")
    table = table.with_columns(pl.col(*carried.columns[1:], *known.columns[1:]).fill_null(0))
    table = table.with_columns(_rare_load(table, name) for name in _CLASSES)
    table = table.with_columns(
        *(
            pl.col(f"{kind}_{name}") + unlisted * pl.col(f"rare_{name}")
            for name in _CLASSES
            for kind, unlisted in _UNLISTED.items()
        ),
        artefacts=1 + pl.col("artefacts") / _ARTEFACT_FLOOR,
        known_alleles=pl.col("count") + 1,
    )
    resemblance = recessive_resemblance(table, data).exp()
    return table.with_columns(resemblance).select("gene_id", pl.col(COLUMNS).log())


def _rare_load(table: pl.DataFrame, name: str) -> pl.Series:
    """Blend each surveyed gene's rate with what its size and constraint predict."""
    length = pl.col("protein_length").fill_null(pl.median("protein_length")).log()
    counts = (pl.col("missense_observed", "lof_observed") + 1.0).log()
    traits = table.select(length, counts - length).fill_null(strategy="mean").to_numpy()
    seen = table[f"rare_{name}"].to_numpy() + _FLOOR[name]
    surveyed = table["surveyed"].to_numpy()
    expected = GammaRegressor(alpha=0).fit(traits[surveyed], seen[surveyed]).predict(traits)
    own = _OWN_WEIGHT * surveyed
    return pl.Series(f"rare_{name}", seen**own * expected ** (1 - own))


def write_profiles(profiles: pl.DataFrame, path: Path) -> None:
    """Store the estimates at half precision."""
    values = {name: profiles[name].to_numpy().astype(np.float16) for name in COLUMNS}
    np.savez(path, allow_pickle=False, gene_id=profiles["gene_id"].to_numpy(), **values)
