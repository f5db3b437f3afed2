"""The stored models, and the way from an outcome to its log likelihood ratio and log-odds."""

from typing import Any, Literal

import numpy as np
import polars as pl

from varsleuth.annotate.terms import Term
from varsleuth.pathogenicity.additive import INTERCEPT, Category, Design, Floats, Weights, evaluate
from varsleuth.pathogenicity.features import NO_SHARD, Features
from varsleuth.pathogenicity.meta import Combiner
from varsleuth.reference.pack import Data
from varsleuth.reference.ragged import Ints

SOURCE = "allele-models"
#: Ratios level off towards this, since labels err and alleles act in ways that no model sees.
_GREATEST_RATIO = 8

#: What a ratio is turned into: log-odds among the variants that laboratories have classified, or
#: among those that they first called uncertain, or the ratio against healthy people's rare alleles.
Scale = Literal["classified", "uncertain", "effect"]


def stored_models(data: Data) -> "AlleleModels":
    """Return the models of the source `SOURCE`."""
    source = data.require(SOURCE)
    table = source.table("weights")
    values = table["values"].explode(empty_as_null=False).to_numpy()
    arrays = np.split(values, table["values"].list.len().cum_sum().to_numpy()[:-1])
    weights = {
        name: a.reshape(shape)
        for (name, shape), a in zip(table.drop("values").rows(), arrays, strict=True)
    }
    features, genes = data.view(Features), source.table("genes")
    folds = np.interp(features.gene_ids, genes["gene_id"], genes["fold"]).astype(np.intp)
    return AlleleModels(features, folds, weights, source.manifest.details)


class AlleleModels:
    """The models of each group of consequences. `rows` are as `Features.describe` returns them.

    `folds` has the fold of each gene, and `details` has the `predictors` of each group's combiner.
    """

    def __init__(
        self, features: Features, folds: Ints, weights: Weights, details: dict[str, Any]
    ) -> None:
        self.features, self.weights, self.details = features, weights, details
        self._folds = folds

    def folds(self, rows: pl.DataFrame) -> Ints:
        """Return the fold of each row's gene."""
        return self._folds.take(rows["gene"].to_numpy())

    def builtin(self, group: str, rows: pl.DataFrame) -> Floats:
        """Return the built-in log likelihood ratio, by each protein's best model."""
        if group != "missense":
            return self._plain(group, rows)
        best = np.full(len(self._folds), NO_SHARD)
        for index, shard in enumerate(self.features.shards):
            if f"{shard.model}/{INTERCEPT}" in self.weights:
                best[shard.covers] = index
        chosen = np.where(
            self.features.usable_residues(rows), best[rows["gene"].to_numpy()], NO_SHARD
        )
        ratios = np.empty(len(rows), np.float32)
        for index in range(NO_SHARD, len(self.features.shards)):
            if len(part := rows.filter(mine := chosen == index)):
                ratios[mine] = (
                    self._plain(group, part) if index == NO_SHARD else self._tabled(index, part)
                )
        return ratios

    def _plain(self, group: str, rows: pl.DataFrame) -> Floats:
        return evaluate(self.weights, group, self.features.design(group, rows), self.folds(rows))

    def _tabled(self, shard: int, rows: pl.DataFrame) -> Floats:
        design = self.features.table_design(shard, rows)
        return evaluate(self.weights, self.features.shards[shard].model, design, self.folds(rows))

    def combined(
        self, group: str, rows: pl.DataFrame, builtin: Floats, scores: pl.DataFrame
    ) -> Floats:
        """Return the ratio given other predictors' `scores` as well, as from `damage_scores`."""
        arrays = (self.weights[f"{group}-meta/{name}"] for name in Combiner._fields[1:])
        combiner = Combiner(self.details["predictors"][group], *arrays)
        return combiner.combine(builtin, scores, self.folds(rows))

    def rescale(self, group: str, rows: pl.DataFrame, ratios: Floats, scale: Scale) -> Floats:
        """Return ratios on one of the scales."""
        return evaluate(self.weights, f"{group}-{scale}", link(rows, ratios), self.folds(rows))


def link(rows: pl.DataFrame, ratios: Floats) -> Design:
    """Return the terms that put a ratio on a scale."""
    return {
        "consequence": Category(rows["kind"].to_numpy().astype(np.intp), len(Term)),
        "ratio": _GREATEST_RATIO * np.tanh(ratios / _GREATEST_RATIO),
    }
