"""The kind and extent of structural alleles: symbolic, breakends, repeats, or written out."""

import polars as pl

from varsleuth.genome import contig_codes
from varsleuth.inputs.text import quoted
from varsleuth.inputs.vcf.records import info_position, info_text, position, reject

#: An allele written out in bases is structural from this change of length if its record has an
#: SVTYPE, and from the longer one in any case. Below that it is matched and annotated exactly.
DECLARED_LENGTH, UNDECLARED_LENGTH = 50, 1000

#: The kind of a symbolic allele, by the first pattern that its name starts with.
_KINDS = {
    "STR": r"STR|CNV:TR|VNTR",
    "DEL": r"DEL|LOSS|CN[01]>",
    "DUP": r"DUP|TDUP|IDUP|GAIN|INVDUP",
    "INS": r"INS|ALU|LINE1|SVA|MEI",
    "INV": r"INV",
    "CNV": r"CNV|MCNV|CN\d",
    "BND": r"BND|TRA|CTX|CPX",
}
_SPANNING = ("DEL", "DUP", "INV", "CNV", "STR")
_MATE = r"[\[\]](.+):([0-9]+)[\[\]]"


def describe_structure(alleles: pl.DataFrame) -> pl.DataFrame:
    """Add `kind` (null where unknown), `end`, `sv_length`, `mate_contig` and `mate_pos`."""
    ref_length = pl.col("ref").str.len_bytes().cast(pl.Int32)
    growth = pl.col("alt").str.len_bytes().cast(pl.Int32) - ref_length
    alleles = alleles.with_columns(
        kind=pl.lit("small"),
        end=pl.col("pos") + ref_length - 1,
        sv_length=pl.lit(None, pl.Int32),
        mate_contig=pl.lit(None, pl.UInt8),
        mate_pos=pl.lit(None, pl.Int32),
    )
    unusual = ~pl.col("form").is_in(["sequence", "star"]) | (growth.abs() >= DECLARED_LENGTH)
    rows = alleles.select(unusual.arg_true()).to_series()
    if rows.is_empty():
        return alleles
    described = _describe(alleles[rows].with_columns(growth=growth))
    return alleles.with_columns(
        alleles[column.name].clone().scatter(rows, column) for column in described
    )


def _describe(alleles: pl.DataFrame) -> pl.DataFrame:
    kind, pos, end = pl.col("kind"), pl.col("pos"), pl.col("end")
    written_out = pl.col("form") == "sequence"
    lengths = info_text("SVLEN").str.split(",")
    own_length = pl.when(lengths.list.len() > 1).then(pl.col("alt_index") - 1).otherwise(0)
    alleles = alleles.with_columns(
        kind=_kind(),
        length=position(lengths.list.get(own_length, null_on_oob=True)).abs(),
        stated_end=info_position("END"),
        mate_chrom=pl.coalesce(pl.col("alt").str.extract(_MATE, 1), info_text("CHR2")),
    )
    length, stated_end = pl.col("length"), pl.col("stated_end")
    spanning = kind.is_in(_SPANNING) & ~written_out
    by_length = pl.when(stated_end.is_null() | (stated_end <= pos) | (lengths.list.len() > 1))
    alleles = alleles.with_columns(
        end=pl.when(spanning)
        .then(pl.coalesce(by_length.then(pos + length), stated_end, end))
        .otherwise(end),
        mate_contig=contig_codes(alleles["mate_chrom"]),
    )
    reject(
        alleles,
        spanning & (end < pos - 1),
        lambda row: f"has a {quoted(row['vcf_alt'])} whose END, {row['end']}, is before its POS",
    )
    mated = (kind == "BND") & pl.col("mate_chrom").is_not_null()
    mate_pos = pl.coalesce(pl.col("alt").str.extract(_MATE, 2), info_text("POS2"), info_text("END"))
    return alleles.select(
        "kind",
        end=pl.max_horizontal(pos, end),
        sv_length=pl.when(kind == "small")
        .then(None)
        .when(written_out)
        .then(pl.col("growth").abs())
        .otherwise(pl.coalesce(length, pl.when(spanning & (end > pos)).then(end - pos))),
        mate_contig=pl.when(mated).then("mate_contig"),
        mate_pos=pl.when(mated).then(position(mate_pos)),
    )


def _kind() -> pl.Expr:
    form, growth = pl.col("form"), pl.col("growth")
    long = info_text("SVTYPE").is_not_null() | (growth.abs() >= UNDECLARED_LENGTH)
    return (
        pl.when(form == "breakend")
        .then(pl.lit("BND"))
        .when(form == "symbolic")
        .then(pl.coalesce(_named_kind(pl.col("alt")), _named_kind("<" + info_text("SVTYPE"))))
        .when(form != "sequence")
        .then(None)
        .when(~long)
        .then(pl.lit("small"))
        .when(growth < 0)
        .then(pl.lit("DEL"))
        .otherwise(pl.lit("INS"))
    )


def _named_kind(symbol: pl.Expr) -> pl.Expr:
    return pl.coalesce(
        pl.when(symbol.str.contains(f"(?i)<({pattern})")).then(pl.lit(kind))
        for kind, pattern in _KINDS.items()
    )
