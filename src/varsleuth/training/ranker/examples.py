"""Solved cases as rows to learn from: the causal gene's rows, and their strongest rivals."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from varsleuth.genome import X
from varsleuth.phenotype.model import PhenotypeScores
from varsleuth.ranking.default.features import FEATURES, feature_value
from varsleuth.ranking.default.model import PHENOTYPE_COLUMNS, with_phenotype
from varsleuth.ranking.default.rows import candidate_rows
from varsleuth.ranking.patient import Patient
from varsleuth.training.ranker.spiking import Spike, Spiker

#: Weaker rivals than these carry next to none of the probability.
RIVALS = 300
_OF_PHENOTYPE = [
    name for name, f in FEATURES.items() if set(f.value.meta.root_names()) & PHENOTYPE_COLUMNS
]
_OF_ALLELES = [name for name in FEATURES if name not in _OF_PHENOTYPE]


@dataclass(frozen=True)
class Solved:
    """A solved case. `phenotype` returns its fits to the diseases and to the genes."""

    number: int
    gene_id: int
    spikes: tuple[Spike, ...]
    phenotype: Callable[[], PhenotypeScores]
    weight: float = 1.0

    def suits(self, background: Patient) -> bool:
        """Whether a person is of the sex that the alleles on X imply."""
        on_x = {spike.zygosity for spike in self.spikes if spike.site[0] == X}
        return not on_x or background.family.sex == ("male" if "hemizygous" in on_x else "female")


def host_of(case: Solved, backgrounds: Sequence[Patient]) -> Patient:
    """Return the case's turn among the backgrounds that suit it."""
    suited = [person for person in backgrounds if case.suits(person)] or backgrounds
    return suited[case.number % len(suited)]


def spiked_examples(
    cases: Sequence[Solved], background: Patient, spiker: Spiker, weights: Mapping[str, float]
) -> Iterator[pl.DataFrame]:
    """Yield each case's example in one background, with rivals chosen under `weights`.

    Candidates never span genes, so only the genes that a case touches are worked out anew, and
    cases that share none are spiked together.
    """
    rivals = Rivals(background.derived(candidate_rows), weights)
    for batch, touched in _batches(cases, spiker):
        patient = spiker.spiked(background, [spike for case in batch for spike in case.spikes])
        alleles = patient.alleles.filter(pl.col("gene_id").is_in(touched))
        rows = candidate_rows(replace(patient, alleles=alleles))
        rows = rows.with_columns(pl.col("candidate") + len(rivals.rows))
        for case in batch:
            genes, fits = list(spiker.genes(case.spikes)), case.phenotype()
            own = with_phenotype(rows.filter(pl.col("gene_id").is_in(genes)), fits)
            found = pl.concat([own, rivals.best(fits, without=genes)], how="vertical_relaxed")
            yield labelled(found, case, spiker.allele_ids(case.spikes))


def labelled(rows: pl.DataFrame, case: Solved, causal: Sequence[int | None]) -> pl.DataFrame:
    """Mark the rows that hold the answer. `whole` says that a row holds every causal allele."""
    in_gene = pl.col("gene_id") == case.gene_id
    held = [
        pl.col("allele_id").eq_missing(i) | pl.col("partner_id").eq_missing(i) for i in causal if i
    ]
    return rows.with_columns(
        example=case.number,
        weight=case.weight,
        in_causal_gene=in_gene,
        causal=in_gene & (pl.any_horizontal(held) if held else True),
        whole=in_gene & (None not in causal) & pl.all_horizontal(pl.lit(True), *held),
    )


class Rivals:
    """A patient's rows, with the part of each score that no phenotype changes."""

    def __init__(self, rows: pl.DataFrame, weights: Mapping[str, float]) -> None:
        self.rows, self._weights = rows, weights
        self._of_alleles = self._score(rows, _OF_ALLELES)

    def best(self, fits: PhenotypeScores, without: Sequence[int]) -> pl.DataFrame:
        """Return the `RIVALS` best rows under a phenotype, leaving out some genes."""
        slim = with_phenotype(self.rows.select("gene_id", "link"), fits)
        score = self._of_alleles + self._score(slim, _OF_PHENOTYPE)
        places = np.flatnonzero(~slim["gene_id"].is_in(without).to_numpy())
        if len(places) > RIVALS:
            places = places[np.argpartition(-score[places], RIVALS)[:RIVALS]]
        return self.rows[places].hstack(slim.drop("gene_id", "link")[places])

    def _score(self, rows: pl.DataFrame, names: list[str]) -> NDArray[np.float32]:
        terms = (feature_value(FEATURES[name]) * self._weights[name] for name in names)
        return rows.select(pl.sum_horizontal(terms)).to_series().to_numpy()


def _batches(cases: Sequence[Solved], spiker: Spiker) -> list[tuple[list[Solved], set[int]]]:
    batches: list[tuple[list[Solved], set[int]]] = []
    for case in cases:
        genes = spiker.genes(case.spikes)
        batch = next((batch for batch in batches if genes.isdisjoint(batch[1])), None)
        if batch is None:
            batches.append(batch := ([], set()))
        batch[0].append(case)
        batch[1].update(genes)
    return batches
