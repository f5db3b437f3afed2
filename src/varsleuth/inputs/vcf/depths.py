"""Read counts, wherever each caller keeps them."""

from collections.abc import Iterator, Set

import polars as pl

#: Fields with a list of numbers: the standard AD, VCF 4.5's LAD, then those of FreeBayes,
#: Platypus and Manta, and the fractions of DRAGEN, DeepVariant and others.
_FRACTIONS = ("AF", "VAF", "VF", "HF")
_LISTS = ("AD", "LAD", "AO", "NV", "NR", "SR", "PR", *_FRACTIONS)
#: Fields with one number: depths, then the counts of FreeBayes, VarScan and Delly.
_NUMBERS = ("DP", "DPI", "RO", "RD", "DV", "RV", "DR", "RR")
DEPTH_FIELDS = (*_LISTS, *_NUMBERS, "LAA")

_MAX_READS = 2**30


def number(text: pl.Expr) -> pl.Expr:
    """Read a value that is never negative, or null if it is anything else."""
    value = text.cast(pl.Float32, strict=False)
    return pl.when(value.is_between(0, _MAX_READS)).then(value)


def with_depths(calls: pl.DataFrame, present: Set[str]) -> pl.DataFrame:
    """Add `depth`, `alt_depth` and `fraction`, from the fields that are `present`."""
    lists = pl.col(*_LISTS).str.split(",").cast(pl.List(pl.Float32), strict=False)
    nothing = pl.lit(None, pl.Float32)
    calls = calls.with_columns(
        lists, *(number(pl.col(name)) for name in _NUMBERS), alt_depth=nothing, reads=nothing
    )
    alt_depth, reads = pl.col("alt_depth"), pl.col("reads")
    for own, total in _counts(present):
        calls = calls.with_columns(
            alt_depth=pl.coalesce(alt_depth, number(own)),
            reads=pl.when(alt_depth.is_null()).then(total).otherwise(reads),
        )
    calls = calls.with_columns(reads=pl.when(alt_depth.is_not_null()).then(number(reads)))
    depth = pl.coalesce("DP", "DPI", reads)
    stated = [_item(name, first_alt=0) for name in _FRACTIONS if name in present]
    counted = (alt_depth / pl.coalesce(reads, depth)).fill_nan(None)
    calls = calls.with_columns(depth=depth, fraction=pl.coalesce(counted, *stated))
    return calls.with_columns(pl.when(pl.col("fraction").is_between(0, 1)).then("fraction"))


def _counts(present: Set[str]) -> Iterator[tuple[pl.Expr, pl.Expr]]:
    """Yield each way to count the reads of this allele and those of all, the best first."""
    if "AD" in present:
        yield _item("AD", first_alt=1), _sum("AD")
    if "LAD" in present:
        yield _local_item(), _sum("LAD")
    if "AO" in present:
        yield _item("AO", first_alt=0), _sum("AO") + pl.col("RO")
    if "RD" in present:
        yield _item("AD", first_alt=0), _sum("AD") + pl.col("RD")
    if "NV" in present:
        yield _item("NV", first_alt=0), _item("NR", first_alt=0)
    if present & {"SR", "PR"}:
        own = _either(_item("SR", first_alt=1), _item("PR", first_alt=1))
        yield own, _either(_sum("SR"), _sum("PR"))
    if "DV" in present:
        own = _either(pl.col("DV"), pl.col("RV"))
        yield own, own + _either(pl.col("DR"), pl.col("RR"))


def _item(name: str, first_alt: int) -> pl.Expr:
    """This allele's value in a list, unless the list's length belies the record's alleles."""
    values = pl.col(name).list
    own = values.get(pl.col("alt_index") - 1 + first_alt, null_on_oob=True)
    return pl.when(values.len() == pl.col("alt_count") + first_alt).then(own)


def _local_item() -> pl.Expr:
    """This allele's value in LAD, which lists REF and only the alleles in LAA."""
    before = pl.format(",{},", "LAA").str.split(pl.format(",{},", "alt_index"))
    place = before.list.first().str.count_matches(",", literal=True) + 1
    return pl.when(before.list.len() > 1).then(pl.col("LAD").list.get(place, null_on_oob=True))


def _sum(name: str) -> pl.Expr:
    return pl.col(name).list.sum()


def _either(first: pl.Expr, second: pl.Expr) -> pl.Expr:
    """The sum of two counts, of which one may be missing."""
    return pl.coalesce(first + second, first, second)
