"""Options that several commands share."""

from pathlib import Path

import click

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


def show_notes(notes: "list[str] | tuple[str, ...]") -> None:
    """Print what the user should know of a run, a line each."""
    for note in notes:
        click.echo(f"Note: {note}", err=True)
