"""Consequences against `bcftools csq`, the calibration of doubt without a FASTA, and speed.

python benchmarks/consequences.py SHARED [--seed N] [--speed]
"""

import argparse
import gzip
import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from varsleuth.annotate.build import detect_build
from varsleuth.annotate.consequence import annotate
from varsleuth.annotate.screen import gene_screen
from varsleuth.annotate.terms import TERMS
from varsleuth.genome import CONTIG_LENGTHS
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import EMBEDDED, Data
from varsleuth.reference.transcripts import Transcripts

BUILD = "GRCh37"
PAIR = ["allele_id", "gene_id"]
SNVS, INDELS, MARGIN, LONGEST_INDEL = 100_000, 20_000, 12, 12
#: The terms of bcftools that are not the Sequence Ontology's less `_variant`.
THEIR_TERMS = {
    "5_prime_utr": "5_prime_UTR_variant",
    "3_prime_utr": "3_prime_UTR_variant",
    "non_coding": "non_coding_transcript_exon_variant",
}
#: bcftools has no term for a flank, and gives a change of one base there none.
FLANKS = ("upstream_gene_variant", "downstream_gene_variant")


def exonic_places(gff: Path) -> list[int]:
    """Return every position in or beside an exon."""
    with gzip.open(gff, "rt") as file:
        exons = [line.split("\t") for line in file if "\texon\t" in line]
    return sorted({p for e in exons for p in range(int(e[3]) - MARGIN, int(e[4]) + MARGIN + 1)})


def draw(sequence: str, places: list[int], snvs: int, indels: int, seed: int) -> list[tuple]:
    """Return random alleles. Half of the insertions copy the bases that follow, as real ones do."""
    rng, alleles = random.Random(seed), set()
    while len(alleles) < snvs:
        pos = rng.choice(places)
        alleles.add((pos, sequence[pos - 1], rng.choice("ACGT".replace(sequence[pos - 1], ""))))
    while len(alleles) < snvs + indels:
        pos, size = rng.choice(places), rng.randint(1, LONGEST_INDEL)
        run = sequence[pos - 1 : pos + size]
        novel = run[0] + "".join(rng.choices("ACGT", k=size))
        alleles.add(
            (pos, *rng.choice([(run, run[0]), (run, run[0]), (run[0], run), (run[0], novel)]))
        )
    return sorted(alleles)


def write_sites(path: Path, alleles: list[tuple], fasta: Path) -> None:
    """Write a left-aligned VCF with no samples."""
    head = f"##fileformat=VCFv4.2\n##contig=<ID=20,length={CONTIG_LENGTHS[BUILD][19]}>\n"
    head += "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
    text = head + "".join(f"20\t{pos}\t.\t{ref}\t{alt}\t.\t.\t.\n" for pos, ref, alt in alleles)
    command = ["bcftools", "norm", "-f", fasta, "-d", "exact", "-o", path]
    subprocess.run(command, input=text.encode(), check=True, capture_output=True)


def run_csq(vcf: Path, fasta: Path, gff: Path, out: Path) -> None:
    command = ["bcftools", "csq", "-l", "-f", fasta, "-g", gff, "-o", out, vcf]
    subprocess.run(command, check=True, capture_output=True)


def their_outcomes(alleles: pl.DataFrame) -> pl.DataFrame:
    """Return the most severe term of bcftools for each allele and gene, and its residues."""
    names = {term.removesuffix("_variant"): term for term in TERMS} | THEIR_TERMS
    part = pl.col("entry").str.split("|").list
    return (
        alleles.select("allele_id", entry=pl.col("info").str.extract("BCSQ=(.*)").str.split(","))
        .explode("entry")
        .select(
            "allele_id",
            term=part.get(0).str.split("&"),
            symbol=part.get(1),
            change=part.get(5, null_on_oob=True),
        )
        .explode("term")
        .select(
            "allele_id",
            "symbol",
            "change",
            theirs=pl.col("term").replace_strict(names, default=None, return_dtype=pl.Enum(TERMS)),
        )
        .drop_nulls("theirs")
        .group_by("allele_id", "symbol")
        .agg(pl.col("theirs").min().cast(pl.String), pl.col("change").drop_nulls().first())
    )


def compare(alleles: pl.DataFrame, data: Data, fasta: Path) -> pl.DataFrame:
    """Return both tools' most severe terms for each allele and gene that either has in a gene."""
    theirs = their_outcomes(alleles)
    theirs = theirs.with_columns(data.view(Genes).resolve_all(theirs["symbol"]))
    ours = annotate(alleles, data, BUILD, fasta, minor=False)
    ours = ours.filter(pl.col("gene_id").is_in(theirs["gene_id"].implode()))
    term, milder = pl.col("consequence"), TERMS[TERMS.index("splice_region_variant") :]
    old, new, place = pl.col("aa_ref"), pl.col("aa_alt"), pl.col("protein_pos")
    changed = pl.when(old != new).then(pl.format(">{}{}", place, new))
    ours = ours.filter(~term.is_in(FLANKS)).with_columns(
        ours=pl.when(pl.col("splice_region") & term.is_in(milder))
        .then(pl.lit(milder[0]))
        .otherwise(term),
        our_change=pl.concat_str(place, old, changed.fill_null("")),
    )
    both = ours.join(theirs, ["allele_id", "gene_id"], "full", coalesce=True)
    # bcftools names an intron only where the allele has no other consequence, in any gene.
    elsewhere = pl.col("theirs").is_null() & pl.col("theirs").is_not_null().any().over("allele_id")
    both = both.filter(~(elsewhere & pl.col("ours").eq_missing(pl.lit("intron_variant"))))
    snv = pl.col("ref").str.len_bytes() + pl.col("alt").str.len_bytes() == 2
    same_residue = (pl.col("our_change") == pl.col("change")).fill_null(True)
    return both.join(alleles.select("allele_id", "pos", "ref", "alt"), "allele_id").with_columns(
        kind=pl.when(snv).then(pl.lit("SNV")).otherwise(pl.lit("indel")),
        agree=pl.col("ours").eq_missing(pl.col("theirs")) & (~snv | same_residue),
    )


def report_agreement(table: pl.DataFrame) -> None:
    for (kind,), rows in table.sort("kind").group_by("kind", maintain_order=True):
        agree = rows["agree"]
        print(f"{kind}: {agree.sum():,} of {len(rows):,} agree ({agree.mean():.3%})")
        example = pl.format("{} {}>{} {} {}", "pos", "ref", "alt", "gene", "hgvs_c").first()
        causes = rows.filter(~agree).group_by("ours", "theirs").agg(pl.len(), example)
        for ours, theirs, count, text in causes.sort("len", descending=True).iter_rows():
            print(f"  {count:5} ours {ours}, theirs {theirs}; such as {text}")


def judged(doubted: pl.DataFrame, exact: pl.DataFrame) -> pl.DataFrame:
    """Mark which of the coding outcomes that were given without DNA are `true`."""
    truth = exact.filter(pl.col("outcome_p") == 1, pl.col("protein_pos").is_not_null())
    truth = truth.select(*PAIR, true_term="consequence", true_residue="aa_alt")
    same_residue = (pl.col("aa_alt") == pl.col("true_residue")).fill_null(True)
    same_term = pl.col("consequence") == pl.col("true_term")
    return doubted.join(truth, PAIR).with_columns(true=same_term & same_residue)


def report_coverage(rows: pl.DataFrame) -> None:
    p, true = pl.col("outcome_p"), pl.col("true")
    found = rows.group_by(PAIR).agg(
        listed=true.any(),
        certain=p.max() == 1,
        likeliest=true.get(p.arg_max()),
        stop=pl.col("true_term").first() == "stop_gained",
    )
    stops = found.filter("stop")["listed"]
    print(
        f"Without DNA, of {len(found):,} coding SNVs: certain {found['certain'].mean():.1%}; "
        f"likeliest is true {found['likeliest'].mean():.1%}; truth listed for "
        f"{found['listed'].sum():,}, and for {stops.sum():,} of {len(stops):,} stop gains"
    )


def report_calibration(name: str, rows: pl.DataFrame) -> None:
    """Set the probabilities below 1 beside how often those outcomes were true, by tenths."""
    p = pl.col("outcome_p")
    bins = rows.filter(p < 1).group_by(tenth=(p * 10).floor())
    bins = bins.agg(pl.len(), p=p.mean(), seen=pl.mean("true")).sort("p")
    error = ((bins["p"] - bins["seen"]).abs() * bins["len"]).sum() / bins["len"].sum()
    print(f"{name}: calibration error {error:.3f} over {bins['len'].sum():,} doubtful outcomes")
    print("  " + ", ".join(f"{p:.2f}: {seen:.2f}" for p, seen in bins.select("p", "seen").rows()))


def timed(name: str, job) -> None:
    start = time.perf_counter()
    job()
    print(f"{name}: {time.perf_counter() - start:.3f} s")


def report_speed(shared: Path, seed: int) -> None:
    """Time a cold exome, then the screen and a million coding SNVs, all without a FASTA."""
    vcf = Vcf(shared / "exomes/corpas_pfeiffer.grch37.vcf.gz")
    alleles, data, rng = vcf.read().alleles, Data(EMBEDDED), np.random.default_rng(seed)

    def exome() -> None:
        gene_screen(data, detect_build(vcf, data))
        annotate(alleles, data, BUILD)

    timed(f"load, build, screen and annotate {len(alleles):,} alleles, cold", exome)
    timed("annotate them again", lambda: annotate(alleles, data, BUILD))
    contig = np.repeat(np.arange(1, 21, dtype=np.uint8), 200_000)
    pos = np.concatenate([np.sort(rng.integers(1, n, 200_000)) for n in CONTIG_LENGTHS[BUILD][:20]])
    batches = [*zip(np.split(contig, 200), np.split(pos.astype(np.int32), 200), strict=True)]
    timed(
        "screen 4 million records", lambda: [gene_screen(data, BUILD)(c, p, p) for c, p in batches]
    )
    exons = data.view(Transcripts, BUILD).exons.filter("main").drop_nulls("coding_start")
    places = exons.select("contig", pos=pl.int_ranges("coding_start", pl.col("coding_end") + 1, 30))
    places = places.explode("pos").sample(1_000_000, seed=seed).sort("contig", "pos")
    snvs = places.with_row_index("allele_id").with_columns(
        pl.col("pos").cast(pl.Int32), ref=pl.lit("C"), alt=pl.lit("T")
    )
    timed("annotate a million coding SNVs", lambda: annotate(snvs, data, BUILD))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--speed", action="store_true", help="measure speed instead")
    arguments = parser.parse_args()
    shared, data = arguments.shared / "data", Data(EMBEDDED)
    if arguments.speed:
        report_speed(shared, arguments.seed)
        return

    gff = shared / "genome/GRCh37.chr20.windows.mane.gff3.gz"
    with tempfile.TemporaryDirectory() as name:
        fasta, sites, called = (Path(name) / f for f in ("chr20.fa.gz", "in.vcf", "out.vcf"))
        shutil.copyfile(shared / "genome/GRCh37.chr20.windows.fa.gz", fasta)
        sequence = "".join(gzip.decompress(fasta.read_bytes()).decode().split("\n")[1:]).upper()
        write_sites(sites, draw(sequence, exonic_places(gff), SNVS, INDELS, arguments.seed), fasta)
        run_csq(sites, fasta, gff, called)
        alleles = Vcf(called).read().alleles
        report_agreement(compare(alleles, data, fasta))
        snvs = alleles.filter(pl.col("ref").str.len_bytes() == pl.col("alt").str.len_bytes())
        exact = annotate(snvs, data, BUILD, fasta, minor=False)
        rows = judged(annotate(snvs, data, BUILD, minor=False), exact)
        report_coverage(rows)
        report_calibration("Random SNVs", rows)

    vcf = Vcf(shared / "exomes/ERR031940_snpeff.grch38.vcf.gz")
    snvs = vcf.read().alleles.filter(pl.col("ref").str.len_bytes() == pl.col("alt").str.len_bytes())
    outcomes = (annotate(snvs, data, "GRCh38", None, h, minor=False) for h in (None, vcf.header))
    report_calibration("A real exome, its doubt settled by SnpEff", judged(*outcomes))


if __name__ == "__main__":
    main()
