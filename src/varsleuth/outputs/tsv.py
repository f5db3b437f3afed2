"""Tables that people open in spreadsheets."""

from pathlib import Path

import polars as pl
import polars.selectors as cs

from varsleuth.files import inert

#: Columns whose smallest values matter, and so keep significant digits, not decimal places.
_SMALL = cs.by_name("probability", "frequency", require_all=False)
_DIGITS = 4


def write_tsv(table: pl.DataFrame, path: Path) -> None:
    """Write a table with its header first, its lists joined and its numbers rounded."""
    flat = table.with_columns(
        cs.list().list.join("; "),
        _SMALL.cast(pl.Float64).round_sig_figs(_DIGITS),
        (cs.float() - _SMALL).round(_DIGITS),
    )
    inert(flat).write_csv(path, separator="\t")
