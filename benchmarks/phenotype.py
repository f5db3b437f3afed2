"""Where the causal gene ranks from the phenotype alone, beside Phenodigm and Resnik.

    python benchmarks/phenotype.py SHARED PACK CACHE [PART ...]

PACK is the benchmark pack, and CACHE a folder that keeps each fold's weights. Phenodigm and
Resnik are re-implementations. Figures are percentages, with 95% intervals over genes.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from cases import MISS, SolvedCase, load_cada, load_cases, top, worst_place
from phenotype_folds import out_of_fold

from varsleuth.phenotype import phenodigm, resnik
from varsleuth.phenotype.cross_species import gene_similarity
from varsleuth.phenotype.evidence import EXPLANATIONS
from varsleuth.phenotype.model import score_phenotype
from varsleuth.phenotype.weights import Weights
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.ontology import Ontology
from varsleuth.reference.pack import EMBEDDED, Data, open_data

Method = Callable[[SolvedCase], pl.DataFrame]
SWITCHED_OFF = -30


class Benchmark:
    def __init__(self, shared: Path, pack: Path, cache: Path) -> None:
        self.shared, self.data, self.embedded = shared, open_data(pack), Data(EMBEDDED)
        self.folds = out_of_fold(shared, self.data, cache)
        self.cases = load_cases(shared, self.data)
        self.links = self.data.view(Diseases).links
        self.methods = {
            "VarSleuth": self.ours(self.data),
            "VarSleuth, embedded data": self.ours(self.embedded),
            "Phenodigm": lambda case: phenodigm.disease_scores(self.data, case.terms),
            "Resnik": lambda case: resnik.disease_scores(self.data, case.terms),
        }

    def ours(self, data: Data, change: Callable[[Weights], Weights] = lambda w: w) -> Method:
        folds = list(map(change, self.folds))
        return lambda case: score_phenotype(data, case.terms, case.excluded, folds[case.fold]).genes

    def standing(self, name: str) -> list[SolvedCase]:
        return [case for case in self.cases if case.standing == name]

    @cached_property
    def peers(self) -> dict[str, Method]:
        return {name: self.methods[name] for name in ("VarSleuth", "Phenodigm", "Resnik")}

    def clean(self) -> None:
        cases = self.standing("clean")
        ranks = report("Clean cases", cases, self.methods)
        linked = set(self.links.select("gene_id", "disease").iter_rows())
        known = np.array([(case.gene_id, case.disease) in linked for case in cases])
        genes = np.array([case.gene_id for case in cases])
        for title, chosen in (("disease is in HPO", known), ("disease is not yet", ~known)):
            heading(f"Clean cases whose {title}", genes[chosen])
            for name, places in ranks.items():
                row(name, places[chosen], genes[chosen])

    def cited(self) -> None:
        report("Cited cases", self.standing("cited"), self.peers)

    def cada(self) -> None:
        cases = load_cada(self.shared, self.data, "test")
        report("CADA's test split", cases, self.methods)
        table = pl.read_csv(self.shared / "data/cohorts/cada.tsv.gz", separator="\t")
        listed = set(table.filter(origin="clinvar")["case_id"])
        others = [case for case in cases if case.case_id not in listed]
        report("The same, not from ClinVar", others, {"VarSleuth": self.methods["VarSleuth"]})

    def noisy(self) -> None:
        random, ontology = np.random.default_rng(0), self.data.view(Ontology)
        pool = ontology.terms.filter("phenotype")["id"].to_list()
        shuffled = [
            (c, tuple(map(str, random.permutation(c.terms)))) for c in self.standing("clean")
        ]
        swapped = [
            replace(c, terms=t[2:] + tuple(pool[i] for i in random.choice(len(pool), len(t[:2]))))
            for c, t in shuffled
        ]
        report("Two terms replaced by random ones", swapped, self.peers)
        report("Three terms kept", [replace(c, terms=t[:3]) for c, t in shuffled], self.peers)

    def novel(self) -> None:
        """No method here reads validity records or ClinVar for a gene with no known disease."""
        undescribed = ~pl.col("gene_id").is_in(self.links["gene_id"].implode())
        methods = {name: self.methods[name] for name in list(self.methods)[:2]} | {
            "hiPHIVE": lambda case: phenodigm.gene_scores(self.data, case.terms),
            "Resnik, animals": lambda case: gene_similarity(self.data, case.terms, "animal"),
        }
        among = {name: lambda c, m=m: m(c).filter(undescribed) for name, m in methods.items()}
        report(
            "Novel genes, among genes with no disease", self.standing("novel"), among, (100, 1000)
        )

    def species(self) -> None:
        methods = {
            f"Resnik, {name}": lambda case, name=name: gene_similarity(self.data, case.terms, name)
            for name in ("all", "animal")
        }
        report("Clean cases, across species", self.standing("clean"), methods, (1, 10, 100))

    def ablation(self) -> None:
        def without(**arrays: Callable[[np.ndarray], np.ndarray]) -> Method:
            def change(weights: Weights) -> Weights:
                fields = {name: edit(getattr(weights.fit, name)) for name, edit in arrays.items()}
                return replace(weights, fit=replace(weights.fit, **fields))

            return self.ours(self.embedded, change)

        def closed(*names: str) -> Method:
            shift = np.isin(EXPLANATIONS, names) * np.float32(SWITCHED_OFF)
            return without(gates=lambda gates: np.vstack([gates[0] + shift, gates[1:]]))

        whole = self.ours(self.embedded)
        methods = {
            "the whole model": whole,
            "no broader terms": closed("broader terms"),
            "no similar diseases": closed("similar diseases", "their neighbours"),
            "no other diseases of the gene": closed("same gene"),
            "own terms only": closed(*EXPLANATIONS[1:]),
            "no prior": without(prior=np.zeros_like),
            "no excluded terms": lambda case: whole(replace(case, excluded=())),
        }
        report("Clean cases, embedded data, not refitted", self.standing("clean"), methods)


def report(
    title: str, cases: list[SolvedCase], methods: dict[str, Method], places: tuple = (1, 10)
) -> dict[str, np.ndarray]:
    """Print and return each method's ranks. A case with no term of this HPO release is a miss."""
    genes = np.array([case.gene_id for case in cases])
    heading(title, genes, places)
    ranks = {}
    for name, method in methods.items():
        ranks[name] = np.array(
            [worst_place(method(c), c.gene_id) if c.terms else MISS for c in cases]
        )
        row(name, ranks[name], genes, places)
    return ranks


def heading(title: str, genes: np.ndarray, places: tuple = (1, 10)) -> None:
    print(f"\n{title}: {len(genes)} cases, {len(set(genes))} genes")
    print(" " * 32 + "".join(f"top {place:<16}" for place in places))


def row(name: str, ranks: np.ndarray, genes: np.ndarray, places: tuple = (1, 10)) -> None:
    print(f"{name:32}" + "".join(f"{top(ranks, genes, place):20}" for place in places), flush=True)


PARTS = ("clean", "cited", "cada", "noisy", "novel", "species", "ablation")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("shared", "pack", "cache"):
        parser.add_argument(name, type=Path)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
    arguments = parser.parse_args()
    benchmark = Benchmark(arguments.shared, arguments.pack, arguments.cache)
    for part in arguments.parts or PARTS:
        getattr(benchmark, part)()


if __name__ == "__main__":
    main()
