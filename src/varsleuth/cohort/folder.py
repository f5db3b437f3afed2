"""A cohort's folder: what it holds, and how a case's results arrive in it."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from varsleuth import __version__
from varsleuth.errors import InputError

FORMAT = 1
RECORD = "cohort.json"
TABLES = ("summary.tsv", "candidates.tsv", "recurrent_genes.tsv")
RESERVED = (RECORD, *TABLES, "reanalysis.tsv")
_WORK, _LOCK = ".wip", ".lock"
_RESULT, _FINGERPRINT = Path("result.json"), Path("store", "fingerprint")


@dataclass(frozen=True)
class Outcome:
    """What became of a case. It has results in `folder` unless there is an `error`."""

    id: str
    folder: str
    error: str | None = None


@contextmanager
def claimed(out: Path) -> Iterator[Path]:
    """Keep other runs out of a folder, and yield an empty one inside it for unfinished work."""
    from filelock import FileLock, Timeout

    out.mkdir(parents=True, exist_ok=True, mode=0o700)
    try:
        lock = FileLock(out / _LOCK, mode=0o600).acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another run is writing to {out}. Wait, or choose another.") from None
    with lock:
        shutil.rmtree(out / _WORK, ignore_errors=True)
        (out / _WORK).mkdir(mode=0o700, exist_ok=True)
        try:
            yield out / _WORK
        finally:
            shutil.rmtree(out / _WORK, ignore_errors=True)


def is_finished(folder: Path, fingerprint: str) -> bool:
    """Whether a case's folder holds the whole result of the job with this fingerprint."""
    try:
        lines = (folder / _FINGERPRINT).read_text("utf-8").splitlines()
    except OSError:
        return False
    return lines[:1] == [fingerprint] and all((folder / name).is_file() for name in lines[1:])


def fingerprint_files(stage: Path, fingerprint: str) -> None:
    """Record in a finished result which job made it, and which files it has."""
    names = [str(path.relative_to(stage)) for path in sorted(stage.rglob("*")) if path.is_file()]
    (stage / _FINGERPRINT).touch(mode=0o600)
    (stage / _FINGERPRINT).write_text("\n".join([fingerprint, *names]) + "\n", "utf-8")


def move_in(stage: Path, folder: Path) -> None:
    """Make a finished result the case's own, sparing any file that the user keeps beside it.

    A first result arrives by one rename. While an older one is replaced, the folder has no
    `result.json`, so nothing can take a mixture for a result.
    """
    if not folder.exists():
        stage.rename(folder)
        return
    fresh = [path.relative_to(stage) for path in sorted(stage.rglob("*")) if path.is_file()]
    for name in (_RESULT, *_listed(folder)):
        (folder / name).unlink(missing_ok=True)
    for name in sorted(fresh, key=lambda name: (name == _RESULT, name == _FINGERPRINT)):
        (folder / name).parent.mkdir(mode=0o700, exist_ok=True)
        (stage / name).replace(folder / name)


def _listed(folder: Path) -> list[Path]:
    """Return the files that an earlier job wrote."""
    if not (folder / _FINGERPRINT).is_file():
        return []
    names = (folder / _FINGERPRINT).read_text("utf-8", "replace").splitlines()[1:]
    return [name for path in folder.rglob("*") if str(name := path.relative_to(folder)) in names]


def forget_summary(out: Path) -> None:
    """Remove the summary of results that are about to change."""
    for name in (RECORD, *TABLES):
        (out / name).unlink(missing_ok=True)


def write_record(outcomes: Sequence[Outcome], folder: Path) -> None:
    """Write `cohort.json`."""
    record = {"format": FORMAT, "varsleuth": __version__, "cases": list(map(asdict, outcomes))}
    (folder / RECORD).write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")


def read_record(out: Path) -> list[Outcome]:
    """Return what became of each case of a finished run."""
    try:
        record = json.loads((out / RECORD).read_bytes())
        if record["format"] != FORMAT:
            raise InputError(
                f"{out} has cohort format {record['format']}, and this VarSleuth reads format "
                f"{FORMAT}. Upgrade VarSleuth."
            )
        return [Outcome(case["id"], case["folder"], case["error"]) for case in record["cases"]]
    except (OSError, KeyError, TypeError, json.JSONDecodeError) as error:
        raise InputError(
            f"{out} is not a finished run ({error}). Give the folder that `varsleuth rank` or "
            "`varsleuth cohort` wrote, after running it to the end."
        ) from error
