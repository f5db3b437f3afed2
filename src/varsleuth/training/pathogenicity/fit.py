"""Fitting every model that `predict` uses, and storing them as one source."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import optimize

from varsleuth.errors import InputError
from varsleuth.pathogenicity.additive import (
    INTERCEPT,
    Category,
    Design,
    Floats,
    evaluate,
    probability,
)
from varsleuth.pathogenicity.features import GROUPS, Features
from varsleuth.pathogenicity.meta import SPLICING, damage_scores
from varsleuth.pathogenicity.models import SOURCE, AlleleModels, Scale, link
from varsleuth.pathogenicity.residues import MODELS
from varsleuth.reference.pack import Data, Manifest, write_source
from varsleuth.training.metrics import evaluation, write_run
from varsleuth.training.pathogenicity.combiner import fit_combiner
from varsleuth.training.pathogenicity.cuts import find_cuts
from varsleuth.training.pathogenicity.logistic import Doubles, fit_additive
from varsleuth.training.pathogenicity.weighting import balanced, gene_folds, gene_weights

_FEWEST = 10
#: The groups in which healthy people's alleles, where given, replace benign ones for `effect`.
_SEEN_IN_HEALTHY = ("loss", "missense")
#: A scale always rises with the ratio, however few its examples, or it would invert other scores.
_LEAST_SLOPE = 0.25
_PHRED_RANKS = np.linspace(0, 1, 51)
_CLASSIFIED = ~pl.col("healthy")


def write_models(examples: pl.DataFrame, data: Data, pack: Path) -> None:
    """Fit on the rows of `read_examples`, with the residue table as `data` has it."""
    features, folds = data.view(Features), gene_folds(data)
    trainer = _Trainer(features, folds, examples)
    for group in GROUPS:
        trainer.fit_group(group)
    trainer.fit_scales()
    arrays = trainer.weights.items()
    table = pl.DataFrame(
        [(name, array.shape, array.ravel().tolist()) for name, array in arrays],
        {"name": pl.String, "shape": pl.List(pl.Int32), "values": pl.List(pl.Float32)},
        orient="row",
    )
    manifest = Manifest(SOURCE, "weights", "1", "Apache-2.0", None, trainer.details)
    with write_source(pack, manifest) as writer:
        writer.table("weights", table)
        writer.table("genes", pl.DataFrame({"gene_id": features.gene_ids, "fold": folds}))
    trainer.write_metrics(pack)


class _Trainer:
    """Fills in `weights` and `details`, each step using the models that are already there."""

    def __init__(self, features: Features, folds: pl.Series, examples: pl.DataFrame) -> None:
        self.weights: dict[str, Floats] = {}
        self.details: dict[str, Any] = {"predictors": {}}
        self._models = AlleleModels(
            features, folds.to_numpy().astype(np.intp), self.weights, self.details
        )
        self._features = features
        scores = damage_scores(examples)
        self._predictors = scores.columns
        own = examples.select("gene_id", "label", "healthy", "once_uncertain")
        rows = features.describe(examples).hstack(own).hstack(scores.get_columns())
        self._groups = {
            g: rows.filter(pl.col("term").is_between(*span)) for g, span in GROUPS.items()
        }

    def fit_group(self, group: str) -> None:
        """Fit a group's built-in model and its combiner."""
        rows = self._groups[group]
        # Few truncations are classified benign, so healthy people's stand in.
        taught = rows if group == "loss" else rows.filter(_CLASSIFIED)
        if np.bincount(taught["label"], minlength=2).min() < _FEWEST:
            raise InputError(f"Training needs {_FEWEST} {group} variants of each label. Add more.")
        ratios = self._fit_ratio(group, taught, self._features.design(group, taught))
        if group == "missense":
            for model in MODELS:
                self._fit_table(model, taught, ratios)
        rows = self._groups[group] = rows.with_columns(ratio=self._models.builtin(group, rows))
        scored = rows.filter(_CLASSIFIED)
        names = [name for name in self._predictors if name != SPLICING or group == "silent"]
        ratio, labels = scored["ratio"].to_numpy(), scored["label"].to_numpy()
        combiner = fit_combiner(ratio, scored.select(names), labels, self._models.folds(scored))
        self.details["predictors"][group], *arrays = combiner
        self.weights |= {
            f"{group}-meta/{n}": a for n, a in zip(combiner._fields[1:], arrays, strict=True)
        }

    def _fit_ratio(self, model: str, rows: pl.DataFrame, design: Design) -> Floats:
        labels, folds = rows["label"].to_numpy(), self._models.folds(rows)
        self.weights |= fit_additive(
            model, design, labels, balanced(labels, gene_weights(rows)), folds
        )
        return evaluate(self.weights, model, design, folds)

    def _fit_table(self, model: str, rows: pl.DataFrame, plain: Floats) -> None:
        """Fit the missense model for one size of ESM-2.

        Its proteins are not a fair sample. The error there of `plain`, the ratios with no table,
        measures by how much. That is taken off, so that a protein's model is itself no evidence.
        """
        usable, gene = self._features.usable_residues(rows), rows["gene"].to_numpy()
        covered, designs = [], []
        for index, shard in enumerate(self._features.shards):
            if shard.model == model:
                covered.append(np.flatnonzero(usable & shard.covers[gene]))
                designs.append(self._features.table_design(index, rows[covered[-1]]))
        places = np.concatenate([np.zeros(0, int), *covered])
        labels = rows["label"].to_numpy()
        if np.bincount(labels[places], minlength=2).min() < _FEWEST:
            return
        design, folds = _stack(designs), self._models.folds(rows[places])
        weights, labels = balanced(labels, gene_weights(rows))[places], labels[places]
        self.weights |= fit_additive(model, design, labels, weights, folds)
        excess = lambda shift: weights @ (probability(plain[places] + shift) - labels)  # noqa: E731
        self.weights[f"{model}/{INTERCEPT}"] -= optimize.brentq(excess, -20, 20)

    def fit_scales(self) -> None:
        """Calibrate each group's ratios, and place the built-in probability on other scales."""
        against = self._effect_weights()
        pathogenic = sum(w @ self._groups[g]["label"].to_numpy() for g, w in against.items())
        prior = np.log(pathogenic / (sum(w.sum() for w in against.values()) - pathogenic))
        for group, rows in self._groups.items():
            classified, uncertain = ~rows["healthy"].to_numpy(), rows["once_uncertain"].to_numpy()
            enough = np.bincount(rows["label"].filter(uncertain), minlength=2).min() >= _FEWEST
            self._fit_scale(group, "classified", classified.astype(float))
            self._fit_scale(group, "uncertain", (uncertain if enough else classified).astype(float))
            self._fit_scale(group, "effect", against[group])
            self.weights[f"{group}-effect/{INTERCEPT}"] -= prior
        self._fit_foreign_scales()

    def _fit_scale(self, group: str, scale: Scale, weights: Doubles) -> None:
        rows = self._groups[group].filter(weights > 0)
        design, labels = link(rows, rows["ratio"].to_numpy()), rows["label"].to_numpy()
        folds = self._models.folds(rows)
        self.weights |= fit_additive(
            f"{group}-{scale}", design, labels, weights[weights > 0], folds
        )
        slopes = self.weights[f"{group}-{scale}/ratio"]
        slopes.clip(min=_LEAST_SLOPE, out=slopes)

    def _effect_weights(self) -> dict[str, Doubles]:
        """Weigh healthy people's alleles so that their missense equals the benign missense."""
        missense = self._groups["missense"].filter(label=0)
        healthy = int(missense["healthy"].sum())
        weights = {}
        for group, rows in self._groups.items():
            weight = _CLASSIFIED.cast(pl.Float64)
            if healthy and group in _SEEN_IN_HEALTHY:
                weight = pl.col("label") + pl.col("healthy") * (len(missense) - healthy) / healthy
            weights[group] = rows.select(weight).to_series().to_numpy()
        return weights

    def _fit_foreign_scales(self) -> None:
        groups = {
            group: rows.with_columns(
                log_odds=self._models.rescale(group, rows, rows["ratio"].to_numpy(), "classified")
            ).filter(_CLASSIFIED)
            for group, rows in self._groups.items()
        }
        rows = groups["missense"].filter(pl.max("label").over("gene_id") == 1)
        columns = (rows[name].to_numpy() for name in ("log_odds", "label", "gene_id"))
        self.details["cuts"] = find_cuts(*columns)
        if "cadd" not in self._predictors:
            raise InputError("Training needs the column score_cadd, to match CADD's scale.")
        both = pl.concat(groups.values()).drop_nulls("cadd")
        pairs = [probability(both["log_odds"].to_numpy()), both["cadd"].to_numpy()]
        self.weights["phred"] = np.quantile(pairs, _PHRED_RANKS, axis=1).T.astype(np.float32)

    def write_metrics(self, folder: Path) -> None:
        """Record how each group does on held-out genes, and each predictor's range of ratios."""
        models, curves = self._models, []
        groups = {group: rows.filter(_CLASSIFIED) for group, rows in self._groups.items()}
        missense = groups["missense"]
        scored = missense.filter(pl.any_horizontal(pl.col(self._predictors).is_not_null()))
        meta = models.combined(
            "missense", scored, scored["ratio"].to_numpy(), scored[self._predictors]
        )
        judged = [
            (f"Built-in, {g}", g, rows, rows["ratio"].to_numpy()) for g, rows in groups.items()
        ]
        for name, group, rows, ratios in [
            *judged,
            ("Meta-predictor, missense", "missense", scored, meta),
        ]:
            chances = probability(models.rescale(group, rows, ratios, "classified"))
            curves.append(evaluation(name, rows["label"].to_numpy(), chances))
        labels = np.concatenate([rows["label"] for rows in groups.values()])
        heights = np.ptp(self.weights["missense-meta/heights"].mean(axis=0), axis=-1)
        reach = dict(
            zip(self.details["predictors"]["missense"], np.ravel(heights).tolist(), strict=False)
        )
        write_run(folder, SOURCE, labels, curves, reach)


def _stack(designs: list[Design]) -> Design:
    """Return the rows of designs that have the same terms, one after another."""
    stacked: Design = {}
    for name, term in designs[0].items():
        parts: list[Any] = [design[name] for design in designs]
        if isinstance(term, Category):
            stacked[name] = Category(np.concatenate([part.levels for part in parts]), term.size)
        else:
            stacked[name] = np.concatenate(parts)
    return stacked
