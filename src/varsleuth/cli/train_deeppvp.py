"""`varsleuth train deeppvp`."""

from pathlib import Path

import click

from varsleuth.cli import options


@click.command("deeppvp")
@click.argument("clinvar", nargs=-1, required=True, type=options.INPUT_FILE)
@click.option("--out", type=options.FOLDER, required=True, metavar="DIR", help="Where to write.")
@click.option(
    "--search",
    type=click.Choice(["none", "quick", "full"]),
    default="quick",
    show_default=True,
    help="The search for the network's shape. none keeps the published one; full takes hours.",
)
@click.option(
    "--scored",
    type=options.INPUT_FILE,
    metavar="TABLE",
    help="Labelled alleles with CADD, GWAVA and DANN, to learn those from if the pack lacks them.",
)
@click.option("--epochs", default=100, type=click.IntRange(1), show_default=True)
@click.option("--seed", default=0, type=click.IntRange(0), show_default=True)
@options.build
@options.data
def command(
    clinvar: tuple[Path, ...],
    out: Path,
    search: str,
    scored: Path | None,
    epochs: int,
    seed: int,
    build: str | None,
    pack: Path | None,
) -> None:
    """Refit DeepPVP's network and forest.

    CLINVAR is ClinVar's VCF, whole or in parts, or its variant_summary.txt.
    """
    import polars as pl

    from varsleuth.annotate.build import check_build
    from varsleuth.genome import parse_build
    from varsleuth.reference.importers.clinvar_file import ClinVarFile
    from varsleuth.reference.pack import open_data
    from varsleuth.training.deeppvp.examples import read_lenders
    from varsleuth.training.deeppvp.search import SEARCHES
    from varsleuth.training.deeppvp.study import Plan, train, with_stand_in

    data, lenders = open_data(pack), None
    if scored:
        table = read_lenders(scored)
        lenders = with_stand_in(table, data, check_build(table, data, None, str(scored)))
    found = ClinVarFile(clinvar[0], parse_build(build) if build else None).builds[-1]
    records = pl.concat(ClinVarFile(path, found).read(found) for path in clinvar)
    plan = Plan(SEARCHES.get(search), epochs, seed, lambda step: click.echo(step, err=True))
    summary = train(records, lenders, data, found, plan, out)
    click.echo("Hidden units {units}, batches of {batch}".format(**summary["shape"]))
    for name, figures in summary["cross_validation"].items():
        click.echo(
            "{}: accuracy {accuracy:.3f}, AUC {auc:.3f}, AUPR {aupr:.3f}".format(name, **figures)
        )
    click.echo(f"Wrote the weights to {out}. Give one with --weights.")
