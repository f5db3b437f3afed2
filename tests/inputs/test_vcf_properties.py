"""What must hold for any records."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.builders import record, write_vcf
from varsleuth.genome import contig_code, trim_allele
from varsleuth.inputs.vcf.bytewise import Text
from varsleuth.inputs.vcf.reader import Vcf

SAMPLES = ("a", "b")
bases = st.text("ACGT", min_size=1, max_size=10)


@st.composite
def sites(draw):
    """Records as (chrom, pos, ref, alts, each sample's allele indices), far apart."""
    found = []
    for place in draw(st.sets(st.integers(1, 2_000_000), min_size=1, max_size=8)):
        ref, *alts = draw(st.lists(bases, min_size=2, max_size=4, unique=True))
        call = st.lists(st.integers(0, len(alts)), min_size=1, max_size=3)
        chrom = draw(st.sampled_from(["1", "22", "X"]))
        found.append((chrom, place * 100, ref, alts, [draw(call) for _ in SAMPLES]))
    return found


def line(chrom, pos, ref, alts, calls):
    return record(chrom, pos, ref, ",".join(alts), *("/".join(map(str, call)) for call in calls))


def carried(calls):
    rows = calls.genotypes.join(calls.alleles, on="allele_id")
    return Counter(rows.select("contig", "pos", "ref", "alt", "sample", "copies").rows())


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("properties") / "a.vcf"


@settings(max_examples=20)
@given(sites(), st.randoms(use_true_random=False), st.text("ACGT", max_size=3))
def test_calls_do_not_depend_on_how_they_are_written(path, records, random, padding):
    expected = Counter(
        (contig_code(chrom), *trim_allele(pos, ref, alt), sample, call.count(index))
        for chrom, pos, ref, alts, calls in records
        for index, alt in enumerate(alts, 1)
        if any(index in call for call in calls)
        for sample, call in zip(SAMPLES, calls, strict=True)
    )
    plain = [line(*site) for site in records]
    assert carried(Vcf(write_vcf(path, plain, SAMPLES)).read(SAMPLES)) == expected
    rewritten = [
        line(
            f"chr{chrom}",
            pos,
            (ref + padding).lower(),
            [alt + padding],
            [[int(allele == index) for allele in call] for call in reversed(calls)],
        )
        for chrom, pos, ref, alts, calls in records
        for index, alt in enumerate(alts, 1)
    ]
    random.shuffle(rewritten)
    assert carried(Vcf(write_vcf(path, rewritten, SAMPLES[::-1])).read(SAMPLES)) == expected


@settings(max_examples=20)
@given(sites(), st.integers(1, 3))
def test_every_allele_is_accounted_for_under_any_screen(path, records, modulus):
    vcf = Vcf(write_vcf(path, [line(*site) for site in records], SAMPLES))
    calls = vcf.read(["b"], lambda contig, start, end: start // 100 % modulus == 1)
    keys = [*calls.alleles["key"], *calls.set_aside["key"]]
    assert sorted(keys) == sorted(vcf.read().alleles["key"])
    assert len(keys) == calls.counts["alleles"] == sum(len(site[3]) for site in records)


@settings(max_examples=100)
@given(st.lists(st.from_regex(rb"[0-9]{0,18}", fullmatch=True) | st.binary(max_size=12)))
def test_numbers_are_read_as_python_reads_them(cells):
    lengths = np.array([len(cell) for cell in cells], np.int64)
    ends = lengths.cumsum()
    found = Text(b"".join(cells) + b"\t" * 8).integers(ends - lengths, ends)
    assert found.tolist() == [int(c) if c.isdigit() and len(c) <= 16 else -1 for c in cells]
