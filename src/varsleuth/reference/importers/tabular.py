"""Reading the text files in which phenotype and network data are published."""

import io
import lzma
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from xopen import xopen

from varsleuth.errors import DataError

_BATCH_CHARACTERS = 2**24
_PEEK_CHARACTERS = 2**16


def line_batches(path: Path, size: int = _BATCH_CHARACTERS) -> Iterator[pl.Series]:
    """Yield the lines of a plain or compressed file that are not blank, a batch at a time."""
    try:
        with xopen(path, "rb", threads=0) as binary:
            file = io.TextIOWrapper(binary, encoding="utf-8-sig", errors="replace")
            while text := file.read(size):
                lines = pl.Series("line", [text + file.readline(size)]).str.split("\n").explode()
                yield lines.filter(lines.str.strip_chars() != "")
    except (EOFError, OSError, lzma.LZMAError) as error:
        raise DataError(f"{path} could not be read ({error}). Download it again.") from error


@dataclass(frozen=True)
class Table:
    """A file, and how many lines come before the first that marks its layout."""

    path: Path
    skip: int

    def lines(self) -> pl.Series:
        """Return the lines from that one on."""
        return pl.concat(line_batches(self.path))[self.skip :]

    def columns(self, separator: str = "\t") -> pl.DataFrame:
        """Return every column as text, under the names in the header."""
        text = self.lines().str.join("\n").item().encode()
        quote = '"' if separator == "," else None
        try:
            return pl.read_csv(
                text,
                separator=separator,
                quote_char=quote,
                infer_schema=False,
                truncate_ragged_lines=True,
            )
        except pl.exceptions.ComputeError as error:
            raise DataError(f"{self.path} is damaged ({error}). Download it again.") from error


def recognise(
    paths: Sequence[Path], layouts: Mapping[str, str], required: Sequence[str] = ()
) -> dict[str, list[Table]]:
    """Sort files by their content. `layouts` has a pattern for a line near the top of each kind."""
    found: dict[str, list[Table]] = {name: [] for name in layouts}
    for path in paths:
        top = next(line_batches(path, _PEEK_CHARACTERS), pl.Series(dtype=pl.String))
        marks = {name: top.str.contains(mark).arg_true() for name, mark in layouts.items()}
        name = next((name for name, places in marks.items() if len(places)), None)
        if name is None:
            raise DataError(f"{path} is none of the files of this source: {'; '.join(layouts)}.")
        found[name].append(Table(path, marks[name][0]))
    if missing := [name for name in required if not found[name]]:
        raise DataError(f"This source also needs {' and '.join(missing)}. Give all files at once.")
    return found


def fields(lines: pl.Series, separator: str = "\t", **places: int) -> pl.DataFrame:
    """Take the named fields, counted from 0, out of each line. An empty field is null."""
    split = lines.str.split(separator)
    return pl.DataFrame(
        split.list.get(place, null_on_oob=True).str.strip_chars().replace("", None).alias(name)
        for name, place in places.items()
    )
