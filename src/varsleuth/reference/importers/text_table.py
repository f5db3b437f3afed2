"""Streaming a delimited text file of any size, such as a VCF or a table of scores."""

import csv
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import date
from pathlib import Path
from typing import BinaryIO, cast

import polars as pl
from isal.igzip_lib import IsalError
from xopen import xopen

from varsleuth.bgzf import is_cut_short
from varsleuth.errors import DataError

CHUNK_BYTES = 16 * 2**20
MAX_LINE_BYTES = 16 * 2**20
MAX_COMMENTS = 100_000
MAX_TITLE_LINES = 20
_SEPARATORS = "\t,;| "
_UNREADABLE = cast(
    tuple[type[Exception], ...],
    (OSError, EOFError, IsalError, zlib.error, lzma.LZMAError, zipfile.BadZipFile),
)


class TextTable:
    """A table below any comments and titles. `member` names a file inside a zip archive.

    `find_columns` is shown the cells of each line until it returns the columns' names: those cells
    if they are a header, or others if the format has none. `expected` words what it looks for.
    """

    def __init__(
        self,
        path: Path,
        find_columns: Callable[[list[str]], Sequence[str] | None],
        expected: str,
        member: str | None = None,
    ) -> None:
        self.path, self._member = path, member
        self.comments: list[str] = []
        if is_cut_short(path):
            raise DataError(f"{path} is truncated: bgzip's last block is missing. Get it again.")
        with self._open() as stream:
            if not self._find_header(stream, find_columns):
                raise DataError(
                    f"{path} is not the expected kind of file. It must have {expected}."
                )

    @contextmanager
    def _open(self) -> Iterator[BinaryIO]:
        try:
            with ExitStack() as stack:
                # Opened by descriptor, so that the suffix does not name the compression.
                source: BinaryIO = stack.enter_context(
                    os.fdopen(os.open(self.path, os.O_RDONLY), "rb")
                )
                if self._member:
                    archive = stack.enter_context(zipfile.ZipFile(source))
                    source = cast(BinaryIO, stack.enter_context(archive.open(self._member)))
                yield stack.enter_context(xopen(source, "rb", threads=0))
        except _UNREADABLE as error:
            raise DataError(f"{self.path} could not be read ({error}). Get it again.") from error

    def _find_header(
        self, stream: BinaryIO, find_columns: Callable[[list[str]], Sequence[str] | None]
    ) -> bool:
        titles = 0
        while titles <= MAX_TITLE_LINES and len(self.comments) <= MAX_COMMENTS:
            if not (raw := stream.readline(MAX_LINE_BYTES)):
                return False
            line = raw.decode("utf-8-sig", errors="replace").rstrip("\r\n")
            for separator in () if line.startswith("##") else _SEPARATORS:
                cells = _cells(line, separator)
                if len(cells) > 1 and (columns := find_columns(cells)):
                    self.columns, self._separator = _distinct(columns), separator
                    self._quoted = separator != "\t" or line.startswith('"')
                    self._lines_above = len(self.comments) + (columns is cells)
                    return True
            self.comments.append(line)
            titles += not line.startswith("#")
        return False

    def batches(self, columns: Sequence[str]) -> Generator[pl.DataFrame]:
        """Yield `columns` as text, with the `line` of each row."""
        line = self._lines_above + 1
        with self._open() as stream:
            for _ in range(self._lines_above):
                stream.readline()
            while chunk := stream.read(CHUNK_BYTES):
                chunk += stream.readline(MAX_LINE_BYTES)
                rows = self.parse(chunk, columns, line)
                if not chunk.endswith(b"\n"):
                    self._check_last_line(chunk)
                line += chunk.count(b"\n")
                yield rows

    def read(self, columns: Sequence[str]) -> pl.DataFrame:
        """Return all of `batches`."""
        return pl.concat([self.parse(b"", columns), *self.batches(columns)])

    def parse(self, text: bytes, columns: Sequence[str], line: int = 1) -> pl.DataFrame:
        """Return some columns of whole lines. Empty rows and comments are dropped."""
        places = sorted({0, *map(self.columns.index, columns)})
        ruler = self._separator.join(map(str, range(len(self.columns))))
        try:
            rows = pl.read_csv(
                ruler.encode() + b"\n" + text,
                separator=self._separator,
                quote_char='"' if self._quoted else None,
                columns=places,
                infer_schema=False,
                encoding="utf8-lossy",
                truncate_ragged_lines=True,
            )
        except pl.exceptions.PolarsError as error:
            cause = str(error).splitlines()[0][:200]
            raise DataError(f"{self.path} has a broken row from line {line} on: {cause}") from error
        blank = pl.all_horizontal(
            pl.col(str(place)).fill_null("").str.strip_chars() == "" for place in places
        )
        comment = pl.col("0").str.starts_with("#").fill_null(False)
        named = {name: pl.col(str(self.columns.index(name))) for name in columns}
        numbered = rows.with_row_index("line").filter(~blank, ~comment)
        return numbered.select(pl.col("line").cast(pl.Int64) + line, **named)

    def _check_last_line(self, chunk: bytes) -> None:
        last = chunk.rpartition(b"\n")[2].decode(errors="replace")
        if (
            last.strip()
            and not self._quoted
            and last.count(self._separator) < len(self.columns) - 1
        ):
            raise DataError(f"{self.path} is truncated: its last line is short. Get it again.")


def _distinct(names: Sequence[str]) -> list[str]:
    """Add underscores to a repeated name, such as ANNOVAR's `AF` of exomes and of genomes."""
    return [name + "_" * names[:place].count(name) for place, name in enumerate(names)]


def _cells(line: str, separator: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [])]
    except csv.Error:
        return []


def archive_members(path: Path, pattern: str = "") -> list[str | None]:
    """Return the files of a zip archive whose names hold `pattern`, or `[None]` if it is none."""
    with path.open("rb") as file:
        if file.read(4) != b"PK\x03\x04":
            return [None]
    try:
        with zipfile.ZipFile(path) as archive:
            names = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
    except zipfile.BadZipFile as error:
        raise DataError(f"{path} is truncated or damaged ({error}). Get it again.") from error
    members: list[str | None] = [name for name in names if pattern in name]
    if not members or "[Content_Types].xml" in names:
        raise DataError(f"{path} is an archive without the expected table. Give a text file.")
    return members


def file_date(path: Path) -> str:
    """Return the day on which a file was last changed, which stands in for an unstated version."""
    return date.fromtimestamp(path.stat().st_mtime).isoformat()
