"""The two tables of a ranking."""

import polars as pl

from varsleuth.acmg.assess import ASSESSMENT, assess_candidates
from varsleuth.ranking.order import members
from varsleuth.ranking.patient import EVIDENCE_COLUMNS, Patient
from varsleuth.ranking.selection import Selection
from varsleuth.reference.diseases import Diseases

#: ACMG codes are suggested for this many candidates.
ACMG_CANDIDATES = 100

_VARIANT = (
    *("rank", "gene", "chrom", "pos", "end", "ref", "alt", "genotype", "inheritance"),
    *("consequence", "score", "probability", "disease", "disease_name", "flags"),
    *("transcript", "hgvs_c", "hgvs_p", "alternatives", "escapes_decay", "pathogenicity"),
    *("frequency", "frequency_source", "homozygotes", "clinvar", "clinvar_stars", "clinvar_id"),
    *("filter", "qual", "depth", "alt_depth", "gq", "phase", "origin", "de_novo", *ASSESSMENT),
    *("vcf_id", "gene_id", "allele_id", "partner_id", "key", "contig", "kind", "residue"),
)
_WHERE_PRESENT = pl.col("^(highlighted|(score|call)_.*)$")
_GENE = ("gene", "score", "probability", "inheritance", "disease", "disease_name")


def variant_table(
    ranked: pl.DataFrame,
    patient: Patient,
    highlight: Selection | None,
    phenotype: pl.DataFrame | None,
) -> pl.DataFrame:
    """Return a row for each allele of each ranked candidate, with the candidate's evidence."""
    alleles, family, data = patient.alleles, patient.family, patient.data
    acmg = assess_candidates(
        ranked, alleles, family, data, patient.build, limit=ACMG_CANDIDATES, phenotype=phenotype
    ).with_columns(rank=pl.col("candidate") + 1)
    if highlight:
        alleles = alleles.with_columns(highlighted=highlight.holds(alleles))
    calls = patient.genotypes.filter(sample=family.proband)
    diseases = data.view(Diseases).table.select("disease", "disease_name")
    return (
        members(ranked)
        .lazy()
        .join(alleles.lazy(), on=["allele_id", "gene_id"])
        .join(calls.lazy(), on="allele_id")
        .join(diseases.lazy(), on="disease", how="left")
        .join(acmg.lazy(), on=["rank", "allele_id"], how="left")
        .select(*_VARIANT, EVIDENCE_COLUMNS, _WHERE_PRESENT)
        .sort("rank", "key")
        .collect(engine="in-memory")
    )


def gene_table(variants: pl.DataFrame, exclusive: bool) -> pl.DataFrame:
    """Return each gene's best candidate. Rival candidates pool their probability."""
    probability = pl.col("probability")
    pooled = (probability * pl.col("rank").is_first_distinct()).sum().over("gene_id")
    return (
        variants.lazy()
        .with_columns(pooled if exclusive else probability)
        .filter(pl.col("rank") == pl.col("rank").min().over("gene_id"))
        .with_columns(alleles=pl.format("{}:{} {}>{}", "chrom", "pos", "ref", "alt"))
        .group_by("gene_id", maintain_order=True)
        .agg(pl.first(*_GENE), "alleles", EVIDENCE_COLUMNS.first(), candidate=pl.first("rank"))
        .with_row_index("rank", offset=1)
        .select("rank", *_GENE, "alleles", EVIDENCE_COLUMNS, "gene_id", "candidate")
        .collect(engine="in-memory")
    )
