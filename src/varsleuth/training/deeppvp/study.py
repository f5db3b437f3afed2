"""Cross-validation by disease, with the search nested inside it, and the final fit."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn.metrics import average_precision_score, roc_auc_score

from varsleuth.files import staged_folder
from varsleuth.genome import Build
from varsleuth.ranking.deeppvp.classifiers import FOREST, NETWORK, Classifier, write_classifier
from varsleuth.ranking.deeppvp.features import REAL_SCORES
from varsleuth.reference.pack import Data
from varsleuth.training.deeppvp.examples import Describer, Examples
from varsleuth.training.deeppvp.learners import EPOCHS, PUBLISHED, Shape, fit_forest, fit_network
from varsleuth.training.deeppvp.search import Search, disease_folds, elected, inner_winners
from varsleuth.training.deeppvp.triples import classified_variants, make_triples, scored_variants
from varsleuth.training.folds import FOLDS

#: Real scores are learnt from the variants themselves when this share of each class has CADD.
#: Below it, having one could give the label away.
_COVERED = 0.8


@dataclass(frozen=True)
class Plan:
    """How to train. With no `search`, the network has the published shape."""

    search: Search | None = None
    epochs: int = EPOCHS
    seed: int = 0
    progress: Callable[[str], object] = str


def train(
    records: pl.DataFrame,
    lenders: pl.DataFrame | None,
    data: Data,
    build: Build,
    plan: Plan,
    out: Path,
) -> dict[str, Any]:
    """Write both models and `training.json` to `out`, and return what the latter holds.

    `records` are ClinVar's, and `lenders` come from `with_stand_in`.
    """
    rng = np.random.default_rng(plan.seed)
    plan.progress(f"Scoring the variants among {len(records):,} records")
    triples = make_triples(classified_variants(records, data, build), rng)
    shares = triples.group_by("kind").agg(pl.col("cadd").is_not_null().mean())["cadd"]
    if (shares >= _COVERED).all():
        lenders = None
    else:
        triples = triples.with_columns(pl.lit(None, pl.Float32).alias(n) for n in REAL_SCORES)
    plan.progress(
        f"Describing {len(triples):,} triples of {triples['disease'].n_unique()} diseases"
    )
    describer = Describer(data)
    varied = describer.as_in_use(triples, lenders, rng)
    shape, figures = cross_validate(varied, describer.as_published(triples), plan)
    plan.progress("Fitting on all triples")
    summary = {
        "triples": dict(triples["kind"].value_counts().sort("kind").iter_rows()),
        "diseases": triples["disease"].n_unique(),
        "search": plan.search and asdict(plan.search),
        "shape": asdict(shape),
        "epochs": plan.epochs,
        "seed": plan.seed,
        "cross_validation": figures,
    }
    models = fit_both(varied, shape, plan)
    with staged_folder(out) as stage:
        for name, model in models.items():
            write_classifier(model, stage / f"{name}.npz")
        (stage / "training.json").write_text(json.dumps(summary, indent=1))
    return summary


def with_stand_in(lenders: pl.DataFrame, data: Data, build: Build) -> pl.DataFrame:
    """Add `gene_id` and `stand_in` to alleles that have real scores, which they keep."""
    return lenders.with_columns(scored_variants(lenders, data, build).select("gene_id", "stand_in"))


def fit_both(examples: Examples, shape: Shape, plan: Plan) -> dict[str, Classifier]:
    """Fit the network and the forest."""
    network = fit_network(examples, shape, plan.epochs, plan.seed)
    return {NETWORK: network, FOREST: fit_forest(examples, plan.seed)}


def cross_validate(
    varied: Examples, published: Examples, plan: Plan
) -> tuple[Shape, dict[str, dict[str, float]]]:
    """Return the shape that won most inner splits, and each model's mean figures over the folds.

    The two sets hold the same triples. Models learn from `varied` and are judged on `published`.
    """
    winners, figures = [], []
    for fold, held in enumerate(disease_folds(varied, plan.seed), 1):
        plan.progress(f"Fold {fold} of {FOLDS}")
        won = inner_winners(varied[~held], plan.search, plan.seed) if plan.search else []
        winners += won
        models = fit_both(varied[~held], elected(won) if won else PUBLISHED, plan)
        figures += [{"model": name, **judge(models[name], published[held])} for name in models]
    means = pl.DataFrame(figures).group_by("model", maintain_order=True).mean()
    return elected(winners) if winners else PUBLISHED, {
        row.pop("model"): row for row in means.to_dicts()
    }


def judge(model: Classifier, examples: Examples) -> dict[str, float]:
    """Return the accuracy, and the areas under the ROC and precision-recall curves."""
    odds = model.log_odds(examples.features)
    return {
        "accuracy": float(np.mean((odds > 0) == examples.labels)),
        "auc": float(roc_auc_score(examples.labels, odds)),
        "aupr": float(average_precision_score(examples.labels, odds)),
    }
