"""Sorting parsed alleles into those that are kept and those that are set aside."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from varsleuth.inputs.vcf.alleles import reason
from varsleuth.inputs.vcf.batch import Batch
from varsleuth.inputs.vcf.schema import GENOTYPES, Calls

_IDENTITY = ("key", "ref", "alt", "end", "mate_contig", "mate_pos")


def calls_of(path: Path, batch: Batch, genotypes: pl.DataFrame | None) -> Calls:
    """Keep the alleles of a batch that `genotypes` carry, or all if there are no samples."""
    alleles, set_aside = batch.alleles, batch.set_aside
    if genotypes is None:
        genotypes = GENOTYPES.to_frame()
    else:
        copies, ids = genotypes["copies"], genotypes["allele_id"]
        carried = _among(ids.filter(copies > 0))
        uncalled = _among(ids) & ~_among(ids.filter(copies.is_not_null()))
        verdict = pl.when(uncalled).then(reason("no_call")).otherwise(reason("not_carried"))
        lacked = alleles.select("allele_id", "key").filter(~carried).select("key", reason=verdict)
        set_aside = pl.concat([set_aside, lacked], rechunk=False)
        alleles, genotypes = alleles.filter(carried), genotypes.select(*GENOTYPES).filter(carried)
    counts = {
        "records": batch.records,
        "reference_rows": batch.reference_rows,
        "alleles": len(alleles) + len(set_aside),
    }
    notes = tuple(_notes(path, set_aside["reason"], len(alleles), batch.unterminated))
    return Calls(alleles, genotypes, set_aside, counts, notes)


def _among(ids: pl.Series) -> pl.Expr:
    return pl.col("allele_id").is_in(ids.implode())


def _notes(path: Path, reasons: pl.Series, kept: int, unterminated: bool) -> Iterator[str]:
    if count := (reasons == "other_mitochondrion").sum():
        yield (
            f"{count:,} mitochondrial alleles were not assessed: {path.name} has hg19's chrM "
            "(16,571 bases), whose positions are not those of the rCRS. Call them on the rCRS."
        )
    if (count := (reasons == "other_contig").sum()) > len(reasons) + kept - count:
        yield (
            f"Most alleles of {path.name} ({count:,}) lie on contigs that are not named as human "
            "chromosomes (1, chr1, NC_000001.11). Rename them with `bcftools annotate "
            "--rename-chrs`."
        )
    if count := (reasons == "unknown_symbol").sum():
        yield f"{count:,} symbolic or ambiguous alleles of no known kind were not assessed."
    if (count := (reasons == "no_call").sum()) > kept:
        yield f"{count:,} alleles have no genotype, and were set aside. Only {kept:,} are carried."
    if unterminated:
        yield f"{path.name} does not end with a newline. Check that it was not cut short."


def merge_duplicates(calls: Calls) -> Calls:
    """Keep an allele that several records give once, so that it cannot pair with itself.

    The record that passed, then that of the highest QUAL, stands. Each sample's genotype comes from
    the best record in which it carries the allele.
    """
    repeated = calls.alleles.filter(calls.alleles["key"].is_duplicated())
    if repeated.is_empty():
        return calls
    ranked = (
        repeated.sort("passed", "qual", descending=True, nulls_last=True, maintain_order=True)
        .select("allele_id", "key", best=pl.col("allele_id").first().over(_IDENTITY))
        .with_row_index("place")
    )
    dropped = ranked.filter(pl.col("allele_id") != pl.col("best"))
    merged = (
        calls.genotypes.join(ranked, on="allele_id")
        .sort(
            pl.col("copies") > 0, -pl.col("place").cast(pl.Int64), descending=True, nulls_last=True
        )
        .unique(["best", "sample"], keep="first", maintain_order=True)
        .with_columns(allele_id="best")
        .select(*GENOTYPES)
    )
    single = calls.genotypes.join(ranked, on="allele_id", how="anti", maintain_order="left")
    return Calls(
        calls.alleles.join(dropped, on="allele_id", how="anti", maintain_order="left"),
        pl.concat([single, merged], rechunk=True),
        pl.concat([calls.set_aside, dropped.select("key", reason=reason("duplicate"))]),
        calls.counts,
        calls.notes,
    )
