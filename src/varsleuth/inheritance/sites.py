"""Where an allele lies, as far as inheritance cares."""

import polars as pl

from varsleuth.genome import MT, PSEUDOAUTOSOMAL, Build, X, Y

ON_Y = pl.col("contig") == Y
ON_MT = pl.col("contig") == MT
AUTOSOMAL = pl.col("contig").is_between(1, X - 1)
SMALL = pl.col("kind") == "small"


def on_x(build: Build) -> pl.Expr:
    """Whether a row (`contig`, `pos`, `end`) reaches the part of X that males have once."""
    shared = [
        (pl.col("pos") >= start) & (pl.col("end") <= end) for start, end in PSEUDOAUTOSOMAL[build]
    ]
    return (pl.col("contig") == X) & ~pl.any_horizontal(shared)


def linkage(build: Build) -> pl.Expr:
    """Return each row's `Linkage`. The pseudoautosomal regions are inherited as autosomes."""
    other = pl.col("contig").replace_strict({Y: "Y", MT: "MT"}, default="autosome")
    return pl.when(on_x(build)).then(pl.lit("X")).otherwise(other)
