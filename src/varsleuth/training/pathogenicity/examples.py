"""From a table of labelled alleles to one sure outcome for each."""

from pathlib import Path

import polars as pl
import polars.selectors as cs

from varsleuth.annotate.build import check_build
from varsleuth.annotate.consequence import annotate
from varsleuth.annotate.terms import TERMS
from varsleuth.errors import InputError
from varsleuth.genome import Build, contig_codes, trim_alleles
from varsleuth.reference.pack import Data

_REQUIRED = ("chrom", "pos", "ref", "alt", "label")
_OPTIONAL = {"healthy": False, "once_uncertain": False, "missense": False, "protein_change": ""}
_SURE, _LIKELY_AMINO_ACID = 0.99, 0.55
_MISSENSE = pl.col("consequence") == "missense_variant"
_P = pl.col("outcome_p")


def read_examples(path: Path, data: Data, build: Build | None) -> pl.DataFrame:
    """Return the outcome of each allele whose consequence is sure, with the table's own columns."""
    table = _read(path)
    alleles = trim_alleles(
        table.with_columns(
            contig_codes(table["chrom"].cast(pl.String)), pl.col("pos").cast(pl.Int32)
        )
    ).with_row_index("allele_id")
    outcomes = settle(
        annotate(alleles, data, check_build(alleles, data, build, str(path))), alleles
    )
    severity = pl.col("consequence").cast(pl.Enum(TERMS))
    examples = (
        outcomes.lazy()
        .with_columns(p_missense=(_P * _MISSENSE).sum().over("allele_id", "gene_id"))
        .sort("allele_id", ~pl.col("main"), _P < _LIKELY_AMINO_ACID, severity, "gene_id")
        .unique("allele_id", keep="first", maintain_order=True)
        .filter(_P > _LIKELY_AMINO_ACID, pl.max_horizontal(_P, "p_missense") > _SURE)
        .filter(~pl.col("ref_conflict") | (pl.col("consequence") == "frameshift_variant"))
        .collect()
    )
    own = cs.starts_with("score_", "call_"), "healthy", "once_uncertain"
    return examples.join(
        alleles.select("allele_id", "label", *own), "allele_id", maintain_order="left"
    )


def settle(outcomes: pl.DataFrame, alleles: pl.DataFrame) -> pl.DataFrame:
    """Keep the outcomes that agree with an allele's `missense` and `protein_change` (R4P)."""
    stated = alleles.select(
        "allele_id", "missense", new=pl.col("protein_change").str.extract(r"\d([A-Z])$")
    )
    same_letter = pl.col("aa_alt").eq_missing(pl.col("new")) & pl.col("new").is_not_null()
    agreement = _MISSENSE * (pl.col("missense").cast(pl.UInt8) + same_letter)
    pair = "allele_id", "gene_id"
    return (
        outcomes.join(stated, "allele_id")
        .with_columns(agreement=agreement)
        .filter(pl.col("agreement") == pl.max("agreement").over(pair))
        .with_columns(_P / _P.sum().over(pair))
        .select(outcomes.columns)
    )


def _read(path: Path) -> pl.DataFrame:
    try:
        table = pl.read_parquet(path)
    except pl.exceptions.ComputeError as error:
        raise InputError(f"{path} is not a Parquet table ({error}).") from error
    if absent := [name for name in _REQUIRED if name not in table]:
        raise InputError(f"{path} needs the columns {', '.join(absent)}.")
    table = table.drop_nulls("label").with_columns(pl.col("label").cast(pl.Int64, strict=False))
    if set(table["label"].unique()) != {0, 1}:
        raise InputError(f"{path} must have both labels: 1 for pathogenic and 0 for benign.")
    return table.with_columns(
        pl.coalesce(cs.by_name(name, require_all=False), pl.lit(default)).alias(name)
        for name, default in _OPTIONAL.items()
    )
