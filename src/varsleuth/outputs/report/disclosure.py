"""Which genes a report names.

A ranking holds every allele, so its lower ranks hold secondary findings and carrier states. The
report names a known disease gene only where it bears on the illness that was asked about.
"""

import polars as pl

from varsleuth.inheritance.schema import Mode
from varsleuth.outputs.result import Result
from varsleuth.phenotype.model import score_phenotype
from varsleuth.ranking.patient import EVIDENCE
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.pack import Data

#: A gene this likely to be the diagnosis is always named.
PLAUSIBLE = 0.05
#: The log likelihood ratio from which the patient's terms point to a disease.
_FITTING = 1.0
_FIT = f"{EVIDENCE}phenotype"


def nameable(genes: pl.DataFrame, result: Result, data: Data) -> pl.DataFrame:
    """Keep those rows of `result.genes` that are no secondary finding and no carrier state."""
    links = data.view(Diseases).links.filter(pl.col("gene_id").is_in(genes["gene_id"].implode()))
    one_suffices = pl.any_horizontal("dominant", "x_dominant")
    modes = links.select("gene_id", "disease", one_suffices=one_suffices)
    one_allele = pl.col("inheritance").is_in([Mode.DOMINANT.value, Mode.LONE.value])
    carrier = one_allele & ~pl.col("one_suffices")
    fits = (pl.col(_FIT) >= _FITTING) & pl.col("disease").is_not_null() & ~carrier
    no_disease = ~pl.col("gene_id").is_in(links["gene_id"].implode())
    plausible = (pl.col("probability") >= PLAUSIBLE) & (result.summary["verdict"] is not None)
    asked_for = pl.col("candidate").is_in(_highlighted(result.variants))
    return (
        _with_fit(genes, result, data)
        .join(modes, on=["gene_id", "disease"], how="left", maintain_order="left")
        .filter(no_disease | plausible | asked_for | fits)
    )


def _with_fit(genes: pl.DataFrame, result: Result, data: Data) -> pl.DataFrame:
    """Judge another model's genes by the default model's phenotype score."""
    if _FIT in genes:
        return genes
    terms = [term for term in result.summary["case"]["terms"] if term.startswith("HP:")]
    best = score_phenotype(data, terms).genes.select(
        "gene_id", pl.col("fit").alias(_FIT), best="disease"
    )
    joined = genes.join(best, on="gene_id", how="left", maintain_order="left")
    return joined.with_columns(disease=pl.coalesce("disease", "best"))


def _highlighted(variants: pl.DataFrame) -> list[int]:
    return variants.filter("highlighted")["rank"].to_list() if "highlighted" in variants else []
