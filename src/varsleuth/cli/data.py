"""`varsleuth data`."""

import sys
from pathlib import Path

import click
from rich import progress
from rich.console import Console
from rich.table import Table

from varsleuth.api import data as api
from varsleuth.cli import options
from varsleuth.reference.catalogue import read_catalogue
from varsleuth.reference.fetch import Job
from varsleuth.reference.pack import default_pack


@click.group("data")
def command() -> None:
    """Fetch, import, list and check reference data."""


def _size(megabytes: float) -> str:
    return f"{megabytes / 1000:,.1f} GB" if megabytes >= 1000 else f"{max(megabytes, 1):.0f} MB"


def _show(columns: list[str], rows: list[tuple[str, ...]]) -> None:
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    Console(markup=False, highlight=False, width=None if sys.stdout.isatty() else 200).print(table)


@command.command()
@click.argument("sources", nargs=-1)
@click.option("--build", "builds", multiple=True, metavar="B", help="Repeat for both. [GRCh38]")
@click.option(
    "--reference",
    type=options.INPUT_FILE,
    metavar="FASTA",
    help="Take the genome from this file instead of downloading it.",
)
@click.option("--mirror", envvar="VARSLEUTH_MIRROR", metavar="URL", help="Fetch URL/host/path.")
@click.option(
    "--catalogue",
    envvar="VARSLEUTH_CATALOGUE",
    type=options.INPUT_FILE,
    help="A TOML file of other addresses.",
)
@click.option("--urls", is_flag=True, help="Print the addresses, and download nothing.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before starting.")
@options.data
def fetch(
    sources: tuple[str, ...],
    builds: tuple[str, ...],
    reference: Path | None,
    mirror: str | None,
    catalogue: Path | None,
    urls: bool,
    yes: bool,
    pack: Path | None,
) -> None:
    """Download and install SOURCES, or the standard set. `data sources` lists them."""
    without = ["genome"] if reference else []
    if reference and len(builds) > 1:
        raise click.UsageError("A FASTA file is one build. Run this once for each --build.")
    jobs = api.plan_fetch(sources, builds, without=without, mirror=mirror, catalogue=catalogue)
    if urls:
        for file in (file for job in jobs for file in job.files):
            click.echo(file.url + (f"\n{file.url}.md5" if file.md5_beside else ""))
        return
    _show(["Source", "Size", "Terms"], [(j.label, _size(j.megabytes), j.entry.terms) for j in jobs])
    total = _size(sum(job.megabytes for job in jobs))
    click.echo(f"About {total} to download into {pack or default_pack()}.")
    if not yes and sys.stdin.isatty():
        click.confirm("Go on, under these terms?", default=True, abort=True)
    if reference:
        build = builds[0] if builds else api.DEFAULT_BUILD
        _report_imported(api.import_source("genome", [reference], pack, build=build))
    results = _fetch_showing_progress(jobs, pack)
    if failed := [result.label for result in results if result.state == "failed"]:
        raise click.ClickException(f"Not installed: {', '.join(failed)}. See above.")


def _fetch_showing_progress(jobs: list[Job], pack: Path | None) -> list[api.Fetched]:
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    bar = progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.DownloadColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
    )
    task = bar.add_task("Connecting", total=None)

    def advance(name: str, done: int, size: int | None) -> None:
        stage = "Importing" if done == size else "Downloading"
        bar.update(task, description=f"{stage} {name}", completed=done, total=size)

    def report(result: api.Fetched) -> None:
        console.print(f"{result.label}: {result.state}. {result.problem}".rstrip())
        bar.reset(task, description="Connecting")

    with bar:
        return api.fetch(jobs, pack, progress=advance, report=report)


def _report_imported(labels: list[str]) -> None:
    click.echo(f"Installed {', '.join(labels)}.")


@command.command("import")
@click.argument("source")
@click.argument("files", nargs=-1, required=True, type=options.INPUT_FILE)
@options.build
@click.option("--name", help="What to call a source of frequencies or scores, to keep several.")
@click.option(
    "--field",
    "fields",
    multiple=True,
    metavar="VALUE=FIELD",
    help="Which column or INFO key holds a value, as in frequency=LAB_AF or revel=SCORE.",
)
@options.data
def import_(
    source: str,
    files: tuple[Path, ...],
    build: str | None,
    name: str | None,
    fields: tuple[str, ...],
    pack: Path | None,
) -> None:
    """Install SOURCE from local FILES in its own format. `data sources` lists the sources."""
    if not all("=" in field for field in fields):
        raise click.BadParameter("write it as in frequency=LAB_AF.", param_hint="--field")
    named = {value: field for value, _, field in (pair.partition("=") for pair in fields)}
    with Console(stderr=True).status("Importing"):
        labels = api.import_source(source, files, pack, build=build, name=name, fields=named)
    _report_imported(labels)


@command.command("sources")
def list_sources() -> None:
    """List the sources that can be fetched or imported."""
    rows: list[tuple[str, ...]] = [
        (e.name, "standard" if e.standard else "by name" if e.files else "import", e.about, e.terms)
        for e in read_catalogue().values()
    ]
    _show(["Source", "Fetched", "What", "Terms"], rows)


@command.command()
@options.data
def status(pack: Path | None) -> None:
    """Show the installed sources, with their versions, ages and licences."""
    rows: list[tuple[str, ...]] = [
        (label, version or "-", "-" if age is None else f"{age:,} days", _size(size), place, terms)
        for label, version, age, size, place, terms in api.status(pack).iter_rows()
    ]
    click.echo(f"Pack: {pack or default_pack()}")
    _show(["Source", "Version", "Age", "Size", "Place", "Licence"], rows)
    if missing := api.missing_standard(pack):
        click.echo(f"`varsleuth data fetch` would add: {', '.join(missing)}.")


@command.command()
@options.data
def verify(pack: Path | None) -> None:
    """Check every source against its checksums."""
    faults = api.verify(pack)
    if found := [fault for fault in faults.values() if fault]:
        raise click.ClickException("\n".join(found))
    click.echo(f"All {len(faults)} sources are whole.")
