"""The records that a scan picked, as a table of text."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from varsleuth.inputs.vcf.header import FIXED_COLUMNS, Header
from varsleuth.inputs.vcf.scan import MAX_POSITION, Scan, Sites
from varsleuth.inputs.vcf.schema import BrokenLineError

_SAMPLE = "sample "


def read_records(
    sites: Sequence[Sites], texts: Sequence[bytes], width: int, columns: Mapping[int, str]
) -> pl.DataFrame:
    """Return `line`, `contig` and `pos`, with the cells at the given places under their names."""
    records = pl.DataFrame(
        {
            name: np.concatenate([getattr(part, name) for part in sites])
            for name in ("line", "contig", "pos")
        }
    )
    if records.is_empty():
        return records.hstack(pl.DataFrame(schema=dict.fromkeys(columns.values(), pl.String)))
    cells = pl.read_csv(
        b"".join(texts),
        has_header=False,
        separator="\t",
        quote_char=None,
        encoding="utf8-lossy",
        schema={columns.get(place, str(place)): pl.String for place in range(width)},
        columns=sorted(columns),
    )
    return records.hstack(cells.rechunk())


def read_wanted(
    scans: Sequence[Scan], header: Header, columns: Mapping[int, str], samples: Sequence[str]
) -> pl.DataFrame:
    """Return `read_records` of the wanted records, with `format` and the cells of any samples."""
    if samples:
        wanted, first = set(samples), len(FIXED_COLUMNS)
        places = enumerate(header.samples, first)
        cells = {place: _SAMPLE + sample for place, sample in places if sample in wanted}
        columns = {**columns, first - 1: "format", **cells}
    sites, texts = [part.wanted for part in scans], [part.wanted_text for part in scans]
    return read_records(sites, texts, len(header.columns), columns)


def sample_cells(records: pl.DataFrame, samples: Sequence[str]) -> pl.Series:
    """Return the cells of one sample after those of another."""
    return pl.concat([records[_SAMPLE + sample] for sample in samples], rechunk=True)


def read_lines(scans: Sequence[Scan]) -> pl.DataFrame:
    """Return the `line` and whole `text` of each wanted record."""
    text = b"".join(part.wanted_text for part in scans).decode(errors="replace")
    lines = np.concatenate([part.wanted.line for part in scans])
    return pl.DataFrame({"line": lines, "text": pl.Series(text.split("\n")[:-1], dtype=pl.String)})


def info_text(name: str) -> pl.Expr:
    """The value of an INFO field."""
    return pl.col("info").str.extract(f"(?:^|;){name}=([^;]*)")


def info_position(name: str) -> pl.Expr:
    """The value of an INFO field that holds a position."""
    return position(info_text(name))


def position(text: pl.Expr) -> pl.Expr:
    """Read a position or a length, or null if it is no number."""
    number = text.cast(pl.Float64, strict=False).fill_nan(None)
    return number.clip(-MAX_POSITION, MAX_POSITION).cast(pl.Int32)


def reject(rows: pl.DataFrame, broken: pl.Expr, problem: Callable[[dict[str, Any]], str]) -> None:
    """Raise for the first row that is `broken`, in the words that `problem` gives for it."""
    found = rows.select(broken.arg_true().first()).item()
    if found is not None:
        row = rows.row(found, named=True)
        raise BrokenLineError(row["line"], problem(row))


def absent(text: pl.Expr) -> pl.Expr:
    """Whether a cell holds no value, in VCF's spelling or that of R and spreadsheets."""
    return text.is_null() | text.is_in([".", "", "NA", "N/A", "#N/A"])
