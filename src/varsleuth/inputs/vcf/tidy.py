"""Undoing what spreadsheets and editors do to the lines of a VCF."""

import csv
import re
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from varsleuth.inputs.vcf.schema import BrokenLineError

_FORMAT = 8
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')


def split_cells(line: str, separator: str) -> list[str]:
    """Split a line into cells, without the quotes and spaces round them."""
    if separator == " ":
        return line.split()
    if separator == "\t":
        return [_unquoted(cell.strip()) for cell in line.split("\t")]
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [])]
    except csv.Error:
        return [line]


def _unquoted(cell: str) -> str:
    quoted = _QUOTED_CELL.fullmatch(cell) if cell.startswith('"') else None
    return quoted[1].replace('""', '"').strip() if quoted else cell


def tidy(chunk: bytes, separator: str, width: int) -> tuple[bytes, NDArray[np.int64]]:
    """Return a chunk's records with `width` tab-separated cells each, and their lines from 0."""
    records, lines = [], []
    texts = chunk.decode(errors="replace").split("\n")
    for number, line in compress(enumerate(texts), texts):
        cells = split_cells(line, separator)
        if not any(cells):
            continue
        if line.startswith("#"):
            raise BrokenLineError(
                number,
                "is a header line among the records. Join VCF files with `bcftools concat`",
            )
        if len(cells) < width or any(cells[width:]):
            raise BrokenLineError(
                number,
                f"has {len(cells)} columns where the header has {width}: the line is broken, "
                "or the file is truncated",
            )
        records.append("\t".join(cells[:width]) + "\n")
        if records[-1].count("\t") >= width:
            raise BrokenLineError(number, "has a tab inside a cell")
        lines.append(number)
    return "".join(records).encode(), np.array(lines, np.int64)


def check_last_line(chunk: bytes, separator: str) -> None:
    """Refuse a last line with no newline if its last sample has fewer fields than FORMAT names.

    An editor may drop the newline alone, but a file that was cut short has lost more.
    """
    cells = split_cells(chunk.rpartition(b"\n")[2].decode(errors="replace").rstrip(), separator)
    if len(cells) <= _FORMAT + 1 or cells[-1].startswith("."):
        return
    if cells[-1].count(":") < cells[_FORMAT].count(":") or cells[-1].endswith((":", ",")):
        raise BrokenLineError(
            chunk.count(b"\n"),
            "stops in mid-record: the file is truncated. Copy it again or, if the line is whole, "
            "end it with a newline",
        )
