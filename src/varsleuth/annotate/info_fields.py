"""Splitting the annotations that other tools leave in INFO, for the right ALT allele."""

import re
from collections.abc import Sequence

import polars as pl

from varsleuth.inputs.vcf.header import Header
from varsleuth.reference.fields import info_value, own_share

_LAYOUT = re.compile(r"(?:Format:|annotations:)\s*(.*\|.*)", re.IGNORECASE)
_RECORD = ("allele_id", "alt_index", "alt_count", "vcf_pos", "vcf_ref", "vcf_alt")


def entry_fields(header: Header, key: str) -> list[str]:
    """Return the names of the `|`-separated parts of INFO `key`, or none if it has no such."""
    layout = _LAYOUT.search(header.info[key].description) if key in header.info else None
    return [name.strip("'\" []") for name in layout[1].split("|")] if layout else []


def entries(
    alleles: pl.DataFrame, header: Header, key: str, fields: Sequence[str] | None = None
) -> pl.DataFrame:
    """Return the entries of CSQ, ANN, BCSQ or the like that speak of each allele.

    There is one row an allele and entry: `allele_id`, and each of `fields` (default: all) as text,
    null where it is empty or the header does not declare it.
    """
    declared = entry_fields(header, key)
    wanted = list(dict.fromkeys(declared if fields is None else fields))
    names = list(dict.fromkeys([*wanted, *declared[:1], "ALLELE_NUM", "dna_change"]))
    parts = pl.col("entry").str.split("|")
    table = (
        alleles.lazy()
        .select(*_RECORD, entry=info_value(key).str.split(","))
        .explode("entry")
        .filter(pl.col("entry").str.contains("|", literal=True))
        .with_columns(entry=parts)
        .select(*_RECORD, *(_part(declared, name) for name in names))
        .collect()
    )
    if "ALLELE_NUM" in declared:
        table = table.filter(_numbered())
    elif declared and declared[0].lower() == "allele":
        table = _named(table, declared[0])
    else:
        table = table.filter(_spelled_out())
    return table.select("allele_id", *wanted)


def _part(declared: list[str], name: str) -> pl.Expr:
    if name not in declared:
        return pl.lit(None, pl.String).alias(name)
    text = pl.col("entry").list.get(declared.index(name), null_on_oob=True)
    return pl.when(text != "").then(text).alias(name)


def _numbered() -> pl.Expr:
    return pl.col("ALLELE_NUM").cast(pl.Int64, strict=False) == pl.col("alt_index")


def _spelled_out() -> pl.Expr:
    """BCSQ names no allele, but writes the change as in `69270A>G`, several joined by `+`."""
    change = pl.format("{}{}>{}", "vcf_pos", "vcf_ref", "vcf_alt")
    changes = pl.col("dna_change").str.split("+")
    return pl.coalesce(changes.list.contains(change), pl.col("alt_count") == 1)


def _named(table: pl.DataFrame, field: str) -> pl.DataFrame:
    """Keep the entries whose allele is ALT in full, or without the bases that VEP drops.

    One spelling can stand for two ALTs of a record. Their order then tells them apart.
    """
    named, ref, alt = pl.col(field).str.to_uppercase(), pl.col("vcf_ref"), pl.col("vcf_alt")
    ref, alt = ref.str.to_uppercase(), alt.str.to_uppercase()
    anchored = ref.str.head(1) == alt.str.head(1)
    gain = alt.str.len_bytes().cast(pl.Int64) - ref.str.len_bytes()
    bare = named.replace("-", "")
    spelling = (
        pl.when(named == alt).then(0)
        .when(anchored & (bare == alt.str.slice(1))).then(1)
        .when(anchored & (gain != 0) & (bare == alt.str.slice(1, gain.clip(0)))).then(2)
    )  # fmt: skip
    table = table.with_columns(spelling=spelling)
    if not table.select((pl.col("spelling") > 0).any()).item():
        return table.drop_nulls("spelling")
    order = pl.col("row").min().over("allele_id", field).rank("dense").over("allele_id")
    return (
        table.with_row_index("row")
        .with_columns(order=order)
        .with_columns(doubt=pl.col("spelling") + 3 * (pl.col("order") != pl.col("alt_index")))
        .filter(pl.col("doubt") == pl.col("doubt").min().over("allele_id"))
    )


def allele_value(key: str, annovar: bool = False) -> pl.Expr:
    """Return the text of INFO `key` for each allele: null unless it is surely that allele's.

    ANNOVAR repeats its keys for each ALT of a record.
    """
    plain = own_share(info_value(key))
    if not annovar:
        return plain
    blocks = pl.col("info").str.count_matches("ANNOVAR_DATE=", literal=True)
    return pl.when(blocks > 1).then(info_value(key, annovar_block())).otherwise(plain)


def annovar_block() -> pl.Expr:
    """Return the stretch of INFO that ANNOVAR wrote for each allele."""
    blocks = pl.col("info").str.extract_all(r"ANNOVAR_DATE=.*?;ALLELE_END")
    own = blocks.list.get(pl.col("alt_index").cast(pl.Int64) - 1, null_on_oob=True)
    return pl.when(blocks.list.len() == pl.col("alt_count")).then(own)
