"""Leaving out the rare alleles far from exons, which are four fifths of a genome-wide source."""

import numpy as np
import polars as pl

from varsleuth.genome import Build
from varsleuth.reference.coverage import RARE
from varsleuth.reference.dna import sites
from varsleuth.reference.pack import Data
from varsleuth.reference.transcripts import Transcripts

#: Bases kept on each side of an exon, which take in the branch point.
MARGIN = 50


class Thinner:
    """Keeps the alleles that are not rare, or lie near an exon of any transcript."""

    def __init__(self, data: Data, build: Build) -> None:
        exons = data.view(Transcripts, build).exons.sort("contig", "start")
        contigs = exons["contig"].to_numpy()
        self._starts = np.append(-1, sites(contigs, exons["start"].to_numpy()) - MARGIN)
        ends = np.append(-1, sites(contigs, exons["end"].to_numpy()) + MARGIN)
        self._reach = np.maximum.accumulate(ends)

    def __call__(self, alleles: pl.DataFrame) -> pl.DataFrame:
        first = sites(alleles["contig"].to_numpy(), alleles["pos"].to_numpy())
        last = first + alleles["ref"].str.len_bytes().to_numpy() - 1
        near = self._reach[self._starts.searchsorted(last, "right") - 1] >= first
        return alleles.filter(pl.Series(near) | (pl.col("frequency") >= RARE))
