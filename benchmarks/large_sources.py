"""Synthetic sources of the real ones' layout and size, on GRCh37."""

import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from varsleuth.genome import CONTIG_LENGTHS, CONTIG_NAMES, Y
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.reference.allele_writer import AlleleWriter
from varsleuth.reference.alleles import BASES, KIND
from varsleuth.reference.clinvar import CLASSES
from varsleuth.reference.importers.clinvar import write_records
from varsleuth.reference.importers.clinvar_file import ClinVarFile
from varsleuth.reference.pack import Manifest, write_source

BUILD = "GRCh37"
LENGTHS = CONTIG_LENGTHS[BUILD][:Y]
TRANSCRIPTS = "data/genome/mane.GRCh37.lifted.genePred.tsv.gz"
LETTERS = pl.Series(list(BASES))
#: The shares of CLASSES in a recent ClinVar, roughly.
CLASS_SHARES = (0.06, 0.28, 0.53, 0.04, 0.04, 0.05)
ALPHAMISSENSE_HEADER = (
    "# Synthetic\n#CHROM\tPOS\tREF\tALT\tgenome\tuniprot_id\ttranscript_id\tprotein_variant"
    "\tam_pathogenicity\tam_class\n"
)
FREQUENCY_HEADER = (
    "##fileformat=VCFv4.2\n##reference=GRCh37\n"
    '##INFO=<ID=AC,Number=A,Type=Integer,Description="Count">\n'
    '##INFO=<ID=AF,Number=A,Type=Float,Description="Frequency">\n'
    "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
)


def write_bgzipped(path: Path, header: str, tables: Iterable[pl.DataFrame]) -> None:
    """Write tab-separated rows below a header."""
    with (
        path.open("wb") as file,
        subprocess.Popen(["bgzip", "-l", "2"], stdin=subprocess.PIPE, stdout=file) as bgzip,
    ):
        bgzip.stdin.write(header.encode())
        for table in tables:
            for part in table.iter_slices(10**6):
                bgzip.stdin.write(part.write_csv(separator="\t", include_header=False).encode())


def coding_positions(shared: Path) -> dict[str, np.ndarray]:
    """Return the positions of MANE's coding bases, by chromosome."""
    table = pl.read_csv(shared / TRANSCRIPTS, separator="\t")
    edges = pl.col("exonStarts", "exonEnds").str.strip_chars(",").str.split(",")
    exons = table.with_columns(edges.cast(pl.List(pl.Int64))).explode("exonStarts", "exonEnds")
    first, last = (
        pl.max_horizontal("exonStarts", "cdsStart"),
        pl.min_horizontal("exonEnds", "cdsEnd"),
    )
    spans = exons.select(pl.col("chrom").str.strip_prefix("chr"), first=first + 1, last=last + 1)
    return {
        name: np.unique(np.concatenate([np.arange(*span) for span in part[:, 1:].iter_rows()]))
        for name in CONTIG_NAMES[:Y]
        if len(part := spans.filter(chrom=name))
    }


def alphamissense_rows(shared: Path, patient: Path, rows: int) -> Iterator[pl.DataFrame]:
    """Yield `rows` coding SNVs. REF is random, except where the patient's VCF shows it."""
    rng = np.random.default_rng(0)
    positions = coding_positions(shared)
    shown = Vcf(patient).read().alleles.filter(pl.col("ref").is_in(list(BASES)))
    sizes = np.cumsum([0, *map(len, positions.values())])
    counts = np.diff(sizes * rows // sizes[-1])
    for (name, coding), count in zip(positions.items(), counts, strict=True):
        own = shown.filter(chrom=name).filter(pl.col("pos").is_in(pl.Series(coding).implode()))
        refs = rng.integers(0, 4, len(coding))
        refs[coding.searchsorted(own["pos"])] = [BASES.index(base) for base in own["ref"]]
        site, change = np.divmod(np.sort(rng.permutation(3 * len(coding))[:count]), 3)
        protein = pl.Series(site // 1700 + 10_000)
        score = pl.Series(rng.integers(200, 10_001, count) / 10_000)
        yield pl.select(
            chrom=pl.lit(name),
            pos=coding[site],
            ref=LETTERS[refs[site]],
            alt=LETTERS[(refs[site] + change + 1) % 4],
            genome=pl.lit("hg19"),
            uniprot=pl.format("Q{}", protein),
            transcript=pl.format("ENST000003{}.4", protein),
            change=pl.format("K{}Q", pl.Series(site % 1700 // 3 + 1)),
            score=score,
            word=pl.when(score > 0.564)
            .then(pl.lit("likely_pathogenic"))
            .otherwise(pl.lit("likely_benign")),
        )


def scattered_alleles(rows: int, rng) -> Iterator[pl.DataFrame]:
    """Yield about `rows` alleles all over the genome, of which an eighth are indels."""
    for contig, length in enumerate(LENGTHS, 1):
        count = rows * length // sum(LENGTHS)
        refs = rng.integers(0, 4, count)
        ref, alt = LETTERS[refs], LETTERS[(refs + rng.integers(1, 4, count)) % 4]
        yield pl.select(
            contig=pl.lit(contig, pl.UInt8),
            pos=np.sort(rng.integers(1, length, count, np.int32)),
            ref=ref,
            alt=pl.when(pl.Series(rng.random(count) < 1 / 8)).then(ref + alt).otherwise(alt),
        )


def frequency_records(rows: int) -> Iterator[pl.DataFrame]:
    """Yield the records of a VCF with AC and AF alone, of which an eighth reach 0.1%."""
    rng = np.random.default_rng(1)
    for alleles in scattered_alleles(rows, rng):
        count = pl.Series(rng.zipf(1.55, len(alleles)).clip(max=30_000))
        info = pl.format("AC={};AF={}", count, (count / 30_992).round_sig_figs(4))
        chrom = pl.lit(CONTIG_NAMES[alleles["contig"][0] - 1])
        dot = pl.lit(".")
        yield alleles.select(
            chrom, "pos", id=dot, ref="ref", alt="alt", qual=dot, filter=pl.lit("PASS"), info=info
        )


def install_frequencies(pack: Path, rows: int) -> None:
    """Install a source with the columns of `gnomad-light`."""
    rng = np.random.default_rng(2)
    with write_source(pack, Manifest("gnomad-light", KIND, "synthetic", "", BUILD)) as source:
        writer = AlleleWriter(source, ["frequency", "few_alleles"])
        for alleles in scattered_alleles(rows, rng):
            frequency = 10 ** rng.uniform(-5.4, -0.5, len(alleles))
            writer.add(alleles.with_columns(frequency=frequency, few_alleles=frequency < 2e-5))
        writer.finish()


def install_clinvar(shared: Path, pack: Path, rows: int) -> None:
    """Install a ClinVar whose real records are repeated at random coding places."""
    rng = np.random.default_rng(3)
    files = sorted((shared / "data/variants/labels").glob("clinvar_2020*.vcf.gz"))
    real = pl.concat(ClinVarFile(path).read("GRCh38") for path in files)
    positions = coding_positions(shared)
    total = sum(map(len, positions.values()))

    def batches() -> Iterator[pl.DataFrame]:
        for name, coding in positions.items():
            count = rows * len(coding) // total
            yield real[np.sort(rng.integers(0, len(real), count))].with_columns(
                contig=pl.lit(CONTIG_NAMES.index(name) + 1, pl.UInt8),
                pos=np.sort(rng.choice(coding, count)).astype(np.int32),
                clinvar_id=rng.integers(1, rows, count, np.uint32),
                clinvar=pl.Series(CLASSES)[rng.choice(len(CLASSES), count, p=CLASS_SHARES)],
            )

    with write_source(pack, Manifest("clinvar", KIND, "synthetic", "", BUILD)) as source:
        write_records(source, batches())
