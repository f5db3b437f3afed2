import itertools
import json

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import varsleuth
from varsleuth import InputError
from varsleuth.pathogenicity.amazonforest import PREDICTORS
from varsleuth.pathogenicity.runs import read_run

COLUMNS = [predictor.column for predictor in PREDICTORS]


def calls(*rows):
    return pl.DataFrame(list(map(list, rows)), COLUMNS, orient="row")


def test_harmless_calls_score_low_and_damaging_ones_high():
    low, high = varsleuth.score_calls(calls("TNNNNBBT", "DUHDDDDD"))
    assert low < 0.05 < 0.95 < high


def test_lrt_d_is_the_training_tables_u():
    d, u, n = varsleuth.score_calls(calls("TDMDDPPD", "TUMDDPPD", "TNMDDPPD"))
    assert d == u > n


def test_letter_case_and_dbnsfp_names_do_not_matter():
    renamed = calls("tdmddppd").rename({p.column: f"{p.name.upper()}_pred" for p in PREDICTORS})
    assert varsleuth.score_calls(renamed).equals(varsleuth.score_calls(calls("TDMDDPPD")))


def test_a_missing_call_gives_no_score():
    assert varsleuth.score_calls(calls("TD.DDPPD", "TDMDDPPD")).is_null().to_list() == [True, False]


def test_unknown_letters_and_absent_columns_are_named_together():
    with pytest.raises(InputError, match=r"(?s)MutaAss .* 'X' in row 2.*no column SIFT"):
        varsleuth.score_calls(calls("TDMDDPPD", "TDXDDPPD").drop("SIFT"))


def test_a_file_that_is_no_forest_is_refused(tmp_path):
    (tmp_path / "f.npy").write_text("trees")
    with pytest.raises(InputError, match="not a forest"):
        varsleuth.score_calls(calls("TDMDDPPD"), tmp_path / "f.npy")


def test_it_agrees_with_the_authors_labels(shared):
    table = pl.read_csv(shared / "variants/scored/amazonforest_clinvar_train.csv.gz")
    assert roc_auc_score(table["CLNSIG"], varsleuth.score_calls(table)) > 0.935


def test_the_study_finds_the_one_call_that_matters(cli, tmp_path):
    every = calls(*itertools.product(*(predictor.letters for predictor in PREDICTORS)))
    table = every.sample(120, seed=0).with_columns(
        CLNSIG=pl.col("PROVEAN").replace({"D": "Likely_pathogenic", "N": "Benign"})
    )
    table.write_csv(tmp_path / "calls.csv", separator=";")
    out = tmp_path / "study"
    result = cli("train", "amazonforest", tmp_path / "calls.csv", "--out", out, "--trees", 10)
    assert "Gini importance: PROVEAN" in result.output
    assert json.loads((out / "summary.json").read_text())["svm"]["auc"] == 1
    assert pl.read_csv(out / "forests.tsv", separator="\t").shape[0] == 4 * 4
    assert read_run(out / "amazonforest.metrics.json")["evaluations"][0]["auc"] > 0.8
    scores = varsleuth.score_calls(every, out / "amazonforest.npy").to_numpy()
    assert np.mean((scores > 0.5) == (every["PROVEAN"] == "D").to_numpy()) > 0.9
    assert (out / "tuning.png").read_bytes().startswith(b"\x89PNG")


def test_too_few_examples_are_refused(cli, tmp_path):
    calls("TDMDDPPD").with_columns(CLNSIG=2).write_csv(tmp_path / "calls.csv")
    result = cli("train", "amazonforest", tmp_path / "calls.csv", "--out", tmp_path / "study")
    assert "0 benign and 1 pathogenic" in result.output
    assert not (tmp_path / "study").exists()
