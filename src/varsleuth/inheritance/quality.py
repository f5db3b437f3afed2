"""How far a call can be trusted."""

import numpy as np
import polars as pl

from varsleuth.inheritance.calls import markers_of
from varsleuth.inheritance.sites import ON_MT, SMALL
from varsleuth.reference.dna import sites
from varsleuth.reference.ragged import Ints

FAILED = ~pl.col("passed") | ~pl.col("sample_passed").fill_null(True)
FAILED_FILTER = -2.0

#: Log-odds by the value of a field, joined by straight lines and flat beyond the ends. Callers
#: scale these fields differently, so only values that are low for every caller cost anything.
_CURVES: dict[str, dict[float, float]] = {
    "qual": {3: -2.0, 10: -1.2, 30: 0.0},
    "gq": {0: -1.0, 20: 0.0},
    "alt_depth": {1: -3.0, 3: -1.5, 5: -0.5, 8: 0.0},
    "fraction": {0.05: -3.0, 0.15: -2.0, 0.25: -0.7, 0.33: 0.0},
}
#: With this many reads of the allele, a low share of them suggests a mosaic more than noise.
_MOSAIC_READS, _MOSAIC_FLOOR = 10, -1.5
#: One copy cannot be heterozygous. This many such calls, if a third of all, refute a deletion.
_REFUTING_CALLS, _REFUTED = 20, -4.0


def call_quality(alleles: pl.DataFrame, genotypes: pl.DataFrame, sample: str) -> pl.DataFrame:
    """Return `allele_id` and `quality`: the log-odds, at most 0, that a sample's call is real.

    The fields measure much the same thing, so the worst one counts. A missing one costs nothing.
    """
    own = genotypes.filter(pl.col("sample") == sample)
    calls = alleles.select("allele_id", "contig", "kind", "qual", "passed").join(
        own.select("allele_id", "gq", "alt_depth", "fraction", "sample_passed"),
        on="allele_id",
        how="left",
        maintain_order="left",
    )
    costs = calls.with_columns(
        _along(calls[name], curve).alias(f"{name}_cost") for name, curve in _CURVES.items()
    )
    floor = pl.when(pl.col("alt_depth") >= _MOSAIC_READS).then(_MOSAIC_FLOOR)
    share = pl.when(SMALL & ~ON_MT).then(pl.max_horizontal("fraction_cost", floor))
    reads = pl.min_horizontal("qual_cost", "gq_cost", "alt_depth_cost", share)
    quality = reads + FAILED * FAILED_FILTER
    refuted = pl.col("allele_id").is_in(_refuted_deletions(alleles, genotypes, sample))
    quality += pl.when(refuted).then(_REFUTED).otherwise(0.0)
    return costs.select("allele_id", quality=quality.cast(pl.Float32))


def _refuted_deletions(alleles: pl.DataFrame, genotypes: pl.DataFrame, sample: str) -> list[int]:
    """Return the deletions inside which the sample is plainly heterozygous."""
    deletions = alleles.filter(kind="DEL")
    if deletions.is_empty():
        return []
    markers = markers_of(alleles, genotypes, sample)

    def inside(dose: int) -> Ints:
        calls = markers.filter(dose=dose)
        places = sites(calls["contig"].to_numpy(), calls["pos"].to_numpy())
        first, last = (
            places.searchsorted(sites(deletions["contig"].to_numpy(), deletions[edge].to_numpy()))
            for edge in ("pos", "end")
        )
        return last - first

    heterozygous = inside(1)
    plain = (heterozygous >= _REFUTING_CALLS) & (2 * heterozygous >= inside(2))
    return deletions["allele_id"].filter(plain).to_list()


def _along(values: pl.Series, curve: dict[float, float]) -> pl.Series:
    costs = np.interp(values.cast(pl.Float64).to_numpy(), list(curve), list(curve.values()))
    return pl.Series(np.nan_to_num(costs))
