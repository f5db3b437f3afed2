"""The patients whom the web app holds in memory.

An upload is on disk, in a private folder, only until it has been read.
"""

import logging
import re
import secrets
import shutil
import tempfile
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath
from typing import BinaryIO, Literal

from varsleuth.api.choices import Choices
from varsleuth.api.prepare import Prepared, prepare
from varsleuth.api.rank import family_of, rank_prepared
from varsleuth.errors import InputError, VarSleuthError
from varsleuth.genome import Build
from varsleuth.inputs.case import Case
from varsleuth.inputs.pedigree import read_pedigree
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.inputs.words import Sex
from varsleuth.outputs.result import Result
from varsleuth.reference.pack import Data

MAX_CASES = 50
#: Reading already uses every core, so more readers would only slow the pages.
_READERS = 1
_LONGEST_NAME = 60
_FIELDS = re.compile(r"--(sample|sex|build|ped)\b")

State = Literal["waiting", "reading", "ready", "failed"]
Upload = tuple[str, BinaryIO]


@dataclass(frozen=True)
class Stated:
    """What the user says of the files."""

    sample: str | None = None
    sex: Sex | None = None
    build: Build | None = None


@dataclass
class OpenCase:
    """A patient's files as they are read, and the latest ranking of them."""

    id: str
    files: list[str]
    reading: Future[Prepared]
    result: Result | None = None
    _ranking: threading.Lock = field(default_factory=threading.Lock)

    @property
    def state(self) -> State:
        """How far the reading has come."""
        if not self.reading.done():
            return "reading" if self.reading.running() else "waiting"
        return "failed" if self.reading.cancelled() or self.reading.exception() else "ready"

    def rank(self, phenotype: Case, choices: Choices) -> Result:
        """Rank the patient anew, without reading the files again."""
        with self._ranking:
            self.result = rank_prepared(self.reading.result(), phenotype, choices)
            return self.result


class Cases:
    """The open cases by id. `close` leaves nothing of them on disk."""

    def __init__(self, data: Data) -> None:
        self._data = data
        self._root = tempfile.TemporaryDirectory(prefix="varsleuth-", ignore_cleanup_errors=True)
        self._readers = ThreadPoolExecutor(_READERS)
        self.folder = Path(self._root.name)
        self.open: dict[str, OpenCase] = {}

    def add(self, vcfs: Sequence[Upload], ped: Upload | None, stated: Stated) -> OpenCase:
        """Keep the files, and queue them to be read."""
        if len(self.open) >= MAX_CASES:
            raise InputError(f"{MAX_CASES} cases are open, which is the most. Delete one first.")
        case_id = secrets.token_hex(8)
        try:
            paths = [_save(upload, self.folder / case_id) for upload in vcfs]
            pedigree = _save(ped, self.folder / case_id) if ped else None
        except OSError:
            self._discard(case_id)
            raise
        reading = self._readers.submit(self._read, case_id, paths, pedigree, stated)
        self.open[case_id] = OpenCase(case_id, [path.name for path in paths], reading)
        return self.open[case_id]

    def delete(self, case: OpenCase) -> None:
        """Forget a case, even one that is being read."""
        self.open.pop(case.id, None)
        case.reading.cancel()
        self._discard(case.id)

    def close(self) -> None:
        """Drop what still waits, and delete every upload."""
        self._readers.shutdown(wait=False, cancel_futures=True)
        self._root.cleanup()

    def _discard(self, case_id: str) -> None:
        shutil.rmtree(self.folder / case_id, ignore_errors=True)

    def _read(self, case_id: str, paths: list[Path], ped: Path | None, stated: Stated) -> Prepared:
        try:
            return _prepare(paths, ped, stated, self._data)
        except (VarSleuthError, OSError) as error:
            raise InputError(_as_uploaded(str(error), [*paths, *filter(None, [ped])])) from None
        except Exception as error:
            logging.getLogger(__name__).exception("A case could not be read.")
            raise InputError("VarSleuth failed on these files. Its terminal says why.") from error
        finally:
            self._discard(case_id)


def _save(upload: Upload, folder: Path) -> Path:
    """Write an upload under its own name, as far as that is safe, into a folder of its own."""
    name, content = upload
    name = re.sub(r"[^\w .+-]", "_", PureWindowsPath(name).name)[-_LONGEST_NAME:].strip(". ")
    folder.mkdir(mode=0o700, exist_ok=True)
    path = Path(tempfile.mkdtemp(dir=folder)) / (name or "upload")
    path.touch(mode=0o600)
    with path.open("wb") as file:
        shutil.copyfileobj(content, file)
    return path


def _prepare(paths: list[Path], ped: Path | None, stated: Stated, data: Data) -> Prepared:
    vcfs, people = [Vcf(path) for path in paths], read_pedigree(ped) if ped else []
    family, notes = family_of(vcfs, people, Case(terms=(), sex=stated.sex), stated.sample)
    prepared = prepare(vcfs, family, data, stated.build, None)
    notes = [_as_uploaded(note, paths) for note in (*notes, *prepared.notes)]
    inputs = {"vcf": [path.name for path in paths], "ped": ped and ped.name}
    return replace(prepared, notes=tuple(notes), inputs=prepared.inputs | inputs)


def _as_uploaded(message: str, paths: list[Path]) -> str:
    """Make a message speak of the user's own files, and of fields instead of options."""
    for path in paths:
        message = message.replace(str(path), path.name)
    parts = message.split("`")
    parts[::2] = (_FIELDS.sub(r"the field '\1'", part) for part in parts[::2])
    return "`".join(parts)
