"""Reading a column of numbers as programs and spreadsheets write them."""

import polars as pl

from varsleuth.reference.fields import NUMBER, columns_of, read_value
from varsleuth.reference.importers.dialects import COUNT, TOTAL
from varsleuth.reference.importers.sites import THOUSANDS, refuse_rows
from varsleuth.reference.importers.text_table import TextTable

#: Numbers and signs for none, listed with one of the usual separators.
_READABLE = rf"(?i)^(?:{NUMBER}\s*%?|n/?a|nan|null|none|[-.;,&|\s])*$"
_DECIMAL_COMMA = r"^\s*(-?\d+),(\d+(?:[eE][-+]?\d+)?\s*%?)\s*$"


def read_numbers(
    table: TextTable, rows: pl.DataFrame, column: str, field: str, vcf: bool
) -> pl.Series:
    """Return the values of `field` for an evidence column. In a VCF, a comma makes a list."""
    numbers = rows[field].cast(pl.Float32, strict=False).fill_nan(None)
    if numbers.null_count() > rows[field].null_count():
        text = pl.col(field)
        # VEP's SIFT and PolyPhen have words beside their numbers.
        if len(columns_of(field)) < 2:
            unread = rows.filter(~text.str.contains(_READABLE))
            refuse_rows(table, unread, field, f"in {field} is not a number")
        if not vcf and column in ("homozygotes", COUNT, TOTAL):
            text = text.str.replace_all(THOUSANDS, "${1}")
        elif not vcf:
            text = text.str.replace(_DECIMAL_COMMA, "${1}.${2}")
        scale = pl.when(text.str.contains("%", literal=True)).then(100).otherwise(1)
        numbers = rows.select((read_value(column, text) / scale).cast(pl.Float32)).to_series()
    if column == "frequency":
        fault = f"in {field} is not a frequency between 0 and 1"
        refuse_rows(table, rows.filter(~numbers.is_between(0, 1)), field, fault)
    return numbers
