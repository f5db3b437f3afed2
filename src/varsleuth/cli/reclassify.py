"""`varsleuth reclassify`."""

from pathlib import Path

import click

from varsleuth.api.reclassify import HIGH_PROBABILITY, reclassify
from varsleuth.cli import options
from varsleuth.cli.score import model_option
from varsleuth.reference.pack import open_data

_FDR = 0.05


@click.command("reclassify")
@click.argument("clinvar", type=options.INPUT_FILE, required=False)
@click.option("--out", type=options.FOLDER, required=True, metavar="DIR", help="Where to write.")
@click.option("--gene", "genes", multiple=True, metavar="SYMBOLS", help="Keep these genes alone.")
@click.option(
    "--disease", "diseases", multiple=True, metavar="TEXT", help="An id, or part of a name."
)
@click.option(
    "--threshold", default=HIGH_PROBABILITY, show_default=True, help="Where the high set starts."
)
@model_option
@options.build
@options.reference
@options.data
def command(
    clinvar: Path | None,
    out: Path,
    genes: tuple[str, ...],
    diseases: tuple[str, ...],
    threshold: float,
    model: str,
    build: str | None,
    reference: Path | None,
    pack: Path | None,
) -> None:
    """Score the uncertain and conflicting variants of a ClinVar VCF, or the installed ones."""
    result = reclassify(
        clinvar,
        genes=genes,
        diseases=diseases,
        threshold=threshold,
        model=model,
        build=build,
        reference=reference,
        data=open_data(pack),
    )
    result.write(out)
    headings = "Records", "Eight calls", "Scored", "Over 0.5", f"From {threshold}"
    click.echo(f"{'Class':<12}" + "".join(f"{heading:>13}" for heading in headings))
    for name, *counts in result.counts.rows():
        click.echo(f"{name:<12}" + "".join(f"{n:>13,}" for n in counts if n is not None))
    click.echo(f"{len(result.high):,} variants in {len(result.genes):,} genes reach {threshold}.")
    if result.pathways is not None:
        enriched = (result.pathways["fdr"] < _FDR).sum()
        click.echo(f"{enriched} Reactome pathways are enriched for those genes, at FDR {_FDR}.")
    click.echo(f"Wrote the tables to {out}")
    options.show_notes(result.notes)
