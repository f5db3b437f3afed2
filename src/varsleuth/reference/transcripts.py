"""All transcripts of a build as arrays, and the way between the genome, the RNA and the protein.

A transcript is its row in `table`. Coordinates and offsets are as in `transcript_models`.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from varsleuth.genome import POSITION_BITS, Build
from varsleuth.reference.dna import N, sites
from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import Data, Source
from varsleuth.reference.ragged import Bools, Bytes, Ints, starts_of
from varsleuth.reference.transcript_models import exon_spans

#: Keys join a transcript and a signed place in it, which takes this many bits.
_PLACE_BITS = POSITION_BITS + 4


class Place(NamedTuple):
    """The nearest exon, the offset of its nearest base, and the signed distance from that base."""

    exon: Ints
    offset: Ints
    outside: Ints


class Regions(NamedTuple):
    """Closed spans of `dna.sites`, sorted by start, and the transcript that counts in each."""

    start: Ints
    end: Ints
    transcript: Ints


def transcript_source(data: Data, build: Build) -> Source:
    """Return the user's own transcripts, or else an installed MANE, or else the embedded ones."""
    source = data.require("transcripts", build)
    return (source.embedded and data.find("mane", build)) or source


class Transcripts:
    """The transcripts of one build.

    `table` has `name`, `ensembl`, `gene_id`, `gene`, `contig`, `strand`, `start`, `end`,
    `exon_count`, `cds_start`, `cds_length`, `mane`, and `first` for each gene's main transcript.
    `main` marks those and MANE Plus Clinical.
    """

    def __init__(self, data: Data, build: Build) -> None:
        self.source = transcript_source(data, build)
        self._genes = data.view(Genes)
        self._stored = table = self.source.table("transcripts")
        self.gene_id = table["gene_id"].to_numpy()
        self.contig: Bytes = table["contig"].to_numpy()
        self.strand: Ints = table["strand"].to_numpy()
        self.cds_start: Ints = table["cds_start"].to_numpy()
        self.cds_length: Ints = table["cds_length"].to_numpy()
        self.has_start: Bools = table["has_start"].to_numpy()
        self.has_stop: Bools = table["has_stop"].to_numpy()
        self.inexact: Bools = table["inexact"].to_numpy()
        self.first: Bools = table["first"].to_numpy()
        self.main: Bools = self.first | table["mane"].to_numpy()
        self.protein_length: Ints = -(-self.cds_length // 3) - self.has_stop
        self.exon_count: Ints = table["exon_count"].to_numpy()
        self.first_exon = starts_of(self.exon_count)
        self.last_exon: Ints = self.first_exon + self.exon_count - 1
        self.exon_start, self.exon_end = exon_spans(self.source)
        self.exon_length: Ints = self.exon_end - self.exon_start + 1
        self.length: Ints = np.add.reduceat(self.exon_length, self.first_exon)

    @cached_property
    def table(self) -> pl.DataFrame:
        """One row a transcript. `start` and `end` are positions, the lower first."""
        ends = np.abs([self.exon_start[self.first_exon], self.exon_end[self.last_exon]])
        return self._stored.with_columns(
            self._genes.symbols(self._stored["gene_id"]),
            start=ends.min(axis=0),
            end=ends.max(axis=0),
            main=self.main,
        )

    @cached_property
    def exons(self) -> pl.DataFrame:
        """One row an exon: `transcript`, `gene_id`, `contig`, `strand`, `main`, `exon` (from 1),
        `start` and `end` (positions, the lower first), and `coding_start` and `coding_end` (null
        where none of it is coding).
        """
        owner = np.repeat(np.arange(len(self.length)), self.exon_count)
        strand = self.strand[owner]
        cds = self.exon_start - self.exon_offset + self.cds_start[owner]
        first = np.maximum(self.exon_start, cds)
        last = np.minimum(self.exon_end, cds + self.cds_length[owner] - 1)
        coding = pl.Series(first <= last)
        return pl.select(
            transcript=owner,
            gene_id=self.gene_id[owner],
            contig=self.contig[owner],
            strand=strand,
            main=self.main[owner],
            exon=(np.arange(len(owner)) - self.first_exon[owner] + 1).astype(np.int32),
            start=np.where(strand > 0, self.exon_start, -self.exon_end),
            end=np.where(strand > 0, self.exon_end, -self.exon_start),
            coding_start=pl.when(coding).then(np.where(strand > 0, first, -last)),
            coding_end=pl.when(coding).then(np.where(strand > 0, last, -first)),
        )

    @cached_property
    def regions(self) -> Regions:
        """Where each transcript counts."""
        table = self.source.table("regions")
        transcript = table["transcript"].to_numpy().astype(np.intp)
        start = sites(self.contig[transcript], table["start"].to_numpy())
        order = np.argsort(start, kind="stable")
        end = start + table["length"].to_numpy() - 1
        return Regions(start[order], end[order], transcript[order])

    @cached_property
    def gene_spans(self) -> Regions:
        """The span of each gene's main transcript."""
        rows = np.flatnonzero(self.first)
        ends = np.abs([self.exon_start[self.first_exon[rows]], self.exon_end[self.last_exon[rows]]])
        start, end = sites(self.contig[rows], np.sort(ends, axis=0))
        order = np.argsort(start, kind="stable")
        return Regions(start[order], end[order], rows[order])

    @cached_property
    def exon_offset(self) -> Ints:
        """The offset of each exon's first base."""
        total = self._exon_totals
        offsets = total - np.repeat(total[self.first_exon], self.exon_count)
        return offsets.astype(np.int32)

    def locate(self, transcript: Ints, coordinate: Ints) -> Place:
        """Return where each coordinate lies in its transcript."""
        exon = self._exon_borders.searchsorted(_keys(transcript, coordinate), "right") - 1
        start = self.exon_start[exon]
        nearest = np.clip(coordinate, start, self.exon_end[exon])
        return Place(exon, self.exon_offset[exon] + (nearest - start), coordinate - nearest)

    def coordinates(self, transcript: Ints, offset: Ints) -> Ints:
        """Return the coordinate of each offset, going straight on past a transcript's ends."""
        total = self._transcript_totals[transcript] + offset
        exon = self._exon_totals.searchsorted(total, "right") - 1
        exon = np.clip(exon, self.first_exon[transcript], self.last_exon[transcript])
        return self.exon_start[exon] + (total - self._exon_totals[exon])

    def residues(self, transcript: Ints, codon: Ints) -> Ints:
        """Return the place of each codon (from 0) in the protein of record (from 1), or 0."""
        keys, residues, lengths = self._blocks
        wanted = _keys(transcript, codon)
        block = keys.searchsorted(wanted, "right") - 1
        step = wanted - keys[block]
        return np.where(step < lengths[block], residues[block] + step, 0)

    @property
    def has_rna(self) -> bool:
        """Whether the source holds the sequence of any transcript."""
        return "rna" in self.source

    def rna(self, transcript: Ints, offset: Ints) -> Bytes:
        """Return the stored base at each offset, or N. It needs `has_rna`."""
        bases, starts, lengths = self._rna
        found = bases.take(starts[transcript] + offset, mode="clip")
        return np.where((offset >= 0) & (offset < lengths[transcript]), found, np.uint8(N))

    @cached_property
    def _rna(self) -> tuple[Bytes, Ints, Ints]:
        lengths = self.length * self._stored["has_rna"].to_numpy()
        return self.source.array("rna"), starts_of(lengths), lengths

    @cached_property
    def _exon_totals(self) -> Ints:
        return starts_of(self.exon_length)

    @cached_property
    def _transcript_totals(self) -> Ints:
        return self._exon_totals[self.first_exon]

    @cached_property
    def _exon_borders(self) -> Ints:
        """The key from which each exon is the nearest: just past the middle of its intron."""
        borders = (np.roll(self.exon_end, 1) + self.exon_start) // 2 + 1
        borders[self.first_exon] = -(2 ** (_PLACE_BITS - 1))
        return _keys(np.repeat(np.arange(len(self.length)), self.exon_count), borders)

    @cached_property
    def _blocks(self) -> tuple[Ints, Ints, Ints]:
        """The key, first residue and length of each block, after an empty one before them all."""
        table = self.source.table("blocks")
        transcript, codon, residue, length = (np.append(0, column.to_numpy()) for column in table)
        transcript[0] = -1
        return _keys(transcript, codon), residue, length


def _keys(transcript: Ints, place: Ints) -> Ints:
    return (transcript.astype(np.int64, copy=False) << _PLACE_BITS) + place
