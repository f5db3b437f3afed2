"""`varsleuth demo`."""

from pathlib import Path

import click

from varsleuth.cli import options
from varsleuth.cli.rank import show


@click.command("demo")
@click.option(
    "--out", type=options.FOLDER, default="varsleuth-demo", show_default=True, metavar="DIR"
)
@options.data
def command(out: Path, pack: Path | None) -> None:
    """Make a small synthetic patient, and rank their variants."""
    from varsleuth.api.demo import TERMS, write_demo_vcf
    from varsleuth.api.rank import rank
    from varsleuth.files import staged_file
    from varsleuth.reference.pack import open_data

    data, vcf = open_data(pack), out / "patient.vcf"
    with staged_file(vcf) as path:
        write_demo_vcf(path, data)
    click.echo(f"A synthetic child with {', '.join(TERMS.values())}:")
    click.echo(f"  varsleuth rank {vcf} --hpo {','.join(TERMS)} --out {out}\n")
    show(rank(vcf, list(TERMS), data=data), out, data)
