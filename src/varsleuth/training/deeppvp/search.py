"""The paper's search for a network's shape, by tree-structured Parzen estimators."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import optuna
from numpy.typing import NDArray

from varsleuth.training.deeppvp.examples import Examples
from varsleuth.training.deeppvp.learners import Shape, fit_network
from varsleuth.training.folds import FOLDS

_LAYERS = (2, 3, 4)
_UNITS = (32, 64, 67, 128, 134, 201, 256, 512)
_BATCHES = (2500, 5000, 10000, 15000, 20000)
#: This share of the trials is drawn at random, before the estimators take over.
_RANDOM_SHARE = 0.4


@dataclass(frozen=True)
class Search:
    """The trials on each inner split, their epochs, and the share of the rows that they use.

    Batches shrink with the share, so that an epoch keeps its number of steps.
    """

    trials: int
    epochs: int
    share: float


SEARCHES = {"quick": Search(5, 10, 0.1), "full": Search(50, 50, 1.0)}


def disease_folds(examples: Examples, seed: int) -> Iterator[NDArray[np.bool_]]:
    """Yield the rows of each fold. No disease is in two."""
    diseases, place = np.unique(examples.diseases, return_inverse=True)
    folds = np.random.default_rng(seed).permutation(len(diseases))[place] % FOLDS
    return (folds == fold for fold in range(FOLDS))


def inner_winners(examples: Examples, search: Search, seed: int) -> list[tuple[Shape, float]]:
    """Return the best shape on each split of `examples`, and its loss."""
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sample = examples[np.random.default_rng(seed).random(len(examples)) < search.share]
    return [
        _best(sample[~held], sample[held], search, seed) for held in disease_folds(sample, seed)
    ]


def elected(winners: Sequence[tuple[Shape, float]]) -> Shape:
    """Return the shape that won most often, or among such the one with the lowest loss."""
    return Counter(shape for shape, _ in sorted(winners, key=lambda won: won[1])).most_common()[0][
        0
    ]


def _best(train: Examples, test: Examples, search: Search, seed: int) -> tuple[Shape, float]:
    def loss(trial: optuna.Trial) -> float:
        shape = _suggest(trial)
        scaled = replace(shape, batch=round(shape.batch * search.share))
        odds = fit_network(train, scaled, search.epochs, seed).log_odds(test.features)
        return float(np.logaddexp(0, np.where(test.labels, -odds, odds)).mean())

    startup = round(_RANDOM_SHARE * search.trials)
    study = optuna.create_study(
        sampler=optuna.samplers.TPESampler(n_startup_trials=startup, seed=seed)
    )
    study.optimize(loss, n_trials=search.trials)
    return _suggest(study.best_trial), study.best_value


def _suggest(trial: optuna.trial.BaseTrial) -> Shape:
    layers = range(trial.suggest_categorical("layers", _LAYERS))
    units = tuple(trial.suggest_categorical(f"units_{layer}", _UNITS) for layer in layers)
    return Shape(units, trial.suggest_categorical("batch", _BATCHES))
