"""One spelling for each allele of a VCF file, so that look-ups find it."""

from pathlib import Path

import polars as pl

from varsleuth.genome import Build, allele_keys
from varsleuth.reference.alignment import left_align
from varsleuth.reference.pack import Data


def normalise(
    alleles: pl.DataFrame, data: Data, build: Build, fasta: Path | None = None
) -> pl.DataFrame:
    """Apply `left_align`, and renew `end` and `key` where the frame has them."""
    aligned = left_align(alleles, data, build, fasta)
    rows = (aligned["pos"] != alleles["pos"]).arg_true()
    if rows.is_empty():
        return aligned
    moved = aligned.select("contig", "pos", "ref", "alt")[rows]
    renewed = [(moved["pos"] + moved["ref"].str.len_bytes() - 1).alias("end"), allele_keys(moved)]
    return aligned.with_columns(
        aligned[new.name].clone().scatter(rows, new.cast(aligned[new.name].dtype))
        for new in renewed
        if new.name in aligned.columns
    )
