"""`varsleuth train ranker`."""

from pathlib import Path

import click

from varsleuth.cli import options


@click.command("ranker")
@click.argument("cases", type=options.INPUT_FILE)
@click.option(
    "--background",
    "backgrounds",
    multiple=True,
    type=options.INPUT_FILE,
    metavar="VCF",
    help="A healthy person, to hold cases that have no VCF. Repeat it for each.",
)
@click.option("--from-scratch", is_flag=True, help="Do not start from the shipped weights.")
@options.data
@click.option("--out", required=True, type=options.OUTPUT_FILE, metavar="JSON")
def command(
    cases: Path, backgrounds: tuple[Path, ...], from_scratch: bool, pack: Path | None, out: Path
) -> None:
    """Refit the default ranking model on solved cases.

    CASES is a table with the columns gene, hpo and vcf, and optionally excluded, sample, ped and
    sex. In place of a vcf, a column GRCh37 or GRCh38 may give the causal alleles, such as
    "4-1804392-G-A heterozygous", joined by semicolons.
    """
    from varsleuth.reference.pack import open_data
    from varsleuth.training.ranker.train import train_ranker, write_weights

    write_weights(train_ranker(cases, backgrounds, open_data(pack), from_scratch), out)
    click.echo(f"Wrote {out}. Use it with `varsleuth rank --weights {out}`.")
