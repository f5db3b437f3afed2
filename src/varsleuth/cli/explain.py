"""`varsleuth explain`."""

from pathlib import Path

import click

from varsleuth.cli import options


@click.command("explain")
@click.argument("folder", metavar="DIR", type=options.FOLDER)
@click.argument("query", nargs=-1, required=True)
@options.data
def command(folder: Path, query: tuple[str, ...], pack: Path | None) -> None:
    """Say why a gene or variant stands where it does in the result DIR, or is absent.

    QUERY is a gene (FGFR2), a place or region (10:123256215), an allele (10-123256215-T-G), an
    rsID, or a gene with an HGVS change (FGFR2 p.Glu565Ala).
    """
    from varsleuth.api.explain import explain
    from varsleuth.reference.pack import open_data

    click.echo(explain(folder, " ".join(query), open_data(pack)))
