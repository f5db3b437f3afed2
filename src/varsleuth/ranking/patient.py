"""What a model is given, and what it returns."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, cast

import polars as pl

from varsleuth.genome import Build
from varsleuth.inheritance.candidates import find_candidates
from varsleuth.inheritance.family import Family
from varsleuth.inputs.case import Case
from varsleuth.reference.pack import Data

#: The share of patients whose answer lies in their exome.
DEFAULT_PRIOR = 1 / 3

#: A column with this prefix holds one term of the score.
EVIDENCE = "evidence_"
EVIDENCE_COLUMNS = pl.col(f"^{EVIDENCE}.*$")

_T = TypeVar("_T")


@dataclass(frozen=True)
class Patient:
    """A patient's alleles, with all the evidence that does not depend on the phenotype.

    `alleles` has a row for each allele that the patient carries and each gene that it touches.
    `has_frequencies` says that common alleles are recognised as such. `unlisted` counts the calls
    that look real and damaging and that no source lists, if the file is a whole call set.
    """

    alleles: pl.DataFrame
    genotypes: pl.DataFrame
    family: Family
    build: Build
    data: Data
    has_frequencies: bool
    unlisted: float | None
    _derived: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def candidates(self, alleles: pl.DataFrame) -> pl.DataFrame:
        """Return the candidates among some of the alleles, pairing those of highest `merit`."""
        return find_candidates(alleles, self.genotypes, self.family, self.build)

    def derived(self, compute: Callable[["Patient"], _T]) -> _T:
        """Return `compute(patient)`, kept so that a change of phenotype re-ranks at once."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        return cast(_T, self._derived[compute])


@dataclass(frozen=True)
class Settings:
    """The user's choices that a model may heed."""

    prior: float = DEFAULT_PRIOR
    weights: Path | None = None
    inheritance: str = "any"


@dataclass(frozen=True)
class Scores:
    """A model's verdict: candidates, each with a `disease` (or null) and a `score` in log-odds.

    Any `EVIDENCE_COLUMNS` add up to the score. If `exclusive`, the candidates and "no
    answer" are rival explanations, whose probabilities sum to 1. Otherwise each stands alone.
    `phenotype` has each gene's `score` in log-odds from the phenotype alone, if the model has one.
    `left_out_as` is the reason recorded for an allele that is in no candidate.
    """

    candidates: pl.DataFrame
    exclusive: bool = False
    notes: tuple[str, ...] = ()
    phenotype: pl.DataFrame | None = None
    left_out_as: str = "model_filter"


Model = Callable[[Patient, Case, Settings], Scores]


def with_both_alleles(candidates: pl.DataFrame, values: pl.DataFrame) -> pl.DataFrame:
    """Join values by `allele_id` and `gene_id`; those of a pair's second allele end in `_2`."""
    return candidates.join(
        values, on=["allele_id", "gene_id"], how="left", maintain_order="left"
    ).join(
        values,
        left_on=["partner_id", "gene_id"],
        right_on=["allele_id", "gene_id"],
        how="left",
        suffix="_2",
        maintain_order="left",
    )
