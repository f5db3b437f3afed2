"""Tables that people open in spreadsheets."""

from pathlib import Path

import polars as pl
import polars.selectors as cs

from varsleuth.files import inert

_DIGITS = 5


def write_tsv(table: pl.DataFrame, path: Path) -> None:
    """Write a table with its header first, its lists joined and its numbers rounded."""
    flat = table.with_columns(cs.list().list.join("; "), cs.float().round_sig_figs(_DIGITS))
    inert(flat).write_csv(path, separator="\t")
