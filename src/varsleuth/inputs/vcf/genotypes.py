"""Each sample's call of each allele, from the FORMAT fields of many callers."""

import re
from collections.abc import Sequence

import polars as pl

from varsleuth.inputs.limits import MAX_PLOIDY
from varsleuth.inputs.text import quoted
from varsleuth.inputs.vcf.alleles import passes
from varsleuth.inputs.vcf.depths import DEPTH_FIELDS, number, with_depths
from varsleuth.inputs.vcf.records import absent, reject
from varsleuth.inputs.vcf.schema import GENOTYPES

#: The phase set of phased calls that name none: by the standard they share one.
WHOLE_CONTIG = "."

_FIELDS = ("GT", "GQ", "GQX", "PS", "PGT", "PID", "FT", "CN", *DEPTH_FIELDS)
_GENOTYPE = re.compile(r"[/|]?(\.|[0-9]{1,6})([/|](\.|[0-9]{1,6}))*")
_CALL = pl.Schema(
    {
        "genotype": pl.String(),
        "alt_index": pl.Int32(),
        "copies": pl.UInt8(),
        "ploidy": pl.UInt8(),
        "partial": pl.Boolean(),
        "haplotype": pl.UInt8(),
        "highest": pl.Int32(),
    }
)


def parse_genotypes(alleles: pl.DataFrame, cells: pl.DataFrame) -> pl.DataFrame:
    """Return the genotypes of `alleles`, with `group`, from their records' `format` and `cell`."""
    alleles = alleles.select("record", "allele_id", "line", "kind", "alt_index", "alt_count")
    calls = cells.join(alleles, on="record", maintain_order="left_right")
    calls, present = split_fields(calls, _FIELDS)
    calls = with_depths(_with_zygosity(calls), present).with_columns(
        **_phase(),
        gq=pl.coalesce(number(pl.col("GQ")), number(pl.col("GQX"))),
        sample_passed=passes(pl.col("FT")),
        copy_number=number(pl.col("CN")),
    )
    if "CN" in present:
        calls = calls.with_columns(**_from_copy_number())
    return calls.select(*(pl.col(name).cast(kind) for name, kind in GENOTYPES.items()), "group")


def split_fields(calls: pl.DataFrame, fields: Sequence[str]) -> tuple[pl.DataFrame, set[str]]:
    """Give each of `fields` a column of text, and say which fields any `format` has."""
    layouts = {text: text.split(":") for text in calls["format"].drop_nulls().unique()}
    present = {name for names in layouts.values() for name in names}

    def field(name: str) -> pl.Expr:
        places = {text: names.index(name) for text, names in layouts.items() if name in names}
        if not places:
            return pl.lit(None, pl.String)
        place = pl.col("format").replace_strict(places, default=None, return_dtype=pl.Int32)
        return pl.col("cell").list.get(place, null_on_oob=True)

    split = calls.with_columns(pl.col("cell").str.split(":"))
    return split.with_columns(field(name).alias(name) for name in fields), present


def _with_zygosity(calls: pl.DataFrame) -> pl.DataFrame:
    gt = pl.col("GT")
    calls = calls.with_columns(genotype=pl.when(absent(gt)).then(pl.lit(".")).otherwise(gt))
    distinct = calls.select("genotype", "alt_index").unique().rows()
    known = pl.DataFrame([call for row in distinct if (call := _call(*row))], _CALL, orient="row")
    calls = calls.join(known, on=["genotype", "alt_index"], how="left", maintain_order="left")
    reject(
        calls,
        pl.col("ploidy").is_null(),
        lambda row: (
            f"has {quoted(row['genotype'])} for the genotype of {quoted(row['sample'])}, which "
            "should read like 0/1. If a spreadsheet made it a date, go back to the original file"
        ),
    )
    reject(
        calls,
        pl.col("highest") > pl.col("alt_count"),
        lambda row: (
            f"gives {quoted(row['sample'])} the genotype {quoted(row['genotype'])}, but has "
            f"only {row['alt_count']} ALT allele(s)"
        ),
    )
    return calls


def _call(genotype: str, alt_index: int) -> tuple[object, ...] | None:
    """Return a row of `_CALL`, or None if the text is no genotype."""
    parts = re.split(r"[/|]", genotype.lstrip("/|"))
    if len(parts) > MAX_PLOIDY or not _GENOTYPE.fullmatch(genotype):
        return None
    indices = [None if part == "." else int(part) for part in parts]
    called = [index for index in indices if index is not None]
    copies = called.count(alt_index) if called else None
    phased = copies == 1 and len(parts) == 2 and "/" not in genotype[1:]
    haplotype = indices.index(alt_index) if phased else None
    partial = 0 < len(called) < len(parts)
    return genotype, alt_index, copies, len(parts), partial, haplotype, max(called, default=0)


def _phase() -> dict[str, pl.Expr]:
    """Read phase from GT and PS, or else from GATK's PGT and PID."""
    in_gt = pl.col("genotype").str.contains("|", literal=True)
    named = [pl.when(~absent(pl.col(name))).then(name) for name in ("PS", "PID")]
    by_reads = (
        pl.col("genotype").is_in(["0/1", "1/0"])
        & (pl.col("copies") == 1)
        & pl.col("PGT").is_in(["0|1", "1|0"])
        & ~absent(pl.col("PID"))
    )
    return {
        "phase_set": pl.when(in_gt)
        .then(pl.coalesce(*named, pl.lit(WHOLE_CONTIG)))
        .when(by_reads)
        .then("PID")
        .str.replace(r"^([0-9]+)_[ACGTN*]+_.*", "${1}"),
        "haplotype": pl.when(by_reads).then(pl.col("PGT") == "0|1").otherwise("haplotype"),
    }


def _from_copy_number() -> dict[str, pl.Expr]:
    """Copy-number callers often leave GT out. Their CN still says that the sample has the event."""
    kind, change = pl.col("kind"), pl.col("copy_number").round() - 2
    copies = (
        pl.when((change < 0) & kind.is_in(["DEL", "CNV"]))
        .then((-change).clip(1, 2))
        .when((change > 0) & kind.is_in(["DUP", "CNV"]))
        .then(1)
    )
    inferred = pl.col("copies").is_null() & copies.is_not_null()
    return {
        "copies": pl.coalesce("copies", copies),
        "ploidy": pl.when(inferred).then(2).otherwise("ploidy"),
        "partial": inferred | pl.col("partial"),
    }
