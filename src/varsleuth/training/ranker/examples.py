"""Solved cases as rows to learn from: the causal gene's rows, and their strongest rivals."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from varsleuth.genome import Build, X
from varsleuth.phenotype.model import PhenotypeScores
from varsleuth.ranking.default.features import FEATURES, feature_value
from varsleuth.ranking.default.model import PHENOTYPE_COLUMNS, with_phenotype
from varsleuth.ranking.default.rows import candidate_rows
from varsleuth.ranking.patient import Patient
from varsleuth.training.ranker.spiking import Spike, Spiker

#: The ranks of the rivals that an example keeps: all of the first ones, and then ever fewer.
_RANKS = np.append(np.arange(120), np.geomspace(120, 10**7, 120).astype(int))
_OF_PHENOTYPE = [
    name for name, f in FEATURES.items() if set(f.value.meta.root_names()) & PHENOTYPE_COLUMNS
]
_OF_ALLELES = [name for name in FEATURES if name not in _OF_PHENOTYPE]


@dataclass(frozen=True)
class Solved:
    """A solved case. `spikes` has its causal alleles on each build on which they are known."""

    number: int
    gene_id: int
    terms: tuple[str, ...]
    excluded: tuple[str, ...]
    spikes: Mapping[Build, tuple[Spike, ...]]
    weight: float = 1.0

    def suits(self, background: Patient) -> bool:
        """Whether a person has a build of the alleles, and the sex that those on X imply."""
        if background.build not in self.spikes:
            return False
        on_x = {spike.zygosity for spike in self.spikes[background.build] if spike.site[0] == X}
        return not on_x or background.family.sex == ("male" if "hemizygous" in on_x else "female")


class Hosts:
    """Backgrounds that share one pack, and the cases' alleles assessed with that pack."""

    def __init__(self, backgrounds: Sequence[Patient], cases: Sequence[Solved]) -> None:
        self.backgrounds = backgrounds
        self.spikers = {
            build: Spiker((s for c in cases for s in c.spikes.get(build, ())), person.data, build)
            for build, person in {person.build: person for person in backgrounds}.items()
        }

    def of(self, case: Solved) -> Patient | None:
        """Return the case's turn among the backgrounds that suit it."""
        suited = [person for person in self.backgrounds if case.suits(person)]
        return suited[case.number % len(suited)] if suited else None

    def examples(
        self,
        cases: Sequence[Solved],
        phenotype: Callable[[Solved], PhenotypeScores],
        weights: Mapping[str, float],
    ) -> pl.DataFrame:
        """Return the rows of each case that has a host, with rivals chosen under `weights`."""
        hosts = [self.of(case) for case in cases]
        found: list[pl.DataFrame] = []
        for person in self.backgrounds:
            if guests := [case for case, host in zip(cases, hosts, strict=True) if host is person]:
                found += self._examples(guests, person, phenotype, weights)
        return pl.concat(found, how="vertical_relaxed", rechunk=True)

    def _examples(
        self,
        cases: Sequence[Solved],
        background: Patient,
        phenotype: Callable[[Solved], PhenotypeScores],
        weights: Mapping[str, float],
    ) -> Iterator[pl.DataFrame]:
        """Work out anew only the genes that a case touches, since no candidate spans genes.

        Cases that share no gene are spiked together.
        """
        build, spiker = background.build, self.spikers[background.build]
        rivals = Rivals(background.derived(candidate_rows), weights)
        touched = {case.number: spiker.genes(case.spikes[build]) for case in cases}
        for batch, genes in _batches(cases, touched):
            patient = spiker.spiked(background, [s for case in batch for s in case.spikes[build]])
            alleles = patient.alleles.filter(pl.col("gene_id").is_in(genes))
            rows = candidate_rows(replace(patient, alleles=alleles)) if genes else rivals.rows[:0]
            rows = rows.with_columns(pl.col("candidate") + rivals.next_candidate)
            for case in batch:
                own, fits = list(touched[case.number]), phenotype(case)
                spiked = with_phenotype(rows.filter(pl.col("gene_id").is_in(own)), fits)
                found = pl.concat([spiked, rivals.best(fits, without=own)], how="diagonal_relaxed")
                yield labelled(found, case, spiker.allele_ids(case.spikes[build]))


def labelled(rows: pl.DataFrame, case: Solved, causal: Sequence[int | None]) -> pl.DataFrame:
    """Mark the rows of the answer, where its alleles are known or only its gene.

    A `causal` row holds causal alleles alone, and a `whole` one holds them all.
    """
    in_gene = pl.col("gene_id") == case.gene_id
    known = [i for i in causal if i]
    held = [pl.col("allele_id").eq_missing(i) | pl.col("partner_id").eq_missing(i) for i in known]
    pure = pl.col("allele_id", "partner_id").is_in(known).fill_null(True)
    return rows.with_columns(
        example=case.number,
        weight=case.weight,
        in_causal_gene=in_gene,
        causal=in_gene & (pl.all_horizontal(pure) if causal else True),
        whole=in_gene & (None not in causal) & pl.all_horizontal(pl.lit(True), *held),
    )


class Rivals:
    """A patient's rows, with the part of each score that no phenotype changes."""

    def __init__(self, rows: pl.DataFrame, weights: Mapping[str, float]) -> None:
        self.rows, self._weights = rows, weights
        self.next_candidate = rows["candidate"][-1] + 1
        self._of_alleles = self._score(rows, _OF_ALLELES)

    def best(self, fits: PhenotypeScores, without: Sequence[int]) -> pl.DataFrame:
        """Return the best rows under a phenotype, and ever fewer of the rest, without some genes.

        Each row `stands_for` itself and those skipped after it. Were the weak rows simply dropped,
        fitting would learn that only a causal gene has any.
        """
        slim = with_phenotype(self.rows.select("gene_id", "link"), fits)
        score = self._of_alleles + self._score(slim, _OF_PHENOTYPE)
        order = np.argsort(-score)
        order = order[~slim["gene_id"].is_in(without).to_numpy()[order]]
        ranks = _RANKS[: _RANKS.searchsorted(len(order))]
        places = order[ranks]
        rows: pl.DataFrame = self.rows[places].hstack(slim.drop("gene_id", "link")[places])
        return rows.with_columns(stands_for=np.diff(ranks, append=len(order)))

    def _score(self, rows: pl.DataFrame, names: list[str]) -> NDArray[np.float32]:
        terms = (feature_value(FEATURES[name]) * self._weights[name] for name in names)
        return rows.select(pl.sum_horizontal(terms)).to_series().to_numpy()


def _batches(
    cases: Sequence[Solved], touched: Mapping[int, set[int]]
) -> list[tuple[list[Solved], set[int]]]:
    batches: list[tuple[list[Solved], set[int]]] = []
    for case in cases:
        genes = touched[case.number]
        batch = next((batch for batch in batches if genes.isdisjoint(batch[1])), None)
        if batch is None:
            batches.append(batch := ([], set()))
        batch[0].append(case)
        batch[1].update(genes)
    return batches
