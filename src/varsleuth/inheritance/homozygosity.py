"""Runs of homozygosity, where both copies come from one ancestor."""

import polars as pl

from varsleuth.genome import CONTIG_LENGTHS, Build, X
from varsleuth.inheritance.calls import markers_of
from varsleuth.inheritance.sites import AUTOSOMAL

#: A run has at least this many homozygous calls, over at least this length.
LEAST_CALLS, LEAST_LENGTH = 20, 1_500_000
#: One heterozygous call is taken for an error between two stretches of this many homozygous ones.
_FLANK = 10
#: The odds of a true run grow by e for this many more calls.
_CALLS_SCALE = 4


def find_runs(alleles: pl.DataFrame, genotypes: pl.DataFrame, sample: str) -> pl.DataFrame:
    """Return a sample's runs: `contig`, `start`, `end`, `calls`, and the `probability` of each."""
    markers = markers_of(alleles, genotypes, sample).filter(AUTOSOMAL, pl.col("dose") > 0)
    stretches = markers.group_by(
        stretch=(pl.col("contig") * 3 + pl.col("dose")).rle_id(), maintain_order=True
    ).agg(pl.first("contig", "dose"), start=pl.first("pos"), end=pl.last("pos"), calls=pl.len())
    calls = pl.col("calls")
    stray = (calls == 1) & (calls.shift(1) >= _FLANK) & (calls.shift(-1) >= _FLANK)
    joined = stretches.filter(~((pl.col("dose") == 1) & stray.fill_null(False)))
    runs = joined.group_by(
        run=(pl.col("contig") * 3 + pl.col("dose")).rle_id(), maintain_order=True
    ).agg(pl.first("contig", "dose", "start"), pl.last("end"), calls.sum())
    long = (calls >= LEAST_CALLS) & (pl.col("end") - pl.col("start") >= LEAST_LENGTH)
    odds = ((calls - LEAST_CALLS) / _CALLS_SCALE).exp()
    return runs.filter(pl.col("dose") == 2, long).select(
        "contig", "start", "end", "calls", probability=(1 - 1 / (1 + odds)).cast(pl.Float32)
    )


def homozygous_share(runs: pl.DataFrame, build: Build) -> float:
    """Return the share of the autosomes in runs: about 0.06 for the child of first cousins."""
    return float((runs["end"] - runs["start"]).cast(pl.Int64).sum()) / sum(
        CONTIG_LENGTHS[build][: X - 1]
    )
