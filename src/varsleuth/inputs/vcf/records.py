"""The records that a scan picked, as a table of text."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from varsleuth.inputs.vcf.scan import Sites
from varsleuth.inputs.vcf.schema import BrokenLineError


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


def reject(rows: pl.DataFrame, broken: pl.Expr, problem: Callable[[dict[str, Any]], str]) -> None:
    """Raise for the first row that is `broken`, in the words that `problem` gives for it."""
    found = rows.select(broken.arg_true().first()).item()
    if found is not None:
        row = rows.row(found, named=True)
        raise BrokenLineError(row["line"], problem(row))


def absent(text: pl.Expr) -> pl.Expr:
    """Whether a cell holds no value, in VCF's spelling or that of R and spreadsheets."""
    return text.is_null() | text.is_in([".", "", "NA", "N/A", "#N/A"])
