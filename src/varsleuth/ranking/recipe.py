"""A re-implementation of Exomiser 14's exome preset, as a baseline.

It has only the predictors, frequencies and animal data that are installed, so it is weaker than
the real program.
"""

import polars as pl

from varsleuth.inheritance.schema import Flag, Mode
from varsleuth.inputs.case import Case
from varsleuth.phenotype import phenodigm
from varsleuth.ranking.patient import Patient, Scores, Settings, with_both_alleles
from varsleuth.reference.diseases import Diseases

_INTERCEPT, _PHENOTYPE_WEIGHT, _VARIANT_WEIGHT = -13.28813, 10.39451, 9.18381
_MAX_FREQUENCY = 0.02
_MAX_FREQUENCY_BY_MODE = {
    Mode.DOMINANT.value: 0.001,
    Mode.HOMOZYGOUS.value: 0.001,
    Mode.X_LINKED.value: 0.001,
    Mode.MITOCHONDRIAL.value: 0.002,
    Mode.COMPOUND.value: _MAX_FREQUENCY,
}
_PREDICTORS = ("score_revel", "score_alphamissense", "score_spliceai")
_DEFAULT_PATHOGENICITY = {
    "frameshift_variant": 1.0,
    "stop_gained": 1.0,
    "stop_lost": 1.0,
    "start_lost": 1.0,
    "splice_donor_variant": 1.0,
    "splice_acceptor_variant": 1.0,
    "transcript_ablation": 1.0,
    "exon_loss_variant": 1.0,
    "inframe_deletion": 0.85,
    "inframe_insertion": 0.85,
    "protein_altering_variant": 0.85,
    "splice_region_variant": 0.8,
    "missense_variant": 0.6,
    "synonymous_variant": 0.1,
}
_WRONG_MODE_FACTOR = 0.5
_AGAINST_SEGREGATION = [Flag.HEALTHY_CARRIER.value, Flag.NOT_SEGREGATING.value]


def frequency_score(frequency: pl.Expr) -> pl.Expr:
    """Score a population frequency, from 1 when absent to 0 above 2%."""
    falling = 1.13533 - 0.13533 * (100 * frequency).exp()
    return pl.when(frequency > _MAX_FREQUENCY).then(0.0).otherwise(falling).fill_null(1.0)


def combined_score(phenotype: pl.Expr, variant: pl.Expr) -> pl.Expr:
    """Return the log-odds of Exomiser's combined score."""
    return _INTERCEPT + _PHENOTYPE_WEIGHT * phenotype + _VARIANT_WEIGHT * variant


def score(patient: Patient, case: Case, settings: Settings) -> Scores:
    """Score the candidates that pass the preset's filters."""
    data = patient.data
    human = phenodigm.disease_scores(data, case.terms)["score"]
    links = data.view(Diseases).links.with_columns(human=human)
    other = pl.max_horizontal("mouse", "fish", "network")
    others = phenodigm.gene_scores(data, case.terms).select("gene_id", other=other)
    candidates = (
        patient.derived(_candidates)
        .join(_by_mode(links), on=["gene_id", "inheritance"], how="left")
        .join(others, on="gene_id", how="left")
    )
    stated = links.filter(pl.any_horizontal("dominant", "recessive", "x_linked", "mitochondrial"))
    factor = pl.when(pl.col("gene_id").is_in(stated["gene_id"].implode())).then(_WRONG_MODE_FACTOR)
    phenotype = (
        pl.when(pl.col("human").is_not_null())
        .then(pl.max_horizontal("human", "other"))
        .otherwise(factor.otherwise(1.0) * pl.col("other").fill_null(0.0))
    )
    candidates = candidates.with_columns(phenotype_score=phenotype)
    total = combined_score(pl.col("phenotype_score"), pl.col("variant_score"))
    note = "exomiser-recipe is a re-implementation of Exomiser's scoring, without its data."
    return Scores(candidates.with_columns(score=total), notes=(note,))


def _candidates(patient: Patient) -> pl.DataFrame:
    alleles = _with_variant_score(patient.alleles)
    values = alleles.select("allele_id", "gene_id", "merit", "counted_frequency")
    limit = pl.col("inheritance").replace_strict(_MAX_FREQUENCY_BY_MODE, default=None)
    against = pl.col("flags").list.set_intersection(_AGAINST_SEGREGATION).list.len() > 0
    return (
        with_both_alleles(patient.candidates(alleles), values)
        .filter(pl.col("counted_frequency") <= limit, ~against)
        .with_columns(variant_score=pl.mean_horizontal("merit", "merit_2"))
    )


def _with_variant_score(alleles: pl.DataFrame) -> pl.DataFrame:
    """Keep the alleles that pass the filters, with their variant score as `merit`."""
    consequence = pl.col("consequence").cast(pl.String)
    default = consequence.replace_strict(_DEFAULT_PATHOGENICITY, default=None)
    present = [name for name in _PREDICTORS if name in alleles]
    predicted = pl.max_horizontal(pl.lit(None, pl.Float32), *present)
    pathogenicity = (
        pl.when(consequence == "missense_variant")
        .then(pl.coalesce(predicted, default))
        .otherwise(pl.max_horizontal(predicted, default))
    )
    frequency = pl.col("frequency")
    listed = pl.col("clinvar").is_in(["pathogenic", "likely_pathogenic"])
    listed = (listed & (pl.col("clinvar_stars") >= 1)).fill_null(False)
    counted = pl.when(listed).then(0.0).otherwise(frequency.fill_null(0.0))
    return alleles.filter(
        "passed", listed | default.is_not_null(), counted <= _MAX_FREQUENCY
    ).with_columns(
        merit=pl.when(listed).then(1.0).otherwise(frequency_score(frequency) * pathogenicity),
        counted_frequency=counted,
    )


def _by_mode(links: pl.DataFrame) -> pl.DataFrame:
    """Return each gene's best disease among those known to have each mode."""
    recessive = pl.col("recessive") | pl.col("x_linked")
    suited = {
        Mode.DOMINANT: pl.col("dominant") | pl.col("x_dominant"),
        Mode.HOMOZYGOUS: recessive,
        Mode.COMPOUND: recessive,
        Mode.X_LINKED: pl.col("x_linked") | pl.col("x_dominant"),
        Mode.MITOCHONDRIAL: pl.col("mitochondrial"),
    }
    best_first = links.sort("human", descending=True, maintain_order=True)
    return pl.concat(
        best_first.filter(suits)
        .unique("gene_id", keep="first")
        .select("gene_id", "disease", "human", inheritance=pl.lit(mode.value))
        for mode, suits in suited.items()
    )
