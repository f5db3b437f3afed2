"""Reading the small text files in which phenotype and network data are published."""

import io
import lzma
from pathlib import Path

import polars as pl
from xopen import xopen

from varsleuth.errors import DataError


def read_lines(path: Path) -> pl.Series:
    """Return the lines of a plain or compressed file that are not blank."""
    try:
        with xopen(path, "rb", threads=0) as file:
            text = io.TextIOWrapper(file, encoding="utf-8-sig", errors="replace").read()
    except (EOFError, OSError, lzma.LZMAError) as error:
        raise DataError(f"{path} could not be read ({error}). Download it again.") from error
    lines = pl.Series("line", [text]).str.split("\n").explode()
    lines = lines.filter(lines.str.strip_chars() != "")
    if lines.is_empty():
        raise DataError(f"{path} is empty. Download it again.")
    return lines


def fields(lines: pl.Series, separator: str = "\t", **places: int) -> pl.DataFrame:
    """Take the named fields, counted from 0, out of each line. An empty field is null."""
    split = lines.str.split(separator)
    return pl.DataFrame(
        split.list.get(place, null_on_oob=True).str.strip_chars().replace("", None).alias(name)
        for name, place in places.items()
    )
