"""`varsleuth genes`."""

from pathlib import Path

import click

from varsleuth.cli import options


@click.command("genes")
@options.hpo
@options.exclude_hpo
@options.case
@options.disease
@click.option("--weights", type=options.INPUT_FILE, help="From `varsleuth train phenotype`.")
@click.option("--top", default=20, type=click.IntRange(1), show_default=True, help="Genes to show.")
@click.option("--out", type=options.OUTPUT_FILE, metavar="TSV", help="Also write every gene here.")
@options.data
def command(
    hpo: tuple[str, ...],
    excluded: tuple[str, ...],
    case: Path | None,
    disease: str | None,
    weights: Path | None,
    top: int,
    out: Path | None,
    pack: Path | None,
) -> None:
    """Rank genes and diseases from the phenotype alone."""
    from varsleuth.api.genes import rank_genes_for
    from varsleuth.files import inert, staged_file
    from varsleuth.inputs.case import read_case, terms_or_file
    from varsleuth.phenotype.matches import caveats
    from varsleuth.reference.pack import open_data

    data = open_data(pack)
    present, absent = ([terms_or_file(text) for text in texts] for texts in (hpo, excluded))
    patient = read_case(data, hpo=present, excluded=absent, case=case, disease=disease)
    options.show_notes([*patient.notes, *caveats(data, patient.terms, patient.excluded)])
    genes = rank_genes_for(patient, data, weights)
    if out:
        with staged_file(out) as path:
            inert(genes).write_csv(path, separator="\t", float_precision=3)
    click.echo(f"{'Rank':>4}  {'Gene':<12}{'Score':>6}  Disease that fits best")
    for rank, gene, _, score, best, name in genes.head(top).iter_rows():
        fit = f"{name} ({best})" if best else "none known: from animal models and related genes"
        click.echo(f"{rank:>4}  {gene:<12}{score:>6.1f}  {fit}")
