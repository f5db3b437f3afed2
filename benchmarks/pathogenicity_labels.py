"""Merge the public sets into the table that `varsleuth train pathogenicity` reads.

    python benchmarks/pathogenicity_labels.py SHARED OUT.parquet

Every allele of the published cases is left out, and so is the test set of resolved variants.
"""

import sys
from pathlib import Path

import polars as pl
import polars.selectors as cs
from cases import load_cases
from pathogenicity_sets import (
    SCORED,
    SITE,
    case_alleles,
    clinvar_2020,
    labels,
    rare_alleles,
    scored,
)

import varsleuth

#: Newest first: a variant takes the first label that it has.
_LABELLED = (
    "clinvar_2025-11_missense_grch38",
    "clinvar_2024-12_plp_2star_grch38",
    "capice_clinvar_vkgl_2022-01_grch37",
)
_CLINVAR_SCORED = ("2026", "alphamissense", "pejaver", "capice")
_HEALTHY = 120_000


def merge(shared: Path) -> pl.DataFrame:
    sets = {name: scored(shared, name) for name in SCORED}
    cases = load_cases(shared, varsleuth.open_data(), everything=True)
    withheld = pl.concat([sets.pop("resolved").select(SITE), case_alleles(cases, shared)])
    classified = [
        *(labels(shared, name) for name in _LABELLED),
        *(sets[name] for name in _CLINVAR_SCORED),
    ]
    known = pl.concat(table.select(*SITE, pl.col("label").cast(pl.Int8)) for table in classified)
    columns = cs.starts_with("score_", "call_") | cs.matches("^protein_change$")
    scores = pl.concat((t.select(*SITE, columns) for t in sets.values()), how="diagonal_relaxed")
    uncertain = labels(shared, "clinvar_2017-04_all_grch37").filter(clnsig_codes="0").select(SITE)
    uncertain = pl.concat([uncertain, clinvar_2020(shared, "vus")]).unique()
    table = (
        known.unique(SITE, keep="first")
        .join(scores.group_by(SITE).agg(pl.all().first(ignore_nulls=True)), SITE, "left")
        .join(uncertain.with_columns(once_uncertain=True), SITE, "left")
        .join(classified[0].select(SITE).unique().with_columns(missense=True), SITE, "left")
    )
    healthy = rare_alleles(shared, _HEALTHY).join(table.filter(label=1), SITE, "anti")
    healthy = healthy.with_columns(label=pl.lit(0, pl.Int8), healthy=True)
    both = pl.concat([table, healthy], how="diagonal").join(withheld, SITE, "anti")
    return both.rename({"contig": "chrom"}).sort("chrom", "pos", "ref", "alt", "healthy")


if __name__ == "__main__":
    shared, out = map(Path, sys.argv[1:])
    merge(shared).write_parquet(out)
