"""The published cases' alleles, on either build."""

from dataclasses import replace
from pathlib import Path

import polars as pl
from cases import Allele
from liftover import lift

from varsleuth.genome import contig_code


def to_grch37(allele: Allele, shared: Path) -> Allele | None:
    """Return the allele on GRCh37, or None where it does not lift."""
    site = pl.DataFrame(
        [(contig_code(allele.chrom), allele.pos, allele.ref)],
        {"contig": pl.UInt8, "pos": pl.Int32, "ref": pl.String},
        orient="row",
    )
    moved = lift(site, shared, "GRCh37")["pos"]
    return replace(allele, pos=moved[0]) if len(moved) else None
