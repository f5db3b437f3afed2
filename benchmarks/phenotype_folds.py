"""The phenotype model's weights for each fold, which no case of that fold's genes has trained."""

from pathlib import Path

from cases import load_cada, load_cases

from varsleuth.phenotype.weights import Weights
from varsleuth.reference.pack import Data
from varsleuth.training.folds import FOLDS
from varsleuth.training.phenotype.examples import Example, Solved, make_examples
from varsleuth.training.phenotype.fit import fold_weights


def training_examples(shared: Path, data: Data) -> list[Example]:
    """Return the clean published cases, and CADA's without its test split."""
    clean = [case for case in load_cases(shared, data, everything=True) if case.standing == "clean"]
    cohorts = clean, load_cada(shared, data, "train", "validate")
    solved = [[Solved(case.gene_id, case.terms) for case in cases] for cases in cohorts]
    return [example for cases in solved for example in make_examples(data, cases)]


def out_of_fold(shared: Path, data: Data, cache: Path) -> list[Weights]:
    """Return each fold's weights, from the folder `cache` once they are fitted."""
    paths = [cache / f"phenotype.{fold}.json" for fold in range(FOLDS)]
    if not all(path.exists() for path in paths):
        for weights, path in zip(fold_weights(training_examples(shared, data)), paths, strict=True):
            weights.write(path)
    return [Weights.read(path) for path in paths]
