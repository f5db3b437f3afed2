"""`varsleuth train pathogenicity`: four steps, each of which can be rerun."""

from importlib.util import find_spec
from pathlib import Path

import click

from varsleuth.cli import options
from varsleuth.genome import parse_build
from varsleuth.pathogenicity.residues import MODELS
from varsleuth.reference.pack import Data, open_data

_labels = click.argument("labels", type=options.INPUT_FILE)
_model = click.argument("model", type=click.Choice(list(MODELS), case_sensitive=False))
_folder = click.argument("folder", type=options.FOLDER)
_out = click.option(
    "--out", type=options.FOLDER, required=True, metavar="PACK", help="The pack to write into."
)


@click.group("pathogenicity")
def command() -> None:
    """Refit the allele predictors.

    LABELS is a Parquet table of chrom, pos, ref, alt and label. Each step reads what the earlier
    ones wrote into --out, or else what came with VarSleuth.
    """


def _need_torch() -> None:
    if find_spec("torch") is None:
        raise click.ClickException('This needs the `esm` extra. In a clone: pip install ".[esm]"')


def _open(pack: Path) -> Data:
    pack.mkdir(parents=True, exist_ok=True)
    return open_data(pack)


@command.command()
@_model
@_folder
@options.data
def embed(model: str, folder: Path, pack: Path | None) -> None:
    """Run ESM-2 over the proteins that FOLDER lacks, disease genes first."""
    _need_torch()
    from varsleuth.training.esm.embed import embed, proteins_by_need

    for done, _ in enumerate(embed(proteins_by_need(open_data(pack)), MODELS[model], folder), 1):
        click.echo(f"\rEmbedded {done:,} proteins", nl=False, err=True)
    click.echo(f"\n{folder} holds every protein that no other process is running.", err=True)


@command.command()
@_model
@_folder
@_labels
@options.build
@_out
def heads(model: str, folder: Path, labels: Path, build: str | None, out: Path) -> None:
    """Fit a model's heads on the embeddings in FOLDER."""
    _need_torch()
    from varsleuth.training.esm.table import write_heads
    from varsleuth.training.pathogenicity.examples import read_examples

    data = _open(out)
    examples = read_examples(labels, data, parse_build(build) if build else None)
    click.echo(f"Fitted on {write_heads(examples, data, model, folder, out):,} missense variants")


@command.command()
@_model
@_folder
@_out
def shard(model: str, folder: Path, out: Path) -> None:
    """Add the proteins in FOLDER that the residue table lacks."""
    _need_torch()
    from varsleuth.training.esm.table import write_shard

    click.echo(f"Added {write_shard(_open(out), model, folder, out):,} proteins")


@command.command()
@_labels
@options.build
@_out
def fit(labels: Path, build: str | None, out: Path) -> None:
    """Fit the model of each consequence, the meta-predictor and their calibration."""
    from varsleuth.training.pathogenicity.examples import read_examples
    from varsleuth.training.pathogenicity.fit import write_models

    data = _open(out)
    examples = read_examples(labels, data, parse_build(build) if build else None)
    write_models(examples, data, out)
    click.echo(f"Fitted on {len(examples):,} variants")
