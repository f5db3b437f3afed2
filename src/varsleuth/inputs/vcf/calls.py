"""Sorting parsed alleles into those that are kept and those that are set aside."""

from collections.abc import Sequence

import polars as pl

from varsleuth.inputs.vcf.alleles import reason
from varsleuth.inputs.vcf.schema import ALLELES, GENOTYPES, SET_ASIDE, Calls

_IDENTITY = ("key", "ref", "alt", "end", "mate_contig", "mate_pos")


def keep_carried(
    alleles: pl.DataFrame, genotypes: pl.DataFrame | None
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Return the kept alleles, their genotypes and the alleles set aside.

    With no genotypes, every allele is kept that has no `reason` against it.
    """
    if genotypes is None:
        genotypes = GENOTYPES.to_frame()
    else:
        carried, called = (
            pl.col("allele_id").is_in(genotypes["allele_id"].filter(rows).implode())
            for rows in (genotypes["copies"] > 0, genotypes["copies"].is_not_null())
        )
        verdict = (
            pl.when(~called).then(reason("no_call")).when(~carried).then(reason("not_carried"))
        )
        alleles = alleles.with_columns(reason=pl.coalesce("reason", verdict))
        genotypes = genotypes.filter(carried)
    kept = pl.col("reason").is_null()
    return (
        alleles.select(*ALLELES, "reason").filter(kept).drop("reason"),
        genotypes,
        alleles.select(*SET_ASIDE).filter(~kept),
    )


def join_calls(batches: Sequence[Calls]) -> Calls:
    """Join the batches of one file."""
    return Calls(
        pl.concat([batch.alleles for batch in batches], rechunk=True),
        pl.concat([batch.genotypes for batch in batches], rechunk=True),
        pl.concat([batch.set_aside for batch in batches], rechunk=False),
        {name: sum(batch.counts[name] for batch in batches) for name in batches[0].counts},
        tuple(dict.fromkeys(note for batch in batches for note in batch.notes)),
    )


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
