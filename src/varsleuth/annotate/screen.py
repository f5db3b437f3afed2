"""A quick test of which records lie near enough to an exon to be read in full."""

import numpy as np

from varsleuth.genome import CONTIG_LENGTHS, MT, POSITION_BITS, Build
from varsleuth.reference.dna import sites
from varsleuth.reference.pack import Data
from varsleuth.reference.ragged import Bools, Bytes, Ints, expand
from varsleuth.reference.transcripts import Transcripts

#: Bases on each side of an exon that pass: splice regions, branch points and core promoters.
MARGIN = 50
#: A record that spans this many bases always passes.
LONG_SPAN = 1000

_BIN_BITS = 9
_CONTIG_BINS = 2 ** (POSITION_BITS - _BIN_BITS)


class GeneScreen:
    """Passes the exons of main transcripts, the coding parts of others, and all of MT."""

    def __init__(self, data: Data, build: Build) -> None:
        models = data.view(Transcripts, build)
        main = np.repeat(models.main, models.exon_count)
        contig = np.repeat(models.contig, models.exon_count)[main]
        one, other = np.abs(models.exon_start[main]), np.abs(models.exon_end[main])
        minor = ~models.main[models.regions.transcript]
        mitochondrion = (MT << POSITION_BITS) + np.array([MARGIN, CONTIG_LENGTHS[build][-1]])
        lows = sites(contig, np.minimum(one, other)), models.regions.start[minor], mitochondrion[:1]
        highs = sites(contig, np.maximum(one, other)), models.regions.end[minor], mitochondrion[1:]
        starts, ends = (
            np.sort(np.concatenate(lows)) - MARGIN,
            np.sort(np.concatenate(highs)) + MARGIN,
        )
        # Sorted apart, starts and ends cover the same bases, and no span lies inside another.
        self._starts, self._ends = np.append(starts, np.iinfo(np.int64).max), ends
        first = starts >> _BIN_BITS
        rows, steps = expand((ends >> _BIN_BITS) - first + 1)
        self._bins = np.zeros((MT + 1) * _CONTIG_BINS, bool)
        self._bins[first[rows] + steps] = True

    def __call__(self, contig: Bytes, start: Ints, end: Ints) -> Bools:
        """Return whether each closed span deserves a full parse."""
        bins = contig.astype(np.int32) * _CONTIG_BINS + (start >> _BIN_BITS)
        passed: Bools = self._bins.take(bins, mode="clip") | ((start ^ end) >= 2**_BIN_BITS)
        rows = np.flatnonzero(passed)
        contig, start, end = contig[rows], start[rows], end[rows]
        following = self._starts[self._ends.searchsorted(sites(contig, start))]
        passed[rows] = (following <= sites(contig, end)) | (end - start >= LONG_SPAN)
        return passed


def gene_screen(data: Data, build: Build) -> GeneScreen:
    """Return the screen to give to a VCF reader."""
    return data.view(GeneScreen, build)
