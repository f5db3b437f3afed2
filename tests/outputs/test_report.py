import re
from html import unescape

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import varsleuth
from tests.builders import record, write_vcf
from tests.evidence import info_lines
from varsleuth.api.demo import TERMS, write_demo_vcf
from varsleuth.outputs.report.disclosure import PREDICTIVE_GENES
from varsleuth.outputs.report.drawings import pedigree, waterfall
from varsleuth.outputs.report.render import render_report
from varsleuth.reference.genes import Genes

REF, HET, HOM = "0/0:40,0", "0/1:20,20", "1/1:0,40"
FGFR3, BRCA2 = ("4", 1804392, "G", "A"), ("13", 32394814, "C", "T")
CFTR, OTHER_CFTR = ("7", 117587778, "G", "T"), ("7", 117642566, "G", "A")
CYSTIC_FIBROSIS = ["Elevated sweat chloride", "Meconium ileus", "Bronchiectasis"]


@pytest.fixture
def report(tmp_path, data):
    """Rank some (site, *genotypes), and return the result and its report."""

    def make(calls, hpo=tuple(TERMS), samples=("kid",), **options):
        records = [record(*site, *cells, info="gnomAD_AF=0") for site, *cells in calls]
        vcf = write_vcf(tmp_path / "a.vcf", records, samples, meta=info_lines("gnomAD_AF"))
        result = varsleuth.rank(vcf, hpo, data=data, **options)
        return result, render_report(result, data)

    return make


@pytest.fixture
def ped(tmp_path):
    path = tmp_path / "trio.ped"
    path.write_text("f kid adam eve 1 2\nf adam 0 0 1 1\nf eve 0 0 2 1\n")
    return path


def words(html):
    return " ".join(unescape(re.sub(r"(?s)<(style|script).*?</\1>|<[^>]*>", " ", html)).split())


def test_it_gives_the_verdict_and_then_the_reasons(report):
    result, html = report([(FGFR3, HET)], excluded=["Depressed nasal bridge"])
    text = words(html)
    in_order = ["FGFR3", "Coverage", "How the evidence", "Macrocephaly matched", "p.Gly380Arg"]
    places = [text.index(part) for part in [*in_order, "ACMG", "Further down", "Versions"]]
    assert places == sorted(places)
    assert "Absent: Depressed nasal bridge contradicted" in text
    assert "varsleuth data fetch clinvar --build GRCh38" in text
    assert "20 of 40 reads" in text
    assert f"Score {result.genes['score'][0]:+.1f}".replace("-", "\N{MINUS SIGN}") in text
    assert "Transmembrane, 376\N{EN DASH}396" in text
    assert "gnomad.broadinstitute.org/variant/4-1804392-G-A?dataset=gnomad_r4" in html


@pytest.mark.parametrize("model", ["default", "exomiser-recipe"])
def test_it_volunteers_no_secondary_finding_or_carrier_state(report, model):
    result, html = report([(FGFR3, HET), (BRCA2, HET), (CFTR, HET)], model=model)
    assert {"BRCA2", "CFTR"} <= set(result.genes["gene"])
    assert "FGFR3" in html
    assert not re.search("BRCA2|CFTR|32394814|117587778|gene-675|Fanconi|ystic fibrosis", html)
    assert "Not named here" in html


def test_a_verdict_does_not_name_a_secondary_finding(report):
    result, html = report([(BRCA2, HET)], prior=0.999999)
    assert result.summary["verdict"]["gene"] == "BRCA2"
    assert "BRCA2" not in html
    assert "Not named here: rank 1 of genes.tsv" in words(html)


@pytest.mark.parametrize(
    ("site", "hpo", "gene"),
    [(BRCA2, ["Breast carcinoma", "Ovarian neoplasm"], "BRCA2"), (CFTR, CYSTIC_FIBROSIS, "CFTR")],
)
def test_the_same_alleles_are_named_when_the_phenotype_points_to_them(report, site, hpo, gene):
    assert gene in report([(site, HET)], hpo)[1]


def test_a_model_that_names_no_disease_is_shown_the_best_fitting_one(report):
    text = words(report([(FGFR3, HET)], model="deeppvp")[1])
    assert re.search("FGFR3 (Hypo|A)chondroplasia", text)
    assert "does not split it into parts" in text


def test_a_highlighted_gene_is_always_named(report, tmp_path):
    (tmp_path / "genes.txt").write_text("BRCA2\n")
    assert "BRCA2" in report([(BRCA2, HET)], highlight=tmp_path / "genes.txt")[1]


def test_predictive_genes_go_by_their_current_symbols(data):
    assert set(PREDICTIVE_GENES) <= set(data.view(Genes).table["gene"])


def test_a_pair_shows_both_alleles_in_the_family(report, ped):
    calls = [(CFTR, HET, HET, REF), (OTHER_CFTR, HET, REF, HET)]
    text = words(report(calls, CYSTIC_FIBROSIS, ("kid", "adam", "eve"), ped=ped)[1])
    assert "adam 0/1 0/0 eve 0/0 0/1 kid 0/1 0/1" in text
    assert "compound heterozygous" in text


def test_a_false_father_is_neither_named_nor_spoken_of(report, ped, tmp_path, data):
    write_demo_vcf(tmp_path / "demo.vcf", data)
    lines = [line.split("\t") for line in (tmp_path / "demo.vcf").read_text().splitlines()]
    sites = [(cells[0], cells[1], cells[3], cells[4]) for cells in lines if cells[0][0] != "#"]
    copies = np.random.default_rng(0).integers(0, 2, (len(sites), 5))
    doses = copies @ [[1, 0, 0], [1, 0, 1], [0, 0, 1], [0, 1, 0], [0, 1, 0]]
    calls = [
        (site, *np.array([REF, HET, HOM])[row]) for site, row in zip(sites, doses, strict=True)
    ]
    result, html = report(calls, samples=("kid", "adam", "eve"), ped=ped)
    assert "adam" in result.quality["alarms"][0]
    assert "eve 0/" in words(html)
    assert not re.search(r"(?i)\badam\b|parentage|paternity|inconsistent", words(html))


def test_a_sample_name_stays_text(report):
    html = report([(FGFR3, HET)], samples=("<img/src=x>`'",))[1]
    assert "<img" not in html
    assert "&lt;img/src=x&gt;" in html


def test_a_deletion_and_an_empty_ranking_are_reported(tmp_path, data):
    deletion = record("4", 1790000, "N", "<DEL>", "0/1", info="SVTYPE=DEL;END=1810000")
    vcf = write_vcf(tmp_path / "a.vcf", [deletion])
    text = words(render_report(varsleuth.rank(vcf, list(TERMS), data=data), data))
    assert "4:1790000-1810000 DEL" in text
    nothing = varsleuth.rank(vcf, list(TERMS), inheritance="mitochondrial", data=data)
    text = words(render_report(nothing, data))
    assert "No candidate is left" in text
    assert "restricted by --inheritance mitochondrial" in text


@given(st.lists(st.floats(-50, 50), min_size=1, max_size=9))
def test_the_bars_are_to_one_scale_and_end_at_the_score(values):
    drawn = waterfall({f"evidence_{n}": value for n, value in enumerate(values)})
    moved = sum(np.sign(step.value) * step.width for step in drawn.steps)
    assert drawn.even + moved == pytest.approx(drawn.end)
    assert all(0 < step.left <= step.left + step.width < 100 for step in drawn.steps)
    longest = max(drawn.steps, key=lambda step: step.width)
    for step in drawn.steps:
        assert step.width * abs(longest.value) == pytest.approx(
            longest.width * abs(step.value), abs=1e-6
        )


def test_a_half_sibling_is_not_drawn_as_a_full_one():
    def member(name, father=None, mother=None):
        return {"id": name, "father": father, "mother": mother, "sequenced": True}

    family = [member("kid", "a", "b"), member("full", "a", "b"), member("half", "c", "b")]
    assert [child["id"] for child in pedigree(family).children] == ["kid", "full"]
