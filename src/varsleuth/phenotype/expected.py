"""The phenotype that each gene would be expected to cause, were its own diseases unknown.

A phenotype is a direction in a small space. `observed` has that of each disease gene, and
`expected` what a model predicts for any gene from its animal models, partners and domains.
"""

import numpy as np
import polars as pl

from varsleuth.phenotype.evidence import WEIGHTS
from varsleuth.reference.sparse import Floats, Indices

PATH = WEIGHTS / "gene_phenotypes.npz"
#: The directions are stored as bytes, in steps of this.
STEP = 1 / 127


class Expected:
    """Compares a patient with the expected phenotype of each of `gene_ids`."""

    def __init__(self, gene_ids: Indices, known_ids: Indices) -> None:
        with np.load(PATH) as stored:
            self._expected = _rows_of(gene_ids, stored["gene_id"], stored["expected"])
            self._observed = _rows_of(known_ids, stored["known_id"], stored["observed"])

    def likeness(self, fits: Floats) -> Floats:
        """Return a cosine for each gene. The patient stands where the known genes that fit do."""
        patient = np.exp(fits - fits.max(), dtype=np.float32) @ self._observed
        return np.asarray(self._expected @ (patient / (np.linalg.norm(patient) or 1)))


def _rows_of(wanted: Indices, gene_ids: Indices, values: Floats) -> Floats:
    """A gene that has no row gets zeros, which favour no phenotype."""
    rows = pl.Series(wanted).replace_strict(gene_ids, np.arange(len(gene_ids)), default=-1)
    return np.asarray(values[rows] * ((rows >= 0).to_numpy() * np.float32(STEP))[:, None])
