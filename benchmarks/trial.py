"""The exome benchmark's machinery: cases, hosts and cross-validated weights."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cache, cached_property
from pathlib import Path

import polars as pl
from backgrounds import real_backgrounds
from cases import MISS, SolvedCase, load_cases, worst_place
from lifting import to_grch37
from phenotype_folds import out_of_fold
from simulate import Person, simulate

import varsleuth
from varsleuth.inputs.case import Case
from varsleuth.phenotype.model import PhenotypeScores, score_phenotype
from varsleuth.ranking import recipe
from varsleuth.ranking.default.model import weigh
from varsleuth.ranking.patient import DEFAULT_PRIOR, Settings
from varsleuth.reference.pack import EMBEDDED, Data
from varsleuth.training.folds import FOLDS, fold_of
from varsleuth.training.ranker.examples import Hosts, Solved, labelled
from varsleuth.training.ranker.fit import fit_weights
from varsleuth.training.ranker.spiking import Spike
from varsleuth.training.ranker.train import START, balanced, load_patient, stacked

TRAINING_PEOPLE, TRAINING_SEED, TEST_SEED = 100, 1, 2
TRAINING_CASES_A_GENE = 6


class Trial:
    def __init__(self, shared: Path, pack: Path, work: Path) -> None:
        self.shared, self.work = shared, work
        self.packs = {"benchmark": varsleuth.open_data(pack), "embedded": Data(EMBEDDED)}
        data = self.packs["benchmark"]
        self.phenotype_weights = out_of_fold(shared, data, work)
        self._phenotype = cache(self._score_phenotype)
        published = load_cases(shared, data, everything=True)
        self.published = _capped([case for case in published if case.spikeable and case.terms])
        self.cases = [self._solved(number, case) for number, case in enumerate(self.published)]

    def _score_phenotype(self, data: Data, fold: int, *terms: tuple[str, ...]) -> PhenotypeScores:
        diseases, genes = score_phenotype(data, *terms, self.phenotype_weights[fold])
        return PhenotypeScores(diseases.select("fit", "prior"), genes.select("gene_id", "indirect"))

    def _solved(self, number: int, case: SolvedCase) -> Solved:
        lifted = [to_grch37(allele, self.shared) for allele in case.alleles]
        builds = {"GRCh38": case.alleles} | ({"GRCh37": lifted} if all(lifted) else {})
        spikes = {b: tuple(Spike(**asdict(a)) for a in found) for b, found in builds.items()}
        return Solved(number, case.gene_id, case.terms, case.excluded, spikes)

    def standing(self, *standings: str, everything: bool = False) -> list[Solved]:
        """Return the benchmark's cases of some standings, or all that training may use."""
        return [
            case
            for case, source in zip(self.cases, self.published, strict=True)
            if source.standing in standings and (everything or source.in_benchmark)
        ]

    def real_hosts(self, data: Data) -> Hosts:
        return Hosts(real_backgrounds(self.shared, data), self.cases)

    def people(self, count: int, seed: int) -> dict[Path, Person]:
        return simulate(self.shared, self.packs["benchmark"], self.work / "people", count, seed)

    def simulated_hosts(self, data: Data, people: int, seed: int) -> Hosts:
        files = self.people(people, seed)
        return Hosts([load_patient(path, data, who.sex) for path, who in files.items()], self.cases)

    def examples(self, hosts: Hosts, cases: Sequence[Solved], weights: dict) -> pl.DataFrame:
        """Return the cases' rows, with phenotype weights that never saw the case's gene."""
        data = hosts.backgrounds[0].data

        def phenotype(case: Solved) -> PhenotypeScores:
            return self._phenotype(data, fold_of(case.gene_id), case.terms, case.excluded)

        return hosts.examples(cases, phenotype, weights)

    @cached_property
    def training(self) -> pl.DataFrame:
        """The clean and novel cases in simulated people, once with each pack."""
        cases = balanced(self.standing("clean", "novel", everything=True), self.packs["benchmark"])
        fold = pl.col("example").replace_strict({c.number: fold_of(c.gene_id) for c in cases})
        hosts = (
            self.simulated_hosts(d, TRAINING_PEOPLE, TRAINING_SEED) for d in self.packs.values()
        )
        return stacked([self.examples(h, cases, START).with_columns(fold=fold) for h in hosts])

    @cached_property
    def weights(self) -> list[dict[str, float]]:
        """Each fold's weights, fitted on the other folds' genes and kept in the work folder."""
        path = self.work / "ranker.folds.json"
        if not path.exists():
            path.write_text(json.dumps(self.weights_without(())))
        return json.loads(path.read_text())

    def weights_without(self, unused: Sequence[str]) -> list[dict[str, float]]:
        others = (self.training.filter(pl.col("fold") != fold) for fold in range(FOLDS))
        return [fit_weights(rows, START, unused) for rows in others]

    def scored(
        self, hosts: Hosts, cases: Sequence[Solved], weights: Sequence[dict] | None = None
    ) -> pl.DataFrame:
        """Score each case's candidates with its fold's weights, as `rank` scores a patient's."""
        frames = []
        for fold, own in enumerate(weights or self.weights):
            rows = self.examples(hosts, [c for c in cases if fold_of(c.gene_id) == fold], own)
            rows = rows.with_columns(candidate=pl.struct("example", "candidate").rank("dense"))
            labels = rows.select("candidate", "example", "in_causal_gene", "whole")
            frames.append(weigh(rows, own, DEFAULT_PRIOR).join(labels.unique(), on="candidate"))
        return pl.concat(frames)


def _capped(cases: list[SolvedCase]) -> list[SolvedCase]:
    """Keep the benchmark's cases, and a few more of each gene to train on."""
    seen = Counter((case.gene_id, case.standing) for case in cases if case.in_benchmark)
    kept = []
    for case in cases:
        seen[case.gene_id, case.standing] += not case.in_benchmark
        if case.in_benchmark or seen[case.gene_id, case.standing] <= TRAINING_CASES_A_GENE:
            kept.append(case)
    return kept


def recipe_scored(hosts: Hosts, cases: Sequence[Solved], scores: bool = False) -> pl.DataFrame:
    """Score the same spiked patients by the recipe; with `scores`, given our missense predictor."""
    frames = []
    for case in cases:
        if host := hosts.of(case):
            spiker, spikes = hosts.spikers[host.build], case.spikes[host.build]
            patient = spiker.spiked(host, spikes)
            if scores:
                given = pl.when(consequence="missense_variant").then("pathogenicity")
                patient = replace(patient, alleles=patient.alleles.with_columns(score_revel=given))
            found = recipe.score(patient, Case(case.terms), Settings()).candidates
            found = labelled(found, case, spiker.allele_ids(spikes))
            frames.append(found.select("example", "gene_id", "score", "whole"))
    return pl.concat(frames, how="vertical_relaxed")


def places(candidates: pl.DataFrame, cases: Sequence[Solved]) -> pl.DataFrame:
    """Return each case's `place`, and whether its gene's best candidate is the `whole` answer."""
    by_case = candidates.partition_by("example", as_dict=True)
    rows = []
    for case in cases:
        found = by_case.get((case.number,), candidates.clear())
        best = found.filter(gene_id=case.gene_id).top_k(1, by="score")
        place = worst_place(found, case.gene_id) if len(best) else MISS
        rows.append((case.number, case.gene_id, place, best["whole"].any()))
    return pl.DataFrame(rows, ["example", "gene_id", "place", "whole"], orient="row")
