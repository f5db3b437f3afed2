"""`varsleuth train`."""

from importlib.util import find_spec

import click

from varsleuth.cli.lazy import LazyGroup

_SUMMARIES = {
    "ranker": "Refit the default ranking model on solved cases.",
    "phenotype": "Refit the phenotype model on solved cases.",
    "pathogenicity": "Refit the allele predictors.",
    "deeppvp": "Refit DeepPVP's network and forest.",
    "amazonforest": "Rerun the AmazonForest study.",
}


@click.group("train", cls=LazyGroup, prefix="varsleuth.cli.train_", summaries=_SUMMARIES)
def command() -> None:
    """Refit a model."""
    if find_spec("sklearn") is None:
        raise click.ClickException(
            'Training needs the `train` extra. In a clone, run: pip install ".[train]"'
        )
