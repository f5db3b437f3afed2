"""Scoring variants and candidates with DeepPVP's network or forest."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from varsleuth.inheritance.schema import Mode
from varsleuth.inputs.case import Case
from varsleuth.ranking.deeppvp.classifiers import FOREST, NETWORK, Classifier, read_classifier
from varsleuth.ranking.deeppvp.features import VARIANT, context_of, feature_matrix, with_scores
from varsleuth.ranking.deeppvp.query import Query, mode_named
from varsleuth.ranking.deeppvp.spans import with_span_scores
from varsleuth.ranking.patient import Patient, Scores, Settings, with_both_alleles
from varsleuth.reference.clinvar import PATHOGENIC

#: DeepPVP knows no frequencies, and expects alleles above this to be removed.
MAX_FREQUENCY = 0.01
COMMON = (pl.col("frequency") > MAX_FREQUENCY).fill_null(False)

_BATCH_ROWS = 8192
_SECOND = pl.col("partner_id").is_not_null()
_EVERY_COPY = [Mode.HOMOZYGOUS.value, Mode.X_LINKED.value, Mode.MITOCHONDRIAL.value]


@dataclass(frozen=True)
class Scorer:
    """A classifier under one patient's phenotype and one of `MODES`."""

    classifier: Classifier
    query: Query
    mode: str

    def variants(self, variants: pl.DataFrame) -> pl.Series:
        """Return the log-odds `score` of rows that have `gene_id`, `homozygous` and scores."""
        rows = self.query.beside(variants).select(VARIANT)
        distinct = rows.unique(maintain_order=True)
        context = context_of(self.query.classes, self.mode)
        odds = [
            self.classifier.log_odds(feature_matrix(batch, context))
            for batch in distinct.iter_slices(_BATCH_ROWS)
        ]
        scored = distinct.with_columns(score=np.concatenate([np.empty(0, np.float32), *odds]))
        return rows.join(scored, on=VARIANT, nulls_equal=True, maintain_order="left")["score"]

    def candidates(self, candidates: pl.DataFrame, alleles: pl.DataFrame) -> pl.DataFrame:
        """Add `score`. A pair is scored as if its weaker allele were homozygous."""
        values = alleles.select(
            "allele_id",
            "gene_id",
            one=self.variants(alleles.with_columns(homozygous=False)),
            both=self.variants(alleles.with_columns(homozygous=True)),
        )
        score = (
            pl.when(_SECOND | pl.col("inheritance").is_in(_EVERY_COPY))
            .then(pl.min_horizontal("both", "both_2"))
            .otherwise("one")
        )
        return with_both_alleles(candidates, values).select(
            *candidates.columns, disease=pl.lit(None, pl.String), score=score
        )


def network(patient: Patient, case: Case, settings: Settings) -> Scores:
    """Score the rare alleles' candidates with the network."""
    return _score(NETWORK, patient, case, settings)


def forest(patient: Patient, case: Case, settings: Settings) -> Scores:
    """Score the rare alleles' candidates with the forest."""
    return _score(FOREST, patient, case, settings)


def _score(name: str, patient: Patient, case: Case, settings: Settings) -> Scores:
    classifier = read_classifier(name, settings.weights)
    scorer = Scorer(
        classifier, Query.of(patient.data, case.terms), mode_named(settings.inheritance)
    )
    candidates, alleles = patient.derived(rare_candidates)
    return Scores(scorer.candidates(candidates, alleles), notes=stand_in_notes(alleles))


def rare_candidates(patient: Patient) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return `candidates_among` the alleles that are rare, or that ClinVar holds pathogenic."""
    listed = pl.col("clinvar").is_in(PATHOGENIC).fill_null(False)
    return candidates_among(patient.alleles.filter(~COMMON | listed), patient)


def candidates_among(assessed: pl.DataFrame, patient: Patient) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the candidates among some of a patient's alleles, and those with their scores."""
    alleles = with_scores(with_span_scores(assessed, patient.data, patient.build), patient.data)
    merit = pl.mean_horizontal("cadd", "stand_in")
    return patient.candidates(alleles.with_columns(merit=merit)), alleles


def stand_in_notes(alleles: pl.DataFrame) -> tuple[str, ...]:
    """Say how often the built-in predictor took CADD's place."""
    if not (count := alleles.filter(pl.col("cadd").is_null())["key"].n_unique()):
        return ()
    return (
        f"{count:,} of {alleles['key'].n_unique():,} alleles have no CADD score, so the built-in "
        "predictor stands in on CADD's scale. `varsleuth data import cadd FILE` installs it.",
    )
