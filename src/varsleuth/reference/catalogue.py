"""The sources that can be installed: their terms, their importers and where they are published."""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from varsleuth.errors import DataError
from varsleuth.genome import BUILDS, CONTIG_NAMES, Build

CATALOGUE = Path(__file__).with_name("catalogue.toml")
#: The importer of everything in `importers.dialects`, which takes the source's name first.
VALUES = "values.import_values"


@dataclass(frozen=True)
class Remote:
    """A published file. Its MD5 is given, or lies at `url` with `.md5` added, or is unknown."""

    url: str
    megabytes: float = 0
    build: Build | None = None
    md5: str = ""
    md5_beside: bool = False
    #: The name to save it under, if the address does not end in one.
    name: str = ""

    @property
    def filename(self) -> str:
        """The name of the downloaded file."""
        return Path(self.name or urlsplit(self.url).path).name


@dataclass(frozen=True)
class Entry:
    """A source. `manual` says where to get one that needs a login.

    Fetching a kind of file, such as `frequencies`, fetches the sources that it `stands_for`.
    """

    name: str
    about: str
    terms: str
    importer: str
    standard: bool = False
    manual: str = ""
    stands_for: Sequence[str] = ()
    files: tuple[Remote, ...] = ()

    @property
    def builds(self) -> list[Build]:
        """The builds that have files of their own."""
        return [build for build in BUILDS if any(file.build == build for file in self.files)]

    def files_for(self, build: Build | None) -> list[Remote]:
        """Return the files to download for a build."""
        return [file for file in self.files if file.build in (None, build)]

    def load_importer(self) -> Callable[..., None]:
        """Return the function that takes paths, a pack and a build."""
        module, function = self.importer.split(".")
        run: Callable[..., None] = getattr(
            import_module(f"varsleuth.reference.importers.{module}"), function
        )
        return partial(run, self.name) if self.importer == VALUES else run


def read_catalogue(override: Path | None = None, mirror: str | None = None) -> dict[str, Entry]:
    """Return the entries in the order of installation.

    `override` is a TOML file whose `files` replace those of the sources that it names. With
    `mirror`, `https://host/path` is fetched from `mirror/host/path`.
    """
    entries = {
        name: Entry(name, **fields | {"files": _remotes(fields)})
        for name, fields in tomllib.loads(CATALOGUE.read_text()).items()
    }
    if override:
        try:
            for name, fields in tomllib.loads(override.read_text("utf-8-sig")).items():
                entry = find_entry(entries, name)
                entries[entry.name] = replace(entry, files=_remotes(fields))
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise DataError(
                f"{override} is not a catalogue ({error}). Write it as {CATALOGUE} is written."
            ) from error
    if mirror:
        if urlsplit(mirror).scheme not in ("http", "https"):
            raise DataError(
                f"The mirror {mirror!r} must start with https:// or http://. For files on a disk, "
                "use `varsleuth data import`."
            )
        for name, entry in entries.items():
            files = (replace(file, url=_mirrored(file.url, mirror)) for file in entry.files)
            entries[name] = replace(entry, files=tuple(files))
    return entries


def find_entry(entries: Mapping[str, Entry], name: str) -> Entry:
    """Return a source by its name, in any letter case."""
    if name.lower() in entries:
        return entries[name.lower()]
    close = get_close_matches(name.lower(), entries, 1)
    hint = f"Did you mean '{close[0]}'?" if close else f"Choose from: {', '.join(entries)}."
    raise DataError(f"There is no source called {name!r}. {hint}")


def _remotes(fields: Mapping[str, Any]) -> tuple[Remote, ...]:
    """An address with `{chromosome}` stands for 24 files, which share its size."""
    remotes = []
    for file in (Remote(**file) for file in fields.get("files", [])):
        names = CONTIG_NAMES[:-1] if "{chromosome}" in file.url else ("",)
        size = file.megabytes / len(names)
        remotes += [
            replace(file, url=file.url.replace("{chromosome}", n), megabytes=size) for n in names
        ]
    return tuple(remotes)


def _mirrored(url: str, mirror: str) -> str:
    return f"{mirror.rstrip('/')}/{url.partition('://')[2]}"
