"""Installing, listing and checking reference data."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Literal

import polars as pl

from varsleuth.errors import DataError, VarSleuthError
from varsleuth.files import StrPath
from varsleuth.genome import Build, parse_build
from varsleuth.reference.catalogue import VALUES, Entry, find_entry, read_catalogue
from varsleuth.reference.download import Progress, new_client
from varsleuth.reference.fetch import Job, run_job
from varsleuth.reference.in_place import lost_files
from varsleuth.reference.pack import EMBEDDED, Source, default_pack, open_data

DEFAULT_BUILD: Build = "GRCh38"
_SOURCE_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_DATE = re.compile(r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])")


@dataclass(frozen=True)
class Fetched:
    """What became of one job. `problem` says why it failed, and how to install it by hand."""

    label: str
    state: Literal["installed", "up to date", "failed"]
    problem: str = ""


def _pack(pack: StrPath | None) -> Path:
    return default_pack() if pack is None else Path(pack)


def _existing(pack: StrPath | None) -> Path:
    if pack is not None and not Path(pack).is_dir():
        open_data(pack)
    return _pack(pack)


def plan_fetch(
    names: Sequence[str] = (),
    builds: Sequence[str] = (),
    *,
    without: Sequence[str] = (),
    mirror: str | None = None,
    catalogue: StrPath | None = None,
) -> list[Job]:
    """Return the jobs that install some sources, or the standard set. Nothing is requested yet."""
    entries = read_catalogue(Path(catalogue) if catalogue else None, mirror)
    found = [find_entry(entries, name) for name in names]
    named = {name for entry in found for name in entry.stands_for or [entry.name]}
    named = named or {entry.name for entry in entries.values() if entry.standard}
    named -= {find_entry(entries, name).name for name in without}
    asked = sorted(set(map(parse_build, builds)))
    return [
        Job(entry, build)
        for entry in entries.values()
        if entry.name in named
        for build in _builds_of(entry, asked)
    ]


def _builds_of(entry: Entry, asked: Sequence[Build]) -> Sequence[Build | None]:
    if not entry.builds:
        return [None]
    return asked or (entry.builds if len(entry.builds) == 1 else [DEFAULT_BUILD])


def fetch(
    jobs: Iterable[Job] | None = None,
    pack: StrPath | None = None,
    *,
    progress: Progress = lambda name, done, size: None,
    report: Callable[[Fetched], None] = lambda result: None,
) -> list[Fetched]:
    """Run the jobs of `plan_fetch`, by default the standard set. One that fails stops no other."""
    results = []
    with new_client() as client:
        for job in plan_fetch() if jobs is None else jobs:
            try:
                changed = run_job(job, _pack(pack), client, progress)
                results.append(Fetched(job.label, "installed" if changed else "up to date"))
            except Exception as error:  # A provider may change a layout in any way.
                expected = isinstance(error, VarSleuthError | OSError)
                cause = str(error).rstrip(".") if expected else f"Importing it met {error!r:.300}"
                problem = f"{cause}. {job.by_hand}"
                results.append(Fetched(job.label, "failed", problem))
            report(results[-1])
    return results


def import_source(
    source: str,
    paths: Sequence[StrPath],
    pack: StrPath | None = None,
    *,
    build: str | None = None,
    name: str | None = None,
    fields: Mapping[str, str] | None = None,
) -> list[str]:
    """Install a source from local files, and return the labels of what was written.

    Frequencies and scores take a `name`, so that several can be installed side by side, and
    `fields`, such as `{"frequency": "LAB_AF"}`.
    """
    entries = read_catalogue()
    entry, folder, files = find_entry(entries, source), _pack(pack), list(map(Path, paths))
    if missing := [str(path) for path in files if not path.is_file()] or (
        [] if files else ["none"]
    ):
        raise DataError(f"There is no such file: {', '.join(missing)}.")
    if (name or fields) and entry.importer != VALUES:
        raise DataError(f"--name and --field are for frequencies and scores, not '{entry.name}'.")
    taken = {*entries, *(path.name.split(".")[0] for path in EMBEDDED.glob("*.tar"))} - {entry.name}
    if name and (name in taken or not _SOURCE_NAME.fullmatch(name)):
        raise DataError(
            f"A source cannot be called {name!r}. Use lower-case letters, digits, - and _, and not "
            "another source's name."
        )
    options = {"name": name, "fields": fields} if entry.importer == VALUES else {}
    before = _stamps(folder)
    entry.load_importer()(files, folder, parse_build(build) if build else None, **options)
    return sorted(label for label, _ in _stamps(folder) - before)


def _stamps(pack: Path) -> set[tuple[str, int]]:
    return {(path.stem, path.stat().st_mtime_ns) for path in pack.glob("*.tar")}


def status(pack: StrPath | None = None) -> pl.DataFrame:
    """Return a row for each source in use. Its age runs from its version's date, or its import."""
    today = datetime.now(UTC).date()
    rows = []
    for label, source in sorted(open_data(pack).sources.items()):
        manifest = source.manifest
        dated = _DATE.search(manifest.version)
        since = pl.Series([dated[0] if dated else manifest.imported]).str.to_date(strict=False)
        place = "in place" if "files" in manifest.details else "pack"
        rows.append(
            {
                "source": label,
                "version": manifest.version,
                "age_days": (today - day).days if isinstance(day := since.item(), date) else None,
                "megabytes": source.path.stat().st_size / 10**6,
                "place": "embedded" if source.embedded else place,
                "licence": manifest.licence,
            }
        )
    return pl.DataFrame(rows)


def missing_standard(pack: StrPath | None = None) -> list[str]:
    """Return the standard sources that the pack has for no build."""
    present = {path.name.split(".")[0] for path in _pack(pack).glob("*.tar")}
    return [name for name, e in read_catalogue().items() if e.standard and name not in present]


def verify(pack: StrPath | None = None) -> dict[str, str | None]:
    """Check every source against its checksums. Returns each file's fault, or None."""
    paths = [*sorted(EMBEDDED.glob("*.tar")), *sorted(_existing(pack).glob("*.tar"))]
    return {str(path): _fault(path) for path in paths}


def _fault(path: Path) -> str | None:
    try:
        source = Source(path)
    except DataError as error:
        return str(error)
    mend = "Install VarSleuth" if source.embedded else "Delete it, then fetch or import it"
    if damaged := source.damaged_members():
        return f"{path} is damaged in {', '.join(damaged)}. {mend} again."
    if lost := lost_files(source):
        return (
            f"{path} reads {', '.join(lost)}, which moved, changed or has no index. {mend} again."
        )
    return None
