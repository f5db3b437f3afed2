"""Measure reference data at full size: `python benchmarks/packs.py SHARED WORK [STEP ...]`.

The steps are make, import, sizes, lookup, rank, fetch and kills. Later ones use what earlier ones
left in WORK, which takes 5 GB. It needs bgzip, tabix, bcftools and vcfanno.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

import large_sources as large
import polars as pl
from build_pack import build_pack
from genomes import EXOME, write_genome
from kills import kill_at_random
from standard_set import fetch_standard_set
from timing import VARSLEUTH, measure

from varsleuth.api.data import plan_fetch
from varsleuth.genome import BUILDS
from varsleuth.reference.alleles import AlleleSource
from varsleuth.reference.pack import Source

ROWS, CLINVAR_ROWS, SAMPLE_ROWS = 70_000_000, 4_000_000, 2_000_000
TERMS = "HP:0001156,HP:0001363,HP:0011304,HP:0010055"
#: Reads a VCF, looks every allele up, and writes them all out with their scores.
LOOK_UP = """
import sys, varsleuth
from varsleuth.annotate.evidence import gather
from varsleuth.inputs.vcf.reader import Vcf
data = varsleuth.open_data(sys.argv[2])
with open(sys.argv[3], "wb") as out:
    for calls in Vcf(sys.argv[1]).batches():
        score = gather(calls.alleles, data, "GRCh37")["score_alphamissense"]
        table = calls.alleles.select("chrom", "pos", "ref", "alt", "info", score)
        table.write_csv(out, separator="\\t", include_header=False)
"""


def make(shared: Path, work: Path) -> None:
    """Write the inputs, and the pack's sources other than AlphaMissense."""
    if not (work / "genome.vcf.gz").exists():
        write_genome(shared, work / "genome.vcf.gz", 4_100_000, False)
    scores = large.alphamissense_rows(shared, shared / EXOME, ROWS)
    large.write_bgzipped(work / "scores.tsv.gz", large.ALPHAMISSENSE_HEADER, scores)
    records = large.frequency_records(SAMPLE_ROWS)
    large.write_bgzipped(work / "frequencies.vcf.gz", large.FREQUENCY_HEADER, records)
    large.install_frequencies(work / "pack", ROWS)
    large.install_clinvar(shared, work / "pack", CLINVAR_ROWS)
    build_pack(shared, work / "pack")


def import_(shared: Path, work: Path) -> None:
    """Time the import of AlphaMissense's layout, and of a sample in that of gnomad-light."""
    command = (*VARSLEUTH, "data", "import")
    cost = measure(*command, "alphamissense", work / "scores.tsv.gz", "--data", work / "pack")
    print(f"{ROWS:,} rows of AlphaMissense: {cost}")
    cost = measure(*command, "gnomad-light", work / "frequencies.vcf.gz", "--data", work / "sample")
    print(f"{SAMPLE_ROWS:,} records of gnomad-light: {cost}")


def sizes(shared: Path, work: Path) -> None:
    """Print the standard set's download, and what sources take on disk."""
    for build in BUILDS:
        print(f"Download for {build}: {sum(j.megabytes for j in plan_fetch([], [build])):,.0f} MB")
    for path in sorted((work / "pack").glob("*.tar")):
        source, size = Source(path), path.stat().st_size
        rows = AlleleSource(source).row_count if "snvs" in source else None
        print(f"{path.stem}: {size / 1e6:.1f} MB", f"{size / rows:.1f} bytes a row" if rows else "")


def lookup(shared: Path, work: Path) -> None:
    """Annotate the genome with the scores, by each tool."""
    genome, scores, out = work / "genome.vcf.gz", work / "scores.tsv.gz", work / "annotated.txt"
    alone = work / "alone"
    alone.mkdir(exist_ok=True)
    shutil.copy(work / "pack" / "alphamissense.GRCh37.tar", alone)
    print("varsleuth:", measure(sys.executable, "-c", LOOK_UP, genome, alone, out))
    ours = pl.scan_csv(out, separator="\t", has_header=False, infer_schema=False, quote_char=None)
    print("  alleles found:", ours.select(pl.last().count()).collect().item())
    measure("tabix", "-f", "-s1", "-b2", "-e2", scores)
    measure("tabix", "-f", "-pvcf", genome)
    (work / "header").write_text('##INFO=<ID=AM,Number=A,Type=Float,Description="Score">\n')
    (work / "vcfanno.toml").write_text(
        f'[[annotation]]\nfile="{scores}"\ncolumns=[9]\nops=["self"]\nnames=["AM"]\n'
    )
    columns = "CHROM,POS,REF,ALT,-,-,-,-,AM"
    peers = {
        "bcftools": ("annotate", "-a", scores, "-c", columns, "-h", work / "header", genome),
        "vcfanno": ("-p", os.cpu_count(), work / "vcfanno.toml", genome),
    }
    for peer, arguments in peers.items():
        print(f"{peer}:", measure(peer, *arguments, out=out))
        found = subprocess.run(["grep", "-c", "[;\t]AM=", out], capture_output=True, text=True)
        print("  records found:", found.stdout.strip())
    out.unlink()


def rank(shared: Path, work: Path) -> None:
    """Time `rank` with the embedded data and with the large pack, by turns."""
    (work / "empty").mkdir(exist_ok=True)
    for vcf, runs in ((shared / EXOME, 5), (work / "genome.vcf.gz", 3)):
        command = (*VARSLEUTH, "rank", vcf, "--hpo", TERMS, "--out", work / "result", "--data")
        pairs = [[measure(*command, work / p) for p in ("empty", "pack")] for _ in range(runs)]
        embedded, full = (statistics.median_low(costs) for costs in zip(*pairs, strict=True))
        print(f"{vcf.name}: {full.wall / embedded.wall:.2f} times ({full} against {embedded})")


def fetch(shared: Path, work: Path) -> None:
    """Fetch the standard set's excerpts, check the pack, and rank an exome with it."""
    for result in fetch_standard_set(shared, work / "standard"):
        print(result.label, result.state, result.problem)
    pack, exome = work / "standard" / "pack", shared / "data/exomes/ERR031940.grch38.vcf.gz"
    measure(*VARSLEUTH, "data", "verify", "--data", pack)
    measure(*VARSLEUTH, "rank", exome, "--hpo", TERMS, "--out", work / "result", "--data", pack)


def kills(shared: Path, work: Path) -> None:
    """Kill fetch and import 100 times."""
    print(dict(kill_at_random(shared, work / "kills", 100)))


STEPS = {
    step.__name__.rstrip("_"): step for step in (make, import_, sizes, lookup, rank, fetch, kills)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("steps", nargs="*", default=list(STEPS))
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    for name in arguments.steps:
        STEPS[name](arguments.shared.absolute(), arguments.work.absolute())
