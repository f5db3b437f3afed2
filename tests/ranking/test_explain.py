import json

import pytest

import varsleuth
from tests.builders import write_vcf
from tests.ranking import patients as p
from tests.ranking.patients import call
from varsleuth import InputError


@pytest.fixture(scope="module")
def folder(tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("result")
    records = [
        call(p.FGFR3, id="rs28931614"),
        call(p.INTERGENIC),
        call(p.CFTR_G551D, "0/0"),
        call(("7", 117520000, "A", "G")),
    ]
    vcf = write_vcf(folder / "in.vcf", records)
    varsleuth.write_result(varsleuth.rank(vcf, p.DWARFISM, data=data), folder, data)
    return folder


@pytest.mark.parametrize(
    "query",
    [
        "fgfr3",
        "4:1804392",
        "chr4:1,804,392 G>A",
        "4-1804392-GG-AG",
        "4:1804000-1805000",
        "rs28931614",
        "FGFR3 c.1138G>A",
        "FGFR3:p.(Gly380Arg)",
    ],
)
def test_a_ranked_allele_is_found_however_it_is_named(folder, data, query):
    text = varsleuth.explain(folder, query, data)
    assert "rank 1: FGFR3" in text
    assert "phenotype" in text


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("13-56000000-G-T", "outside the exons"),
        ("7:117587806:G:A", "not in the genotype"),
        ("CFTR", "7:117520000 lies outside the exons"),
        ("BRCA1", "no allele in it"),
        ("1:5", "has no allele there"),
        ("4-1804392-G-C", "not in the input as written"),
    ],
)
def test_an_absence_has_its_reason(cli, folder, query, reason):
    assert reason in cli("explain", folder, query).output


def test_a_query_that_names_nothing_is_refused(folder, data):
    with pytest.raises(InputError, match="not a gene or a variant"):
        varsleuth.explain(folder, "what?", data)


def test_a_newer_result_format_names_both_versions(tmp_path):
    (tmp_path / "result.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match=r"format 99.*format 1"):
        varsleuth.read_result(tmp_path)
