"""OligoPVP: the speed of the search on an exome, and whether two spiked genes come first.

    python benchmarks/deeppvp_oligogenic.py SHARED PACK

Each spiked pair is a pathogenic ClinVar variant in each of two interacting genes of one disease.
"""

import sys
import time
from pathlib import Path

import polars as pl
from deeppvp_weights import BUILD, clinvar_records

import varsleuth
from varsleuth.ranking.deeppvp.classifiers import NETWORK, read_classifier
from varsleuth.ranking.deeppvp.model import COMMON, Scorer
from varsleuth.ranking.deeppvp.query import UNKNOWN, Query
from varsleuth.ranking.oligogenic import MOST_VARIANTS, best_combinations
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.network import Network
from varsleuth.reference.pack import Data
from varsleuth.training.deeppvp.triples import classified_variants

KEPT, PAIRS = 1000, 60


def time_search(variants: pl.DataFrame, edges: pl.DataFrame) -> None:
    for size in range(2, MOST_VARIANTS + 1):
        start = time.process_time()
        best_combinations(variants, edges, size, KEPT)
        print(f"{len(variants):,} variants, size {size}: {time.process_time() - start:.2f} CPU s")


def interacting_pairs(variants: pl.DataFrame, data: Data) -> pl.DataFrame:
    """Return one pair of interacting genes for each of some diseases that HPO links to both."""
    links = data.view(Diseases).links.select("gene_id", "disease")
    genes = links.join(variants, "gene_id", how="semi")
    return (
        genes.join(genes.rename({"gene_id": "partner"}), "disease")
        .join(data.view(Network).edges, ["gene_id", "partner"], how="semi")
        .sort("disease", "gene_id", "partner")
        .sample(fraction=1, shuffle=True, seed=0)
        .unique("disease", keep="first", maintain_order=True)
        .head(PAIRS)
    )


def spiked_places(rare: pl.DataFrame, shared: Path, data: Data) -> list[int]:
    """Return the place of each spiked pair among the digenic combinations."""
    harmful = classified_variants(clinvar_records(shared, data), data, BUILD).drop_nulls("disease")
    drawn = harmful.sample(fraction=1, shuffle=True, seed=0).unique("gene_id", keep="first")
    network, edges, places = read_classifier(NETWORK), data.view(Network).edges, []
    for gene, disease, partner in interacting_pairs(drawn, data).iter_rows():
        spikes = drawn.filter(pl.col("gene_id").is_in([gene, partner]))
        spikes = spikes.with_columns(homozygous=False, spiked=True)
        variants = pl.concat([rare.drop("similarity"), spikes], how="diagonal_relaxed")
        scorer = Scorer(network, Query.of(data, data.view(Diseases).terms_of(disease)), UNKNOWN)
        variants = variants.with_columns(score=1 / (1 + (-scorer.variants(variants)).exp()))
        found = best_combinations(variants, edges, 2, KEPT)
        both = found.filter(pl.col("spiked").sum().over("combination") == 2)["combination"]
        places.append(both[0] + 1 if len(both) else KEPT + 1)
    return places


if __name__ == "__main__":
    shared, pack = map(Path, sys.argv[1:])
    data = varsleuth.open_data(pack)
    exome = shared / "data/exomes/ERR031940.grch38.vcf.gz"
    variants = varsleuth.pvp(exome, omim="OMIM:209900", data=data).variants
    for kept in (variants.filter(~COMMON), variants):
        time_search(kept, data.view(Network).edges)
    places = spiked_places(variants.filter(~COMMON), shared, data)
    print(f"Of {len(places)} spiked pairs, {places.count(1)} come first. Places: {sorted(places)}")
