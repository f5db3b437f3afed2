"""Whether the default model's probabilities can be believed."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl
from trial import TEST_SEED, Trial

from varsleuth.outputs.summary import CONVINCING
from varsleuth.ranking.order import rank_candidates
from varsleuth.ranking.patient import DEFAULT_PRIOR, Scores
from varsleuth.training.ranker.examples import Hosts

SIMULATED_PEOPLE, BINS, WANTED_CALLS = 100, 10, 0.6


def first_genes(candidates: pl.DataFrame) -> pl.DataFrame:
    """Return each patient's first gene: its `probability`, and whether it is `right`."""
    rows = []
    for own in candidates.partition_by("example"):
        keys = pl.concat([own["allele_id"], own["partner_id"]]).drop_nulls().unique().to_frame()
        ranked = rank_candidates(Scores(own, exclusive=True), keys.with_columns(key="allele_id"))
        first = ranked.filter(pl.col("gene_id") == pl.first("gene_id"))
        rows.append((first["probability"].sum(), first["in_causal_gene"][0]))
    return pl.DataFrame(rows, ["probability", "right"], orient="row")


def calibration_error(solved: pl.DataFrame, unsolved: pl.DataFrame) -> float:
    """Return the expected calibration error, with solved patients weighted to the default prior."""
    parts = (solved, DEFAULT_PRIOR), (unsolved, 1 - DEFAULT_PRIOR)
    patients = pl.concat(part.with_columns(weight=share / len(part)) for part, share in parts)
    gap = (pl.col("weight") * (pl.col("probability") - pl.col("right"))).sum().abs()
    return patients.group_by(bin=(pl.col("probability") * BINS).floor()).agg(gap=gap)["gap"].sum()


def calibration(trial: Trial) -> Iterator[str]:
    data, cases = trial.packs["benchmark"], trial.standing("clean")
    real = trial.real_hosts(data)
    solved = first_genes(trial.scored(real, cases))
    right = np.sort((solved["probability"] * solved["right"]).to_numpy())[::-1]
    thresholds = right[int(np.ceil(WANTED_CALLS * len(cases))) - 1], CONVINCING

    unspiked = [replace(case, spikes=dict.fromkeys(case.spikes, ())) for case in cases]
    hosts: dict[str, Hosts] = {
        "real": real,
        "simulated": trial.simulated_hosts(data, SIMULATED_PEOPLE, TEST_SEED),
    }
    healthy = {
        name: first_genes(trial.scored(people, unspiked)).with_columns(right=False)
        for name, people in hosts.items()
    }
    yield "\n| Threshold | Solved, called rightly | Wrongly | Unspiked, called: real | Simulated |"
    yield "|---|---|---|---|---|"
    for threshold in thresholds:
        called = pl.col("probability") >= threshold
        shares = [
            len(solved.filter(called, "right")) / len(cases),
            len(solved.filter(called, ~pl.col("right"))) / len(cases),
            *(len(people.filter(called)) / len(people) for people in healthy.values()),
        ]
        yield f"| {threshold:.3f} | " + " | ".join(f"{share:.1%}" for share in shares) + " |"
    spiked = {"real": solved, "simulated": first_genes(trial.scored(hosts["simulated"], cases))}
    for one, other in (("real", "real"), ("simulated", "simulated"), ("real", "simulated")):
        error = calibration_error(spiked[one], healthy[other])
        yield f"Calibration error, solved in {one} and unsolved {other} people: {error:.3f}"
