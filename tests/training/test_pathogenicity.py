import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss

from varsleuth.pathogenicity.additive import Category, evaluate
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
