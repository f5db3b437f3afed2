"""Learning, from the disease genes, what phenotype a gene's other traits foretell.

No patient is used. It is a kernel ridge regression, whose prediction for each disease gene leaves
that gene out.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from scipy import linalg, sparse
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import normalize, scale

from varsleuth.phenotype.evidence import Explainer
from varsleuth.phenotype.expected import STEP
from varsleuth.phenotype.indirect import gene_groups, placed, scored_genes
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.genes import Genes
from varsleuth.reference.models import AnimalModels, installed_animals
from varsleuth.reference.pack import Data
from varsleuth.reference.proteins import Proteins
from varsleuth.reference.sparse import Floats, Indices

_DIMENSIONS, _RIDGE = 80, 6.0
#: A term counts by this power of its rarity.
_RARITY_POWER = 0.7
#: A prediction this much shorter than usual is as much doubt as direction.
_DOUBT = 0.8
_CONSTRAINT_REACH = 0.12


def write_expected(data: Data, path: Path) -> None:
    """Fit on the diseases and every source of `data`, and store the directions."""
    gene_ids, known_ids = data.view(scored_genes), data.view(Explainer).gene_ids
    profiles = _term_profiles(data)
    described = profiles.any(axis=1)
    observed = PCA(_DIMENSIONS, random_state=0).fit_transform(profiles[described])
    # Unscaled, the commonest kinds of disease would drown the rest.
    observed /= np.sqrt(observed.std(axis=0))
    taught = gene_ids.searchsorted(known_ids[described])
    expected = _left_out(_kernel(data, gene_ids, taught), taught, observed)
    lengths = np.linalg.norm(expected, axis=1, keepdims=True)
    expected /= np.hypot(lengths, _DOUBT * np.median(lengths))
    np.savez(
        path,
        allow_pickle=False,
        gene_id=gene_ids,
        known_id=known_ids[described],
        expected=(expected / STEP).round().astype(np.int8),
        observed=(observed / abs(observed).max() / STEP).round().astype(np.int8),
    )


def _left_out(kernel: Floats, taught: Indices, targets: Floats) -> Floats:
    """Predict for each row of `kernel`, whose columns are the rows `taught`."""
    inverse = linalg.inv(kernel[taught] + _RIDGE * np.eye(len(taught), dtype=np.float32))
    weights = inverse @ targets
    predicted = kernel @ weights
    predicted[taught] = targets - weights / np.diag(inverse)[:, None]
    return np.asarray(predicted)


def _term_profiles(data: Data) -> Floats:
    """Return each disease gene's terms and their ancestors, as a unit vector."""
    diseases, explainer = data.view(Diseases), data.view(Explainer)
    carriers = diseases.carriers
    rarity = np.log(len(diseases) / (carriers.lengths + 1)).clip(0) ** _RARITY_POWER
    strength = np.sqrt(np.minimum(diseases.loads / np.median(diseases.loads), 2))
    terms = _matrix(carriers.values, carriers.rows, len(diseases), strength * rarity[carriers.rows])
    linked = normalize(terms)[diseases.links["disease_index"].to_numpy()]
    genes = _matrix(explainer.gene_of_link, np.arange(linked.shape[0]), len(explainer.gene_ids))
    return np.asarray(normalize(genes @ linked).toarray())


def _kernel(data: Data, gene_ids: Indices, taught: Indices) -> Floats:
    """Return how alike each gene is to each taught one, added up over the kinds of trait."""
    genes = pl.DataFrame({"gene_id": gene_ids}).join(
        data.view(Genes).table, "gene_id", "left", maintain_order="left"
    )
    traits = genes.select(pl.col("loeuf", "protein_length").log(), "missense_z", "pli")
    constraint = scale(traits.fill_null(strategy="mean").to_numpy()).astype(np.float32)
    kernel: Floats = rbf_kernel(constraint, constraint[taught], _CONSTRAINT_REACH)
    for members in _memberships(data, gene_ids):
        units = normalize(members)
        kernel += (units @ units[taught].T).toarray()
    return kernel


def _memberships(data: Data, gene_ids: Indices) -> Iterator[sparse.csr_array]:
    """Yield a matrix of genes by traits for each kind of trait, the rarer traits weighing more."""
    groups = gene_groups(data, gene_ids)
    if (edges := groups.pop("string", None)) is not None:
        ends = _matrix(edges["gene"], edges["group"], len(gene_ids))
        steps = ends @ ends.T
        steps.setdiag(0)
        damping = 1 / np.sqrt(steps.sum(axis=1) + 1)
        steps = (steps * damping * damping[:, None]).tocsr()
        yield steps + steps @ steps
    domain = pl.coalesce("id", "kind").rank("dense")
    tables = [data.view(Proteins).domains.select("gene_id", group=domain)]
    for animal in installed_animals(data):
        models = data.view(AnimalModels, animal)
        carriers = models.carriers
        tables.append(
            pl.DataFrame({"gene_id": models.gene_ids[carriers.values], "group": carriers.rows})
        )
    for members in [*groups.values(), *(placed(table.unique(), gene_ids) for table in tables)]:
        rarity = members.select((len(gene_ids) / pl.len().over("group")).log()).to_series()
        yield _matrix(members["gene"], members["group"], len(gene_ids), rarity)


def _matrix(
    rows: ArrayLike, columns: ArrayLike, height: int, values: ArrayLike = 1
) -> sparse.csr_array:
    places = np.array([rows, columns], np.int32)
    filled = np.full(places.shape[1], np.asarray(values), np.float32)
    return sparse.csr_array((filled, places), (height, places[1].max() + 1))
