import numpy as np
import polars as pl
import pytest

import varsleuth
from tests.builders import record
from tests.evidence import info_lines
from tests.ranking import patients as p
from tests.ranking.patients import call
from varsleuth import InputError
from varsleuth.api.data import import_source
from varsleuth.ranking.deeppvp.classifiers import SHIPPED
from varsleuth.ranking.deeppvp.features import FEATURES, context_of, feature_matrix
from varsleuth.ranking.deeppvp.query import CLASSES, Query, disease_modes
from varsleuth.ranking.deeppvp.spans import with_span_scores

MODELS = pytest.mark.parametrize("model", ["deeppvp", "deeppvp-rf"])


def test_the_67_features_are_in_the_published_order():
    variants = pl.DataFrame(
        {
            "homozygous": [True, False],
            "stand_in": [20.0, 10.0],
            "cadd": [30.0, None],
            "gwava": [0.25, None],
            "dann": [None, 0.5],
            "similarity": [1.0, None],
        }
    )
    classes = np.array(CLASSES) == "MP:0000003"
    first, second = feature_matrix(variants, context_of(classes, "recessive")).tolist()
    shared = [*[0] * 17, 1, *[0] * 36, 0, 1, 0, 0]
    assert len(FEATURES) == 67
    assert first == pytest.approx([1, 25, 0.25, 0.9060, 1, *shared, 0, 0, 0, 1])
    assert second == pytest.approx([0, 10, 0.4662, 0.5, 0.7850, *shared, 1, 1, 1, 0])


def test_a_term_reaches_the_classes_above_it(data):
    autism = Query.of(data, ["HP:0000717"])
    assert np.array(CLASSES)[autism.classes].tolist() == ["HP:0000708"]


def test_a_disease_has_its_one_stated_mode(data):
    modes = disease_modes(data)
    found = [modes.get(f"OMIM:{number}") for number in (100800, 219700, 310200)]
    assert found == ["dominant", "recessive", "x_linked"]


@MODELS
@pytest.mark.parametrize(("terms", "gene"), [(p.DWARFISM, "FGFR3"), (p.CYSTIC_FIBROSIS, "CFTR")])
def test_the_phenotype_decides_among_rivals(ranked, model, terms, gene):
    result = ranked(p.mixed(), terms, model=model)
    assert result.genes["gene"][0] == gene
    assert any("built-in predictor stands in" in note for note in result.notes)


def test_rank_sets_common_alleles_aside_and_says_so(ranked):
    result = ranked(p.mixed(), p.DWARFISM, model="deeppvp")
    assert "HFE" not in result.genes["gene"]
    assert result.summary["counts"]["set_aside"] == {"model_filter": 1}


@MODELS
def test_under_recessive_a_pair_beats_a_lone_allele(ranked, model):
    pair, lone = (
        ranked(records, p.CYSTIC_FIBROSIS, model=model, inheritance="recessive").genes.row(
            0, named=True
        )
        for records in ([call(p.CFTR_DELETION), call(p.CFTR_G551D)], [call(p.CFTR_G551D)])
    )
    assert pair["inheritance"] == "compound_heterozygous"
    assert pair["score"] > lone["score"] + 1


@MODELS
def test_real_scores_in_the_vcf_move_the_score_their_way(ranked, model):
    def score(info):
        meta = info_lines("CADD_phred", "DANN_score")
        result = ranked([record(*p.FGFR3, "0/1", info=info)], p.DWARFISM, model=model, meta=meta)
        assert not any("stands in" in note for note in result.notes)
        return result.genes["score"][0]

    assert score("CADD_phred=33;DANN_score=0.999") > score("CADD_phred=0.1;DANN_score=0.2") + 1


def test_an_unlisted_indel_takes_the_highest_score_in_its_span(tmp_path):
    rows = ["100 A C 3", "101 C G 27", "101 C T 9", "102 G A 40", "200 AC A 11", "201 C G 35"]
    lines = ["##CADD GRCh38-v1.7", "#Chrom Pos Ref Alt PHRED", *(f"1 {row}" for row in rows)]
    (tmp_path / "cadd.tsv").write_text(
        "\n".join([lines[0], *(x.replace(" ", "\t") for x in lines[1:])])
    )
    import_source("cadd", [tmp_path / "cadd.tsv"], tmp_path)
    alleles = pl.DataFrame(
        [
            (100, "AC", "A", None),
            (200, "AC", "A", 11),
            (101, "C", "A", None),
            (900, "A", "AT", None),
        ],
        {"pos": pl.Int32, "ref": pl.String, "alt": pl.String, "score_cadd": pl.Float32},
        orient="row",
    ).with_columns(contig=pl.lit(1, pl.UInt8), kind=pl.lit("small"))
    data = varsleuth.open_data(tmp_path)
    found = with_span_scores(alleles.with_row_index("allele_id"), data, "GRCh38")
    assert found["score_cadd"].to_list() == [27, 11, None, None]


@pytest.mark.parametrize("name", ["deeppvp-rf.npz", "ranker.json", "amazonforest.npy"])
def test_another_models_weights_are_refused(ranked, name):
    with pytest.raises(InputError, match="holds no weights for --model deeppvp"):
        ranked([call(p.FGFR3)], p.DWARFISM, model="deeppvp", weights=SHIPPED / name)
