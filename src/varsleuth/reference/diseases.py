"""Diseases: their genes, their inheritance and their phenotypes."""

from functools import cached_property

import numpy as np
import polars as pl

from varsleuth.errors import InputError
from varsleuth.reference.ontology import Ontology
from varsleuth.reference.pack import Data
from varsleuth.reference.sparse import Ragged

#: Frequencies and similarities are stored in hundredths, and loads in sixteenths.
PERCENT, LOAD_STEPS = 100, 16


class Diseases:
    """The diseases of the `hpo` source. A disease's index is its row in `table`.

    `links` has one row a gene and disease, sorted by gene: gene_id, symbol (as HPO spells it),
    disease_index, disease, disease_name, and whether the disease is dominant, recessive, x_linked
    (of which x_dominant) or mitochondrial. Where it does not say (`mode_stated` is false), these
    are the modes of the gene's diseases that are most like it; all false is unknown.

    `described` has each disease's phenotypes, and beside it runs `frequencies`. `carriers` has each
    term's diseases, those with the term or one below it, and beside it runs `loads`, the sum of
    those terms' frequencies.
    """

    def __init__(self, data: Data) -> None:
        self.source = data.require("hpo")
        self._data = data
        self.table = self.source.table("diseases")
        links = self.source.table("links")
        self.links = links.hstack(self.table[links["disease_index"]])
        self.described = Ragged.read(self.source, "described")
        self.carriers = Ragged.read(self.source, "carriers")
        self.loads = self.source.array("loads")
        self.frequencies = self.source.array("frequencies") / np.float32(PERCENT)

    def __len__(self) -> int:
        return self.table.height

    def __contains__(self, disease: str) -> bool:
        return disease in self.table["disease"]

    @cached_property
    def annotations(self) -> pl.DataFrame:
        """Every annotation: disease_index, term, frequency (0 is absent) and cohort size."""
        return self.source.table("annotations")

    def index(self, disease: str) -> int:
        """Return the index of an id such as OMIM:101600 or ORPHA:710."""
        index = self.table["disease"].index_of(disease)
        if index is None:
            raise InputError(
                f"HPO {self.source.manifest.version} has no disease {disease}. "
                "Give an id such as OMIM:101600 or ORPHA:710."
            )
        return index

    def terms_of(self, disease: str) -> list[str]:
        """Return the phenotypes that a disease is known to cause."""
        return self._data.view(Ontology).ids(self.described[self.index(disease)])
