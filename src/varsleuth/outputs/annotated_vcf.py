"""A copy of a VCF with each allele's scores in INFO."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

import polars as pl
import polars.selectors as cs
import pysam

from varsleuth.inputs.vcf.header import FIXED_COLUMNS, SITE_COLUMNS, Header
from varsleuth.inputs.vcf.reader import Vcf

_ENTRY = ("gene", "transcript", "consequence", "hgvs_p", "pathogenicity")
_RANKED_ENTRY = ("rank", "inheritance", "probability")
#: For each column that may give an allele one value: its type, its meaning and its best of genes.
_VALUES = {
    "pathogenicity": ("Float", "the highest probability of pathogenicity in any gene", pl.max),
    "rank": ("Integer", "the rank of the allele's best candidate", pl.min),
    "probability": ("Float", "the probability of the allele's best candidate", pl.max),
}
_OURS = "VS_(?:PATHOGENICITY|RANK|PROBABILITY|GENES)"
_ESCAPES = {"%": "%25", "=": "%3D", ";": "%3B", ",": "%2C", "|": "%7C", " ": "%20"}
_DIGITS = 4


def write_annotated_vcf(
    vcf: Vcf, scores: pl.DataFrame, path: Path, samples: Collection[str] | None = None
) -> None:
    """Write every record of `vcf`, with bgzip if `path` ends in gz, and only `samples` if given.

    `scores` has one row an allele and gene, with `line`, `alt_index` and `alt_count`. Its `rank`,
    `inheritance` and `probability` are written where it has them.
    """
    entry = [*_ENTRY, *(_RANKED_ENTRY if "rank" in scores else ())]
    columns = [
        place
        for place, name in enumerate(vcf.header.columns)
        if samples is None or place < len(FIXED_COLUMNS) or name in samples
    ]
    bgzip = path.suffix.lower().endswith("gz")
    with pysam.BGZFile(str(path), "wb", None) if bgzip else path.open("wb") as file:
        file.write(_header(vcf.header, entry, columns).encode())
        for text in _records(vcf, _info(scores, entry), columns):
            file.write(text.encode())


def _info(scores: pl.DataFrame, entry: list[str]) -> pl.DataFrame:
    """Return each `line` and what is `added` to its INFO."""
    values = [name for name in _VALUES if name in entry]
    fields = pl.col(entry).cast(pl.String).str.replace_many(_ESCAPES).fill_null("")
    skipped = pl.col("alt_index") - pl.col("alt_index").shift(fill_value=0).over("line") - 1
    left = pl.col("alt_count").last() - pl.col("alt_index").last()
    tail = _repeat(",.", pl.col("left"))
    added = [pl.format(f"VS_{name.upper()}={{}}{{}}", name, tail) for name in values]
    return (
        scores.lazy()
        .with_columns((cs.float() & cs.by_name(values)).cast(pl.Float32).round_sig_figs(_DIGITS))
        .with_columns(entry=pl.concat_str("alt_index", fields, separator="|"))
        .group_by("line", "alt_index", "alt_count")
        .agg(*(_VALUES[name][2](name) for name in values), pl.col("entry").str.join(","))
        .sort("line", "alt_index")
        .with_columns(
            (_repeat(".,", skipped) + pl.col(name).cast(pl.String).fill_null(".")).alias(name)
            for name in values
        )
        .group_by("line", maintain_order=True)
        .agg(pl.col(*values, "entry").str.join(","), left=left)
        .select("line", added=pl.concat_str(*added, "VS_GENES=" + pl.col("entry"), separator=";"))
        .collect()
    )


def _repeat(text: str, times: pl.Expr) -> pl.Expr:
    return pl.lit(text).repeat_by(times).list.join("")


def _header(header: Header, entry: list[str], columns: list[int]) -> str:
    layout = f"one entry an allele and gene. Format: allele_number|{'|'.join(entry)}"
    fields = [(name.upper(), "A", *_VALUES[name][:2]) for name in _VALUES if name in entry]
    declarations = [
        f'##INFO=<ID=VS_{name},Number={number},Type={kind},Description="VarSleuth: {meaning}">'
        for name, number, kind, meaning in [*fields, ("GENES", ".", "String", layout)]
    ]
    meta = [line for line in header.lines if not re.match(f"##INFO=<ID={_OURS},", line)]
    formats = [line for line in meta if line.startswith("##fileformat=")] or [
        "##fileformat=VCFv4.2"
    ]
    lines = [formats[0], *(line for line in meta if line not in formats), *declarations]
    return "\n".join([*lines, "#" + "\t".join(header.columns[place] for place in columns), ""])


def _records(vcf: Vcf, info: pl.DataFrame, columns: list[int]) -> Iterator[str]:
    names, whole = [*SITE_COLUMNS, "rest"], pl.col("text")
    if len(columns) < len(vcf.header.columns):
        whole = whole.str.split("\t").list.gather(columns, null_on_oob=True).list.join("\t")
    cells = whole.str.splitn("\t", len(names)).struct.rename_fields(names).struct.unnest()
    kept = pl.col("INFO").str.replace_all(f"(?:^|;){_OURS}=[^;]*", "").str.strip_prefix(";")
    joined = pl.concat_str(kept.replace([".", ""], None), "added", separator=";", ignore_nulls=True)
    for records in vcf.lines():
        if len(records):
            table = records.select("line", cells).join(info, "line", "left", maintain_order="left")
            table = table.with_columns(INFO=joined.replace("", "."))
            text = pl.concat_str(names, separator="\t", ignore_nulls=True).str.join("\n")
            yield table.select(text).item() + "\n"
