"""Which alleles are kept, and why the others are set aside."""

import numpy as np
import polars as pl
import pytest

from tests.builders import record, write_vcf
from varsleuth.errors import InputError
from varsleuth.genome import MT, X, allele_keys
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.inputs.vcf.schema import ALLELES, GENOTYPES, SET_ASIDE


def nothing(contig, start, end):
    return np.zeros(len(contig), bool)


def reasons(calls):
    return sorted(calls.set_aside["reason"])


def changes(calls):
    return calls.alleles.select("pos", "ref", "alt").rows()


@pytest.mark.parametrize("records", [[], [record("1", 5, "A", "G", "0/1")]])
def test_frames_have_the_declared_schemas(read, records):
    calls = read(*records)
    frames = calls.alleles, calls.genotypes, calls.set_aside
    assert [frame.schema for frame in frames] == [ALLELES, GENOTYPES, SET_ASIDE]
    assert calls.counts["alleles"] == len(records)


def test_an_allele_keeps_what_the_file_wrote(read):
    line = record("chr2", 100, "cat", "cgt", "0/1", id="rs1", qual=9.5, info="DP=3", filter="low")
    row = read(line, build=None).alleles.row(0, named=True)
    expected = {
        "line": 4,
        "chrom": "chr2",
        "contig": 2,
        "pos": 101,
        "end": 101,
        "ref": "A",
        "alt": "G",
        "vcf_pos": 100,
        "vcf_ref": "cat",
        "vcf_alt": "cgt",
        "vcf_id": "rs1",
        "qual": 9.5,
        "filter": "low",
        "passed": False,
        "info": "DP=3",
        "kind": "small",
    }
    assert {name: row[name] for name in expected} == expected


@pytest.mark.parametrize("star", ["*", "*AT"])
def test_a_star_allele_is_counted_and_the_others_keep_their_index(read, star):
    calls = read(record("1", 5, "A", f"{star},T", "1/2:0,4,6"))
    assert calls.alleles.select("alt", "alt_index").rows() == [("T", 2)]
    assert calls.genotypes.select("copies", "alt_depth").rows() == [(1, 6)]
    assert reasons(calls) == ["spanning_deletion"]


@pytest.mark.parametrize(("genotype", "copies"), [("0/2", 1), ("2/2", 2)])
def test_the_second_alt_has_its_own_zygosity_and_depth(read, genotype, copies):
    calls = read(record("1", 5, "A", "C,T", f"{genotype}:10,1,9"))
    assert changes(calls) == [(5, "A", "T")]
    assert calls.genotypes.select("copies", "alt_depth").rows() == [(copies, 9)]
    assert reasons(calls) == ["not_carried"]


def test_two_deletions_in_one_repeat_are_trimmed_apart(read):
    calls = read(record("1", 5, "GCACA", "G,GCA", "1/2"))
    assert changes(calls) == [(5, "GCACA", "G"), (5, "GCA", "G")]
    assert calls.genotypes["copies"].to_list() == [1, 1]


def test_other_peoples_variants_are_set_aside(read):
    calls = read(*(record("1", n, "A", "G", gt) for n, gt in enumerate(["0/0", "./.", "0/1"], 1)))
    assert changes(calls) == [(3, "A", "G")]
    assert reasons(calls) == ["no_call", "not_carried"]


@pytest.mark.parametrize("placeholder", ["<NON_REF>", "<*>"])
@pytest.mark.parametrize("screen", [None, nothing])
def test_a_gvcfs_placeholders_are_no_alleles(read, placeholder, screen):
    calls = read(
        record("1", 1, "A", placeholder, "0/0", info="END=4"),
        record("1", 5, "A", f"G,{placeholder}", "0/1:5,6,0"),
        record("1", 6, "A", ".", "0/0"),
        screen=screen,
    )
    assert calls.counts == {"records": 3, "reference_rows": 2, "alleles": 1}
    assert calls.genotypes["alt_depth"].to_list() == ([] if screen else [6])


def test_a_dot_passes_and_a_labelled_row_stays(read):
    labels = [".", "PASS", "pass", "LowQual", "PASS;LowDP"]
    calls = read(*(record("1", n, "A", "G", "0/1", filter=f) for n, f in enumerate(labels, 1)))
    assert calls.alleles["passed"].to_list() == [True, True, True, False, False]


def test_contigs_are_known_under_every_spelling(read):
    names = [
        "chrX",
        "X",
        "NC_000023.11",
        "NC_000022.11",
        "chrM",
        "M",
        "MT",
        "chr1_KI270706v1_random",
    ]
    calls = read(*(record(name, n, "A", "G", "1") for n, name in enumerate(names, 1)))
    assert calls.alleles["contig"].to_list() == [X, X, X, 22, MT, MT, MT]
    assert reasons(calls) == ["other_contig"]


def test_a_file_of_unknown_contigs_says_how_to_rename_them(read):
    assert "--rename-chrs" in read(record("CM000663.2", 5, "A", "G", "0/1")).notes[0]


@pytest.mark.parametrize(("length", "kept"), [(16571, 0), (16569, 1)])
def test_hg19s_own_mitochondrion_is_not_taken_for_the_rcrs(read, length, kept):
    meta = [f"##contig=<ID=chrM,length={length}>"]
    calls = read(record("chrM", 3244, "A", "G", "1"), build=None, meta=meta)
    assert len(calls.alleles) == kept
    assert any("rCRS" in note for note in calls.notes) != kept


def test_alleles_that_say_nothing_are_counted(read):
    calls = read(record("1", 5, "A", "A,R,<ODD>,G", "3/4"))
    assert reasons(calls) == ["same_as_reference", "unknown_symbol", "unknown_symbol"]
    assert changes(calls) == [(5, "A", "G")]


def test_a_repeated_allele_is_kept_once_with_each_samples_best_call(read):
    calls = read(
        record("1", 5, "A", "G", "0/1:1,2", "0/1:3,4", filter="LowQual", qual=99),
        record("1", 5, "AT", "GT", "1/1:0,9", "./.", qual=20),
        samples=("child", "mother"),
    )
    assert calls.alleles.select("vcf_ref", "passed").rows() == [("AT", True)]
    assert set(calls.genotypes["allele_id"]) == set(calls.alleles["allele_id"])
    assert dict(calls.genotypes.select("sample", "alt_depth").rows()) == {"child": 9, "mother": 4}
    assert reasons(calls) == ["duplicate"]


def test_screened_out_alleles_can_be_found_by_their_keys(read):
    calls = read(
        record("1", 5, "A", "g", "0/1"), record("X", 9, "CAT", "C,CGT", "1/2"), screen=nothing
    )
    alleles = pl.DataFrame(
        {"contig": [1, X, X], "pos": [5, 9, 10], "ref": ["A", "CAT", "A"], "alt": ["G", "C", "G"]}
    )
    assert sorted(calls.set_aside["key"]) == sorted(allele_keys(alleles))
    assert reasons(calls) == ["screened_out"] * 3


def test_the_screen_sees_the_whole_span_of_a_deletion(read):
    records = record("1", 5, "ACGT", "A", "0/1"), record("1", 7, "G", "A", "0/1")
    assert changes(read(*records, screen=lambda _, start, end: end >= 8)) == [(5, "ACGT", "A")]


def test_without_samples_every_alt_is_kept(tmp_path):
    vcf = Vcf(write_vcf(tmp_path / "a.vcf", [record("1", 5, "A", "C,G", "0/0")]))
    assert changes(vcf.read()) == [(5, "A", "C"), (5, "A", "G")]


def test_a_peek_gives_the_plain_alleles_of_the_first_records(tmp_path):
    alts = ["<NON_REF>", "C,G", "<DEL>", "T"]
    vcf = Vcf(write_vcf(tmp_path / "a.vcf", [record("1", 5, "A", alt, "0/0") for alt in alts]))
    assert vcf.peek(2).rows() == [(1, 5, "A", "C"), (1, 5, "A", "G")]


@pytest.mark.parametrize(
    ("ref", "alt", "info", "expected"),
    [
        ("N", "<DEL>", "SVTYPE=DEL;CIEND=-5,5;END=900", ("DEL", 900, 800, None, None)),
        ("A", "<DEL:ME:ALU>", "SVLEN=-300", ("DEL", 400, 300, None, None)),
        ("A", "<DUP:TANDEM>", "END=900;SVLEN=800", ("DUP", 900, 800, None, None)),
        ("A", "<DUP>", "SVTYPE=CNV;END=900", ("DUP", 900, 800, None, None)),
        ("A", "<CN0>", "END=900", ("DEL", 900, 800, None, None)),
        ("A", "<CNV>", "END=900", ("CNV", 900, 800, None, None)),
        ("A", "<INV>", "END=900;CHR2=1", ("INV", 900, 800, None, None)),
        ("A", "<INS>", "END=100;SVLEN=70", ("INS", 100, 70, None, None)),
        ("A", "<STR12>", "END=130;RU=CAG", ("STR", 130, 30, None, None)),
        ("A", "A[chrX:77[", "SVTYPE=BND", ("BND", 100, None, X, 77)),
        ("A", "]2:55]A", ".", ("BND", 100, None, 2, 55)),
        ("A", "A.", ".", ("BND", 100, None, None, None)),
        ("A", "<TRA>", "CHR2=3;END=7", ("BND", 100, None, 3, 7)),
        ("A" + "C" * 60, "A", "SVTYPE=DEL", ("DEL", 160, 60, None, None)),
        ("A" + "C" * 60, "A", ".", ("small", 160, None, None, None)),
        ("A" + "C" * 1000, "A", ".", ("DEL", 1100, 1000, None, None)),
        ("", "A" + "C" * 60, "SVTYPE=INS", ("INS", 100, 60, None, None)),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_structural_alleles_have_a_kind_and_an_extent(read, ref, alt, info, expected):
    calls = read(record("1", 100, ref, alt, "0/1", info=info))
    columns = "kind", "end", "sv_length", "mate_contig", "mate_pos"
    assert calls.alleles.select(columns).rows() == [expected]


def test_symbolic_alleles_pass_any_screen_and_differ_by_their_ends(read):
    ends = [record("1", 100, "N", "<DEL>", "0/1", info=f"END={end}") for end in (500, 900)]
    assert read(*ends, screen=nothing).alleles["end"].to_list() == [500, 900]


def test_an_end_before_the_start_is_refused(read):
    with pytest.raises(InputError, match="END, 50, is before"):
        read(record("1", 100, "N", "<DEL>", "0/1", info="END=50"))
