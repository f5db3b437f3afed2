"""The pack format: a folder with one file for each source.

A source is an uncompressed tar file of `.npy` arrays, Parquet tables and a `manifest.json`. Tar
aligns its members, so arrays are mapped in place. Being one file, a source is replaced by one
rename, and a process that has it open goes on reading the old one.
"""

import hashlib
import io
import json
import math
import mmap
import os
import shutil
import tarfile
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from varsleuth.errors import DataError
from varsleuth.files import StrPath
from varsleuth.genome import Build

FORMAT = 1
EMBEDDED = Path(__file__).with_name("embedded")
_MANIFEST = "manifest.json"
_NPY_HEADER_BYTES = 4096

_P = ParamSpec("_P")
_T = TypeVar("_T")


@dataclass
class Manifest:
    """What a source is. `kind` names its layout, and `details` holds what that layout needs."""

    name: str
    kind: str
    version: str
    licence: str
    build: Build | None = None
    details: dict[str, Any] = field(default_factory=dict)
    imported: str = ""
    checksums: dict[str, str] = field(default_factory=dict)

    @property
    def label(self) -> str:
        """The name under which a pack holds the source, such as `hpo` or `clinvar.GRCh38`."""
        return _label(self.name, self.build)

    @property
    def digest(self) -> str:
        """A fingerprint of the content, which tells apart sources that state the same version."""
        content = json.dumps([self.version, self.details, self.checksums], sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()[:16]


def _label(name: str, build: Build | None) -> str:
    return f"{name}.{build}" if build else name


class Source:
    """One installed source, mapped into memory."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with path.open("rb") as file, tarfile.open(fileobj=file, mode="r:") as archive:
                mapped = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
                self._members = {m.name: mapped[m.offset_data :][: m.size] for m in archive}
            fields = json.loads(bytes(self._members[_MANIFEST]))
            version = fields.pop("format")
            if version != FORMAT:
                raise DataError(
                    f"{path} has pack format {version}, and this VarSleuth reads format {FORMAT}. "
                    "Upgrade VarSleuth."
                )
            self.manifest = Manifest(**fields)
        except (tarfile.TarError, KeyError, TypeError, ValueError) as error:
            raise DataError(
                f"{path} is damaged ({error}). Delete it, then fetch or import that source again."
            ) from error

    @property
    def embedded(self) -> bool:
        """Whether the source came with the package."""
        return self.path.parent == EMBEDDED

    def __contains__(self, name: str) -> bool:
        return f"{name}.npy" in self._members or f"{name}.parquet" in self._members

    def array(self, name: str) -> NDArray[Any]:
        """Return a read-only array without copying it."""
        member = self._members[f"{name}.npy"]
        header = io.BytesIO(member[:_NPY_HEADER_BYTES])
        np.lib.format.read_magic(header)
        shape, fortran, dtype = np.lib.format.read_array_header_1_0(header)
        values = np.frombuffer(member, dtype, math.prod(shape), header.tell())
        return values.reshape(shape, order="F" if fortran else "C")

    def table(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        """Read a table."""
        return pl.read_parquet(bytes(self._members[f"{name}.parquet"]), columns=columns)

    def damaged_members(self) -> list[str]:
        """Return the members that do not match their checksums."""
        return [
            name
            for name, checksum in self.manifest.checksums.items()
            if hashlib.sha256(self._members.get(name, b"")).hexdigest() != checksum
        ]


class Data:
    """Reference data: the user's pack laid over the embedded one, source by source."""

    def __init__(self, *packs: Path) -> None:
        self.packs = packs
        paths = {path.stem: path for pack in packs for path in sorted(pack.glob("*.tar"))}
        self.sources = {label: Source(path) for label, path in paths.items()}
        self._views: dict[Hashable, object] = {}

    def find(self, name: str, build: Build | None = None) -> Source | None:
        """Return a source, or None where it is not installed."""
        return self.sources.get(_label(name, build))

    def require(self, name: str, build: Build | None = None) -> Source:
        """Return a source, or stop and name the command that installs it."""
        if source := self.find(name, build):
            return source
        option = f" --build {build}" if build else ""
        raise DataError(
            f"This needs the source '{name}', which is not installed. Run `varsleuth data fetch "
            f"{name}{option}`, or `varsleuth data import {name} FILE`."
        )

    def of_kind(self, kind: str, build: Build | None = None) -> list[Source]:
        """Return the sources that have one layout and suit a build."""
        return [
            source
            for source in self.sources.values()
            if source.manifest.kind == kind and source.manifest.build in (None, build)
        ]

    def view(
        self, load: Callable[Concatenate["Data", _P], _T], *args: _P.args, **kwargs: _P.kwargs
    ) -> _T:
        """Return `load(data, ...)`, computed once: `data.view(Transcripts, "GRCh38")`."""
        key = (load, args, tuple(kwargs.items()))
        if key not in self._views:
            self._views[key] = load(self, *args, **kwargs)
        return cast(_T, self._views[key])


def default_pack() -> Path:
    """Return the user's pack: `$VARSLEUTH_DATA`, or else their data folder."""
    from platformdirs import user_data_path

    return Path(os.environ.get("VARSLEUTH_DATA") or user_data_path("varsleuth"))


def open_data(path: StrPath | None = None) -> Data:
    """Open the pack at `path`, or the user's own, over the embedded data."""
    if path is None:
        return Data(EMBEDDED, default_pack())
    if not Path(path).is_dir():
        raise DataError(
            f"There is no data pack at {path}. Check the path, or make the pack with "
            f"`varsleuth data fetch --data {path}`."
        )
    return Data(EMBEDDED, Path(path))


@dataclass
class SourceWriter:
    """A source being built. Every `.npy` and `.parquet` file in `folder` becomes a member."""

    manifest: Manifest
    folder: Path

    def array(self, name: str, values: NDArray[Any]) -> None:
        """Add an array."""
        np.save(self.folder / f"{name}.npy", values, allow_pickle=False)

    def table(self, name: str, table: pl.DataFrame) -> None:
        """Add a table."""
        table.write_parquet(self.folder / f"{name}.parquet", compression_level=9)


@contextmanager
def write_source(pack: Path, manifest: Manifest) -> Iterator[SourceWriter]:
    """Build a source aside, and rename it into `pack` if the block succeeds.

    A second writer of the same source waits, and clears what a killed one left.
    """
    from filelock import FileLock

    pack.mkdir(parents=True, exist_ok=True)
    stage = pack / f".{manifest.label}.wip"
    with FileLock(stage.with_suffix(".lock")):
        shutil.rmtree(stage, ignore_errors=True)
        stage.mkdir()
        try:
            yield SourceWriter(manifest, stage)
            _archive(stage, manifest).replace(pack / f"{manifest.label}.tar")
        finally:
            shutil.rmtree(stage)


def _archive(stage: Path, manifest: Manifest) -> Path:
    members = sorted([*stage.glob("*.npy"), *stage.glob("*.parquet")])
    for member in members:
        with member.open("rb") as content:
            manifest.checksums[member.name] = hashlib.file_digest(content, "sha256").hexdigest()
    manifest.imported = datetime.now(UTC).date().isoformat()
    (stage / _MANIFEST).write_text(json.dumps({"format": FORMAT, **asdict(manifest)}, indent=1))
    path = stage / "source.part"
    with path.open("wb") as file:
        with tarfile.TarFile(fileobj=file, mode="w", copybufsize=2**20) as archive:
            for member in [*members, stage / _MANIFEST]:
                entry = tarfile.TarInfo(member.name)
                entry.size = member.stat().st_size
                with member.open("rb") as content:
                    archive.addfile(entry, content)
                member.unlink()
        file.flush()
        os.fsync(file.fileno())
    return path
