import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.builders import record, write_vcf
from varsleuth.annotate.build import detect_build, stated_build
from varsleuth.annotate.context import Context
from varsleuth.annotate.nearest import nearest_genes
from varsleuth.annotate.screen import LONG_SPAN, MARGIN, gene_screen
from varsleuth.errors import InputError
from varsleuth.genome import CONTIG_NAMES
from varsleuth.inputs.vcf.header import Header
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.reference.transcripts import Transcripts


def coding_records(data, build, count, wrong_ref=False):
    """Substitutions of the second base of codon 20, which the protein fixes, in many genes."""
    context = data.view(Context, build, None)
    models = context.transcripts
    own = np.flatnonzero(models.first & (models.cds_length > 300))[::50][: 2 * count]
    places = models.coordinates(own, models.cds_start[own] + 58)
    codes = context.likely_dna(own, places)
    rows = zip(models.contig[own], places, codes, strict=True)
    return [
        record(CONTIG_NAMES[contig - 1], abs(place), ref, "T" if ref != "T" else "C", "0/1")
        for contig, place, code in rows
        if code < 4
        for ref in [("ACGT" if place > 0 else "TGCA")[(code + wrong_ref) % 4]]
    ][:count]


def headerless(path, records):
    lines = write_vcf(path, records).read_text().splitlines(keepends=True)
    path.write_text("".join(line for line in lines if not line.startswith("##")))
    return Vcf(path)


@pytest.mark.parametrize(("build", "other"), [("GRCh37", "GRCh38"), ("GRCh38", "GRCh37")])
def test_records_tell_the_build_and_overrule_any_claim(data, tmp_path, build, other):
    records = coding_records(data, build, 12)
    bare = headerless(tmp_path / "bare.vcf", records)
    assert detect_build(bare, data) == build
    with pytest.raises(InputError, match=f"on {build}, but --build says {other}"):
        detect_build(bare, data, other)
    lying = Vcf(write_vcf(tmp_path / "lying.vcf", records, build=other))
    with pytest.raises(InputError, match=f"on {build}, but its header says {other}"):
        detect_build(lying, data)
    assert detect_build(lying, data, build) == build


def test_too_little_evidence_needs_a_stated_build(data, tmp_path):
    records = [record("1", 5000, "A", "G", "0/1")]
    bare = headerless(tmp_path / "bare.vcf", records)
    with pytest.raises(InputError, match="Give --build"):
        detect_build(bare, data)
    assert detect_build(bare, data, "GRCh37") == "GRCh37"
    stated = Vcf(write_vcf(tmp_path / "stated.vcf", records, build="GRCh38"))
    assert detect_build(stated, data) == "GRCh38"
    with pytest.raises(InputError, match=r"--build says GRCh37, but the header .* says GRCh38"):
        detect_build(stated, data, "GRCh37")


def test_records_that_fit_no_build_are_refused(data, tmp_path):
    vcf = headerless(tmp_path / "a.vcf", coding_records(data, "GRCh38", 40, wrong_ref=True))
    with pytest.raises(InputError, match="neither GRCh37 nor GRCh38"):
        detect_build(vcf, data, "GRCh38")


def test_a_fasta_that_contradicts_the_records_is_refused(data, tmp_path):
    records = [record("1", pos, "A", "G", "0/1") for pos in range(1, 30)]
    (tmp_path / "a.fa").write_text(">1\n" + "C" * 50)
    with pytest.raises(InputError, match="contradicts 29 of 29"):
        detect_build(Vcf(write_vcf(tmp_path / "a.vcf", records)), data, None, tmp_path / "a.fa")


@pytest.mark.parametrize(
    ("lines", "build"),
    [
        (["##reference=file:///hg38/old.fa", "##contig=<ID=chr1,length=249250621>"], "GRCh37"),
        (["##reference=file:///ref/Homo_sapiens_assembly38.fasta"], "GRCh38"),
        (["##options={'refFile': '/data/hs37d5.fa'}"], "GRCh37"),
        (["##reference=hg19_to_hg38.fa"], None),
        (['##INFO=<ID=OLD,Number=1,Type=String,Description="hg19 position">'], None),
    ],
)
def test_what_a_header_states(lines, build):
    assert stated_build(Header(tuple(lines))) == build


def test_a_real_header_that_lies(data, shared):
    with pytest.raises(InputError, match="on GRCh38, but its header says GRCh37"):
        detect_build(Vcf(shared / "vcf-dialects/vep_NA12878_kcnq2.grch38.vcf.gz"), data)


@given(st.integers(0, 10**6), st.integers(-700, 700), st.integers(0, 1200))
def test_the_screen_passes_just_the_spans_near_an_exon(data, choice, step, length):
    models = data.view(Transcripts, "GRCh38")
    exons = models.exons.filter("main", contig=21)
    start = exons["start"][choice % len(exons)] + step
    minor = ~models.main[models.regions.transcript] & (models.regions.start >> 28 == 21)
    lows = np.append(exons["start"], models.regions.start[minor] % 2**28)
    highs = np.append(exons["end"], models.regions.end[minor] % 2**28)
    near = ((lows - MARGIN <= start + length) & (highs + MARGIN >= start)).any()
    span = np.array([[start], [start + length]], np.int32)
    (passed,) = gene_screen(data, "GRCh38")(np.array([21], np.uint8), *span)
    assert passed == (near or length >= LONG_SPAN)


def test_the_screen_passes_all_of_the_mitochondrion(data):
    pos = np.arange(1, 16570, dtype=np.int32)
    assert gene_screen(data, "GRCh37")(np.full(len(pos), 25, np.uint8), pos, pos).all()


def test_nearest_genes(data):
    gene = data.view(Transcripts, "GRCh38").table.filter("first", gene="DMD").row(0, named=True)
    places = pl.DataFrame({"contig": [23, 23, 0], "pos": [gene["start"] - 10, gene["end"], 5]})
    found = nearest_genes(places.cast({"contig": pl.UInt8}), data, "GRCh38")
    assert found.select("gene", "distance").rows() == [("DMD", 10), ("DMD", 0), (None, None)]
