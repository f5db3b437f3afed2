"""`varsleuth train phenotype`."""

from pathlib import Path

import click

from varsleuth.cli import options


@click.command("phenotype")
@click.argument("cases", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=options.OUTPUT_FILE, required=True, metavar="JSON", help="The weights.")
@options.data
def command(cases: tuple[Path, ...], out: Path, pack: Path | None) -> None:
    """Refit the phenotype model on solved cases.

    Each of CASES is a cohort: a folder of phenopackets that have a diagnosis, a file with one a
    line, or a table with the columns gene and hpo.
    """
    from varsleuth.reference.pack import open_data
    from varsleuth.training.phenotype.examples import make_examples
    from varsleuth.training.phenotype.fit import fit_weights
    from varsleuth.training.phenotype.solved import read_solved

    data = open_data(pack)
    examples = []
    for path in cases:
        solved, count = read_solved(path, data)
        made = make_examples(data, solved)
        click.echo(f"{path}: {count:,} cases, {len(solved):,} usable, {len(made):,} used")
        examples += made
    fit_weights(examples).write(out)
    click.echo(f"Wrote the weights to {out}")
