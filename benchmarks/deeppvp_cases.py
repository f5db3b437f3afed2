"""The shipped network and forest on the clean published cases, spiked into real exomes.

python benchmarks/deeppvp_cases.py SHARED PACK
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from backgrounds import real_backgrounds
from cases import SolvedCase, top, worst_place
from hosting import clean_cases, spikes_of

import varsleuth
from varsleuth.genome import BUILDS
from varsleuth.ranking.deeppvp.classifiers import FOREST, NETWORK, Classifier, read_classifier
from varsleuth.ranking.deeppvp.model import Scorer, rare_candidates
from varsleuth.ranking.deeppvp.query import UNKNOWN, Query
from varsleuth.ranking.patient import Patient
from varsleuth.reference.pack import Data
from varsleuth.training.ranker.examples import Hosts, Solved


def spiked(cases: list[SolvedCase], shared: Path, data: Data) -> Iterator[Patient]:
    solved = []
    for number, case in enumerate(cases):
        spikes = {build: tuple(spikes_of(case, build, shared)) for build in BUILDS}
        whole = {build: found for build, found in spikes.items() if len(found) == len(case.alleles)}
        solved.append(Solved(number, case.gene_id, case.terms, (), whole))
    hosts = Hosts(real_backgrounds(shared, data), solved)
    for case in solved:
        host = hosts.of(case) or hosts.backgrounds[-1]
        yield hosts.spikers[host.build].spiked(host, case.spikes[host.build])


def report(models: dict[str, Classifier], shared: Path, data: Data) -> None:
    cases = clean_cases(shared, data)
    places: dict[str, list[int]] = {name: [] for name in models}
    for case, patient in zip(cases, spiked(cases, shared, data), strict=True):
        rare, query = rare_candidates(patient), Query.of(data, case.terms)
        for name, model in models.items():
            scored = Scorer(model, query, UNKNOWN).candidates(*rare)
            places[name].append(worst_place(scored, case.gene_id))
    genes = [case.gene_id for case in cases]
    print(f"{len(cases)} cases\n\n| Model | Top 1 | Top 10 |\n|---|---|---|")
    for name, found in places.items():
        print(f"| {name} | {top(found, genes, 1)} | {top(found, genes, 10)} |")


if __name__ == "__main__":
    shared, pack = map(Path, sys.argv[1:])
    shipped = {name: read_classifier(name) for name in (NETWORK, FOREST)}
    report(shipped, shared, varsleuth.open_data(pack))
