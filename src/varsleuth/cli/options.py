"""Options that several commands share."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., Any])

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

data = click.option(
    "--data", "pack", type=FOLDER, metavar="PACK", help="A data pack, instead of your default one."
)
build = click.option("--build", metavar="B", help="GRCh37 or GRCh38. Default: read from the file.")
reference = click.option(
    "--reference",
    type=INPUT_FILE,
    metavar="FASTA",
    help="The reference genome, which makes consequences exact.",
)
hpo = click.option(
    "--hpo", multiple=True, metavar="IDS", help="The patient's terms: ids, labels or a file."
)
exclude_hpo = click.option(
    "--exclude-hpo", "excluded", multiple=True, metavar="IDS", help="Terms known to be absent."
)
case = click.option("--case", type=INPUT_FILE, help="A Phenopacket v2 or a PhenoTips export.")
disease = click.option("--disease", metavar="ID", help="A disease id, standing for its terms.")
sex = click.option("--sex", metavar="S", help="The patient's sex: male or female.")
export = click.option(
    "--export",
    multiple=True,
    metavar="FORMATS",
    help="Also write exomiser, vcf, phenopacket or all.",
)
_RANKING = (
    click.option(
        "--inheritance",
        metavar="MODE",
        help="Rank only dominant, recessive, x-linked or mitochondrial candidates.",
    ),
    click.option(
        "--model", metavar="NAME", help="default, exomiser-recipe, deeppvp or deeppvp-rf."
    ),
    click.option("--panel", type=INPUT_FILE, help="Rank only these genes, or a .bed's regions."),
    click.option("--highlight", type=INPUT_FILE, help="Mark these genes, or a .bed's regions."),
    click.option("--pass-only", is_flag=True, help="Set aside calls that failed FILTER."),
    click.option(
        "--prior",
        type=float,
        metavar="P",
        help="The probability, beforehand, that the answer is in the VCF. Default: 1/3.",
    ),
    click.option("--weights", type=INPUT_FILE, help="Weights from `varsleuth train ranker`."),
)


def stated(options: Mapping[str, Any]) -> dict[str, Any]:
    """Drop the options that the user left out, so that the API's own defaults apply."""
    return {name: value for name, value in options.items() if value is not None}


def show_notes(notes: Iterable[str]) -> None:
    """Print what the user should know of a run, a line each."""
    for note in notes:
        click.echo(f"Note: {note}", err=True)


def ranking(command: _Command) -> _Command:
    """Add the options that say how to rank."""
    for option in reversed(_RANKING):
        command = option(command)
    return command
