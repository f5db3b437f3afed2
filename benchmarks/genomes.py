"""Write a genome-sized VCF: a real exome, padded with its own records moved off the exons.

    python benchmarks/genomes.py ../shared genome.vcf.gz [--records 4100000] [--trio]

The exome is corpas_pfeiffer, with its FGFR2 variant. A trio adds the samples `father` and
`mother`, and a PED file beside the VCF. Needs `bgzip`.
"""

import argparse
import gzip
import subprocess
from pathlib import Path

import numpy as np
import polars as pl

from varsleuth.genome import CONTIG_LENGTHS, CONTIG_NAMES, X

EXOME = "data/exomes/corpas_pfeiffer.grch37.vcf.gz"
TRANSCRIPTS = (
    "data/genome/ensembl.GRCh37.protein_coding.genePred.tsv.gz",
    "data/genome/mane.GRCh37.lifted.genePred.tsv.gz",
)
COLUMNS = ("chrom", "pos", "id", "ref", "alt", "qual", "filter", "info", "format", "child")
RECORDS = 4_100_000
PEDIGREE = "F\tmanuel\tfather\tmother\t1\t2\nF\tfather\t0\t0\t1\t1\nF\tmother\t0\t0\t2\t1\n"
EXON_MARGIN = 100
REFERENCE_CALL = "0/0:30,0:30:90:0,90,900"
HETEROZYGOUS_CALL = "0/1:15,15:30:99:450,0,450"


def read_exome(shared: Path) -> tuple[list[str], pl.DataFrame]:
    """Return the header lines and the records."""
    lines = gzip.decompress((shared / EXOME).read_bytes()).decode().splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    records = pl.DataFrame(rows, COLUMNS, orient="row").cast({"pos": pl.Int64})
    return [line for line in lines if line.startswith("#")], records


def read_exons(shared: Path) -> pl.DataFrame:
    """Return `chrom`, `start` and `end` of every exon of a coding gene, with a margin."""
    tables = [
        pl.read_csv(shared / path, separator="\t", infer_schema=False) for path in TRANSCRIPTS
    ]
    table = pl.concat(tables, how="diagonal")
    edges = pl.col("exonStarts", "exonEnds").str.strip_chars(",").str.split(",")
    exons = table.select(pl.col("chrom").str.strip_prefix("chr"), edges)
    return exons.explode("exonStarts", "exonEnds").select(
        "chrom",
        start=pl.col("exonStarts").cast(pl.Int64) - EXON_MARGIN,
        end=pl.col("exonEnds").cast(pl.Int64) + EXON_MARGIN,
    )


def places_off(exons: pl.DataFrame, length: int, count: int, rng) -> np.ndarray:
    """Draw `count` distinct positions that lie in no exon."""
    starts, ends = np.sort(exons["start"].to_numpy()), np.sort(exons["end"].to_numpy())
    places = np.unique(rng.integers(1, length, 2 * count + 100))
    outside = np.searchsorted(starts, places, "right") == np.searchsorted(ends, places)
    return rng.choice(places[outside], count, replace=False)


def with_parents(records: pl.DataFrame, rng) -> pl.DataFrame:
    """Add parents from whom the child inherits every allele but the spiked one."""
    paternal = pl.Series(rng.random(len(records)) < 0.5)
    homozygous, inherited = is_homozygous(), ~is_spike()
    on_x = pl.col("chrom") == "X"

    def call(carries: pl.Expr) -> pl.Expr:
        carrier = pl.when(carries & inherited).then(pl.lit(HETEROZYGOUS_CALL))
        return carrier.otherwise(pl.lit(REFERENCE_CALL))

    return records.with_columns(
        father=call((homozygous | paternal) & ~on_x), mother=call(homozygous | ~paternal | on_x)
    )


def is_homozygous() -> pl.Expr:
    """Whether the child has two copies."""
    return pl.col("child").str.starts_with("1/1")


def is_spike() -> pl.Expr:
    """Whether a record is the FGFR2 variant."""
    return pl.col("info").str.contains("SPIKED")


def write_genome(shared: Path, out: Path, records: int = RECORDS, trio: bool = False) -> None:
    """Write a bgzipped VCF of `records` records, sorted within each contig."""
    rng = np.random.default_rng(0)
    header, exome = read_exome(shared)
    exons, filler = read_exons(shared), exome.filter(~is_spike())
    lengths = dict(zip(CONTIG_NAMES[:X], CONTIG_LENGTHS["GRCh37"], strict=False))
    shares = np.array(list(lengths.values())) / sum(lengths.values())
    padding = dict(zip(lengths, rng.multinomial(max(records - len(exome), 0), shares), strict=True))
    if trio:
        header[-1] += "\tfather\tmother"
        out.with_name(out.name.split(".")[0] + ".ped").write_text(PEDIGREE)
    with (
        out.open("wb") as file,
        subprocess.Popen("bgzip", stdin=subprocess.PIPE, stdout=file) as bgzip,
    ):
        bgzip.stdin.write("".join(f"{line}\n" for line in header).encode())
        for (chrom,), part in exome.group_by("chrom", maintain_order=True):
            if count := padding.get(chrom):
                pool = filler.filter(is_homozygous()) if chrom == "X" else filler  # He is male.
                moved = pool[rng.integers(len(pool), size=count)].with_columns(
                    chrom=pl.lit(chrom),
                    pos=places_off(exons.filter(chrom=chrom), lengths[chrom], count, rng),
                )
                part = pl.concat([part, moved]).sort("pos")
            part = with_parents(part, rng) if trio else part
            part.write_csv(bgzip.stdin, separator="\t", include_header=False, quote_style="never")
    if bgzip.returncode:
        raise SystemExit("bgzip failed")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--records", type=int, default=RECORDS)
    parser.add_argument("--trio", action="store_true")
    write_genome(**vars(parser.parse_args()))
