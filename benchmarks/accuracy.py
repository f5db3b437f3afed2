"""How often the right gene comes first when a published case is spiked into an exome.

    python benchmarks/accuracy.py ../shared PACK WORK [SECTION ...]

PACK is from build_pack.py. WORK keeps the fitted folds and each finished section, so a run
resumes; empty it after changing the model. The section `ship` refits the shipped weights.
"""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from calibration import calibration
from cases import top
from clinvar_pack import install_clinvar
from simulate import Person
from trial import (
    TEST_SEED,
    TRAINING_PEOPLE,
    TRAINING_SEED,
    Trial,
    places,
    recipe_scored,
)

from varsleuth.genome import BUILDS, X
from varsleuth.ranking.default.features import FEATURES
from varsleuth.ranking.default.model import WEIGHTS
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.pack import Data
from varsleuth.training.ranker.examples import Hosts, Solved
from varsleuth.training.ranker.train import train_ranker, write_weights

HEADER = "| Cases | Method | n | Top 1 | Top 10 | Every allele, first |\n|---|---|---|---|---|---|"
INCOMPLETE = (1, 19, X)
#: Each kind of evidence, by the starts of its features' names.
ABLATIONS = {
    "fit to known diseases": ("phenotype: fit",),
    "animal models and related genes": ("phenotype: indirect",),
    "disease prior": ("prior: disease", "prior: doubted"),
    "allele effect": ("allele:",),
    "rarity": ("rarity:",),
    "the disease's inheritance": ("inheritance: not", "inheritance: unstated"),
    "call quality": ("call_quality:",),
    "healthy carriers and constraint": ("healthy_carriers:", "prior: new,"),
}


def row(label: str, method: str, found: pl.DataFrame) -> str:
    first, tenth = (top(found["place"], found["gene_id"], place) for place in (1, 10))
    whole = (found["whole"] & (found["place"] == 1)).mean()
    return f"| {label} | {method} | {len(found)} | {first} | {tenth} | {100 * whole:.1f} |"


def both(trial: Trial, label: str, hosts: Hosts, cases: Sequence[Solved]) -> Iterator[str]:
    yield row(label, "default", places(trial.scored(hosts, cases), cases))
    yield row(label, "recipe", places(recipe_scored(hosts, cases), cases))


def passes(hosts: Hosts, case: Solved) -> bool:
    if not (host := hosts.of(case)):
        return False
    spiker, spikes = hosts.spikers[host.build], case.spikes[host.build]
    own = pl.col("allele_id").is_in(spiker.allele_ids(spikes))
    return spiker.spiked(host, spikes).alleles.filter(own)["passed"].all()


def clean(trial: Trial, pack: str) -> Iterator[str]:
    hosts, cases = trial.real_hosts(trial.packs[pack]), trial.standing("clean")
    methods = {
        "default": trial.scored(hosts, cases),
        "recipe": recipe_scored(hosts, cases),
        "recipe, given our missense scores": recipe_scored(hosts, cases, scores=True),
    }
    found = {method: places(candidates, cases) for method, candidates in methods.items()}
    for method, table in found.items():
        yield row(f"Clean, {pack} pack", method, table)
    if pack == "benchmark":
        patchy = pl.Series([case.spikes["GRCh38"][0].site[0] in INCOMPLETE for case in cases])
        unread = pl.Series([trial.published[case.number].fold == 4 for case in cases])
        subsets = {
            "on 1, 19 and X": patchy,
            "whose misses were not read": unread,
            "whose borrowed FILTER passes": pl.Series([passes(hosts, case) for case in cases]),
        }
        for label, chosen in subsets.items():
            for method in ("default", "recipe"):
                yield row(f"Those {label}", method, found[method].filter(chosen))


def human_recipe(trial: Trial) -> Iterator[str]:
    """The recipe without animal and network data, which lift its rivals more than its answers."""
    data, cases = Data(*trial.packs["benchmark"].packs), trial.standing("clean")
    for name in ("mouse", "zebrafish", "mappings", "string"):
        del data.sources[name]
    found = places(recipe_scored(trial.real_hosts(data), cases), cases)
    yield row("Clean, benchmark pack", "recipe, human phenotypes only", found)


def standings(trial: Trial) -> Iterator[str]:
    hosts = trial.real_hosts(trial.packs["benchmark"])
    for standing in ("novel", "cited"):
        yield from both(trial, standing.capitalize(), hosts, trial.standing(standing))


def noise(trial: Trial) -> Iterator[str]:
    data, rng = trial.packs["benchmark"], np.random.default_rng(0)
    hosts, cases = trial.real_hosts(data), trial.standing("clean")
    diseases = data.view(Diseases)
    used = sorted(
        {term for name in diseases.links["disease"].unique() for term in _terms(diseases, name)}
    )

    def changed(case: Solved, kept: int, added: int) -> Solved:
        terms = [*rng.permutation(case.terms)[:kept], *rng.choice(used, added)]
        return replace(case, terms=tuple(dict.fromkeys(map(str, terms))))

    swapped = [
        changed(case, max(len(case.terms) - 2, 0), min(len(case.terms), 2)) for case in cases
    ]
    yield from both(trial, "Two terms replaced", hosts, swapped)
    yield from both(trial, "Three terms kept", hosts, [changed(case, 3, 0) for case in cases])


def _terms(diseases: Diseases, name: str) -> list[str]:
    try:
        return diseases.terms_of(name)
    except ValueError:
        return []


def simulated(trial: Trial) -> Iterator[str]:
    hosts, cases = (
        trial.simulated_hosts(trial.packs["benchmark"], 30, TEST_SEED),
        trial.standing("clean"),
    )
    numbers = {id(person): number for number, person in enumerate(hosts.backgrounds)}
    people = [Person.number(numbers.get(id(hosts.of(case)), 0)) for case in cases]
    groups = {
        "European, outbred": [who.group == "af_nfe" and not who.inbred for who in people],
        "other ancestries, outbred": [who.group != "af_nfe" and not who.inbred for who in people],
        "runs of homozygosity": [who.inbred for who in people],
    }
    methods = {"default": trial.scored(hosts, cases), "recipe": recipe_scored(hosts, cases)}
    for label, chosen in groups.items():
        for method, candidates in methods.items():
            yield row(
                f"Simulated, {label}", method, places(candidates, cases).filter(pl.Series(chosen))
            )


def clinvar(trial: Trial) -> Iterator[str]:
    data, cases = trial.packs["benchmark"], trial.standing("clean")
    sites = [spike.site for case in cases for spike in case.spikes["GRCh38"]]
    schema = {"contig": pl.UInt8, "pos": pl.Int32, "ref": pl.String, "alt": pl.String}
    masks = {
        "with ClinVar": None,
        "causal alleles masked": pl.DataFrame(sites, schema, orient="row"),
    }
    for label, without in masks.items():
        with tempfile.TemporaryDirectory() as folder:
            for build in BUILDS:
                install_clinvar(trial.shared, Path(folder), data, build, without)
            hosts = trial.real_hosts(Data(*data.packs, Path(folder)))
            yield from both(trial, f"Clean, {label}", hosts, cases)


def ablation(trial: Trial) -> Iterator[str]:
    hosts, cases = trial.real_hosts(trial.packs["benchmark"]), trial.standing("clean")
    for label, starts in ABLATIONS.items():
        weights = trial.weights_without([name for name in FEATURES if name.startswith(starts)])
        yield row("Clean", f"without {label}", places(trial.scored(hosts, cases, weights), cases))


def ship(trial: Trial) -> Iterator[str]:
    """Run `varsleuth train ranker` on all training cases, into the package."""
    rows = [
        {
            "gene": trial.published[case.number].gene,
            "hpo": ",".join(case.terms),
            "excluded": ",".join(case.excluded),
            "GRCh37": ";".join(f"{s.chrom}-{s.pos}-{s.ref}-{s.alt} {s.zygosity}" for s in spikes),
        }
        for case in trial.standing("clean", "novel", everything=True)
        if (spikes := case.spikes.get("GRCh37")) and all(spike.is_spelled for spike in spikes)
    ]
    pl.DataFrame(rows).write_csv(table := trial.work / "solved.tsv", separator="\t")
    people = trial.people(TRAINING_PEOPLE, TRAINING_SEED)
    write_weights(train_ranker(table, list(people), trial.packs["benchmark"], True), WEIGHTS)
    yield f"Fitted the shipped weights on {len(rows)} cases."


SECTIONS = {
    "benchmark": lambda trial: clean(trial, "benchmark"),
    "embedded": lambda trial: clean(trial, "embedded"),
    "human-recipe": human_recipe,
    "standings": standings,
    "noise": noise,
    "simulated": simulated,
    "clinvar": clinvar,
    "ablation": ablation,
    "calibration": calibration,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("shared", "pack", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("sections", nargs="*", default=list(SECTIONS))
    args = parser.parse_args()
    trial = Trial(args.shared, args.pack, args.work)
    print(HEADER)
    for name in args.sections:
        path = args.work / f"{name}.md"
        if not path.exists():
            path.write_text("\n".join((SECTIONS | {"ship": ship})[name](trial)))
        print(path.read_text(), flush=True)


if __name__ == "__main__":
    main()
