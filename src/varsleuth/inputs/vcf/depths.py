"""Read counts, wherever each caller keeps them."""

from collections.abc import Set

import polars as pl

#: Fields of reads for REF and then each ALT: the standard one, and Manta's split and paired reads.
_PER_ALLELE = ("AD", "SR", "PR")
#: Fields of reads for each ALT, with that for REF: FreeBayes, VarScan, Platypus and Delly.
_PER_ALT = {"AO": "RO", "AD": "RD", "NV": None, "RV": "RR", "DV": "DR"}
_TOTALS = ("DP", "DPI")
_FRACTIONS = ("AF", "VAF", "VF", "HF")

DEPTH_FIELDS = tuple(
    dict.fromkeys(
        (*_PER_ALLELE, *_PER_ALT, *filter(None, _PER_ALT.values()), *_TOTALS, *_FRACTIONS)
    )
) + ("NR", "LAA", "LAD")

_MAX_READS = 2**30


def number(text: pl.Expr) -> pl.Expr:
    """Read a value that is never negative, or null if it is anything else."""
    value = text.cast(pl.Float32, strict=False)
    return pl.when(value.is_between(0, _MAX_READS)).then(value)


def read_depths(present: Set[str]) -> dict[str, pl.Expr]:
    """Return `depth`, `alt_depth` and `fraction`, from those fields that are `present`."""
    nothing = pl.lit(None, pl.Float32)
    sources = _sources(present)
    alt_depth = pl.coalesce(*(own for own, _ in sources), nothing)
    counted = pl.coalesce(
        *(pl.when(own.is_not_null()).then(all_) for own, all_ in sources), nothing
    )
    depth = pl.coalesce(*(number(pl.col(name)) for name in _TOTALS if name in present), counted)
    reads = pl.coalesce(counted, depth)
    stated = [_item(name, first_alt=0) for name in _FRACTIONS if name in present]
    fraction = pl.coalesce(pl.when(reads > 0).then(alt_depth / reads), *stated)
    return {
        "depth": depth.clip(0, _MAX_READS),
        "alt_depth": alt_depth.clip(0, _MAX_READS),
        "fraction": pl.when(fraction <= 1).then(fraction),
    }


def _sources(present: Set[str]) -> list[tuple[pl.Expr, pl.Expr]]:
    """Return each way to count the reads of this allele and those of all, the best first."""
    sources = []
    if "AD" in present:
        sources.append((_item("AD", first_alt=1), _sum("AD")))
    if "LAD" in present:
        sources.append((_local_item(), _sum("LAD")))
    if "AO" in present:
        sources.append((_item("AO", first_alt=0), _sum("AO") + number(pl.col("RO"))))
    if "RD" in present:
        sources.append((_item("AD", first_alt=0), _sum("AD") + number(pl.col("RD"))))
    if "NV" in present:
        sources.append((_item("NV", first_alt=0), _item("NR", first_alt=0)))
    if present & {"SR", "PR"}:
        own = [_item(name, first_alt=1) for name in ("SR", "PR")]
        sources.append((_either(*own), _either(_sum("SR"), _sum("PR"))))
    if "DV" in present:
        counts = [number(pl.col(name)) for name in ("DV", "RV", "DR", "RR")]
        sources.append((_either(*counts[:2]), _either(*counts[2:]) + _either(*counts[:2])))
    return sources


def _item(name: str, first_alt: int) -> pl.Expr:
    """This allele's value in a list, unless the list's length belies the record's alleles."""
    values = pl.col(name).str.split(",")
    own = values.list.get(pl.col("alt_index") - 1 + first_alt, null_on_oob=True)
    return pl.when(values.list.len() == pl.col("alt_count") + first_alt).then(number(own))


def _local_item() -> pl.Expr:
    """This allele's value in LAD, which lists REF and only the alleles in LAA."""
    before = pl.format(",{},", "LAA").str.split(pl.format(",{},", "alt_index"))
    place = before.list.first().str.count_matches(",", literal=True) + 1
    own = pl.col("LAD").str.split(",").list.get(place, null_on_oob=True)
    return pl.when(before.list.len() > 1).then(number(own))


def _sum(name: str) -> pl.Expr:
    values = pl.col(name).str.split(",").cast(pl.List(pl.Float32), strict=False)
    return number(values.list.sum())


def _either(first: pl.Expr, second: pl.Expr) -> pl.Expr:
    """The sum of two counts, of which one may be missing."""
    return pl.coalesce(first + second, first, second)
