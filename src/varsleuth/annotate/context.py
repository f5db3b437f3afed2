"""All that is known of the sequence around a transcript: DNA, RNA, or else its protein."""

from pathlib import Path

import numpy as np

from varsleuth.annotate.codons import (
    CERTAIN_BASES,
    RESIDUES,
    SELENOCYSTEINE,
    WHOLE,
    exact_readings,
)
from varsleuth.genome import MT, Build
from varsleuth.reference.dna import BASES, STOP, UNKNOWN, N, codon_numbers, on_strand
from varsleuth.reference.pack import Data
from varsleuth.reference.proteins import Proteins
from varsleuth.reference.ragged import Bytes, Ints
from varsleuth.reference.sequence import Genome
from varsleuth.reference.transcripts import Transcripts

#: The bases of a poly-A tail that may complete a mitochondrial stop codon.
_TAIL = 2


class Context:
    """Bases are on the transcript's strand, and codons count from 0."""

    def __init__(self, data: Data, build: Build, fasta: Path | None = None) -> None:
        self.transcripts = transcripts = data.view(Transcripts, build)
        self.genome = data.view(Genome, build, fasta)
        self._proteins = data.view(Proteins)
        self._protein_starts, self._protein_lengths = self._proteins.spans(transcripts.gene_id)
        self.mitochondrial = transcripts.contig == MT
        self._rna_lengths = transcripts.length + self.mitochondrial * _TAIL
        self._sequenced = self.genome.nuclear or transcripts.has_rna

    def dna(self, transcript: Ints, coordinate: Ints) -> Bytes:
        """Return the genome's base at each coordinate."""
        strand = self.transcripts.strand[transcript]
        bases = self.genome.bases(self.transcripts.contig[transcript], coordinate * strand)
        return on_strand(bases, strand)

    def likely_dna(self, transcript: Ints, coordinate: Ints) -> Bytes:
        """Return `dna`, filled in from the RNA or the protein."""
        bases = self.dna(transcript, coordinate)
        if len(rows := np.flatnonzero(bases == N)):
            place = self.transcripts.locate(transcript[rows], coordinate[rows])
            rows, offset = rows[place.outside == 0], place.offset[place.outside == 0]
            bases[rows] = self.likely_rna(transcript[rows], offset)
        return bases

    def rna(self, transcript: Ints, offset: Ints) -> Bytes:
        """Return the base at each offset of the spliced RNA, from the genome or else the RNA."""
        models = self.transcripts
        if self.genome.nuclear:
            bases = self.dna(transcript, models.coordinates(transcript, offset))
        else:
            bases = np.full(len(offset), N, np.uint8)
        if len(rows := np.flatnonzero(self.mitochondrial[transcript])):
            own, at = transcript[rows], offset[rows]
            tail = at >= models.length[own]
            bases[rows] = np.where(
                tail, BASES.index("A"), self.dna(own, models.coordinates(own, at))
            )
        if models.has_rna:
            rows = np.flatnonzero(bases == N)
            bases[rows] = models.rna(transcript[rows], offset[rows])
        return bases

    def likely_rna(self, transcript: Ints, offset: Ints) -> Bytes:
        """Return `rna`, filled in with the bases that the protein leaves no doubt of."""
        bases = self.rna(transcript, offset)
        if len(rows := np.flatnonzero(bases == N)):
            own = transcript[rows]
            codon, phase = np.divmod(offset[rows] - self.transcripts.cds_start[own], 3)
            bases[rows] = CERTAIN_BASES[self.recorded(own, codon), phase]
        bases[offset >= self._rna_lengths[transcript]] = N
        return bases

    def recorded(self, transcript: Ints, codon: Ints) -> Bytes:
        """Return the letter that the protein of record has for each codon, * for the stop, or X."""
        models = self.transcripts
        residue = models.residues(transcript, codon)
        place = self._protein_starts[transcript] + residue - 1
        letters: Bytes = self._proteins.residues.take(place, mode="clip")
        rows = np.flatnonzero((residue == 0) | (residue > self._protein_lengths[transcript]))
        transcript, codon = transcript[rows], codon[rows]
        stop = models.has_stop[transcript] & (codon == models.protein_length[transcript])
        start = models.has_start[transcript] & (codon == 0)
        letters[rows] = np.where(stop, STOP, np.where(start, ord("M"), UNKNOWN))
        return letters

    def readings(self, transcript: Ints, codon: Ints) -> Ints:
        """Return what is known of each codon."""
        if self._sequenced:
            return self._sequenced_readings(transcript, codon)
        readings: Ints = self.recorded(transcript, codon).astype(np.intp)
        if len(rows := np.flatnonzero(self.mitochondrial[transcript])):
            readings[rows] = self._sequenced_readings(transcript[rows], codon[rows])
        return readings

    def _sequenced_readings(self, transcript: Ints, codon: Ints) -> Ints:
        start = self.transcripts.cds_start[transcript] + 3 * codon
        numbers = codon_numbers(*(self.rna(transcript, start + phase) for phase in range(3)))
        readings = exact_readings(numbers, self.mitochondrial[transcript])
        inexact = self.transcripts.inexact[transcript]
        rows = np.flatnonzero(~WHOLE[numbers] | (RESIDUES[readings] == STOP) | inexact)
        recorded = self.recorded(transcript[rows], codon[rows])
        better = ~WHOLE[numbers[rows]] | (recorded == SELENOCYSTEINE)
        better |= inexact[rows] & (recorded == UNKNOWN)
        readings[rows[better]] = recorded[better]
        return readings

    def residues(self, transcript: Ints, codon: Ints) -> Bytes:
        """Return the letter of each codon."""
        return RESIDUES[self.readings(transcript, codon)]
