"""Moving alleles between builds with UCSC's chains."""

import gzip
from functools import cache
from pathlib import Path

import polars as pl

from varsleuth.genome import MT, contig_code

_CHAINS = {"GRCh38": "hg19ToHg38", "GRCh37": "hg38ToHg19"}


def lift(alleles: pl.DataFrame, shared: Path, build: str) -> pl.DataFrame:
    """Move `pos` to `build`. Alleles in a gap, or that change contig or strand, are dropped."""
    blocks = _blocks(shared / f"data/genome/{_CHAINS[build]}.over.chain.gz")
    last = pl.col("pos") + pl.col("ref").str.len_bytes() - 1
    placed = alleles.sort("pos").join_asof(
        blocks, left_on="pos", right_on="first", by="contig", check_sortedness=False
    )
    moved = placed.filter(last <= pl.col("last")).with_columns(pl.col("pos") + pl.col("shift"))
    return moved.select(alleles.columns)


@cache
def _blocks(path: Path) -> pl.DataFrame:
    rows = [(MT, 1, 16569, 0)]
    with gzip.open(path, "rt") as lines:
        for words in filter(None, map(str.split, lines)):
            if words[0] == "chain":
                contig, source, target = contig_code(words[2]), int(words[5]), int(words[10])
                usable = 0 < contig < MT and words[7] == words[2] and words[9] == "+"
                continue
            size, source_gap, target_gap = (*map(int, words), 0, 0)[:3]
            if usable:
                rows.append((contig, source + 1, source + size, target - source))
            source, target = source + size + source_gap, target + size + target_gap
    schema = {"contig": pl.UInt8, "first": pl.Int32, "last": pl.Int32, "shift": pl.Int32}
    return pl.DataFrame(rows, schema, orient="row").sort("first")
