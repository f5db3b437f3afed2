"""From a model's scores to a ranking with probabilities."""

from dataclasses import replace

import polars as pl

from varsleuth.errors import InputError
from varsleuth.genome import X
from varsleuth.inheritance.schema import Mode
from varsleuth.ranking.patient import Scores

_DOMINANT = (Mode.DOMINANT, Mode.HOMOZYGOUS, Mode.X_LINKED)
_RECESSIVE = (Mode.HOMOZYGOUS, Mode.COMPOUND, Mode.X_LINKED, Mode.LONE)
_MODES: dict[str, tuple[Mode, ...]] = {
    **{mode.value: (mode,) for mode in Mode},
    **dict.fromkeys(("any", "unknown", "x_linked"), tuple(Mode)),
    **dict.fromkeys(("dominant", "autosomal_dominant", "ad"), _DOMINANT),
    **dict.fromkeys(("recessive", "autosomal_recessive", "ar"), _RECESSIVE),
}


def parse_inheritance(name: str | None) -> str:
    """Return the word for an inheritance that the user asked for."""
    word = (name or "any").strip().lower().replace("-", "_").replace(" ", "_")
    if word not in _MODES:
        raise InputError(
            f"Unknown inheritance {name!r}. Use dominant, recessive, x-linked, mitochondrial, "
            "homozygous or compound-heterozygous."
        )
    return word


def with_inheritance(scores: Scores, word: str, alleles: pl.DataFrame) -> Scores:
    """Keep the candidates that have the inheritance asked for."""
    wanted = pl.col("inheritance").is_in([mode.value for mode in _MODES[word]])
    if word == Mode.X_LINKED:
        wanted = pl.col("allele_id").is_in(alleles.filter(contig=X)["allele_id"].implode())
    return replace(scores, candidates=scores.candidates.filter(wanted))


def rank_candidates(scores: Scores, keys: pl.DataFrame) -> pl.DataFrame:
    """Return the candidates that are the best for one of their alleles, with `rank`, best first.

    Ties fall in the order of the alleles' `key`, so the order of the input decides nothing.
    """
    ordered = (
        scores.candidates.select("score", "allele_id", "partner_id", "gene_id", "inheritance")
        .with_row_index("row")
        .join(keys, on="allele_id")
        .join(keys.select(partner_id="allele_id", partner_key="key"), on="partner_id", how="left")
        .sort(-pl.col("score"), "key", "partner_key", "gene_id", "inheritance")
        .with_row_index("rank")
    )
    alleles = ordered.unpivot(["allele_id", "partner_id"], index=["rank", "gene_id"]).drop_nulls()
    firsts = alleles.group_by("value", "gene_id").agg(pl.min("rank"))["rank"]
    kept = scores.candidates[ordered["row"].gather(firsts.unique().sort())]
    odds = pl.col("score").cast(pl.Float64).exp()
    probability = odds / (1 + (odds.sum() if scores.exclusive else odds))
    return kept.with_row_index("rank", offset=1).with_columns(probability=probability)


def members(candidates: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each allele of each candidate; `partner_id` is its other allele."""
    seconds = candidates.filter(pl.col("partner_id").is_not_null()).with_columns(
        allele_id="partner_id", partner_id="allele_id", origin="partner_origin"
    )
    return pl.concat([candidates, seconds])
