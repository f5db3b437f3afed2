"""The other ways in which a source may have written an allele."""

import polars as pl

from varsleuth.reference.alleles import BASES

#: How far to the left an indel is looked for when the reference sequence is not known.
LONGEST_SHIFT = 12
LONGEST_SUBSTITUTION = 50

_REF, _ALT = pl.col("ref"), pl.col("alt")
REF_LENGTH, ALT_LENGTH = _REF.str.len_bytes().cast(pl.Int32), _ALT.str.len_bytes().cast(pl.Int32)
SNV = (REF_LENGTH == 1) & (ALT_LENGTH == 1)
INDEL = ((REF_LENGTH == 1) != (ALT_LENGTH == 1)) & (_REF.str.head(1) == _ALT.str.head(1))


def shifted_left(alleles: pl.DataFrame) -> pl.DataFrame:
    """Return the left-aligned forms that indels which are not left-aligned might have.

    An indel that ends in its own anchor base can move left along a repeat, whose start is unknown
    here. There is a row for each `shift` and each anchor that would end the repeat there.
    """
    longer = pl.when(REF_LENGTH > 1).then(_REF).otherwise(_ALT)
    unit, anchor = pl.col("unit"), pl.col("anchor")
    cut = (-pl.col("shift")) % unit.str.len_bytes().cast(pl.Int32)
    movable = alleles.filter(INDEL & (longer.str.head(1) == longer.str.tail(1)))
    return (
        movable.with_columns(unit=longer.str.slice(1), deletion=REF_LENGTH > 1)
        .join(
            pl.int_range(1, LONGEST_SHIFT + 1, dtype=pl.Int32, eager=True).to_frame("shift"),
            how="cross",
        )
        .with_columns(
            pos=pl.col("pos") - pl.col("shift"), unit=unit.str.slice(cut) + unit.str.head(cut)
        )
        .join(pl.DataFrame({"anchor": list(BASES)}), how="cross")
        .filter(anchor != unit.str.tail(1), pl.col("pos") > 0)
        .with_columns(
            ref=pl.when("deletion").then(anchor + unit).otherwise(anchor),
            alt=pl.when("deletion").then(anchor).otherwise(anchor + unit),
        )
        .drop("unit", "anchor", "deletion")
    )


def single_changes(alleles: pl.DataFrame) -> pl.DataFrame:
    """Return the SNVs of which substitutions of several bases consist."""
    step = pl.col("step")
    return (
        alleles.filter(REF_LENGTH == ALT_LENGTH, REF_LENGTH.is_between(2, LONGEST_SUBSTITUTION))
        .with_columns(step=pl.int_ranges(REF_LENGTH, dtype=pl.Int32))
        .explode("step")
        .with_columns(pl.col("pos") + step, _REF.str.slice(step, 1), _ALT.str.slice(step, 1))
        .filter(_REF != _ALT)
        .drop("step")
    )
