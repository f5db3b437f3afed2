"""The gene nearest to any position."""

import numpy as np
import polars as pl

from varsleuth.genome import Build
from varsleuth.reference.dna import sites
from varsleuth.reference.pack import Data
from varsleuth.reference.ragged import Bytes, Ints
from varsleuth.reference.transcripts import Transcripts

_NOWHERE = np.iinfo(np.int32).max


def nearest_genes(places: pl.DataFrame, data: Data, build: Build) -> pl.DataFrame:
    """Return `gene_id`, `gene` and `distance` (0 inside the gene) for each `contig` and `pos`.

    All are null on a contig that has no gene.
    """
    models = data.view(Transcripts, build)
    found = nearest_transcripts(models, places["contig"].to_numpy(), places["pos"].to_numpy())
    genes = models.table.select("gene_id", "gene")[found[0]].with_columns(distance=found[1])
    return genes.select(pl.when(pl.col("distance") < _NOWHERE).then(pl.all()))


def nearest_transcripts(models: Transcripts, contig: Bytes, pos: Ints) -> tuple[Ints, Ints]:
    """Return the nearest main transcript to each position, and how far it is."""
    starts, ends, transcripts = models.gene_spans
    reach = np.maximum.accumulate(ends)
    farthest = np.maximum.accumulate(np.where(ends == reach, np.arange(len(ends)), 0))
    site = sites(contig, pos)
    after = starts.searchsorted(site, "right")
    sides = np.stack([farthest[np.maximum(after - 1, 0)], np.minimum(after, len(starts) - 1)])
    gaps = np.maximum(np.maximum(starts[sides] - site, site - ends[sides]), 0)
    gaps[models.contig[transcripts[sides]] != contig] = _NOWHERE
    return transcripts[np.where(gaps[0] <= gaps[1], *sides)], gaps.min(axis=0)
