"""The patient's terms, however they are given."""

import json
import lzma
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from varsleuth.errors import DataError, InputError
from varsleuth.inputs.case import read_case, terms_or_file
from varsleuth.inputs.limits import MAX_DOCUMENT_BYTES, MAX_TERMS
from varsleuth.inputs.pedigree import Person
from varsleuth.inputs.terms import TermReader
from varsleuth.reference.ontology import Ontology

SEIZURE, MICROCEPHALY, ATAXIA = "HP:0001250", "HP:0000252", "HP:0001251"
BOTH = (SEIZURE, MICROCEPHALY)
PACKET = {
    "subject": {
        "id": "007",
        "sex": "FEMALE",
        "timeAtLastEncounter": {"age": {"iso8601duration": "P4Y6M"}},
    },
    "phenotypicFeatures": [
        {"type": {"id": SEIZURE}, "onset": {"age": {"iso8601duration": "P3M"}}},
        {"type": {"id": MICROCEPHALY, "label": "Small head"}, "excluded": False},
        {"type": {"id": ATAXIA}, "excluded": True},
    ],
}
PACKET_YAML = f"""\
subject:
  id: 007
  sex: FEMALE
  time_at_last_encounter: {{age: {{iso8601duration: P4Y6M}}}}
phenotypic_features:
  - type: {{id: "{SEIZURE}"}}
    onset: {{age: {{iso8601duration: P3M}}}}
  - type:
      id: {MICROCEPHALY}
    onset: null
  - type: {{id: "{ATAXIA}"}}
    negated: true
"""


@pytest.mark.parametrize(
    "typed",
    [
        "HP:0001250,HP:0000252",
        "hp:0001250; HP_0000252;",
        "HP:0001250 HP0000252 HP:0001250",
        "HP: 0001250 and HP:0000252",
        "http://purl.obolibrary.org/obo/HP_0001250|HP:0000252",
        "['HP:0001250', 'HP:0000252']",
        "HP:0001250 (Seizure), HP:0000252 (Microcephaly)",
        "Seizures (HP:0001250); Microcephaly [HP:0000252]",
        "HP:0001250 - Krampfanfall\n\nHP:0000252\tMikrozephalie",
        "1. seizures\n2. MICROCEPHALY",
        "HP:0001250, microcephaly",
        "HP:0001250#Seizure,HP:0000252 # was HP:0001251",
        ["Seizure", "HP:0000252"],
    ],
)
def test_terms_as_people_type_them(data, typed):
    assert read_case(data, hpo=typed).terms == BOTH


def test_a_label_may_hold_commas(data):
    case = read_case(data, hpo="Seizure, Intellectual disability, severe, Ataxia")
    assert case.terms == (SEIZURE, "HP:0010864", ATAXIA)


@given(st.data())
def test_any_terms_label_reads_as_that_term(data, draw):
    terms = data.view(Ontology).terms.filter("phenotype")
    term, label = terms.select("id", "label").row(draw.draw(st.integers(0, len(terms) - 1)))
    assert read_case(data, hpo=f"{label} ({term})").terms == (term,)
    assert read_case(data, hpo=label.upper()).terms == (term,)


def test_an_obsolete_id_is_replaced_with_a_note(data):
    case = read_case(data, hpo="HP:0001275")
    assert case.terms == (SEIZURE,)
    assert case.notes == ("HP:0001275 is obsolete, and was replaced by HP:0001250 (Seizure).",)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("HP:1001250", r"HP:1001250 is not in HPO release \d{4}-.*Did you mean"),
        ("HP:000125", "does not have 7 digits"),
        ("Microcefaly", r"Did you mean HP:0000252 \(Microcephaly\)"),
        ("HP:0001250, Microcefaly", "Did you mean HP:0000252"),
        ("0001250", "Did you mean HP:0001250"),
        ("ASD", "synonym of .* and "),
        ("HP:0001250 Microcephaly", "is labelled 'Microcephaly'"),
        ("no seizures", "--exclude-hpo"),
        ("NOT HP:0001250", "--exclude-hpo"),
        ("HP:0001250,absent", "--exclude-hpo"),
        ("HP:0000252 -HP:0001250", "--exclude-hpo"),
        ("", "No phenotype"),
        ("HP:0000006", "No phenotype"),
        ("HP:0001250," * (MAX_TERMS + 1), "which is the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_is_named(data, typed, message):
    with pytest.raises(InputError, match=message):
        read_case(data, hpo=typed)


def test_all_problems_come_at_once(data, tmp_path):
    with pytest.raises(InputError) as raised:
        read_case(
            data, hpo="HP:9999999, Xyz", excluded="Qqq", case=tmp_path, disease="OMIM:1", sex="x"
        )
    assert len(raised.value.problems) == 6


def test_mouse_terms_name_the_data_that_they_need(data):
    with pytest.raises(DataError, match="varsleuth data fetch mouse"):
        read_case(data, hpo="MP:0001262")


def test_a_mouse_id_may_have_a_label_that_hpo_also_has(data, monkeypatch):
    mouse = SimpleNamespace(
        current=lambda term: term,
        label=lambda term: "seizures",
        by_name=lambda name: ["MP:0002064"] if name == "seizures" else [],
        ancestors=lambda term: {term},
        is_phenotype=lambda term: True,
    )
    monkeypatch.setattr(TermReader, "ontology", lambda self, term: mouse)
    assert read_case(data, hpo="mp_0002064 (seizures)").terms == ("MP:0002064",)


def test_what_is_no_abnormality_or_contradicts_is_left_out_with_a_note(data):
    case = read_case(data, hpo="HP:0002373,HP:0000006", excluded=[SEIZURE, ATAXIA])
    assert (case.terms, case.excluded) == (("HP:0002373",), (ATAXIA,))
    assert len(case.notes) == 2


@pytest.mark.parametrize("disease", ["OMIM:101600", "mim 101600", "#101600"])
def test_a_disease_stands_for_its_terms_less_the_absent_ones(data, disease):
    case = read_case(data, disease=disease, excluded="Strabismus")
    assert "HP:0000316" in case.terms
    assert case.excluded == ("HP:0000486",)


@pytest.mark.parametrize(
    "content", [json.dumps(PACKET), json.dumps({"proband": PACKET}), "\ufeff" + PACKET_YAML]
)
def test_phenopackets(data, saved, content):
    case = read_case(data, case=saved(content))
    assert (case.terms, case.excluded, case.sex, case.subject) == (BOTH, (ATAXIA,), "female", "007")
    assert (case.age_years, case.onset_years) == (4.5, 0.25)


def test_a_family_brings_its_pedigree(data, saved):
    persons = [{"individualId": "007", "maternalId": "mum", "affectedStatus": "AFFECTED"}]
    family = {"id": "F", "proband": PACKET, "pedigree": {"persons": persons}}
    case = read_case(data, case=saved(json.dumps(family)))
    assert case.people == (Person("F", "007", None, "mum", None, True),)


def test_two_sexes_are_refused(data, saved):
    with pytest.raises(InputError, match="both female and male"):
        read_case(data, case=saved(json.dumps(PACKET)), sex="M")


def test_an_id_newer_than_the_ontology_falls_back_on_its_label(data, saved):
    packet = {"phenotypicFeatures": [{"type": {"id": "HP:9999999", "label": "Seizures"}}]}
    case = read_case(data, case=saved(json.dumps(packet)))
    assert case.terms == (SEIZURE,)
    assert "HP:9999999 is not in release" in case.notes[0]


def test_phenotips_respects_observed(data, saved):
    patient = {
        "external_id": "P1",
        "sex": "M",
        "features": [
            {"id": SEIZURE, "observed": "yes"},
            {"id": MICROCEPHALY},
            {"id": ATAXIA, "observed": "no"},
            {"id": "HP:0000486", "observed": "na"},
        ],
        "nonstandard_features": [{"label": "odd gait", "observed": "yes"}],
    }
    case = read_case(data, case=saved(json.dumps([patient])))
    assert (case.terms, case.excluded, case.sex, case.subject) == (BOTH, (ATAXIA,), "male", "P1")
    assert "odd gait" in case.notes[0]


@pytest.mark.parametrize(
    ("content", "excluded"),
    [
        ("HP:0001250\r\n\r\nHP:0000252\r\n", ()),
        ("Terms of my patient\n# from clinic\nHP:0001250 # at 2\nMicrocephaly", ()),
        ("Seizure\nMicrocephaly\n".encode("utf-16"), ()),
        ('["HP:0001250", "HP:0000252"]', ()),
        ("Phenotype\nSeizure\nMicrocephaly\n", ()),
        ("HPO ID,Label,Onset\nHP:0001250,Fits,2019\n,Microcephaly,\n", ()),
        ("hpo;observed\nHP:0001250;yes\nHP:0000252;\nHP:0001251;No\n", (ATAXIA,)),
        ("id\texcluded\nHP:0001250\tno\nHP:0000252\tFALSE\nHP:0001251\tTRUE\n", (ATAXIA,)),
    ],
)
def test_term_files(data, saved, content, excluded):
    case = read_case(data, hpo=saved(content))
    assert (case.terms, case.excluded) == (BOTH, excluded)


def test_text_is_never_taken_for_a_file(data, saved):
    path = saved(SEIZURE)
    assert read_case(data, hpo=terms_or_file(str(path))).terms == (SEIZURE,)
    with pytest.raises(InputError, match="not an id"):
        read_case(data, hpo=str(path))


ALIAS_BOMB = "features: &a0 [x, x]\n" + "".join(
    f"k{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 20)
)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"subject": ', "not valid JSON.*line 1"),
        ("subject: [", "not valid YAML"),
        ('{"phenotypicFeatures": {"a": 1}}', "phenotypicFeatures must be a list"),
        ('{"phenotypicFeatures": [{"type": {}}]}', r"phenotypicFeatures\[0\].type has no id"),
        ('[{"features": []}, {"features": []}]', "holds 2 patients"),
        ("patient,hpo\na,HP:0001250\nb,HP:0000252", "holds 2 patients"),
        ("HP:0001250\nAbsent:\nHP:0000252", "line 2: .*--exclude-hpo"),
        ('{"a":' * 100 + "1" + "}" * 100, "levels deep"),
        ("[" * 100_000, "levels deep"),
        ("features: " + "[" * 100_000, "levels deep|nesting depth"),
        (ALIAS_BOMB, "values, which is the limit"),
        (lzma.compress(b" " * (MAX_DOCUMENT_BYTES + 1), preset=0), "MiB, the limit"),
        (b"\x89PNG\0\0", "not a text file"),
    ],
    ids=range(13),
)
def test_a_broken_or_hostile_case_file_is_refused(data, saved, content, message):
    with pytest.raises(InputError, match=message):
        read_case(data, case=saved(content))


def test_the_real_pfeiffer_phenopackets_agree(data, shared):
    cases = [read_case(data, case=path) for path in (shared / "exomes").glob("*.phenopacket.*")]
    assert cases[0] == cases[1]
    assert (len(cases[0].terms), cases[0].sex, cases[0].subject) == (6, "male", "manuel")


@pytest.mark.parametrize("separator", [", ", "; "])
def test_a_label_before_another_terms_id_is_a_term_of_its_own(data, separator):
    case = read_case(data, hpo=separator.join(["Macrocephaly", "HP:0002007"]))
    assert set(case.terms) == {"HP:0000256", "HP:0002007"}
