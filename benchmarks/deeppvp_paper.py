"""DeepPVP's own evaluation: variants that ClinVar gained later, spiked into real exomes.

    python benchmarks/deeppvp_paper.py SHARED PACK [SPIKES]

The network and the forest learn from the variants of August 2020 that April 2017 had too. SPIKES
of the others are drawn (default 200), and a quarter as many again from genes new since 2017.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from backgrounds import real_backgrounds
from cases import top
from deeppvp_weights import BUILD, LENDING, clinvar_records, gavin
from liftover import lift
from pathogenicity_sets import SITE, labels

import varsleuth
from varsleuth.genome import CONTIG_NAMES, X
from varsleuth.inputs.case import Case
from varsleuth.ranking.deeppvp.classifiers import NETWORK, Classifier
from varsleuth.ranking.deeppvp.model import COMMON, Scorer, rare_candidates
from varsleuth.ranking.deeppvp.query import Query
from varsleuth.ranking.models import model_named
from varsleuth.ranking.order import with_inheritance
from varsleuth.ranking.patient import Patient, Settings
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.pack import Data
from varsleuth.training.deeppvp.examples import Describer
from varsleuth.training.deeppvp.learners import PUBLISHED
from varsleuth.training.deeppvp.study import Plan, fit_both
from varsleuth.training.deeppvp.triples import classified_variants, make_triples
from varsleuth.training.ranker.examples import Hosts, Solved
from varsleuth.training.ranker.spiking import Spike


def draw_spikes(later: pl.DataFrame, known: pl.DataFrame, count: int, data: Data) -> pl.DataFrame:
    """Return variants with one of their diseases each, `drawn` from all genes or from new ones."""
    links = data.view(Diseases).links.select("gene_id", "disease", linked=True)
    pool = later.drop_nulls("disease").sample(fraction=1, shuffle=True, seed=0)
    pool = pool.unique("key", keep="first", maintain_order=True).sort("key")
    novel = pool.join(known.drop_nulls("disease"), "gene_id", how="anti", maintain_order="left")
    print(f"{len(pool):,} later variants of {pool['disease'].n_unique():,} diseases;", end=" ")
    print(f"{len(novel):,} in {novel['gene_id'].n_unique()} new genes")
    spikes = pl.concat(
        rows.sample(size, seed=0).with_columns(drawn=pl.lit(name))
        for name, rows, size in (("all", pool, count), ("new genes", novel, count // 4))
    )
    coin = pl.Series(np.random.default_rng(0).random(len(spikes)) < 0.5)
    return (
        spikes.with_columns(homozygous=(pl.col("mode") == "recessive") | coin)
        .join(links, ["gene_id", "disease"], how="left", maintain_order="left")
        .with_columns(pl.col("linked").fill_null(False))
        .with_row_index("number")
    )


def as_cases(spikes: pl.DataFrame, shared: Path, data: Data) -> list[Solved]:
    old_places = dict(lift(spikes, shared, "GRCh37").select("number", "pos").iter_rows())
    cases = []
    for row in spikes.iter_rows(named=True):
        every_copy = "hemizygous" if row["contig"] == X else "homozygous"
        zygosity = every_copy if row["homozygous"] else "heterozygous"
        places = {BUILD: row["pos"], "GRCh37": old_places.get(row["number"])}
        alleles = {
            build: (Spike(CONTIG_NAMES[row["contig"] - 1], pos, row["ref"], row["alt"], zygosity),)
            for build, pos in places.items()
            if pos
        }
        terms = tuple(data.view(Diseases).terms_of(row["disease"]))
        cases.append(Solved(row["number"], row["gene_id"], terms, (), alleles))
    return cases


def methods(
    patient: Patient, case: Solved, row: dict, models: dict[str, Classifier], query: Query
) -> Iterator[tuple[str, pl.DataFrame]]:
    """Yield each method's scored candidates."""
    candidates, alleles = rare_candidates(patient)
    for name, model in models.items():
        yield name, Scorer(model, query, row["mode"]).candidates(candidates, alleles)
    if row["drawn"] == "new genes":
        animal = Scorer(models[NETWORK], Query.of(patient.data, case.terms, "animal"), row["mode"])
        yield "deeppvp, animal phenotypes only", animal.candidates(candidates, alleles)
    for name in ("default", "exomiser-recipe"):
        scores = model_named(name)(patient, Case(case.terms), Settings())
        yield name, with_inheritance(scores, row["mode"], patient.alleles).candidates
        yield f"{name}, no mode", scores.candidates
    alone = query.beside(alleles).with_columns(partner_id=None)
    for name in ("stand_in", "similarity"):
        yield f"{name} alone", alone.with_columns(score=name)


def place_among(candidates: pl.DataFrame, allele_id: int | None, count: int) -> int:
    """Return an allele's rank, last of its ties, or `count` if it has no score."""
    ids = pl.col("allele_id", "partner_id").cast(pl.UInt32)
    holds = pl.any_horizontal(ids == (allele_id or -1)).fill_null(False)
    if (score := candidates.filter(holds)["score"].max()) is None:
        return count
    ahead = candidates.filter(~holds, pl.col("score") >= score).select(ids)
    return 1 + pl.concat(ahead.get_columns()).drop_nulls().n_unique()


def areas(places: np.ndarray, counts: np.ndarray) -> tuple[float, float]:
    """Return the areas under the ROC and precision-recall curves, with rank as the threshold."""
    ranks = np.arange(1, counts.max() + 1)[:, None]
    found = (places <= ranks).sum(axis=1)
    recall, precision = found / len(places), found / np.minimum(ranks, counts).sum(axis=1)
    aupr = np.trapezoid(np.append(1, precision), np.append(0, recall))
    return float(np.mean(1 - (places - 1) / (counts - 1))), float(aupr)


def show(title: str, places: pl.DataFrame) -> None:
    print(f"\n{title}: {places['number'].n_unique()} spikes\n")
    print("| Method | Top 1 | Top 10 | ROC AUC | AUPR |\n|---|---|---|---|---|")
    for (method,), rows in places.group_by("method", maintain_order=True):
        tops = (top(rows["place"], rows["gene_id"], place) for place in (1, 10))
        both = (f"{area:.2f}" for area in areas(rows["place"].to_numpy(), rows["count"].to_numpy()))
        print("|", " | ".join([method, *tops, *both]), "|")


def evaluate(shared: Path, data: Data, count: int) -> pl.DataFrame:
    """Return the `place` of each spike under each `method`."""
    variants = classified_variants(clinvar_records(shared, data), data, BUILD)
    early = labels(shared, "clinvar_2017-04_all_grch37")
    known, later = (
        variants.join(early, SITE, how=h, maintain_order="left") for h in ("semi", "anti")
    )
    rng, describer = np.random.default_rng(0), Describer(data)
    triples = make_triples(known, rng)
    print(f"{len(triples):,} triples of {triples['disease'].n_unique():,} diseases")
    examples = describer.as_in_use(triples, gavin(shared, data).filter(LENDING), rng)
    models = fit_both(examples, PUBLISHED, Plan())
    spikes = draw_spikes(later, known, count, data)
    cases = as_cases(spikes, shared, data)
    people = real_backgrounds(shared, data)
    people = [replace(p, alleles=p.alleles.filter(~COMMON, "passed")) for p in people]
    hosts, found = Hosts(people, cases), []
    for case, row in zip(cases, spikes.iter_rows(named=True), strict=True):
        host = hosts.of(case) or people[-1]
        spiker, alleles = hosts.spikers[host.build], case.spikes[host.build]
        patient, (causal,) = spiker.spiked(host, alleles), spiker.allele_ids(alleles)
        total = patient.alleles["allele_id"].n_unique()
        for name, scored in methods(patient, case, row, models, describer.query(row["disease"])):
            found.append((case.number, name, place_among(scored, causal, total), total))
    places = pl.DataFrame(found, ["number", "method", "place", "count"], orient="row")
    return places.join(spikes, "number", maintain_order="left")


def report(places: pl.DataFrame) -> None:
    drawn = places.filter(drawn="all")
    show("All genes", drawn)
    show("Of those, where HPO links the disease to the gene", drawn.filter("linked"))
    show("Where it does not", drawn.filter(~pl.col("linked")))
    show("New genes", places.filter(drawn="new genes"))


if __name__ == "__main__":
    shared, pack = map(Path, sys.argv[1:3])
    report(evaluate(shared, varsleuth.open_data(pack), int(sys.argv[3]) if sys.argv[3:] else 200))
