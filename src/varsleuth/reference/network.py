"""Genes whose products interact."""

from functools import cached_property

import polars as pl

from varsleuth.reference.pack import Data


class Network:
    """The `string` source."""

    def __init__(self, data: Data) -> None:
        self._source = data.require("string")

    @cached_property
    def edges(self) -> pl.DataFrame:
        """Each edge in both directions, sorted: gene_id, partner, and a score from 700 to 1000."""
        return self._source.table("edges")

    @cached_property
    def walks(self) -> pl.DataFrame:
        """The `proximity` of each `gene_id` to its nearest `seed` genes, by random walk."""
        return self._source.table("walks")
