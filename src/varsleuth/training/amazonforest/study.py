"""Every experiment of the paper, written to one folder."""

import itertools
import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn.naive_bayes import BernoulliNB
from sklearn.svm import LinearSVC

from varsleuth.files import staged_folder
from varsleuth.pathogenicity.amazonforest import FOREST, PREDICTORS, SHAPE
from varsleuth.training.amazonforest import encodings, plots
from varsleuth.training.amazonforest.encodings import Matrix
from varsleuth.training.amazonforest.learners import Examples, Forest, cross_validate, grow
from varsleuth.training.metrics import evaluation, write_run

_SIZES = (50, 100, 200, 300, 400, 500, 600, 800, 1000)
_FINAL_FEATURES = 2


def run_study(examples: Examples, folder: Path, trees: int) -> dict[str, Any]:
    """Write the forest, the tables and the plots into `folder`, and return the summary."""
    sizes = sorted({min(size, trees) for size in _SIZES} | {trees})
    one_hot = encodings.one_hot()
    autoencoders, best = _tune_autoencoder(examples, sizes[0])
    encoded = {
        "label": encodings.label(),
        "one-hot": one_hot,
        "MCA": encodings.correspondence(examples.patterns),
        "autoencoder": best,
    }
    grid = pl.concat(_tune_forest(examples, *item, sizes) for item in encoded.items())
    [forest] = grow(examples, one_hot, _FINAL_FEATURES, [trees])
    summary = {
        "benign": int((examples.labels == 0).sum()),
        "pathogenic": int(examples.labels.sum()),
        "forest": _figures(forest),
        "naive_bayes": _spread(cross_validate(examples, one_hot, BernoulliNB())),
        "svm": _spread(cross_validate(examples, one_hot, LinearSVC())),
        "gini_importance": _importance(forest),
    }
    with staged_folder(folder) as stage:
        np.save(stage / FOREST.name, forest.answers.reshape(SHAPE).astype(np.float32))
        curves = [evaluation("AmazonForest, out of bag", *forest.out_of_bag)]
        write_run(stage, "amazonforest", examples.labels, curves, _importance(forest))
        (stage / "summary.json").write_text(json.dumps(summary, indent=1) + "\n")
        grid.write_csv(stage / "forests.tsv", separator="\t", float_precision=4)
        autoencoders.write_csv(stage / "autoencoders.tsv", separator="\t", float_precision=4)
        plots.call_distributions(examples).savefig(stage / "calls.png")
        plots.tuning(grid).savefig(stage / "tuning.png")
    return summary


def _figures(forest: Forest) -> dict[str, float]:
    return {"trees": forest.trees, "auc": forest.auc, "error": forest.error}


def _spread(aucs: list[float]) -> dict[str, float]:
    return {"auc": float(np.mean(aucs)), "sd": float(np.std(aucs, ddof=1))}


def _importance(forest: Forest) -> dict[str, float]:
    """Sum the importances of each predictor's letters."""
    sums = np.add.reduceat(forest.importance, np.cumsum((0, *SHAPE[:-1])))
    return {PREDICTORS[i].column: float(sums[i]) for i in np.argsort(-sums)}


def _tune_forest(examples: Examples, name: str, encoded: Matrix, sizes: list[int]) -> pl.DataFrame:
    width = encoded.shape[1]
    rules = {"2": 2, "sqrt(p)": math.isqrt(width), "p/2": width // 2, "p": width}
    forests = {n: list(grow(examples, encoded, n, sizes)) for n in set(rules.values())}
    return pl.DataFrame(
        {"encoding": name, "rule": rule, "features": features, **_figures(forest)}
        for rule, features in rules.items()
        for forest in forests[features]
    )


def _tune_autoencoder(examples: Examples, trees: int) -> tuple[pl.DataFrame, Matrix]:
    """Judge each autoencoder by a small forest on its bottleneck, and return the best's too."""
    rows, bottlenecks = [], []
    for units, activation in itertools.product(encodings.HIDDEN_UNITS, encodings.ACTIVATIONS):
        for epochs, encoded in encodings.autoencoder(examples.patterns, units, activation):
            [forest] = grow(examples, encoded, _FINAL_FEATURES, [trees])
            rows.append(
                {"units": units, "activation": activation, "epochs": epochs, **_figures(forest)}
            )
            bottlenecks.append(encoded)
    table = pl.DataFrame(rows)
    return table, bottlenecks[table["auc"].to_numpy().argmax()]
