"""Installing a source from its published files.

Downloads lie in `PACK/downloads/<source>/<release>/`, named after what the server says of them.
So a later run resumes only the same release, and never writes to a file that is read in place.
"""

import hashlib
import json
import secrets
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import httpx
from filelock import FileLock

from varsleuth.errors import DataError
from varsleuth.genome import Build
from varsleuth.reference.catalogue import Entry, Remote
from varsleuth.reference.download import Offer, Progress, download, inquire
from varsleuth.reference.pack import Source

_RECEIPT = "installed.json"
MEGABYTE = 10**6


@dataclass(frozen=True)
class Job:
    """One source to install, for one build unless its files serve both."""

    entry: Entry
    build: Build | None

    @property
    def label(self) -> str:
        """A name for the job, such as `clinvar.GRCh38`."""
        return ".".join(filter(None, (self.entry.name, self.build)))

    @property
    def files(self) -> list[Remote]:
        """The files to download."""
        return self.entry.files_for(self.build)

    @property
    def megabytes(self) -> float:
        """About how much that is."""
        return sum(file.megabytes for file in self.files)

    @property
    def by_hand(self) -> str:
        """How to install the source without `fetch`."""
        names = [file.filename for file in self.files if not file.filename.endswith(".tbi")]
        option = f" --build {self.build}" if self.build else ""
        command = f"varsleuth data import {self.entry.name} {' '.join(names) or 'FILE'}{option}"
        return f"With the files at hand, run `{command}`."


def run_job(job: Job, pack: Path, client: httpx.Client, progress: Progress) -> bool:
    """Download and import a source. Returns False if this release was installed already."""
    if not job.files:
        raise DataError(job.entry.manual or f"It is not published for {job.build}.")
    home = pack / "downloads" / job.label
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / ".lock"):
        offers = [inquire(client, file) for file in job.files]
        folder = home / _release(offers)
        receipt = home / _RECEIPT
        if receipt.exists() and receipt.read_text() == _receipt(job, pack, folder):
            _sweep(job, pack, home)
            return False
        _sweep(job, pack, home, folder)
        folder.mkdir(exist_ok=True)
        _check_room(offers, folder)
        paths = [folder / offer.remote.filename for offer in offers]
        for offer, path in zip(offers, paths, strict=True):
            download(client, offer, path, progress)
        try:
            job.entry.load_importer()([p for p in paths if p.suffix != ".tbi"], pack, job.build)
        except DataError:
            _sweep(job, pack, home)
            raise
        receipt.write_text(_receipt(job, pack, folder))
        _sweep(job, pack, home)
    return True


def _release(offers: Sequence[Offer]) -> str:
    marks = [(o.remote.url, o.md5 or o.tag or secrets.token_hex()) for o in offers]
    return hashlib.sha256(json.dumps(marks).encode()).hexdigest()[:16]


def _installed(job: Job, pack: Path) -> list[Path]:
    return sorted({*pack.glob(f"{job.label}.tar"), *pack.glob(f"{job.label}.GRCh3?.tar")})


def _receipt(job: Job, pack: Path, folder: Path) -> str:
    """Return text that changes with the release, and when the source is replaced or deleted."""
    files = [(p.name, p.stat().st_size, p.stat().st_mtime_ns) for p in _installed(job, pack)]
    return json.dumps([folder.name, files or secrets.token_hex()])


def _sweep(job: Job, pack: Path, home: Path, *keep: Path) -> None:
    """Delete the job's downloads, except `keep` and those that its source reads in place."""
    needed = set(keep)
    for path in _installed(job, pack):
        try:
            files = Source(path).manifest.details.get("files", [])
        except DataError:
            continue
        needed |= {(pack / file["path"]).parent for file in files}
    for folder in home.iterdir():
        if folder.is_dir() and folder not in needed:
            shutil.rmtree(folder)


def _check_room(offers: Sequence[Offer], folder: Path) -> None:
    have = sum(path.stat().st_size for path in folder.iterdir())
    need, free = sum(offer.size or 0 for offer in offers) - have, shutil.disk_usage(folder).free
    if need > free:
        raise DataError(
            f"It needs {need // MEGABYTE:,} MB more, and the disk of {folder} has "
            f"{free // MEGABYTE:,} MB free. Make room, or choose another disk with --data."
        )
