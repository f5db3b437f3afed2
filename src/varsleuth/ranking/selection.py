"""A user's choice of genes or regions."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from varsleuth.inputs.panels import read_panel, read_regions
from varsleuth.reference.dna import sites
from varsleuth.reference.pack import Data


@dataclass(frozen=True)
class Selection:
    """A gene panel, or the regions of a BED file."""

    path: Path
    genes: frozenset[int] = frozenset()
    regions: pl.DataFrame | None = None

    @classmethod
    def read(cls, path: Path, data: Data) -> "Selection":
        """Read regions from a file named `.bed`, and genes from any other."""
        if ".bed" in (suffix.lower() for suffix in path.suffixes):
            return cls(path, regions=read_regions(path))
        return cls(path, frozenset(read_panel(path, data)))

    def holds(self, alleles: pl.DataFrame) -> pl.Series:
        """Say of each row (`gene_id`, `contig`, `pos`, `end`) whether it touches the selection."""
        if self.regions is None:
            return alleles["gene_id"].is_in(list(self.genes))
        starts, ends = (_places(self.regions, name).sort() for name in ("start", "end"))
        begun = starts.search_sorted(_places(alleles, "end"), side="right")
        over = ends.search_sorted(_places(alleles, "pos"), side="left")
        return begun > over


def _places(frame: pl.DataFrame, column: str) -> pl.Series:
    return pl.Series(sites(frame["contig"].to_numpy(), frame[column].to_numpy()))
