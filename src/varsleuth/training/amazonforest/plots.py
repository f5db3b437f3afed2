"""The study's figures."""

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from varsleuth.pathogenicity.amazonforest import PREDICTORS, SHAPE
from varsleuth.training.amazonforest.learners import Examples


def call_distributions(examples: Examples) -> Figure:
    """Draw how many benign and pathogenic variants get each call."""
    figure = Figure(figsize=(11, 5), layout="constrained")
    panels = figure.subplots(2, 4, sharey=True).ravel()
    calls = np.unravel_index(examples.patterns, SHAPE)
    for panel, predictor, levels in zip(panels, PREDICTORS, calls, strict=True):
        places = np.arange(len(predictor.letters))
        for label, name in enumerate(("benign", "pathogenic")):
            counts = np.bincount(levels[examples.labels == label], minlength=len(places))
            panel.bar(places + 0.4 * label - 0.2, counts, 0.4, label=name)
        panel.set(title=predictor.column, xticks=places, xticklabels=list(predictor.letters))
    panels[0].legend()
    figure.supylabel("Variants")
    return figure


def tuning(grid: pl.DataFrame) -> Figure:
    """Draw out-of-bag AUC and error against the number of trees, for each encoding."""
    figure = Figure(figsize=(11, 5), layout="constrained")
    encodings = grid.partition_by("encoding")
    panels = figure.subplots(2, len(encodings), sharex=True, sharey="row")
    for (upper, lower), forests in zip(panels.T, encodings, strict=True):
        upper.set_title(forests["encoding"][0])
        for line in forests.partition_by("rule"):
            upper.plot(line["trees"], line["auc"], marker=".", label=line["rule"][0])
            lower.plot(line["trees"], line["error"], marker=".")
    panels[0, 0].set_ylabel("Out-of-bag AUC")
    panels[1, 0].set_ylabel("Out-of-bag error")
    panels[0, 0].legend(title="Features a split")
    figure.supxlabel("Trees")
    return figure
