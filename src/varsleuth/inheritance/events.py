"""One change of the DNA that a caller split into adjacent records."""

import polars as pl

from varsleuth.genome import trim_alleles
from varsleuth.inheritance.sites import SMALL


def as_events(alleles: pl.DataFrame, genotypes: pl.DataFrame, sample: str) -> pl.DataFrame:
    """Give touching alleles on one copy the `pos`, `ref` and `alt` of their joint change.

    The result is for finding consequences: two changes of one codon may make or undo a stop.
    Frequencies and ClinVar know the parts, so look those up under `alleles`.
    """
    phased = pl.format("{}|{}", "phase_set", "haplotype")
    copy = pl.when(pl.col("copies") >= pl.col("ploidy")).then(pl.lit("")).otherwise(phased)
    placed = genotypes.filter(sample=sample).select("allele_id", copy=copy).drop_nulls()
    parts = alleles.filter(SMALL).select("allele_id", "contig", "pos", "end", "ref", "alt")
    parts = parts.join(placed, on="allele_id").sort("contig", "copy", "pos", "end")
    continues = pl.all_horizontal(
        pl.col("contig", "copy") == pl.col("contig", "copy").shift(),
        pl.col("pos") == pl.col("end").shift() + 1,
    ).fill_null(False)
    parts = parts.with_columns(event=(~continues).cum_sum()).filter(pl.col("event").is_duplicated())
    if parts.is_empty():
        return alleles
    joint = parts.group_by("event").agg(
        "allele_id", pl.first("pos"), pl.col("ref", "alt").str.join()
    )
    joint = trim_alleles(joint.filter(pl.col("ref") != pl.col("alt")).explode("allele_id"))
    return alleles.update(joint.drop("event"), on="allele_id")
