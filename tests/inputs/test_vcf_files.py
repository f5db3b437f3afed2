"""Files as people save them, damaged files, and the limits."""

import bz2
import csv
import gzip
import io
import lzma

import numpy as np
import polars as pl
import pysam
import pytest
from polars.testing import assert_frame_equal

from tests.builders import record, vcf_text
from varsleuth.errors import InputError
from varsleuth.inputs.vcf.header import Field
from varsleuth.inputs.vcf.reader import Vcf

META = [
    '##INFO=<ID=N,Number=.,Type=String,Description="Notes, with \\"quotes\\"">',
    '##FORMAT=<ID=AD,Number=R,Type=Integer,Description="Depths">',
]
RECORDS = [
    record("1", 100, "A", "G,T", "1/2:0,4,5", info="N=a,b"),
    record("X", 2000, "CT", "C", "1:0,9", qual=7.5),
]
TEXT = vcf_text(RECORDS, ["my patient"], meta=META)
MANY = [record("1", pos, "A", "G", "0/1") for pos in range(1, 400)]
BGZF_END_BYTES = 28


def through_spreadsheet(separator):
    out = io.StringIO()
    rows = [line.split("\t") for line in TEXT.splitlines()]
    padded = [row + [""] * (12 - len(row)) for row in [*rows, []]]
    csv.writer(out, delimiter=separator).writerows(padded)
    return out.getvalue()


def bgzipped(path, text):
    with pysam.BGZFile(str(path), "wb") as file:
        file.write(text.encode())
    return path.read_bytes()


def read_all(path):
    vcf = Vcf(path)
    return vcf.read([vcf.sample()])


def assert_same(path, clean):
    found, expected = read_all(path), read_all(clean)
    assert_frame_equal(found.alleles.drop("line"), expected.alleles.drop("line"))
    assert_frame_equal(found.genotypes, expected.genotypes)
    assert Vcf(path).header.info == Vcf(clean).header.info
    assert Vcf(path).header.contig_lengths == Vcf(clean).header.contig_lengths


SAVED_AS = {
    "gzip": gzip.compress(TEXT.encode()),
    "bzip2": bz2.compress(TEXT.encode()),
    "xz": lzma.compress(TEXT.encode()),
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + TEXT,
    "utf-16": TEXT.encode("utf-16"),
    "empty lines": TEXT.replace("\n", "\n\n"),
    "title": "Exome of my patient\n" + TEXT,
    "no last newline": TEXT.rstrip(),
    "spaces round cells": TEXT.replace("\t", " \t"),
    "a space before INFO": TEXT.replace("\tN=", "\t N="),
    "lower-case header": TEXT.replace("#CHROM\tPOS", "#chrom\tPos"),
    "spreadsheet tabs": through_spreadsheet("\t"),
    "spreadsheet commas": through_spreadsheet(","),
    "spreadsheet semicolons": through_spreadsheet(";").replace("7.5", "7,5"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(saved, form):
    assert_same(saved(SAVED_AS[form], "a.vcf.gz"), saved(TEXT, "clean.vcf"))


def test_bgzip_and_bcf_read_the_same(saved, tmp_path):
    clean = saved(TEXT, "clean.vcf")
    bgzipped(tmp_path / "a.vcf.gz", TEXT)
    assert_same(tmp_path / "a.vcf.gz", clean)
    source = pysam.VariantFile(clean)
    with source, pysam.VariantFile(tmp_path / "a.bcf", "wb", header=source.header) as target:
        for variant in source:
            target.write(variant)
    assert_same(tmp_path / "a.bcf", clean)
    with pytest.raises(InputError, match="truncated"):
        read_all(saved((tmp_path / "a.bcf").read_bytes()[:-BGZF_END_BYTES], "cut.bcf"))


def test_the_header_is_parsed(saved):
    header = Vcf(saved(TEXT)).header
    assert header.samples == ("my patient",)
    assert header.contig_lengths["1"] == 248956422
    assert header.info == {"N": Field(".", "String", 'Notes, with \\"quotes\\"')}
    assert header.formats["AD"].number == "R"


def test_lines_give_back_every_record(saved, small_chunks):
    records = [*MANY, record("GL1", 5, "A", "G", "0/1"), record("2", 5, "A", ".", "0/0")]
    text = vcf_text(records)
    vcf = Vcf(saved(text))
    lines = pl.concat(vcf.lines())
    assert lines["text"].to_list() == records
    assert lines["line"][-1] == text.count("\n")
    alleles = vcf.read().alleles
    assert alleles["line"].to_list() == lines["line"][: len(MANY)].to_list()
    assert alleles["allele_id"].is_unique().all()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1\t5\t.\tA\tG", "5 columns where the header has 10"),
        (MANY[0] + "\t0/1", "11 columns"),
        (MANY[0].replace("\t", "\t\t", 1) + "\n" + MANY[0].rpartition("\t")[0], "11 columns"),
        (record("1", "1.2E+08", "A", "G", "0/1"), "'1.2E\\+08' for POS"),
        (record("1", -5, "A", "G", "0/1"), "for POS"),
        (record("1", 10**9, "A", "G", "0/1"), "for POS"),
        (record("", 5, "A", "G", "0/1"), "empty CHROM"),
        (record("1", 5, "A", "", "0/1"), "empty ALT"),
        (record("1", 5, "", "G", "0/1"), "not VCF alleles"),
        (record("1", 5, "A", "-", "0/1"), "base before"),
        (record("1", 5, "A", "G,,T", "0/1"), "not VCF alleles"),
        (record("1", 5, "A,C", "G", "0/1"), "not VCF alleles"),
        (record("1", 5, "A", "G", "0/1", info="\0\0"), "control character"),
        ("##fileformat=VCFv4.2", "bcftools concat"),
    ],
)
def test_a_broken_line_is_named_even_if_screened_out(saved, small_chunks, line, message):
    text = vcf_text([*MANY[:200], "", *MANY[200:], line, *MANY], build=None)
    with pytest.raises(InputError, match=f"line {len(MANY) + 5}, .*{message}"):
        Vcf(saved(text)).read(["patient"], lambda contig, *_: np.zeros(len(contig), bool))


def test_a_broken_quality_is_refused(read):
    with pytest.raises(InputError, match="'high' for QUAL"):
        read(record("1", 5, "A", "G", "0/1", qual="high"))


def test_a_bgzipped_file_cut_at_a_block_is_refused(saved, tmp_path):
    content = bgzipped(tmp_path / "whole.gz", vcf_text(MANY))
    with pytest.raises(InputError, match=r"truncated: it ends at byte \d"):
        Vcf(saved(content[:-BGZF_END_BYTES]))


@pytest.mark.parametrize("damage", [lambda z: z[:-100], lambda z: z[:-200] + b"x" * 9 + z[-191:]])
def test_a_damaged_gzip_file_is_refused(saved, small_chunks, damage):
    with pytest.raises(InputError, match=r"truncated or damaged, by byte \d|line \d+"):
        read_all(saved(damage(gzip.compress(vcf_text(MANY).encode()))))


@pytest.mark.parametrize("lost", [2, 4, 5, 9, 20])
def test_a_plain_file_cut_in_its_last_line_is_refused(saved, lost):
    with pytest.raises(InputError, match=r"line 32, .*truncated"):
        read_all(saved(TEXT[:-lost]))


def test_a_missing_last_newline_is_noted(saved):
    assert "cut short" in read_all(saved(TEXT.rstrip())).notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no #CHROM line"),
        ("\n".join(MANY), "no #CHROM line"),
        (TEXT[:300], "no #CHROM line"),
        (b"PK\x03\x04", "workbook"),
        (TEXT.replace("REF\tALT", "ALT\tREF"), "must start with the columns"),
        (vcf_text([], ["a", "a"]), "names the sample 'a' twice"),
    ],
    ids=range(6),
)
def test_what_is_no_vcf_is_refused(saved, content, message):
    with pytest.raises(InputError, match=message):
        Vcf(saved(content))


def test_a_path_that_is_no_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        Vcf(tmp_path / "a.vcf")
    with pytest.raises(InputError, match="folder"):
        Vcf(tmp_path)


@pytest.mark.parametrize(
    ("limit", "content", "message"),
    [
        ("stream.MAX_LINE_BYTES", vcf_text(["A" * 50_000]), "has a line of over"),
        ("header.MAX_HEADER_BYTES", "##x\n" * 9000 + TEXT, "header of .* is over"),
        ("header.MAX_SAMPLES", vcf_text([], list(map(str, range(9000)))), "over 5,000 samples"),
        ("stream.EXPANSION_GRACE_BYTES", vcf_text(MANY[:1] * 100_000), "grows over 101 times"),
    ],
    ids=["line", "header", "samples", "bomb"],
)
def test_past_a_limit_a_file_is_refused(saved, small_chunks, monkeypatch, limit, content, message):
    monkeypatch.setattr(f"varsleuth.inputs.vcf.{limit}", 5000)
    monkeypatch.setattr("varsleuth.inputs.vcf.scans.BATCH_RECORDS", 10**6)
    with pytest.raises(InputError, match=message):
        read_all(saved(gzip.compress(content.encode())))
