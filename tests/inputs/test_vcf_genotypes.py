"""Calls, depths and phase, and the choice of samples."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tests.builders import record, write_vcf
from varsleuth.errors import InputError
from varsleuth.inputs.vcf.reader import Vcf


def columns(read, cases, names, alt="G"):
    """Read one record for each (FORMAT, cell), beside a sample that carries every allele."""
    records = [
        record("1", pos, "A", alt, cell, "1/1", format=layout)
        for pos, (layout, cell) in enumerate(cases, 1)
    ]
    calls = read(*records, samples=("patient", "carrier"))
    return calls.genotypes.filter(sample="patient").select(names).rows()


def test_calls_of_any_ploidy(read):
    expected = {
        "0/1": (1, 2, False),
        "1|1": (2, 2, False),
        "1": (1, 1, False),
        "0": (0, 1, False),
        "0/0/1/1": (2, 4, False),
        "./1": (1, 2, True),
        "0/.": (0, 2, True),
        "./.": (None, 2, False),
        ".": (None, 1, False),
        "|0|1": (1, 2, False),
    }
    found = columns(read, [("GT", gt) for gt in expected], ["copies", "ploidy", "partial"])
    assert found == list(expected.values())


def test_depths_of_each_caller_in_one_file(read):
    expected = {
        ("GT:AD:DP", "0/1:6,2:10"): (10, 2, 0.25),
        ("GT:DP:AD", "0/1:10:6,2"): (10, 2, 0.25),
        ("GT:AD", "0/1:6,2"): (8, 2, 0.25),
        ("GT:AD:DP", "0/1"): (None, None, None),
        ("GT:AD:DP", "0/1:.:."): (None, None, None),
        ("GT:AD:DP", "0/1:0,0:0"): (0, 0, None),
        ("GT:AD:DP", "0/1:6,2,2:10"): (10, None, None),
        ("GT:DP:AO", "0/1:8:2"): (8, 2, 0.25),
        ("GT:RO:AO", "0/1:6:2"): (8, 2, 0.25),
        ("GT:DP:RD:AD", "0/1:9:6:2"): (9, 2, 0.25),
        ("GT:NR:NV", "0/1:8:2"): (8, 2, 0.25),
        ("GT:DPI:AD", "0/1:9:6,2"): (9, 2, 0.25),
        ("GT:DP:AF", "0/1:8:0.25"): (8, None, 0.25),
        ("GT:PR:SR", "0/1:4,1:2,1"): (8, 2, 0.25),
        ("GT:DR:DV:RR:RV", "0/1:4:1:2:1"): (8, 2, 0.25),
        ("GT:LAA:LAD", "0/1:1:6,2"): (8, 2, 0.25),
    }
    assert columns(read, expected, ["depth", "alt_depth", "fraction"]) == list(expected.values())


def test_local_depths_follow_the_listed_alleles(read):
    calls = read(record("1", 5, "A", "C,G,T", "1/3:1,3:0,5,7", format="GT:LAA:LAD"))
    assert calls.genotypes["alt_depth"].to_list() == [5, 7]


def test_phase_from_the_genotype_or_from_reads(read):
    expected = {
        ("GT:PS", "0|1:77"): ("77", 1),
        ("GT:PS", "1|0:77"): ("77", 0),
        ("GT:PS", "0/1:77"): (None, None),
        ("GT:PS", "1|1:77"): ("77", None),
        ("GT", "1|0"): (".", 0),
        ("GT:PGT:PID", "0/1:0|1:77_A_G"): ("77", 1),
        ("GT:PGT:PID", "0/1:.:."): (None, None),
    }
    assert columns(read, expected, ["phase_set", "haplotype"]) == list(expected.values())


def test_quality_and_sample_filters(read):
    cases = [("GT:GQ:FT", "0/1:9.5:LowGQ"), ("GT:GQX:FT", "0/1:7:PASS"), ("GT", "0/1")]
    assert columns(read, cases, ["gq", "sample_passed"]) == [(9.5, False), (7, True), (None, True)]


@pytest.mark.parametrize(
    ("alt", "cell", "copies"), [("<DUP>", "./.:3", 1), ("<DEL>", ".:0", 2), ("<CNV>", ".:1", 1)]
)
def test_a_copy_number_stands_in_for_a_missing_genotype(read, alt, cell, copies):
    calls = read(record("1", 5, "N", alt, cell, info="END=900", format="GT:CN"))
    assert calls.genotypes.select("copies", "partial").rows() == [(copies, True)]


@pytest.mark.parametrize(
    "line",
    [
        record("1", 5, "A", "G", "9,0,9", format="PL"),
        record("1", 5, "A", "G", "0", format="DP"),
        record("1", 5, "A", "G", "./."),
        record("1", 5, "A", "G") + "\t\t",
    ],
)
def test_missing_genotypes_say_how_to_proceed(read, line):
    with pytest.raises(InputError, match=r"genotypes are missing.*varsleuth score"):
        read(line)


def test_a_file_without_samples_says_how_to_proceed(tmp_path):
    vcf = Vcf(write_vcf(tmp_path / "a.vcf", [record("1", 5, "A", "G")], samples=()))
    with pytest.raises(InputError, match=r"no sample columns.*varsleuth score"):
        vcf.sample()


@pytest.mark.parametrize(
    ("cell", "message"), [("1-Jan", "spreadsheet"), ("0/2", "only 1 ALT"), ("0/-1", "like 0/1")]
)
def test_a_broken_genotype_names_its_line(read, cell, message):
    with pytest.raises(InputError, match=f"line 4, .*{message}"):
        read(record("1", 5, "A", "G", cell), build=None)


def test_the_proband_is_chosen_by_name(tmp_path):
    line = record("1", 5, "A", "G", "0/0", "1/1", "0/1")
    vcf = Vcf(write_vcf(tmp_path / "a.vcf", [line], samples=("dad", "Kid", "pos")))
    assert vcf.sample("kid") == "Kid"
    assert vcf.read(["pos", "Kid"]).genotypes.select("sample", "copies").rows() == [
        ("pos", 1),
        ("Kid", 2),
    ]
    for attempt in (vcf.sample, lambda: vcf.sample("mum"), lambda: vcf.read(["mum"])):
        with pytest.raises(InputError, match="'dad', 'Kid', 'pos'"):
            attempt()


def test_a_joint_reading_equals_single_ones(tmp_path, small_chunks):
    samples = [f"s{number}" for number in range(5)]
    cells = ["0/0", "0/1:3,4", "0|0", "./.", "0/0:9,0", "1/2", "0/0"]
    records = [
        record("1", pos, "A", "G,T", *(cells[pos * (n + 1) % len(cells)] for n in range(5)))
        for pos in range(1, 200)
    ]
    vcf = Vcf(write_vcf(tmp_path / "a.vcf", records, samples))
    groups = [["s0"], ["s3", "s1"], ["s1", "s4"]]
    joint = vcf.read_joint(groups)
    for place, group in enumerate(groups):
        together, alone = joint.calls(place), vcf.read(group)
        assert_frame_equal(together.alleles, alone.alleles)
        assert_frame_equal(together.genotypes, alone.genotypes)
        assert_frame_equal(together.set_aside, alone.set_aside, check_row_order=False)
        assert alone.counts["alleles"] == 2 * len(records)


def test_reference_calls_come_from_blocks_and_rows(tmp_path):
    block = {"format": "GT:DP:GQ:MIN_DP"}
    records = [
        record("1", 10, "A", "<NON_REF>", "0/0:30:60:21", info="END=19", **block),
        record("1", 20, "A", "G,<NON_REF>", "0/1"),
        record("1", 30, "A", "G", "0/0:8,0:8:24"),
        record("1", 40, "A", "<NON_REF>", "./.:0:0:0", info="END=49", **block),
        record("X", 10, "A", "<NON_REF>", "0:9:50:7", info="END=900", **block),
    ]
    vcf = Vcf(write_vcf(tmp_path / "a.vcf", records))
    sites = pl.DataFrame({"contig": [1] * 7 + [23], "pos": [9, 10, 19, 20, 25, 30, 45, 500]})
    found = vcf.reference_calls(["patient"], sites).select("pos", "depth", "gq")
    assert found.rows() == [(10, 21, 60), (19, 21, 60), (30, 8, 24), (500, 7, 50)]
    assert vcf.reference_calls(["patient"], sites.clear()).is_empty()
