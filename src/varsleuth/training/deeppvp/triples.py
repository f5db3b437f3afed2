"""From ClinVar's records to triples of variant, disease and zygosity, half of them causative."""

import numpy as np
import polars as pl

from varsleuth.annotate.consequence import annotate
from varsleuth.annotate.evidence import gather
from varsleuth.annotate.nearest import nearest_genes
from varsleuth.errors import InputError
from varsleuth.genome import Build, allele_keys
from varsleuth.pathogenicity.predict import predict
from varsleuth.ranking.deeppvp.features import FAR_FROM_EXONS, REAL_SCORES, real_scores, with_scores
from varsleuth.ranking.deeppvp.query import UNKNOWN, disease_modes
from varsleuth.reference.clinvar import CLASSES, PATHOGENIC
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.pack import Data

#: BRCA1 and BRCA2 alone would otherwise be a fifth of the positives.
MOST_PER_DISEASE = 50
FEWEST_DISEASES = 50

_BENIGN = CLASSES[:2]
_VARIANT = ("key", "gene_id", "stand_in", *REAL_SCORES)


def scored_variants(alleles: pl.DataFrame, data: Data, build: Build) -> pl.DataFrame:
    """Add `key`, the gene that each allele harms most or else the nearest, and its scores."""
    sites = alleles.select("contig", "pos", "ref", "alt").with_row_index("allele_id")
    evidence = gather(sites, data, build)
    outcomes = annotate(sites, data, build).join(evidence, on="allele_id")
    worst = (
        with_scores(predict(outcomes, data, build), data)
        .sort(-pl.col("stand_in"), "gene_id")
        .unique("allele_id", keep="first")
    )
    own = sites.join(worst, on="allele_id", how="left", maintain_order="left")
    return alleles.with_columns(
        allele_keys(sites),
        *real_scores(evidence),
        own["gene_id"].fill_null(nearest_genes(sites, data, build)["gene_id"]),
        own["stand_in"],
    ).with_columns(pl.col("stand_in").fill_null(FAR_FROM_EXONS))


def classified_variants(records: pl.DataFrame, data: Data, build: Build) -> pl.DataFrame:
    """Return a row for each benign variant, and for each pathogenic one and its OMIM `disease`.

    Records in several genes are dropped, and so are diseases with no known phenotype.
    """
    diseases = data.view(Diseases)
    described = diseases.table.filter(diseases.described.lengths > 0)["disease"]
    usable = pl.element().str.starts_with("OMIM:") & pl.element().is_in(described.implode())
    harmful = pl.col("clinvar").is_in(PATHOGENIC)
    kept = (
        records.filter(pl.col("gene_ids").list.len().fill_null(0) <= 1)
        .with_columns(disease=pl.when(harmful).then(pl.col("disease_ids").list.filter(usable)))
        .filter(pl.col("clinvar").is_in(_BENIGN) | (pl.col("disease").list.len() > 0))
    )
    if kept["disease"].explode().drop_nulls().n_unique() < FEWEST_DISEASES:
        raise InputError(
            f"Training needs pathogenic variants of at least {FEWEST_DISEASES} OMIM diseases. Give "
            "a whole ClinVar release."
        )
    mode = pl.col("disease").replace_strict(data.view(disease_modes), default=UNKNOWN)
    return (
        scored_variants(kept, data, build)
        .select("contig", "pos", "ref", "alt", *_VARIANT, "disease")
        .explode("disease")
        .unique(["key", "disease"], maintain_order=True)
        .with_columns(mode=mode)
    )


def make_triples(variants: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """Return the positives among `classified_variants`, and a negative for each, with `label`.

    By a fair coin, a negative is a benign variant of the same gene or the same variant with another
    disease. Where the gene has no benign variant, it is the second.
    """
    pairs = (
        variants.drop_nulls("disease")
        .select(*_VARIANT, "disease", "mode")
        .sample(fraction=1, shuffle=True, seed=int(rng.integers(2**32)))
        .filter(pl.int_range(pl.len()).over("disease") < MOST_PER_DISEASE)
    )
    heterozygous = pairs.filter(pl.col("mode") != "recessive").with_columns(homozygous=False)
    positives = pl.concat([pairs.with_columns(homozygous=True), heterozygous])
    benign = variants.filter(pl.col("disease").is_null()).sort("gene_id", maintain_order=True)
    heads = pl.Series(rng.random(len(positives)) < 0.5)
    heads &= positives["gene_id"].is_in(benign["gene_id"].implode())
    parts = {
        "causative": positives,
        "benign": _with_benign_variant(positives.filter(heads), benign, rng),
        "other_disease": _with_other_disease(positives.filter(~heads), positives, variants, rng),
    }
    return pl.concat(
        rows.with_columns(kind=pl.lit(kind), label=kind == "causative")
        for kind, rows in parts.items()
    )


def _with_benign_variant(
    rows: pl.DataFrame, benign: pl.DataFrame, rng: np.random.Generator
) -> pl.DataFrame:
    first, after = (benign["gene_id"].search_sorted(rows["gene_id"], s) for s in ("left", "right"))
    drawn = benign.select(_VARIANT)[rng.integers(first.to_numpy(), after.to_numpy())]
    return rows.with_columns(*drawn, homozygous=rng.random(len(rows)) < 0.5)


def _with_other_disease(
    rows: pl.DataFrame, positives: pl.DataFrame, variants: pl.DataFrame, rng: np.random.Generator
) -> pl.DataFrame:
    """Draw diseases as often as they are positive, so that no disease gives the label away."""
    caused = variants.select("key", "disease")
    done = [rows.clear()]
    while len(rows):
        drawn = positives.select("disease", "mode")[rng.integers(len(positives), size=len(rows))]
        rows = rows.with_columns(drawn)
        done.append(rows.join(caused, on=caused.columns, how="anti", maintain_order="left"))
        rows = rows.join(caused, on=caused.columns, how="semi", maintain_order="left")
    return pl.concat(done)
