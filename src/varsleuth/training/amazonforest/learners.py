"""The study's learners. Rows repeat, so each fits on distinct rows weighted by their counts."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from varsleuth.training.amazonforest.encodings import Matrix

FOLDS = 10


class Examples(NamedTuple):
    """Each variant's call pattern, and its label: 1 for pathogenic, 0 for benign."""

    patterns: NDArray[np.int64]
    labels: NDArray[np.int64]

    def fit(self, model: Any, encoded: Matrix, rows: NDArray[np.int64]) -> Any:
        """Fit a scikit-learn model on `rows`, which may repeat."""
        counts = np.bincount(2 * self.patterns[rows] + self.labels[rows])
        cells = np.flatnonzero(counts)
        return model.fit(encoded[cells // 2], cells % 2, sample_weight=counts[cells])


@dataclass
class Forest:
    """A forest's answer to each pattern, its Gini importances, and how it does out of bag."""

    trees: int
    answers: NDArray[np.float64]
    importance: NDArray[np.float64]
    out_of_bag: tuple[NDArray[np.int64], NDArray[np.float64]]
    auc: float
    error: float


def grow(
    examples: Examples, encoded: Matrix, features: int, sizes: Collection[int]
) -> Iterator[Forest]:
    """Grow a random forest with `features` tried at a split, and yield it at each of `sizes`."""
    random, count = np.random.default_rng(0), len(examples.labels)
    answers, importance = np.zeros(len(encoded)), np.zeros(encoded.shape[1])
    votes, voters = np.zeros(count), np.zeros(count)
    for size in range(1, max(sizes) + 1):
        bag = random.integers(count, size=count)
        tree = DecisionTreeClassifier(max_features=features, random_state=size)
        answer = examples.fit(tree, encoded, bag).predict_proba(encoded) @ tree.classes_
        answers += answer
        importance += tree.feature_importances_
        outside = np.bincount(bag, minlength=count) == 0
        votes += outside * answer[examples.patterns]
        voters += outside
        if size in sizes:
            judged = voters > 0
            labels, scores = examples.labels[judged], votes[judged] / voters[judged]
            auc, error = roc_auc_score(labels, scores), np.mean((scores > 0.5) != labels)
            yield Forest(
                size, answers / size, importance / size, (labels, scores), float(auc), float(error)
            )


def cross_validate(examples: Examples, encoded: Matrix, model: Any) -> list[float]:
    """Return a model's AUC in each of `FOLDS` folds."""
    aucs = []
    for train, test in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(*examples):
        examples.fit(model, encoded, train)
        if hasattr(model, "decision_function"):
            scores = model.decision_function(encoded)
        else:
            scores = model.predict_proba(encoded)[:, 1]
        aucs.append(float(roc_auc_score(examples.labels[test], scores[examples.patterns[test]])))
    return aucs
