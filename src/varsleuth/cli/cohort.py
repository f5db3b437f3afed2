"""`varsleuth cohort`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from varsleuth.cli import options

if TYPE_CHECKING:
    from varsleuth.cohort.folder import Outcome


@click.command("cohort")
@click.argument("manifest", type=click.Path(exists=True, path_type=Path))
@click.option("--vcf", type=options.INPUT_FILE, help="A joint VCF, for the cases that name none.")
@click.option("--jobs", type=int, metavar="N", help="Local processes. Default: one a core.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
@options.build
@options.reference
@options.ranking
@options.export
@options.data
@click.option("--out", required=True, type=options.FOLDER, metavar="DIR", help="The run's folder.")
def command(pack: Path | None, out: Path, **given: Any) -> None:
    """Rank many cases, each into DIR/<id>. Run it again to resume.

    MANIFEST is a folder of phenopackets, or a table with the columns id, vcf and hpo. It may also
    have sample, ped, sex, case, excluded, disease and family.
    """
    from varsleuth.api.cohort import rank_cohort
    from varsleuth.reference.pack import open_data

    cohort = rank_cohort(
        out=out, data=open_data(pack), progress=_show_progress, **options.stated(given)
    )
    options.show_notes(cohort.notes)
    total, failed = len(cohort.outcomes), len(cohort.failed)
    for name, advice in (("notes", "have notes"), ("sample_checks", "failed a sample check")):
        if count := cohort.summary[name].count():
            options.show_notes([f"{count:,} of the cases {advice}: see the column {name}."])
    click.echo(
        f"{total - failed:,} of {total:,} cases are ranked ({cohort.resumed:,} by an earlier run), "
        f"{cohort.summary['answer'].count():,} with a likely answer. See {out / 'summary.tsv'}."
    )
    if failed:
        raise click.ClickException(
            f"{failed:,} of {total:,} cases failed, as the summary's column error says. Mend them "
            "and run again: the others are kept."
        )


def _show_progress(outcome: "Outcome", ended: int, total: int) -> None:
    status = f"failed: {outcome.error}" if outcome.error else "done"
    click.echo(f"[{ended}/{total}] {outcome.folder} {status}", err=True)
