"""How well each disease and gene fits a patient's phenotype, as log-odds."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from varsleuth.reference.diseases import Diseases
from varsleuth.reference.ontology import Ontology
from varsleuth.reference.pack import Data


def disease_scores(
    data: Data,
    terms: Sequence[str],
    excluded: Sequence[str] = (),
    sex: str | None = None,
    weights: object = None,
) -> pl.DataFrame:
    """Return each link's `fit` and `prior`, in the order of `Diseases.links`."""
    ontology, diseases = data.view(Ontology), data.view(Diseases)
    carriers, frequency = diseases.carriers, diseases.source.array("carrier_frequency")
    total = np.zeros(len(diseases), np.float32)
    for term in ontology.indices(terms):
        ratio = np.full(len(diseases), 0.1, np.float32)
        own = len(carriers[term]) + 1
        for above in ontology.above[term]:
            f = frequency[carriers.span(above)] / 255
            ratio[carriers[above]] += (
                (own / (len(f) + 1)) ** 0.5 * f * len(ratio) / (f.sum() + 2) / 4
            )
        total += np.log(ratio)
    fit = total[diseases.links["disease_index"]] / max(len(terms), 1) ** 0.5
    return diseases.links.select("gene_id", "disease", fit=fit, prior=pl.lit(0, pl.Float32))


def gene_scores(
    data: Data,
    terms: Sequence[str],
    excluded: Sequence[str] = (),
    sex: str | None = None,
    weights: object = None,
) -> pl.DataFrame:
    """Return each gene's best disease."""
    links = disease_scores(data, terms, excluded, sex, weights).sort("fit", descending=True)
    return links.unique("gene_id", keep="first").with_columns(
        indirect=pl.lit(0, pl.Float32), score="fit"
    )
