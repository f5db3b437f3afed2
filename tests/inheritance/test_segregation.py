import itertools
from dataclasses import replace

import numpy as np
import pytest

from tests.builders import record
from tests.inheritance.kin import HET, HOM, ON_X, REF, only, trio
from varsleuth.inheritance.family import Family, Member
from varsleuth.inheritance.likelihood import likelihood
from varsleuth.inheritance.models import MALES_SPARED, MATERNALLY_EXPRESSED, PATERNALLY_EXPRESSED
from varsleuth.inheritance.schema import Flag
from varsleuth.reference.genes import Genes

PAIR = "compound_heterozygous"


def site(*calls, pos=100, chrom="1", **more):
    return record(chrom, pos, "A", "G", *calls, **more)


def on_x(*calls):
    return site(*calls, chrom="X", pos=ON_X)


def test_elimination_equals_enumeration_in_a_looped_pedigree():
    members = (Member("a"), Member("b"), Member("c", father="a", mother="b"))
    members += (Member("d", father="a", mother="b"),)
    family = Family(Member("e", father="c", mother="d"), members)
    random = np.random.default_rng(0)
    founders, mutation = np.array([0.7, 0.3]), np.array([[0.9, 0.1], [0.0, 1.0]])
    evidence = {name: random.random((2, 2, 3)) for name in "ace"}
    expected = 0
    for state in itertools.product(itertools.product((0, 1), repeat=2), repeat=5):
        held, chance = dict(zip("abcde", state, strict=True)), 1.0
        for member in family.members:
            for own, parent in zip(held[member.id], (member.father, member.mother), strict=True):
                chance *= mutation[list(held[parent]), own].mean() if parent else founders[own]
        expected += chance * np.prod([seen[held[name]] for name, seen in evidence.items()], axis=0)
    found = likelihood(family, "autosome", founders[:, None], mutation[..., None], evidence)
    assert found == pytest.approx(expected)


def test_de_novo_is_weighed_by_depth_and_quality(find):
    def dominant(*calls, **more):
        return only(find(trio(), site(*calls, **more)), "dominant")

    sure = dominant(HET, REF, REF)
    assert sure["de_novo"] and sure["segregation"] > 4 and sure["flags"] == [Flag.DE_NOVO]
    for doubtful in (
        dominant(HET, "0/0:4,0:4:12", REF),
        dominant("0/1:9,2:11:15", REF, REF),
        dominant(HET, REF, REF, filter="LowQD"),
    ):
        assert not doubtful["de_novo"] and Flag.POSSIBLY_DE_NOVO in doubtful["flags"]
        assert 0 < doubtful["segregation"] < sure["segregation"] - 1


def test_each_of_many_de_novo_alleles_says_less(find):
    one, many = (
        find(trio(), *(site(HET, REF, REF, pos=100 * n + 1) for n in range(count)))
        for count in (1, 60)
    )
    assert (
        0 < only(many, "dominant", pos=1)["segregation"] < only(one, "dominant")["segregation"] - 2
    )


@pytest.mark.parametrize("missing", ["./.", "0/."])
def test_missing_parents_are_unknown(find, missing):
    found = find(trio(), site(HET, missing, missing), site(HET, missing, missing, pos=900))
    assert not found["de_novo"].any()
    assert found["segregation"].abs().max() < 0.5
    assert only(found, PAIR)["phase"] == "unknown"


def test_mosaics_stay(find):
    child = only(find(trio(), site("0/1:88,12:100:99", REF, REF)), "dominant")
    assert child["segregation"] > 2 and Flag.MOSAIC in child["flags"]
    for call in ("0/0:95,5:100:99", "0/1:90,10:100:60"):
        parent = only(find(trio(), site(HET, call, REF)), "dominant")
        assert parent["segregation"] > -1 and Flag.MOSAIC_PARENT in parent["flags"]
        assert Flag.HEALTHY_CARRIER not in parent["flags"] and not parent["de_novo"]


def test_a_transmitting_parent_counts_by_their_health(find):
    healthy = only(find(trio(), site(HET, HET, REF)), "dominant")
    assert -3 < healthy["segregation"] < -1
    assert healthy["flags"] == [Flag.PATERNAL, Flag.HEALTHY_CARRIER]
    ill = only(find(trio(father=True), site(HET, HET, REF)), "dominant")
    assert ill["segregation"] > 0 and ill["affected_carriers"] == 1
    wrong_side = only(find(trio(father=True), site(HET, REF, HET)), "dominant")
    assert wrong_side["segregation"] < -4 and Flag.NOT_SEGREGATING in wrong_side["flags"]


@pytest.mark.parametrize(
    ("gene_id", "expressed", "silent"),
    [
        (PATERNALLY_EXPRESSED["MAGEL2"], (HET, REF), (REF, HET)),
        (MATERNALLY_EXPRESSED["UBE3A"], (REF, HET), (HET, REF)),
    ],
)
def test_imprinting_explains_a_healthy_parent_on_one_side(find, gene_id, expressed, silent):
    right, wrong = (
        only(find(trio(), site(HET, *parents), gene_id=gene_id), "dominant")
        for parents in (expressed, silent)
    )
    assert right["segregation"] > -0.1 and wrong["segregation"] < -2.5
    assert Flag.IMPRINTED in right["flags"] and Flag.HEALTHY_CARRIER not in right["flags"]


def test_pcdh19_explains_a_healthy_father(find):
    call = on_x(HET, "1:0,30:30:99", REF)
    spared = only(find(trio("female"), call, gene_id=MALES_SPARED["PCDH19"]), "dominant")
    assert spared["segregation"] > -0.1 and Flag.HEALTHY_CARRIER not in spared["flags"]
    assert only(find(trio("female"), call), "dominant")["segregation"] < -3


def test_special_genes_have_their_ids(data):
    named = MATERNALLY_EXPRESSED | PATERNALLY_EXPRESSED | MALES_SPARED
    assert {symbol: data.view(Genes).resolve(symbol) for symbol in named} == named


@pytest.mark.parametrize(
    ("first", "second", "phase"),
    [
        ((HET, REF), (REF, HET), "trans"),
        ((HET, REF), (HET, REF), None),
        ((HET, REF), (REF, REF), "unknown"),
        ((HET, "./."), (REF, "./."), "trans"),
        ((HET, "./."), (HET, "./."), "unknown"),
    ],
)
def test_parents_phase_a_pair(find, first, second, phase):
    found = find(trio(), site(HET, *first), site(HET, *second, pos=900))
    assert found.filter(inheritance=PAIR)["phase"].to_list() == ([phase] if phase else [])


def test_a_de_novo_allele_may_be_half_of_a_pair(find):
    pair = only(find(trio(), site(HET, HET, REF), site(HET, REF, REF, pos=900)), PAIR)
    assert pair["de_novo"] and pair["segregation"] > -0.5


def test_parents_can_show_that_adjacent_calls_are_a_pair(find):
    found = find(trio(), site(HET, HET, REF), site(HET, REF, HET, pos=101))
    assert only(found, PAIR)["phase"] == "trans"


def test_every_affected_sibling_must_share_a_pair(find):
    def pair(*second):
        records = site(HET, HET, REF, HET, HET), site(HET, REF, HET, *second, pos=900)
        return only(find(trio(siblings=[True, True]), *records), PAIR)

    shared, broken = pair(HET, HET), pair(HET, REF)
    assert shared["segregation"] > 2 and shared["affected_carriers"] == 2
    assert broken["segregation"] < shared["segregation"] - 3
    assert Flag.NOT_SEGREGATING in broken["flags"] and Flag.NOT_SEGREGATING not in shared["flags"]


def test_a_homozygote_with_one_carrier_parent_stays(find):
    def homozygous(*parents):
        return only(find(trio(), site(HOM, *parents)), "homozygous")["segregation"]

    assert homozygous(HET, HET) == pytest.approx(0, abs=0.2)
    assert homozygous(HET, REF) > -0.5  # A deletion or a disomy.
    assert homozygous(HOM, HET) < -3


def test_a_boy_takes_his_x_from_his_mother(find):
    carried = only(find(trio(), on_x("1:0,30:30:99", "0:30,0:30:99", HET)), "x_linked")
    assert carried["flags"] == [Flag.MATERNAL] and carried["segregation"] > -0.6
    assert only(find(trio(), on_x(HOM, "./.", REF)), "x_linked")["de_novo"]
    assert only(find(trio(), on_x(HOM, HOM, HET)), "x_linked")["segregation"] < -3
    assert not only(find(trio(), on_x(HET, HET, REF)), "x_linked")["de_novo"]


def test_a_mother_with_less_heteroplasmy_is_expected_to_be_well(find):
    def mitochondrial(mother, father=REF):
        call = site("0/1:300,700:1000:99", father, mother, chrom="MT")
        return only(find(trio(), call), "mitochondrial")

    lower, equal = mitochondrial("0/1:850,150:1000:99"), mitochondrial("0/1:280,720:1000:99")
    assert lower["segregation"] > 0 > equal["segregation"] > -1.5
    assert lower["flags"] == [Flag.HETEROPLASMIC, Flag.MATERNAL]
    assert mitochondrial(REF, father=HOM)["de_novo"]


def test_a_duo_claims_no_de_novo(find):
    duo = Family(Member("kid", "male", True, mother="mum"), (Member("mum", "female", False),))
    absent, shared = (only(find(duo, site(HET, call)), "dominant") for call in (REF, HET))
    assert absent["flags"] == [] and absent["segregation"] > 0 > shared["segregation"]


def test_an_ill_parent_without_a_sample_favours_dominant(find):
    family = trio(father=True)
    family = replace(family, relatives=tuple(replace(m, sequenced=False) for m in family.relatives))
    found = find(family, site(HET), site(HOM, pos=900))
    assert only(found, "dominant")["segregation"] > only(found, "homozygous")["segregation"] + 1
