"""A copy of a VCF with each allele's scores in INFO."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl
import pysam

from varsleuth.inputs.vcf.header import SITE_COLUMNS
from varsleuth.inputs.vcf.reader import Vcf

_ENTRY = ("gene", "transcript", "consequence", "hgvs_p", "pathogenicity")
_DECLARATIONS = (
    '##INFO=<ID=VS_PATHOGENICITY,Number=A,Type=Float,Description="VarSleuth: the highest '
    'probability of pathogenicity in any gene">',
    '##INFO=<ID=VS_GENES,Number=.,Type=String,Description="VarSleuth: one entry an allele and '
    f'gene. Format: allele_number|{"|".join(_ENTRY)}">',
)
_OLD_VALUES = r"(?:^|;)VS_(?:PATHOGENICITY|GENES)=[^;]*"
_ESCAPES = {"%": "%25", "=": "%3D", ";": "%3B", ",": "%2C", "|": "%7C", " ": "%20"}
_DIGITS = 4


def write_annotated_vcf(vcf: Vcf, scores: pl.DataFrame, path: Path) -> None:
    """Write every record of `vcf`, with bgzip if `path` ends in gz.

    `scores` has one row an allele and gene, with `line`, `alt_index` and `alt_count`.
    """
    bgzip = path.suffix.lower().endswith("gz")
    with pysam.BGZFile(str(path), "wb", None) if bgzip else path.open("wb") as file:
        for text in _texts(vcf, _info(scores)):
            file.write(text.encode())


def _info(scores: pl.DataFrame) -> pl.DataFrame:
    """Return each `line` and what is `added` to its INFO."""
    fields = pl.col(_ENTRY).cast(pl.String).str.replace_many(_ESCAPES).fill_null("")
    skipped = pl.col("alt_index") - pl.col("alt_index").shift(fill_value=0).over("line") - 1
    left = pl.col("alt_count").last() - pl.col("alt_index").last()
    return (
        scores.lazy()
        .with_columns(pl.col("pathogenicity").round_sig_figs(_DIGITS))
        .with_columns(entry=pl.concat_str("alt_index", fields, separator="|"))
        .group_by("line", "alt_index", "alt_count")
        .agg(pl.max("pathogenicity"), pl.col("entry").str.join(","))
        .sort("line", "alt_index")
        .with_columns(
            value=_repeat(".,", skipped) + pl.col("pathogenicity").cast(pl.String).fill_null(".")
        )
        .group_by("line", maintain_order=True)
        .agg(pl.col("value", "entry").str.join(","), left=left)
        .select(
            "line",
            added=pl.format(
                "VS_PATHOGENICITY={}{};VS_GENES={}", "value", _repeat(",.", pl.col("left")), "entry"
            ),
        )
        .collect()
    )


def _repeat(text: str, times: pl.Expr) -> pl.Expr:
    return pl.lit(text).repeat_by(times).list.join("")


def _texts(vcf: Vcf, info: pl.DataFrame) -> Iterator[str]:
    ours = tuple(line.partition(",")[0] + "," for line in _DECLARATIONS)
    meta = [line for line in vcf.header.lines if not line.startswith(ours)]
    formats = [line for line in meta if line.startswith("##fileformat=")] or [
        "##fileformat=VCFv4.2"
    ]
    lines = [formats[0], *(line for line in meta if line not in formats), *_DECLARATIONS]
    yield "\n".join([*lines, "#" + "\t".join(vcf.header.columns), ""])
    names = [*SITE_COLUMNS, "rest"]
    cells = pl.col("text").str.splitn("\t", len(names)).struct.rename_fields(names).struct.unnest()
    kept = pl.col("INFO").str.replace_all(_OLD_VALUES, "").str.strip_prefix(";")
    joined = pl.concat_str(kept.replace([".", ""], None), "added", separator=";", ignore_nulls=True)
    for records in vcf.lines():
        if len(records):
            table = records.select("line", cells).join(info, "line", "left", maintain_order="left")
            table = table.with_columns(INFO=joined.replace("", "."))
            text = pl.concat_str(names, separator="\t", ignore_nulls=True).str.join("\n")
            yield table.select(text).item() + "\n"
