"""Frequencies and predictions that VEP, SnpSift, ANNOVAR or the like wrote into the VCF."""

from collections.abc import Iterable

import polars as pl

from varsleuth.annotate.info_fields import allele_value, annovar_block, entries, entry_fields
from varsleuth.inputs.vcf.header import Header
from varsleuth.reference.fields import (
    columns_of,
    info_value,
    keeps_lowest,
    merged,
    plain_name,
    read_value,
    spliceai_scores,
)

#: INFO keys in which VEP's entries are found, depending on how it was run.
_VEP_KEYS = ("CSQ", "vep", "ANN")
_SPLICEAI = "SpliceAI"
#: Studies large enough that absence from them says that a coding allele is rare.
_DEEP_STUDIES = ("gnomad", "exac")

Fields = dict[str, list[str]]


def _by_column(names: Iterable[str]) -> Fields:
    fields: Fields = {}
    for name in names:
        for column in columns_of(name):
            fields.setdefault(column, []).append(name)
    return fields


def _vep_fields(header: Header, key: str) -> Fields:
    """Inside an entry, `AF` is that of 1000 Genomes. `MAX_AF` takes in founder groups too."""
    names = entry_fields(header, key)
    fields = _by_column(names)
    fallback = [] if _deep(fields) else ["MAX_AF"]
    if bare := [name for name in ("AF", *fallback) if name in names]:
        fields.setdefault("frequency", []).extend(bare)
    return fields


def _info_fields(header: Header) -> Fields:
    return _by_column(key for key in header.info if not entry_fields(header, key))


def _annovar_af(header: Header) -> bool:
    """ANNOVAR calls gnomAD's frequency `AF`, which is then told from the caller's by its place."""
    return any(line.startswith("##INFO=<ID=AF,") and "ANNOVAR" in line for line in header.lines)


def _deep(fields: Fields) -> bool:
    names = map(plain_name, fields.get("frequency", []))
    return any(study in name for name in names for study in (*_DEEP_STUDIES, "popmax", "grpmax"))


def read_annotations(alleles: pl.DataFrame, header: Header) -> list[pl.DataFrame]:
    """Return frames of evidence columns, each with the rows of `alleles`.

    `searched` marks the alleles that were looked for in gnomAD or ExAC.
    """
    found = [_from_vep(alleles, header, key) for key in _VEP_KEYS]
    found.append(_from_info(alleles, header))
    if entry_fields(header, _SPLICEAI):
        texts = alleles.select(info_value(_SPLICEAI)).to_series()
        found.append(spliceai_scores(texts, alleles["vcf_alt"]).to_frame())
    return [frame for frame in found if frame.width]


def _values(fields: Fields) -> list[pl.Expr]:
    return [
        merged(column, [read_value(column, pl.col(name)) for name in names])
        for column, names in fields.items()
    ]


def _from_vep(alleles: pl.DataFrame, header: Header, key: str) -> pl.DataFrame:
    fields = _vep_fields(header, key)
    if not fields:
        return pl.DataFrame()
    texts = entries(alleles, header, key, [name for names in fields.values() for name in names])
    values = (
        texts.select("allele_id", *_values(fields))
        .group_by("allele_id")
        .agg(pl.min(column) if keeps_lowest(column) else pl.max(column) for column in fields)
        .with_columns(searched=_deep(fields))
    )
    ids = alleles.select("allele_id")
    return ids.join(values, "allele_id", "left", maintain_order="left").drop("allele_id")


def _from_info(alleles: pl.DataFrame, header: Header) -> pl.DataFrame:
    fields = _info_fields(header)
    annovar = "ANNOVAR_DATE" in header.info
    texts = {name: allele_value(name, annovar) for names in fields.values() for name in names}
    if _annovar_af(header):
        texts["AF"] = annovar_block().str.extract_all(";AF=[^;]*").list.join("")
        fields.setdefault("frequency", []).append("AF")
    if not fields:
        return pl.DataFrame()
    searched = pl.lit(_deep(fields)) & (pl.col("alt_count") == 1)
    table = alleles.lazy().select("alt_count", **texts)
    return table.select(*_values(fields), searched=searched).collect()
