"""What one sample's calls say of its true genotypes."""

import polars as pl

from varsleuth.inheritance.sites import SMALL

#: No call is surer than this, whatever its caller claims: reads go astray, and alleles drop out.
ERROR_FLOOR, HOMOZYGOUS_ERROR_FLOOR = 0.002, 0.0005
#: A call is confident below this chance of error: a quality of 20 and about ten reads.
CONFIDENT = 0.0101
#: Below this share of reads, a heterozygous call is as likely a mosaic or noise.
MOSAIC_FRACTION = 0.2

_REFERENCE_BIAS = 0.6  # The chance that a read from a heterozygote shows the reference.
_TRACE_READS, _TRACE_FRACTION = 2, 0.02
_BALANCED = (0.25, 0.75)
_MARKER_ERROR = 0.051  # Just admits the reference calls implied by a file of variants alone.


def calls_of(genotypes: pl.DataFrame, sample: str) -> pl.DataFrame:
    """Return a sample's rows, with what they say of the truth.

    `dose` is 0, 1 (some copies) or 2 (every copy), and null for no call. `error` is the chance
    that it is off by one. `trace` marks a few reads of the allele: too few for a heterozygote.
    """
    copies, share = pl.col("copies"), pl.col("fraction")
    every_copy = copies >= pl.col("ploidy")
    # A half call such as 0/. does not rule the allele out.
    dose = pl.when(copies > 0).then(1 + every_copy).when((copies == 0) & ~pl.col("partial")).then(0)
    own = genotypes.filter(pl.col("sample") == sample).with_columns(dose=dose.cast(pl.Int8))
    error = pl.max_horizontal(
        pl.when(pl.col("dose") == 2).then(HOMOZYGOUS_ERROR_FLOOR).otherwise(ERROR_FLOOR),
        10 ** (pl.col("gq").cast(pl.Float64) / -10),
        pl.when(pl.col("dose") != 1).then(_REFERENCE_BIAS ** pl.col("depth").cast(pl.Float64)),
    )
    trace = (
        (pl.col("alt_depth") >= _TRACE_READS)
        & (share >= _TRACE_FRACTION)
        & ((copies == 0) | (share < MOSAIC_FRACTION))
    )
    return own.with_columns(error=error.clip(upper_bound=1), trace=trace.fill_null(False))


def markers_of(alleles: pl.DataFrame, genotypes: pl.DataFrame, sample: str) -> pl.DataFrame:
    """Return a sample's sound SNV calls in order: `allele_id`, `contig`, `pos`, `end`, `dose`."""
    one_base = (pl.col("ref").str.len_bytes() == 1) & (pl.col("alt").str.len_bytes() == 1)
    sites = alleles.filter(SMALL, one_base, "passed").select("allele_id", "contig", "pos", "end")
    balanced = (pl.col("dose") != 1) | pl.col("fraction").is_between(*_BALANCED).fill_null(True)
    sound = calls_of(genotypes, sample).filter(
        pl.col("error") <= _MARKER_ERROR, balanced, ~pl.col("trace"), pl.col("dose").is_not_null()
    )
    return sites.join(sound.select("allele_id", "dose"), on="allele_id").sort(
        "contig", "pos", "dose"
    )
