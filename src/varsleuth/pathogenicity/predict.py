"""From each possible outcome of an allele to one verdict for the allele and gene."""

import numpy as np
import polars as pl

from varsleuth.genome import Build
from varsleuth.reference.pack import Data

TRUNCATING = (
    "stop_gained",
    "frameshift_variant",
    "splice_donor_variant",
    "splice_acceptor_variant",
    "transcript_ablation",
    "start_lost",
)
ALTERING = (
    *TRUNCATING,
    "missense_variant",
    "inframe_deletion",
    "inframe_insertion",
    "protein_altering_variant",
    "stop_lost",
)
_PRIORS = {
    **dict.fromkeys(TRUNCATING, (0.97, 2.5)),
    **dict.fromkeys(ALTERING[len(TRUNCATING) :], (0.3, 0.0)),
    "splice_region_variant": (0.05, -1.5),
    "non_coding_transcript_exon_variant": (0.1, -1.5),
}
_PAIR = ["allele_id", "gene_id"]


def predict(outcomes: pl.DataFrame, data: Data, build: Build) -> pl.DataFrame:
    """Return one row an allele and gene, with its `pathogenicity` and `effect`."""
    term, p = pl.col("consequence").cast(pl.String), pl.col("outcome_p")
    chance = term.replace_strict({k: v[0] for k, v in _PRIORS.items()}, default=0.005)
    ratio = term.replace_strict({k: np.exp(v[1]) for k, v in _PRIORS.items()}, default=0.02)
    text = pl.format("{} {}", term, p.round(2)).str.join(", ")
    return (
        outcomes.with_columns(
            consequence_p=p,
            alternatives=pl.when(pl.len().over(_PAIR) > 1).then(text.over(_PAIR)),
            p_truncating=(p * term.is_in(TRUNCATING)).sum().over(_PAIR),
            p_missense=(p * (term == "missense_variant")).sum().over(_PAIR),
            p_altering=(p * term.is_in(ALTERING)).sum().over(_PAIR),
            builtin=(p * chance).sum().over(_PAIR).cast(pl.Float32),
            effect=(p * ratio).sum().over(_PAIR).log().cast(pl.Float32),
        )
        .with_columns(pathogenicity="builtin")
        .sort(p * pl.when(term.is_in(ALTERING)).then(10).otherwise(1), descending=True)
        .unique(_PAIR, keep="first")
        .sort(_PAIR)
    )
