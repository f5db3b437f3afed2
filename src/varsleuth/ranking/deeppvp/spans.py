"""Scores for indels that precomputed tables of substitutions lack."""

import polars as pl

from varsleuth.annotate.evidence import gather
from varsleuth.genome import Build
from varsleuth.reference.pack import Data

_SPANNED = ("score_cadd", "score_dann")
#: Only this many of an indel's first bases are looked up.
_LONGEST_SPAN = 50


def with_span_scores(alleles: pl.DataFrame, data: Data, build: Build) -> pl.DataFrame:
    """Give an indel with no CADD or DANN the highest that any SNV in its REF has."""
    columns = [name for name in _SPANNED if name in alleles]
    if not columns:
        return alleles
    length = pl.col("ref").str.len_bytes()
    lacking = alleles.filter(
        pl.col("kind") == "small",
        length + pl.col("alt").str.len_bytes() > 2,
        pl.any_horizontal(pl.col(columns).is_null()),
    ).select("allele_id", "contig", "pos", "ref", step=pl.int_ranges(length.clip(0, _LONGEST_SPAN)))
    step = pl.col("step").cast(pl.Int32)
    changes = (
        lacking.explode("step")
        .with_columns(pl.col("pos") + step, pl.col("ref").str.slice(step, 1))
        .join(pl.DataFrame({"alt": list("ACGT")}), how="cross")
        .filter(pl.col("ref") != pl.col("alt"))
    )
    found = gather(changes, data, build)
    columns = [name for name in columns if name in found]
    highest = found.group_by("allele_id").agg(pl.max(name).alias(f"_{name}") for name in columns)
    return (
        alleles.join(highest, on="allele_id", how="left", maintain_order="left")
        .with_columns(pl.coalesce(name, f"_{name}") for name in columns)
        .select(alleles.columns)
    )
