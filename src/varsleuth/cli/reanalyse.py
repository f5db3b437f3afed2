"""`varsleuth reanalyse`."""

from pathlib import Path
from typing import Any

import click

from varsleuth.cli import options

SHOWN = 20


@click.command("reanalyse")
@click.argument("earlier", type=options.FOLDER)
@click.argument("later", type=options.FOLDER)
@click.option(
    "--out", type=options.OUTPUT_FILE, metavar="TSV", help="Default: LATER/reanalysis.tsv."
)
def command(earlier: Path, later: Path, out: Path | None) -> None:
    """List the genes that are new or have risen since an earlier run, and the cause.

    EARLIER and LATER are folders that `rank` wrote, or that `cohort` did. To make LATER, update
    the data and repeat the earlier command with another --out.
    """
    from varsleuth.api.reanalysis import reanalyse
    from varsleuth.files import staged_file
    from varsleuth.outputs.tsv import write_tsv

    found, out = reanalyse(earlier, later), out or later / "reanalysis.tsv"
    with staged_file(out) as staged:
        write_tsv(found.flags, staged)
    options.show_notes(found.notes)
    click.echo(f"Changed between the runs: {'; '.join(found.changes) or 'nothing on record'}.")
    for flag in found.flags.head(SHOWN).to_dicts():
        click.echo(_line(flag))
    click.echo(
        f"Genes to look at again: {len(found.flags):,}, in {found.flags['id'].n_unique():,} of "
        f"{found.compared:,} cases. See {out}."
    )


def _line(flag: dict[str, Any]) -> str:
    from varsleuth.outputs.words import percent

    def standing(rank: int | None, probability: float) -> str:
        return f"#{rank} ({percent(probability)})" if rank else "unranked"

    was = standing(flag["earlier_rank"], flag["earlier_probability"])
    now = standing(flag["rank"], flag["probability"])
    why, cause = ("; ".join(flag[name]) for name in ("why", "cause"))
    return f"{flag['id']}: {flag['gene']}, {flag['change']}, {was} to {now}: {why}. Cause: {cause}."
