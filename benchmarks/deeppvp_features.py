"""What DeepPVP's inputs are worth: real scores on GAVIN, and why cross-validation is easier here.

python benchmarks/deeppvp_features.py SHARED PACK
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from deeppvp_weights import BUILD, LENDING, clinvar_records, gavin
from sklearn.metrics import roc_auc_score

import varsleuth
from varsleuth.ranking.deeppvp.classifiers import FOREST, NETWORK, read_classifier
from varsleuth.ranking.deeppvp.features import REAL_SCORES, context_of, feature_matrix
from varsleuth.ranking.deeppvp.query import UNKNOWN
from varsleuth.training.deeppvp.examples import Describer
from varsleuth.training.deeppvp.learners import EPOCHS, PUBLISHED, fit_network
from varsleuth.training.deeppvp.search import disease_folds
from varsleuth.training.deeppvp.study import judge
from varsleuth.training.deeppvp.triples import classified_variants, make_triples

#: The patient under whom GAVIN's variants are scored, each as if in the best-fitting gene.
DISEASE = "OMIM:154700"


def real_scores_on(tested: pl.DataFrame, describer: Describer) -> None:
    """Print each shipped model's AUC as it is given more scores."""
    even = pl.int_range(pl.len()) % 2 == 0
    given = {
        "none": {},
        "CADD": {"cadd": True},
        "DANN and GWAVA": {"dann": True, "gwava": True},
        "all three": dict.fromkeys(REAL_SCORES, True),
        "all three, on half the variants": dict.fromkeys(REAL_SCORES, even),
        "all three, on the benign alone": dict.fromkeys(REAL_SCORES, ~pl.col("label")),
        "all three, on the pathogenic alone": dict.fromkeys(REAL_SCORES, pl.col("label")),
    }
    context = context_of(describer.query(DISEASE).classes, UNKNOWN)
    models = [read_classifier(name) for name in (NETWORK, FOREST)]
    print(f"{len(tested):,} variants\n\n| Real scores | Network | Forest |\n|---|---|---|")
    for title, where in given.items():
        kept = (pl.when(where.get(name, False)).then(name).alias(name) for name in REAL_SCORES)
        features = feature_matrix(tested.with_columns(kept, homozygous=True, similarity=1), context)
        areas = (roc_auc_score(tested["label"], model.log_odds(features)) for model in models)
        print("| {} | {:.3f} | {:.3f} |".format(title, *areas))
    alone = tested.select("stand_in", *REAL_SCORES, mean=pl.mean_horizontal("cadd", "stand_in"))
    print("Alone:", ", ".join(f"{x.name} {roc_auc_score(tested['label'], x):.3f}" for x in alone))


def like_gavin(triples: pl.DataFrame, scored: pl.DataFrame) -> pl.DataFrame:
    """Give each row the three real scores of a random GAVIN variant of its class, and no others."""
    rng, parts = np.random.default_rng(0), []
    for (harmful,), rows in triples.group_by(pl.col("kind") != "benign", maintain_order=True):
        pool = scored.filter(label=harmful).select(*REAL_SCORES, stand_in="cadd")
        parts.append(rows.with_columns(pool[rng.integers(len(pool), size=len(rows))]))
    return pl.concat(parts)


def cross_validation_gap(triples: pl.DataFrame, scored: pl.DataFrame, describer: Describer) -> None:
    """Print one fold's figures for a network trained and tested the paper's way."""
    print("\n| Variants | Their AUC alone | Accuracy | AUC | AUPR |\n|---|---|---|---|---|")
    for title, rows in (("ClinVar 2020", triples), ("as GAVIN's", like_gavin(triples, scored))):
        examples = describer.as_published(rows)
        held = next(disease_folds(examples, seed=0))
        figures = judge(fit_network(examples[~held], PUBLISHED, EPOCHS, 0), examples[held])
        rivals = rows.filter(pl.col("kind") != "other_disease")
        alone = roc_auc_score(rivals["label"], rivals["stand_in"])
        print(f"| {title} |", " | ".join(f"{x:.3f}" for x in (alone, *figures.values())), "|")


if __name__ == "__main__":
    shared, pack = map(Path, sys.argv[1:])
    data = varsleuth.open_data(pack)
    scored, describer = gavin(shared, data).drop_nulls(REAL_SCORES), Describer(data)
    real_scores_on(scored.filter(~LENDING), describer)
    variants = classified_variants(clinvar_records(shared, data), data, BUILD)
    cross_validation_gap(make_triples(variants, np.random.default_rng(0)), scored, describer)
