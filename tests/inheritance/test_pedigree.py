import pytest

from tests.builders import record, write_vcf
from tests.inheritance.kin import HET, REF, candidates_of, only, trio
from varsleuth.errors import InputError
from varsleuth.inheritance.family import Family
from varsleuth.inheritance.merge import read_family
from varsleuth.inheritance.pedigree import build_family
from varsleuth.inheritance.schema import Flag
from varsleuth.inputs.pedigree import Person
from varsleuth.inputs.vcf.reader import Vcf

KID = Person("A", "kid", "dad", "mum", "male", True)
DAD = Person("A", "dad", None, None, "male", False)
MUM = Person("A", "mum", None, None, "female", False)
SAMPLES = ["mum", "dad", "kid"]


def test_the_affected_child_is_the_patient_wherever_their_column_is():
    assert build_family([DAD, MUM, KID], SAMPLES) == (trio(), [])
    ill = Person("A", "dad", None, None, None, True)
    assert build_family([ill, MUM, KID], SAMPLES)[0] == trio(father=True)


def test_ids_match_samples_in_any_case():
    family, notes = build_family([KID, DAD, MUM], ["KID", "Dad", "MUM"])
    assert (family.samples, family.patient.father, notes) == (["KID", "Dad", "MUM"], "Dad", [])


def test_mismatches_are_named_and_other_families_left_out():
    stranger = Person("B", "other", None, None, "male", False)
    family, notes = build_family([KID, MUM, stranger], ["kid", "dad", "other"])
    assert family.samples == ["kid", "dad"]
    assert [note.rsplit(": ", 1)[1] for note in notes] == ["mum.", "dad.", "other."]


def test_a_named_sample_outside_the_pedigree_runs_alone():
    family, (note,) = build_family([KID, DAD, MUM], ["S1"], "S1", "female")
    assert family == Family.alone("S1", "female") and "S1 is not in the pedigree" in note


@pytest.mark.parametrize(
    ("people", "samples", "options", "message"),
    [
        ([KID, DAD], ["S1"], {}, r"kid, dad.*S1"),
        ([KID, Person("A", "sib", "dad", "mum", None, True)], ["kid", "sib"], {}, "kid, sib"),
        ([KID], ["kid"], {"proband": "S1"}, "S1.*kid"),
        ([KID], ["kid"], {"sex": "female"}, "as male.*female"),
        ([KID, Person("B", "kid", None, None, None, True)], ["kid"], {"proband": "kid"}, "A, B"),
    ],
)
def test_an_unclear_patient_is_refused(people, samples, options, message):
    with pytest.raises(InputError, match=message):
        build_family(people, samples, **options)


def site(pos, call):
    return record("1", pos, "A", "G", call)


def separate(tmp_path, **records):
    return [Vcf(write_vcf(tmp_path / f"{n}.vcf", rows, [n])) for n, rows in records.items()]


def test_absence_from_a_parent_s_own_file_confirms_no_de_novo(tmp_path):
    kid = [site(100, HET), site(900, HET), site(2000, HET)]
    dad, mum = [site(900, HET), site(2000, "./.")], [site(5000, HET)]
    calls = read_family(separate(tmp_path, mum=mum, kid=kid, dad=dad), trio())
    assert calls.counts["alleles"] == len(calls.alleles) + len(calls.set_aside) == 3
    found = candidates_of(calls, trio())
    absent, inherited, uncalled = (only(found, "dominant", pos=pos) for pos in (100, 900, 2000))
    assert not found["de_novo"].any()
    assert Flag.POSSIBLY_DE_NOVO in absent["flags"] and absent["segregation"] > 1
    assert Flag.PATERNAL in inherited["flags"] and inherited["segregation"] < -1
    assert uncalled["flags"] == []


@pytest.mark.parametrize(("depth", "confirmed"), [(30, True), (3, False)])
def test_a_deep_gvcf_block_confirms_a_de_novo(tmp_path, depth, confirmed):
    cell, fields = f"0/0:40:{3 * depth}:{depth}", "GT:DP:GQ:MIN_DP"
    block = [record("1", 50, "C", "<NON_REF>", cell, info="END=500", format=fields)]
    calls = read_family(separate(tmp_path, kid=[site(100, HET)], dad=block, mum=block), trio())
    assert only(candidates_of(calls, trio()), "dominant")["de_novo"] == confirmed


def test_the_patient_s_small_and_structural_files_are_joined(tmp_path):
    deletion = record("1", 1000, "N", "<DEL>", "0/1", info="END=9000")
    files = {"small": [site(50, REF), site(100, HET)], "sv": [deletion, site(100, HET)]}
    vcfs = [Vcf(write_vcf(tmp_path / f"{n}.vcf", rows, ["kid"])) for n, rows in files.items()]
    family = Family.alone("kid")
    calls = read_family(vcfs, family)
    assert calls.counts["alleles"] == len(calls.alleles) + len(calls.set_aside) == 4
    pair = only(candidates_of(calls, family), "compound_heterozygous")
    assert {pair["pos"], pair["partner_pos"]} == {100, 1000}
