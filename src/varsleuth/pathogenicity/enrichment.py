"""Which Reactome pathways hold more of some genes than chance would."""

import numpy as np
import polars as pl

from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import Data

#: A pathway is tested when it holds this many of the tested genes.
SMALLEST_PATHWAY = 5


def enriched_pathways(chosen: pl.Series, tested: pl.Series, data: Data) -> pl.DataFrame:
    """Test each pathway for the `chosen` gene ids against the `tested` ones, best first.

    Genes in no pathway count on neither side. `p` is the hypergeometric tail, and `fdr` is
    Benjamini and Hochberg's.
    """
    members = data.require("reactome").table("members")
    members = members.filter(pl.col("gene_id").is_in(tested.implode()))
    hit = pl.col("gene_id").is_in(chosen.implode())
    total, drawn = members["gene_id"].n_unique(), members.filter(hit)["gene_id"].n_unique()
    pathways = (
        members.with_columns(data.view(Genes).symbols(members["gene_id"]))
        .group_by("pathway", "id")
        .agg(tested=pl.len(), chosen=hit.sum(), genes=pl.col("gene").filter(hit).sort())
        .filter(pl.col("tested") >= SMALLEST_PATHWAY)
    )
    counts = pathways.select("tested", "chosen").rows()
    tails = {pair: upper_tail(total, drawn, *pair) for pair in set(counts)}
    ranked = pathways.with_columns(p=pl.Series([tails[pair] for pair in counts], dtype=pl.Float64))
    adjusted = pl.col("p") * pl.len() / pl.int_range(1, pl.len() + 1)
    return ranked.sort("p", "pathway").select(
        "pathway",
        "id",
        "tested",
        "chosen",
        expected=pl.col("tested") * drawn / max(total, 1),
        p="p",
        fdr=adjusted.cum_min(reverse=True),
        genes="genes",
    )


def upper_tail(total: int, drawn: int, marked: int, found: int) -> float:
    """Return the chance of `found` or more of `marked` items among `drawn` out of `total`."""
    counts = np.arange(max(0, drawn + marked - total), min(drawn, marked) + 1)
    k = counts[:-1].astype(float)
    steps = (marked - k) * (drawn - k) / ((k + 1) * (total - marked - drawn + k + 1))
    logs = np.append(0, np.log(steps).cumsum())
    chances = np.exp(logs - logs.max())
    return float(chances[counts >= found].sum() / chances.sum())
