import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss

import varsleuth
from varsleuth.annotate.consequence import annotate
from varsleuth.pathogenicity.additive import Category, evaluate
from varsleuth.pathogenicity.runs import read_run
from varsleuth.reference.transcripts import Transcripts
from varsleuth.training.pathogenicity.combiner import fit_combiner
from varsleuth.training.pathogenicity.cuts import RATIOS, find_cuts
from varsleuth.training.pathogenicity.logistic import fit_additive

COUNT = 4000


@pytest.fixture
def random():
    return np.random.default_rng(0)


def noisy_ratio(labels, spread, random):
    """A calibrated log likelihood ratio."""
    return (spread * random.normal(spread * (labels - 0.5))).astype(np.float32)


def test_an_additive_model_recovers_its_terms_without_its_own_fold(random):
    slope, level = random.normal(size=COUNT), random.integers(2, size=COUNT)
    labels, folds = random.binomial(1, expit(2 * slope - level)), np.arange(COUNT) % 5
    design = {"slope": slope, "level": Category(level, 2)}
    weights = fit_additive("m", design, labels, np.ones(COUNT), folds)
    assert evaluate(weights, "m", design, folds) == pytest.approx(2 * slope - level, abs=0.7)
    flipped = fit_additive("m", design, labels ^ (folds == 3), np.ones(COUNT), folds)
    unchanged = weights["m/slope"].ravel() == flipped["m/slope"].ravel()
    assert unchanged.tolist() == [False, False, False, True, False]


def test_the_combiner_counts_a_copy_once_and_presence_never(random):
    labels, folds = random.integers(2, size=COUNT), np.arange(COUNT) % 5
    builtin, score = noisy_ratio(labels, 1.5, random), noisy_ratio(labels, 2, random)
    mostly_in_pathogenic = random.random(COUNT) < 0.15 + 0.7 * labels
    noise = pl.Series(np.where(mostly_in_pathogenic, random.random(COUNT), np.nan)).fill_nan(None)
    scores = pl.DataFrame({"a": score, "copy": score, "noise": noise})
    combiner = fit_combiner(builtin, scores, labels, folds)

    def loss(*names):
        return log_loss(labels, expit(combiner.combine(builtin, scores.select(names), folds)))

    best = log_loss(labels, expit(builtin + score))
    assert loss("a") < best + 0.02 < loss()
    assert loss("a", "copy", "noise") < best + 0.02
    assert loss("noise") == pytest.approx(loss(), abs=0.02)


def test_cuts_are_just_past_the_true_ratios(random):
    labels = random.integers(2, size=60_000)
    cuts = find_cuts(noisy_ratio(labels, 3, random), labels, np.arange(len(labels)) % 500)
    odds = np.array([cuts["PP3"], cuts["BP4"]])
    margin = np.abs(np.log(odds / (1 - odds))) - np.log(RATIOS)
    assert (margin > -0.05).all() and (margin < 0.6).all()


def test_no_cut_is_earned_by_noise(random):
    cuts = find_cuts(random.normal(size=COUNT), random.integers(2, size=COUNT), np.arange(COUNT))
    assert cuts == {"PP3": [2] * 3, "BP4": [-1] * 3}


def test_retraining_replaces_the_shipped_models(cli, data, random, tmp_path):
    """Here, the alleles on even chromosomes are pathogenic, and only CADD can tell."""
    exons = data.view(Transcripts, "GRCh38").exons.filter("main", pl.col("contig") < 23)
    exons = exons.filter(pl.col("coding_end") - pl.col("coding_start") > 60).sample(150, seed=0)
    changes = [(30, "N", "NA"), (30, "N", "NAAA"), (-40, "A", "G")]
    changes += [(30, ref, alt) for ref in "ACGT" for alt in "ACGT" if ref != alt]
    rows = [
        (contig, start + step, ref, alt, 1 - contig % 2)
        for contig, start in exons["contig", "coding_start"].rows()
        for step, ref, alt in changes
    ]
    labels = pl.DataFrame(rows, ["chrom", "pos", "ref", "alt", "label"], orient="row")
    labels = labels.with_columns(score_cadd=30 * pl.col("label") + random.random(len(rows)))
    alleles = labels.with_row_index("allele_id").rename({"chrom": "contig"})
    conflicts = annotate(alleles, data, "GRCh38").filter("ref_conflict")["allele_id"]
    labels.filter(~pl.int_range(pl.len()).is_in(conflicts.to_list())).write_parquet(tmp_path / "l")

    pack = tmp_path / "pack"
    result = cli("train", "pathogenicity", "fit", tmp_path / "l", "--build", "38", "--out", pack)
    assert result.exit_code == 0, result.output
    aucs = {
        e["name"]: e["auc"] for e in read_run(pack / "allele-models.metrics.json")["evaluations"]
    }
    assert aucs["Built-in, missense"] < 0.7 < 0.95 < aucs["Meta-predictor, missense"]
    [retrained] = varsleuth.score("CFTR G542X", data=varsleuth.open_data(pack))["builtin"].unique()
    assert retrained < 0.9 < varsleuth.score("CFTR G542X", data=data)["builtin"][0]
