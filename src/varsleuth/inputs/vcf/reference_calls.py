"""Where samples are called as the reference, by a 0/0 row or a gVCF block."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from varsleuth.inputs.vcf.depths import number
from varsleuth.inputs.vcf.genotypes import split_fields
from varsleuth.inputs.vcf.header import Header
from varsleuth.inputs.vcf.records import info_position, read_wanted, sample_cells
from varsleuth.inputs.vcf.scan import Scan
from varsleuth.reference import dna


class Places:
    """Sites (`contig`, `pos`), and a screen for the spans that hold any of them."""

    def __init__(self, sites: pl.DataFrame) -> None:
        self.sites = sites.select("contig", "pos").unique().sort("contig", "pos")
        self._sorted = dna.sites(self.sites["contig"].to_numpy(), self.sites["pos"].to_numpy())

    def within(
        self, contig: NDArray[np.uint8], start: NDArray[np.int32], end: NDArray[np.int32]
    ) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Return the range of rows of `sites` that each span holds."""
        first = self._sorted.searchsorted(dna.sites(contig, start))
        return first, self._sorted.searchsorted(dna.sites(contig, end), side="right")

    def screen(
        self, contig: NDArray[np.uint8], start: NDArray[np.int32], end: NDArray[np.int32]
    ) -> NDArray[np.bool_]:
        """Say which spans hold a site."""
        first, stop = self.within(contig, start, end)
        return first < stop


def parse_reference_calls(
    scans: Sequence[Scan], header: Header, samples: Sequence[str], places: Places
) -> pl.DataFrame:
    """Return `contig`, `pos`, `sample`, `depth` and `gq` for the sites in all-reference calls."""
    records = read_wanted(scans, header, {3: "ref", 7: "info"}, samples)
    last = pl.coalesce(info_position("END"), pl.col("pos") + pl.col("ref").str.len_bytes() - 1)
    spans = records.select("contig", "pos", last=last.fill_null(0))
    first, stop = places.within(*(column.to_numpy() for column in spans))
    rows = records.select("format", site=pl.int_ranges(pl.Series(first), pl.Series(stop)))
    calls = pl.concat(rows.with_columns(sample=pl.lit(sample)) for sample in samples)
    calls, _ = split_fields(
        calls.with_columns(cell=sample_cells(records, samples)), ("GT", "MIN_DP", "DP", "GQ")
    )
    calls = calls.filter(pl.col("GT").str.contains(r"^0([/|]0)*$")).explode("site")
    calls = calls.drop_nulls("site")
    return places.sites[calls["site"]].hstack(
        calls.select(
            "sample",
            depth=pl.coalesce(number(pl.col("MIN_DP")), number(pl.col("DP"))).cast(pl.Int32),
            gq=number(pl.col("GQ")),
        )
    )
