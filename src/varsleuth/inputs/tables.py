"""Small tables as people save or type them: any usual separator, with titles and empty rows."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import polars as pl

from varsleuth.errors import InputError
from varsleuth.inputs.text import quoted, read_text, refuse

#: For each column to read, the other headings that it may have.
Columns = Mapping[str, Sequence[str]]

_SEPARATORS = ("\t", ";", ",", "|", " ")
_TOP_ROWS, _TOP_CHARACTERS = 200, 2**20
_Row = tuple[int, list[str]]


def read_table(path: Path, columns: Columns, required: Sequence[str]) -> pl.DataFrame:
    """Read a table that has a header. See `headed_table` for the result."""
    table = headed_table(path, read_text(path), columns, required)
    if table is None:
        raise InputError(f"{path} needs a header row with the columns {', '.join(required)}.")
    return table


def headed_table(
    path: Path, text: str, columns: Columns, required: Sequence[str] = ()
) -> pl.DataFrame | None:
    """Return each row's `line` and `columns`, or None if no header has the `required` ones.

    With none required, any one column makes a header.

    Cells are stripped text, and null where empty or absent. Headings match whatever their letter
    case and punctuation. Rows above the header and lines that start with # are skipped.
    """
    headers = [
        (line, cells, separator, places)
        for separator in _SEPARATORS
        for line, cells in _possible_headers(text, separator)
        if (places := _places(cells, columns))
        and places.keys() >= set(required)
        and (separator != " " or _is_spaced_header(cells, places))
    ]
    if not headers:
        return None
    top, names, separator, places = max(headers, key=lambda h: (len(h[3]), -h[0]))
    rows = [row for row in _data_rows(path, text, separator) if row[0] > top and row[1] != names]
    refuse(
        [
            f"{path}, line {line}, has {len(cells)} cells under {len(names)} headings. Put quotes "
            f"round any cell that holds {quoted(separator)}."
            for line, cells in rows
            if len(cells) > len(names)
        ]
    )
    return _frame(rows, {name: places.get(name) for name in columns})


def positional_table(path: Path, text: str, columns: Sequence[str], least: int) -> pl.DataFrame:
    """Return a table without a header, whose rows start with `least` or more of `columns`."""

    def fits(separator: str) -> bool:
        top = [cells for _, cells in _top_rows(text, separator) if not cells[0].startswith("#")]
        return 0 < len(top) <= 2 * sum(len(cells) >= least for cells in top)

    separator = next(filter(fits, _SEPARATORS), "\t" if "\t" in text else " ")
    rows: list[_Row] = []
    for line, cells in _data_rows(path, text, separator):
        if len(cells) < least <= len(words := " ".join(cells).split()):
            is_title = not rows and len(cells) == 1 and not words[least - 1].lstrip("-").isdecimal()
            cells = cells if is_title else words
        if rows or len(cells) > 1:
            rows.append((line, cells))
    return _frame(rows, {name: place for place, name in enumerate(columns)})


def _frame(rows: list[_Row], places: Mapping[str, int | None]) -> pl.DataFrame:
    def column(place: int | None) -> list[str | None]:
        if place is None:
            return [None] * len(rows)
        return [(cells[place] or None) if place < len(cells) else None for _, cells in rows]

    return pl.DataFrame(
        {"line": [line for line, _ in rows], **{name: column(at) for name, at in places.items()}},
        {"line": pl.Int64, **dict.fromkeys(places, pl.String)},
    )


def _places(cells: list[str], columns: Columns) -> dict[str, int]:
    headings = list(map(_plain, cells))
    places = {}
    for name, others in columns.items():
        if found := [heading for heading in map(_plain, (name, *others)) if heading in headings]:
            places[name] = headings.index(found[0])
    return places


def _possible_headers(text: str, separator: str) -> Iterator[_Row]:
    """Yield the top rows that have only comments, titles and narrower rows above them."""
    widest = 0
    for line, cells in _top_rows(text, separator):
        commented = cells[0].startswith("#")
        if len(cells) > max(widest, commented):
            yield line, cells
        if not commented and separator != " " and " " not in cells[0]:
            widest = max(widest, len(cells))


def _is_spaced_header(cells: list[str], places: dict[str, int]) -> bool:
    """Whether words are headings, and not a title or the parts of headings such as Family ID."""
    known = len(set(places.values()))
    return len(set(cells)) == len(cells) > 1 and (known == len(cells) or known > 2)


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading).lower()


def _top_rows(text: str, separator: str) -> Iterator[_Row]:
    """Yield the first rows as a separator would part them, which may be the wrong one."""
    with suppress(InputError):
        yield from islice(_rows(text[:_TOP_CHARACTERS], separator, strict=False), _TOP_ROWS)


def _data_rows(path: Path, text: str, separator: str) -> list[_Row]:
    try:
        return [row for row in _rows(text, separator, strict=True) if not row[1][0].startswith("#")]
    except InputError as error:
        raise InputError(f"{path}, {error}") from None


def _rows(text: str, separator: str, strict: bool) -> Iterator[_Row]:
    """Yield the line number and cells of each row that holds anything, less its empty last ones."""
    lines = io.StringIO(text.replace("\t", " ") if separator == " " else text)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    first = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield first, cells
            first = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {first}, has a stray quote or too long a cell ({error}).") from None
