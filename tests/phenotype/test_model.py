from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import varsleuth
from varsleuth.phenotype.indirect import Relatives
from varsleuth.phenotype.matches import caveats, term_matches
from varsleuth.phenotype.model import score_phenotype
from varsleuth.phenotype.weights import shipped_weights
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.ontology import Ontology

PFEIFFER = ["HP:0001156", "HP:0001363", "HP:0011304", "HP:0010055"]


def fit_of(data, disease, terms, excluded=()):
    return score_phenotype(data, terms, excluded).diseases.filter(disease=disease)["fit"][0]


def test_genes_are_ranked_with_their_best_disease(data):
    genes = varsleuth.rank_genes(hpo=PFEIFFER, data=data)
    assert genes.row(0)[:3] == (1, "FGFR2", 2263)
    assert genes["score"].is_sorted(descending=True)
    assert genes["gene_id"].is_unique().all()
    linked = data.view(Diseases).links
    assert genes.join(linked, on=["gene_id", "disease"]).height == linked["gene_id"].n_unique()


@settings(max_examples=15)
@given(st.lists(st.integers(0, 19_000), max_size=6), st.lists(st.integers(0, 19_000), max_size=3))
def test_scores_are_finite_and_normalised_in_any_order(data, present, absent):
    terms, excluded = (data.view(Ontology).ids(np.array(each, int)) for each in (present, absent))
    diseases, genes = score_phenotype(data, terms, excluded)
    assert diseases["disease"].equals(data.view(Diseases).links["disease"])
    assert np.isfinite(diseases.select("fit", "prior").to_numpy()).all()
    assert (diseases["fit"] + diseases["prior"]).exp().mean() == pytest.approx(1, abs=0.01)
    assert genes["indirect"].exp().mean() == pytest.approx(1, abs=1e-3)
    assert (1 / (1 + (-genes["score"]).exp())).sum() == pytest.approx(1, abs=1e-3)
    assert score_phenotype(data, terms[::-1] * 2, excluded[::-1]).genes.equals(genes)


def test_a_closer_term_fits_better(toy):
    closest_first = ["HP:0000202", "HP:0000200", "HP:0000301"]
    fits = [fit_of(toy, "OMIM:1", [term]) for term in closest_first]
    assert fits[0] > 0 > fits[2]
    assert fits == sorted(fits, reverse=True)


def test_an_unrelated_term_does_not_sink_the_disease(data):
    assert fit_of(data, "OMIM:101600", [*PFEIFFER, "HP:0000103"]) > 3


def test_lacking_a_typical_feature_lowers_the_disease(toy):
    def gap(*excluded):
        return np.subtract(
            *(fit_of(toy, d, ["HP:0000401"], excluded) for d in ("OMIM:2", "ORPHA:3"))
        )

    assert gap("HP:0000301") == pytest.approx(gap() - 0.5, abs=1e-4)
    assert gap("HP:0000300") == pytest.approx(gap("HP:0000301"))
    assert gap("HP:0000203") == pytest.approx(gap(), abs=1e-4)


def test_a_gene_whose_disease_has_no_phenotypes_is_neutral(toy):
    assert fit_of(toy, "ORPHA:4", ["HP:0000202"]) == 0


def test_mice_and_partners_speak_for_genes_with_no_disease(toy):
    weights = replace(shipped_weights(), indirect={"mouse+string": {"mouse": 0.7, "string": 1.3}})

    def indirect(term):
        genes = score_phenotype(toy, [term], weights=weights).genes.filter(
            pl.col("disease").is_null()
        )
        return dict(genes.select("gene_id", "indirect").iter_rows())

    eye, muscle = indirect("HP:0000202"), indirect("HP:0000401")
    assert eye[13] > muscle[13] + 0.3
    assert eye[1] - eye[2] > muscle[1] - muscle[2] + 0.1


def test_a_gene_is_not_its_own_relative():
    members = pl.DataFrame({"group": [0, 0, 0], "gene": [0, 1, 2], "weight": [1.0] * 3})
    relatives = Relatives(members, np.array([1.0, 1, 0, 0]))
    low, high = (relatives.log_ratios(np.array([own, 1.0, 0, 0])) for own in (1, 50))
    assert low == pytest.approx(0)
    assert (high > 1).tolist() == [False, True, True, False]


def test_mouse_terms_stand_for_human_ones(toy):
    as_human = score_phenotype(toy, ["HP:0000201"]).genes
    assert score_phenotype(toy, ["MP:0000022", "MP:0000040"], ["MP:0000030"]).genes.equals(as_human)
    counted, unmapped, excluded = caveats(toy, ["MP:0000022", "MP:0000040"], ["MP:0000030"])
    assert "counts as HP:0000201 (Cataract)" in counted
    assert "MP:0000040 maps to no HPO term" in unmapped
    assert "MP:0000030" in excluded


@pytest.mark.parametrize(
    ("disease", "terms", "excluded", "expected"),
    [
        ("OMIM:1", [201, 401], [], [("matched", 201, 202), ("unexplained", 401, None)]),
        ("OMIM:1", [203], [201], [("matched", 203, 203), ("contradicted", 201, 202)]),
        ("OMIM:2", [401], [203], [("matched", 401, 401), ("missing", None, 301)]),
    ],
)
def test_term_matches(toy, disease, terms, excluded, expected):
    ids = ([f"HP:{number:07}" for number in each] for each in (terms, excluded))
    found = term_matches(toy, *ids, disease)
    numbers = pl.col("term", "disease_term").str.slice(3).cast(int)
    assert found.select("status", numbers).rows() == expected


def test_command_reads_a_file_of_terms_and_writes_every_gene(cli, tmp_path):
    (tmp_path / "terms.txt").write_text("\n".join(PFEIFFER))
    result = cli("genes", "--hpo", tmp_path / "terms.txt", "--top", 2, "--out", tmp_path / "g.tsv")
    assert result.stdout.splitlines()[1].split()[:2] == ["1", "FGFR2"]
    assert len(result.output.splitlines()) == 3
    assert pl.read_csv(tmp_path / "g.tsv", separator="\t").height > 19_000


def test_general_terms_rank_with_a_note(cli):
    result = cli("genes", "--hpo", "HP:0000707")
    assert result.exit_code == 0
    assert "Add more specific terms" in result.stderr
    assert len(result.stdout.splitlines()) == 21


@pytest.mark.parametrize("text", ["", "[]", '{"format": 2}', '{"format": 1, "gates": 3}'])
def test_bad_weights_are_refused(cli, tmp_path, text):
    (tmp_path / "w.json").write_text(text)
    result = cli("genes", "--hpo", "HP:0001250", "--weights", tmp_path / "w.json")
    assert result.exit_code == 1
    assert "holds no phenotype weights" in result.stderr
