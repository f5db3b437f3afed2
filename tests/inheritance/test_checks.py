import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from tests.inheritance.kin import candidates_of, trio
from varsleuth.genome import X, Y
from varsleuth.inheritance.checks import check_samples
from varsleuth.inheritance.family import Family
from varsleuth.inheritance.homozygosity import find_runs, homozygous_share
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.inputs.vcf.schema import ALLELES, GENOTYPES, Calls

CONTIG = np.repeat([1, 2, 3, X], 1000)
POS = np.tile(np.arange(1000) * 100_000 + 3_000_000, 4)
ON_X = CONTIG == X


@pytest.fixture
def haplotypes():
    """Those of a father, a mother and a stranger, two each."""
    random = np.random.default_rng(1)
    return (random.random((6, len(POS))) < random.uniform(0.1, 0.7, len(POS))).astype(int)


def male(paternal, maternal):
    return np.where(ON_X, 2 * maternal, paternal + maternal)


@pytest.fixture
def doses(haplotypes):
    h = haplotypes
    return {"kid": male(h[0], h[2]), "dad": male(h[0], h[1]), "mum": h[2] + h[3]}


def calls_from(doses, contig=CONTIG):
    sites = pl.DataFrame({"contig": contig, "pos": POS, "end": POS, "vcf_pos": POS})
    sites = sites.with_row_index("allele_id").with_columns(
        ref=pl.lit("A"), alt=pl.lit("G"), kind=pl.lit("small"), passed=True, qual=50
    )
    rows = [
        sites.select("allele_id", sample=pl.lit(name), copies=dose, ploidy=2, partial=False)
        for name, dose in doses.items()
    ]
    alleles, genotypes = (
        pl.concat([schema.to_frame(), *frames], how="diagonal_relaxed").cast(schema)
        for schema, frames in ((ALLELES, [sites]), (GENOTYPES, rows))
    )
    return Calls(alleles, genotypes, pl.DataFrame(), {})


def check(doses, family=None, **more):
    calls = calls_from(doses, **more)
    return check_samples(calls.alleles, calls.genotypes, family or trio(), "GRCh38")


def test_a_true_trio_raises_no_alarm(doses):
    checks = check(doses)
    assert checks.alarms == checks.notes == []
    assert checks.family == replace(trio(), parents_confirmed=True)


def test_a_wrong_father_gives_no_de_novo_and_no_hint_in_the_report(doses, haplotypes):
    doses["dad"] = male(*haplotypes[4:])
    checks, calls = check(doses), calls_from(doses)
    assert checks.family.samples == ["kid", "mum"] and not checks.family.parents_confirmed
    assert "dad" in checks.alarms[0] and checks.notes == []
    assert json.loads(json.dumps(checks.as_dict()))["parentage"][0]["verdict"] == "inconsistent"
    assert candidates_of(calls, trio())["de_novo"].sum() > 100
    found = candidates_of(calls, checks.family)
    assert not found["de_novo"].any()
    assert not found["flags"].list.join(" ").str.contains("father|de novo").any()


@pytest.mark.parametrize(("copied", "kept"), [("kid", ["kid", "mum"]), ("mum", ["kid", "mum"])])
def test_a_sample_given_twice_is_not_a_father(doses, copied, kept):
    assert check(doses | {"dad": doses[copied]}).family.samples == kept


def test_parents_with_each_other_s_names_are_put_right(doses):
    checks = check(doses | {"dad": doses["mum"], "mum": doses["dad"]})
    assert (checks.family.patient.father, checks.family.patient.mother) == ("mum", "dad")
    assert len(checks.alarms) == 2 and checks.notes == []


@pytest.mark.parametrize(
    ("last", "second_copy", "cause"),
    [(10e6, 2, "deletion"), (200e6, 2, "isodisomy"), (200e6, 3, "heterodisomy")],
)
def test_a_deletion_or_disomy_is_not_a_wrong_parent(doses, haplotypes, last, second_copy, cause):
    inside = (CONTIG == 2) & (last > POS)
    doses["kid"][inside] = (haplotypes[2] + haplotypes[second_copy])[inside]
    checks = check(doses)
    (note,) = checks.notes
    assert note.startswith("2:") and cause in note
    assert checks.alarms == [] and checks.family.parents_confirmed


def test_one_chromosome_tells_a_disomy_from_a_stranger_by_the_other_parent(doses, haplotypes):
    alone = np.where(ON_X, X, 22)
    assert check(doses | {"kid": male(haplotypes[2], haplotypes[2])}, contig=alone).alarms == []
    assert check(doses | {"dad": male(*haplotypes[4:])}, contig=alone).alarms


def test_a_stranger_is_not_a_sibling(doses, haplotypes):
    h, contig = haplotypes, np.where(ON_X, X, np.arange(len(POS)) // 150 + 1)
    family = trio(siblings=[True])
    father, mother, sibling = family.relatives
    unseen = [replace(parent, sequenced=False) for parent in (father, mother)]
    family = replace(family, relatives=(*unseen, sibling))
    brother = male(np.where(contig % 2, h[0], h[1]), np.where(contig % 4 < 2, h[2], h[3]))
    assert check(doses | {"sib0": brother}, family, contig=contig).family == family
    checks = check(doses | {"sib0": male(*h[4:])}, family, contig=contig)
    assert checks.family.samples == ["kid"] and "sib0" in checks.alarms[0]


def test_sex_is_inferred_and_a_contradicted_one_becomes_unknown(doses):
    assert check(doses, Family.alone("kid")).family.sex == "male"
    assert check(doses, Family.alone("mum")).family.sex == "female"
    wrong = check(doses, Family.alone("kid", "female"))
    assert wrong.family.sex is None and wrong.alarms and "given as female" in wrong.notes[0]


def test_few_sites_decide_nothing(doses):
    checks = check(doses, trio("female"), contig=np.where(POS < 4e6, CONTIG, 0))
    assert checks.alarms == [] and checks.family == trio("female")


def test_clustered_heterozygous_calls_do_not_make_a_man_a_woman(doses):
    doses["kid"][ON_X & (POS < 9e6)] = 1
    assert check(doses, Family.alone("kid")).family.sex == "male"


def test_two_x_beside_a_y_leave_the_stated_sex(doses):
    contig = np.where(CONTIG == 3, Y, CONTIG)
    checks = check(doses, Family.alone("mum", "male"), contig=contig)
    assert checks.family.sex == "male" and checks.alarms == []


def test_a_run_of_homozygosity_survives_a_stray_call(doses, haplotypes):
    inside = (CONTIG == 2) & (POS > 20e6) & (POS < 50e6)
    doses["kid"][inside] = 2 * haplotypes[0][inside]
    doses["kid"][inside & (POS == 35e6)] = 1
    calls = calls_from(doses)
    runs = find_runs(calls.alleles, calls.genotypes, "kid")
    ((contig, start, end, _, _),) = runs.rows()
    assert (contig, start, end) == pytest.approx((2, 20e6, 50e6), rel=0.1)
    assert homozygous_share(runs, "GRCh38") == pytest.approx(0.01, abs=0.002)
    assert find_runs(calls.alleles, calls.genotypes, "mum").is_empty()


def test_a_real_man_with_many_heterozygous_calls_on_x(shared):
    calls = Vcf(shared / "exomes/corpas_pfeiffer.grch37.vcf.gz").read(["manuel"])
    checks = check_samples(calls.alleles, calls.genotypes, Family.alone("manuel"), "GRCh37")
    assert checks.family.sex == "male"
