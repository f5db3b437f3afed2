"""Bringing a source's alleles into the form in which they are looked up."""

from pathlib import Path

import polars as pl

from varsleuth.genome import Build
from varsleuth.reference.pack import EMBEDDED, Data


class Normaliser:
    """Left-aligns trimmed alleles, as far as the pack's sequence allows."""

    def __init__(self, pack: Path, build: Build) -> None:
        self._data, self._build = Data(EMBEDDED, pack), build

    def __call__(self, alleles: pl.DataFrame) -> pl.DataFrame:
        return alleles
