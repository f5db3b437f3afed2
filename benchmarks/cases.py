"""The published cases, and the protocol's folds, ranks and intervals, for every benchmark."""

import json
import lzma
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from varsleuth.reference.ontology import Ontology
from varsleuth.reference.pack import Data
from varsleuth.training.folds import fold_of

MISS = 10**6
RESAMPLES = 2000


@dataclass(frozen=True)
class Allele:
    """A causal allele on GRCh38. `zygosity` is heterozygous, homozygous or hemizygous."""

    chrom: str
    pos: int
    ref: str
    alt: str
    zygosity: str


@dataclass(frozen=True)
class SolvedCase:
    """A patient and the answer. `spikeable` says that `alleles` has every causal allele."""

    case_id: str
    gene: str
    gene_id: int
    standing: str
    terms: tuple[str, ...]
    excluded: tuple[str, ...] = ()
    sex: str | None = None
    disease: str | None = None
    paper: str | None = None
    in_benchmark: bool = True
    spikeable: bool = False
    alleles: tuple[Allele, ...] = ()

    @property
    def fold(self) -> int:
        return fold_of(self.gene_id)


def load_cases(shared: Path, data: Data, everything: bool = False) -> list[SolvedCase]:
    """Return the benchmark's cases, or all. Terms newer than the ontology in `data` are dropped."""
    folder = shared / "data"
    rows = {
        row["case_id"]: row
        for row in pl.read_csv(folder / "cases/index.tsv", separator="\t").iter_rows(named=True)
        if everything or row["in_benchmark"]
    }
    hgnc = pl.read_csv(
        folder / "phenotype/genes/hgnc_complete_set.cut.txt.gz",
        separator="\t",
        columns=["hgnc_id", "entrez_id"],
        quote_char=None,
    )
    entrez = dict(hgnc.iter_rows())
    with lzma.open(folder / "cases/phenopackets.jsonl.xz") as lines:
        packets = (packet for packet in map(json.loads, lines) if packet["id"] in rows)
        return [_case(packet, rows[packet["id"]], entrez, data) for packet in packets]


def load_cada(shared: Path, data: Data, *splits: str) -> list[SolvedCase]:
    """Return CADA's cases of the splits `train`, `validate` or `test`; `standing` is the split."""
    table = pl.read_csv(shared / "data/cohorts/cada.tsv.gz", separator="\t")
    return [
        SolvedCase(
            row["case_id"],
            row["gene_symbol"],
            row["entrez_id"],
            row["cada_split"],
            data.view(Ontology).phenotypes(row["hpo_ids"].split(",")),
            disease=row["disease_id"],
        )
        for row in table.filter(pl.col("cada_split").is_in(splits)).iter_rows(named=True)
    ]


def _case(packet: dict, row: dict, entrez: dict[str, int], data: Data) -> SolvedCase:
    features = packet["phenotypicFeatures"]
    found = packet["interpretations"][0]["diagnosis"]["genomicInterpretations"]
    variants = [item["variantInterpretation"]["variationDescriptor"] for item in found]
    return SolvedCase(
        row["case_id"],
        row["gene"],
        entrez[variants[0]["geneContext"]["valueId"]],
        row["standing"],
        data.view(Ontology).phenotypes(
            [f["type"]["id"] for f in features if not f.get("excluded")]
        ),
        data.view(Ontology).phenotypes([f["type"]["id"] for f in features if f.get("excluded")]),
        {"MALE": "male", "FEMALE": "female"}.get(packet["subject"].get("sex")),
        row["disease"],
        row["paper"],
        bool(row["in_benchmark"]),
        bool(row["has_grch38_variants"]),
        tuple(_allele(variant) for variant in variants if "vcfRecord" in variant),
    )


def _allele(variant: dict) -> Allele:
    record, zygosity = variant["vcfRecord"], variant["allelicState"]["label"]
    return Allele(record["chrom"], int(record["pos"]), record["ref"], record["alt"], zygosity)


def worst_place(scores: pl.DataFrame, gene_id: int, column: str = "score") -> int:
    """Return a gene's rank among genes, last of its ties; `MISS` if it has no score."""
    best = scores.group_by("gene_id").agg(pl.max(column)).drop_nulls(column)
    own = best.filter(gene_id=gene_id)[column]
    return int((best[column] >= own[0]).sum()) if len(own) else MISS


def interval(values: Sequence[float], genes: Sequence[object]) -> tuple[float, float, float]:
    """Return the mean of a value for each case, and its 95% interval by bootstrap over genes."""
    _, gene = np.unique(np.asarray(genes), return_inverse=True)
    totals, counts = np.bincount(gene, np.asarray(values, float)), np.bincount(gene)
    drawn = np.random.default_rng(0).integers(len(counts), size=(RESAMPLES, len(counts)))
    low, high = np.quantile(totals[drawn].sum(axis=1) / counts[drawn].sum(axis=1), [0.025, 0.975])
    return float(totals.sum() / counts.sum()), float(low), float(high)


def top(ranks: Sequence[int], genes: Sequence[object], place: int) -> str:
    """Say how often the gene is at `place` or better, in percent: `31.0 (26.1-36.2)`."""
    share, low, high = (100 * x for x in interval(np.asarray(ranks) <= place, genes))
    return f"{share:.1f} ({low:.1f}-{high:.1f})"
