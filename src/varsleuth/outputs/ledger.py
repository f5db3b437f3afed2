"""The account of every allele in the input: each is either still in play or set aside."""

from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from varsleuth.inputs.vcf import schema

#: Every reason to set an allele aside, and how to say so.
REASONS = schema.REASONS | {
    "relatives_only": "is carried by a relative, but not by the patient",
    "repeat": "is a repeat-expansion call, which is not assessed",
    "no_gene": "touches no gene",
    "failed_filter": "failed the caller's FILTER, and --pass-only was given",
    "outside_panel": "lies outside the genes or regions given with --panel",
    "common": "has a frequency of 5% or more, and changes no protein of a known disease gene",
    "model_filter": "fails a filter of the model that was chosen with --model",
    "other_inheritance": "does not fit the inheritance given with --inheritance",
}
_REASON = pl.Enum(list(REASONS))


@dataclass(frozen=True)
class Ledger:
    """`in_play` has `allele_id` and `key`; `set_aside` has `key` and `reason`."""

    in_play: pl.DataFrame
    set_aside: pl.DataFrame
    read: dict[str, int]

    @classmethod
    def of(cls, calls: schema.Calls) -> "Ledger":
        """Open the account with what the reader found."""
        # The reader's reasons come first in `REASONS`, so their codes stand.
        set_aside = calls.set_aside.with_columns(pl.col("reason").to_physical().cat.to(_REASON))
        return cls(calls.alleles.select("allele_id", "key"), set_aside, calls.counts)

    def keeping(self, kept: pl.DataFrame, reason: str) -> "Ledger":
        """Set aside, for `reason`, the alleles in play whose `allele_id` is not in `kept`."""
        stays = pl.col("allele_id").is_in(kept["allele_id"].implode())
        leaving = self.in_play.filter(~stays).select("key", reason=pl.lit(reason, _REASON))
        return replace(
            self, in_play=self.in_play.filter(stays), set_aside=pl.concat([self.set_aside, leaving])
        )

    def counts(self) -> dict[str, Any]:
        """Return the numbers read, `ranked`, and `set_aside` by reason."""
        by_reason = dict(self.set_aside["reason"].value_counts(sort=True).iter_rows())
        return {**self.read, "ranked": len(self.in_play), "set_aside": by_reason}

    def describe(self) -> str:
        """Say what became of the alleles."""
        return describe_counts(self.counts())


def describe_counts(counts: dict[str, Any]) -> str:
    """Put `Ledger.counts` into a sentence."""
    parts = [f"{n:,} {reason.replace('_', ' ')}" for reason, n in counts["set_aside"].items()]
    listed = f" ({', '.join(parts)})" if parts else ""
    aside = sum(counts["set_aside"].values())
    return (
        f"{counts['alleles']:,} alleles: {counts['ranked']:,} ranked, {aside:,} set aside{listed}."
    )
