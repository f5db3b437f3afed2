"""Scoring candidates with the default model."""

import json
import math
from collections.abc import Iterable, Mapping
from functools import reduce
from operator import add
from pathlib import Path

import polars as pl

from varsleuth.errors import InputError
from varsleuth.inheritance.schema import CANDIDATES, Flag, Mode
from varsleuth.inputs.case import Case
from varsleuth.phenotype.model import PhenotypeScores, score_phenotype
from varsleuth.ranking.default.features import FEATURES, TERMS, feature_value
from varsleuth.ranking.default.rows import candidate_rows
from varsleuth.ranking.patient import EVIDENCE, Patient, Scores, Settings

WEIGHTS = Path(__file__).parents[2] / "weights" / "ranker.json"
WEIGHTS_FORMAT = 1
#: The columns that `with_phenotype` adds.
PHENOTYPE_COLUMNS = {"fit", "disease_prior", "indirect"}


def read_weights(path: Path) -> dict[str, float]:
    """Read weights that `varsleuth train ranker` wrote. A feature added since takes its start."""
    try:
        stored = json.loads(path.read_text())
        if stored["format"] != WEIGHTS_FORMAT:
            raise ValueError(f"its format is {stored['format']}, not {WEIGHTS_FORMAT}")
        return {name: float(stored["weights"].get(name, f.start)) for name, f in FEATURES.items()}
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{path} holds no ranker weights ({error}). Make them with `varsleuth train ranker`."
        ) from error


def score(patient: Patient, case: Case, settings: Settings) -> Scores:
    """Score each candidate under the disease that suits it best."""
    fits = score_phenotype(patient.data, case.terms, case.excluded)
    rows = with_phenotype(patient.derived(candidate_rows), fits)
    best = weigh(rows, read_weights(settings.weights or WEIGHTS), settings.prior)
    return Scores(
        _flag_recessive_readings(best), exclusive=True, phenotype=fits.genes, left_out_as="common"
    )


def with_phenotype(rows: pl.DataFrame, fits: PhenotypeScores) -> pl.DataFrame:
    """Add the phenotype's evidence for each row's disease and gene."""
    by_link = fits.diseases.select("fit", disease_prior="prior")[rows["link"]]
    indirect = fits.genes.select("gene_id", "indirect")
    return rows.hstack(by_link).join(indirect, on="gene_id", how="left", maintain_order="left")


def weigh(rows: pl.DataFrame, weights: Mapping[str, float], prior: float) -> pl.DataFrame:
    """Add up the rows' features, and keep each candidate's best row."""
    terms = {
        term: _added(
            feature_value(feature) * weights[f"{term}: {name}"] for name, feature in group.items()
        )
        for term, group in TERMS.items()
    }
    terms["prior"] += math.log(prior / (1 - prior))
    scored = (
        rows.lazy()
        .select("candidate", *CANDIDATES, "disease", **{EVIDENCE + t: x for t, x in terms.items()})
        .with_columns(score=_added(pl.col(EVIDENCE + term) for term in terms))
        .collect(engine="in-memory")
    )
    best = scored.filter(pl.col("score") == pl.col("score").max().over("candidate"))
    best = best.filter(pl.col("candidate").is_first_distinct())
    return best.sort("score", descending=True, maintain_order=True)


def _flag_recessive_readings(candidates: pl.DataFrame) -> pl.DataFrame:
    """Flag a dominant allele that also suits a recessive disease: only one reading is shown."""
    lone = candidates.filter(pl.col(f"{EVIDENCE}phenotype") > 0, inheritance=Mode.LONE)
    pair = pl.col("allele_id").cast(pl.UInt64) * 2**32 + pl.col("gene_id")
    flagged = pair.is_in(lone.select(pair).to_series().implode()) & (
        pl.col("inheritance") == Mode.DOMINANT
    )
    more = pl.concat_list("flags", pl.lit(Flag.OR_RECESSIVE.value))
    return candidates.with_columns(flags=pl.when(flagged).then(more).otherwise("flags"))


def _added(values: Iterable[pl.Expr]) -> pl.Expr:
    """Add in order, since the rounding of `sum_horizontal` depends on the number of threads."""
    return reduce(add, values)
