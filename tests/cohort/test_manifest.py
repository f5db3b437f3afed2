import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from varsleuth.cohort.folder import RESERVED
from varsleuth.cohort.kinship import families_of
from varsleuth.cohort.manifest import Entry, read_manifest
from varsleuth.cohort.names import folder_names
from varsleuth.errors import InputError


@pytest.mark.parametrize(
    "text",
    [
        "id\tvcf\thpo\n007\ta.vcf\tHP:1, HP:2\n",
        '\ufeffID,VCF,HPO\r\n007,a.vcf,"HP:1, HP:2"\r\n,,\r\n',
        "Our cases\n\nHPO terms;Sex;VCF file;Case ID;Remarks\nHP:1, HP:2;n/a; a.vcf ;007;soon\n",
        "#id\tvcf\thpo\tped\n007\ta.vcf\tHP:1, HP:2\t-\n",
    ],
)
def test_a_manifest_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "cases").write_bytes(text.encode())
    entry = Entry("007", (tmp_path / "a.vcf",), ("HP:1, HP:2",))
    assert read_manifest(tmp_path / "cases") == ([entry], [])


def test_cells_may_name_several_vcfs_and_a_file_of_terms(tmp_path):
    (tmp_path / "cases").write_text("id\tvcf\thpo\na\tx,1.vcf.gz; sv.VCF\tterms.txt\n")
    (entry,), _ = read_manifest(tmp_path / "cases")
    assert entry.vcfs == (tmp_path / "x,1.vcf.gz", tmp_path / "sv.VCF")
    assert entry.hpo == (tmp_path / "terms.txt",)


def test_a_row_that_is_commented_out_is_noted(tmp_path):
    (tmp_path / "cases").write_text("id\tvcf\thpo\n#1\ta.vcf\tHP:1\n2\ta.vcf\tHP:1\n")
    assert "skipped (2)" in read_manifest(tmp_path / "cases")[1][0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id\tvcf\na\ta.vcf\na\tb.vcf\n", "lines 2 and 3, both have the id 'a'"),
        ("id\tvcf\n\ta.vcf\n", "line 2, has no id"),
        ("id\tvcf\n", "holds no case"),
        ("a\ta.vcf\n", "needs a header row"),
        ("id,vcf,hpo\na,a.vcf,HP:1,HP:2\n", "Put quotes"),
    ],
)
def test_a_manifest_that_cannot_be_trusted_is_refused(tmp_path, text, cause):
    (tmp_path / "cases").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_manifest(tmp_path / "cases")


def test_a_folder_of_phenopackets_names_its_vcfs_or_has_them_beside_it(tmp_path):
    file = {"uri": "file:///calls/a%20b.vcf.gz", "individualToFileIdentifiers": {"p": "S1"}}
    packets = {
        "1": {"id": "first", "subject": {"id": "p"}, "files": [{"uri": "a.bam"}, file]},
        "2": {"id": "twin"},
        "3": {"id": "twin"},
        "4": {"id": "far", "files": [{"uri": "s3://bucket/a.vcf"}]},
    }
    for name, packet in packets.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(packet))
    (tmp_path / "2.vcf").touch()
    (tmp_path / "5.json").write_text("{")
    entries, _ = read_manifest(tmp_path, tmp_path / "joint.vcf")
    assert [entry.id for entry in entries] == ["first", "2", "3", "4", "5"]
    assert [entry.vcfs[0].name for entry in entries[:3]] == ["a b.vcf.gz", "2.vcf", "joint.vcf"]
    assert entries[0].sample == "S1"
    assert "not a local file" in entries[3].problem
    assert "not valid JSON" in entries[4].problem


AWKWARD = ["..", "a/b", "a_b", "A_B", "summary.tsv", "NUL", "é", "e\u0301", "x" * 300, ".wip", "-f"]


@given(st.lists(st.text(min_size=1) | st.sampled_from(AWKWARD), unique=True))
def test_every_id_gets_a_safe_folder_of_its_own(ids):
    names = list(folder_names(ids, RESERVED).values())
    assert len({name.casefold() for name in (*names, *RESERVED)}) == len(ids) + len(RESERVED)
    for name in names:
        assert name[0] not in ".-"
        assert not set(name) & set("/\\\0\n")
        assert len(name.encode()) <= 255


def test_a_usable_id_is_its_own_folder():
    ids = ["P-001", "Patient 2", "Müller.3"]
    assert list(folder_names(ids, RESERVED).values()) == ids


def test_a_chain_of_ties_makes_one_family():
    families = families_of({"a": [1], "b": [2], "c": [3], "d": [1, 2]})
    assert families["a"] == families["b"] == families["d"] != families["c"]
