"""Where an allele lies, as far as inheritance cares."""

import polars as pl

from varsleuth.genome import MT, PSEUDOAUTOSOMAL, Build, X, Y


def on_x(build: Build) -> pl.Expr:
    """Whether a row (`contig`, `pos`, `end`) reaches the part of X that males have once."""
    shared = [
        (pl.col("pos") >= start) & (pl.col("end") <= end) for start, end in PSEUDOAUTOSOMAL[build]
    ]
    return (pl.col("contig") == X) & ~pl.any_horizontal(shared)


ON_Y = pl.col("contig") == Y
ON_MT = pl.col("contig") == MT
AUTOSOMAL = pl.col("contig").is_between(1, X - 1)
SMALL = pl.col("kind") == "small"
