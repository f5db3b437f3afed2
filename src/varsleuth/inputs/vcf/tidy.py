"""Undoing what spreadsheets and editors do to the lines of a VCF."""

import csv
import re

import numpy as np
from numpy.typing import NDArray

from varsleuth.inputs.vcf.schema import BrokenLineError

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
    return quoted[1].replace('""', '"') if quoted else cell


def tidy(chunk: bytes, separator: str, width: int) -> tuple[bytes, NDArray[np.int64]]:
    """Return a chunk's records with `width` tab-separated cells each, and their lines from 0."""
    records, lines = [], []
    for number, line in enumerate(chunk.decode(errors="replace").split("\n")):
        cells = split_cells(line, separator) if line.strip() else []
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
        lines.append(number)
    return "".join(records).encode(), np.array(lines, np.int64)
