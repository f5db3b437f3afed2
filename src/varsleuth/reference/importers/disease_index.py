"""What the phenotype model needs of an HPO release, computed once, when it is imported."""

import numpy as np
import polars as pl

from varsleuth.reference.diseases import LOAD_STEPS, PERCENT
from varsleuth.reference.importers.obo import Obo
from varsleuth.reference.pack import SourceWriter
from varsleuth.reference.sparse import Floats, Indices, Ragged

_UNSTATED_FREQUENCY = 0.5
_NEIGHBOURS = 12
#: How quickly more features under one term stop adding to its weight in the cosine.
_SATURATION = 1.5
#: Terms of more diseases than this are multiplied as a dense matrix, and the others pair by pair.
_DENSE_FROM = 300
_BLOCK = 256


def write_index(writer: SourceWriter, obo: Obo, annotations: pl.DataFrame, count: int) -> None:
    """Store each disease's terms, each term's diseases, and each disease's nearest others."""
    present = _present(annotations, obo)
    described = Ragged.from_pairs(present["disease_index"], present["term"], count)
    described.write(writer, "described")
    writer.array("frequencies", np.ceil(present["frequency"].to_numpy() * PERCENT).astype(np.uint8))

    owners, places = obo.above.places(present["term"].to_numpy())
    carried = (
        present[owners]
        .with_columns(term=obo.above.values[places])
        .group_by("term", "disease_index")
        .agg(load=pl.sum("frequency"))
        .sort("term", "disease_index")
    )
    carriers = Ragged.from_pairs(carried["term"], carried["disease_index"], len(obo.above))
    carriers.write(writer, "carriers")
    loads = carried["load"].to_numpy()
    writer.array("loads", np.ceil(loads * LOAD_STEPS).clip(max=255).astype(np.uint8))

    neighbours, similarity = _neighbours(carriers, loads, count)
    writer.array("neighbours", neighbours.astype(np.min_scalar_type(count)))
    writer.array("similarity", np.round(similarity * PERCENT).astype(np.uint8))


def _present(annotations: pl.DataFrame, obo: Obo) -> pl.DataFrame:
    """Keep the phenotypes that occur. A counted frequency is shrunk by one average patient."""
    stated, cohort = pl.col("frequency"), pl.col("cohort")
    counted = pl.when(cohort > 0).then((stated * cohort + _UNSTATED_FREQUENCY) / (cohort + 1))
    frequency = pl.coalesce(counted, stated, _UNSTATED_FREQUENCY)
    return annotations.filter(
        stated.ne_missing(0), pl.lit(obo.terms["phenotype"]).gather("term")
    ).select("disease_index", "term", frequency=frequency)


def _neighbours(carriers: Ragged, loads: Floats, count: int) -> tuple[Indices, Floats]:
    """Return each disease's nearest others, by the cosine of its informative, frequent terms."""
    terms, diseases = carriers.rows, carriers.values
    values = np.sqrt(-np.expm1(-_SATURATION * loads)) * np.log(count / carriers.lengths[terms])
    values /= np.sqrt(np.bincount(diseases, values**2, count) + 1e-9)[diseases]

    common = carriers.lengths > _DENSE_FROM
    dense, in_dense = np.zeros((count, common.sum()), np.float32), common[terms]
    dense[diseases[in_dense], (np.cumsum(common) - 1)[terms[in_dense]]] = values[in_dense]
    rare = Ragged.from_pairs(diseases[~in_dense], np.flatnonzero(~in_dense), count)

    kept = min(_NEIGHBOURS, count)
    nearest, cosines = [], []
    for block in np.array_split(np.arange(count), -(-count // _BLOCK)):
        rows, places = rare.places(block)
        own = rare.values[places]
        pairs, other = carriers.places(terms[own])
        cosine = dense[block] @ dense.T
        cells = rows[pairs] * count + diseases[other]
        np.add.at(cosine.ravel(), cells, (values[own][pairs] * values[other]).astype(np.float32))
        cosine[np.arange(len(block)), block] = 0
        nearest.append(np.sort(np.argpartition(-cosine, kept - 1)[:, :kept]))
        cosines.append(np.take_along_axis(cosine, nearest[-1], axis=1))
    return np.concatenate(nearest), np.concatenate(cosines)
