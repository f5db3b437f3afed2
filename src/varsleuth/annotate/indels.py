"""The outcomes of insertions, deletions and changes of several bases."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from varsleuth.annotate import hgvs
from varsleuth.annotate.context import Context
from varsleuth.annotate.outcomes import Change, describe
from varsleuth.annotate.peptides import CodingEdits, protein_changes
from varsleuth.annotate.placement import CODING, Part, choose, pair_up, put, span_parts, take
from varsleuth.reference.alignment import LONGEST_SHIFT, Edits
from varsleuth.reference.dna import BASE_LETTERS, N, on_strand
from varsleuth.reference.ragged import Bools, Bytes, Ints, run_lengths, same, spell


@dataclass
class _Pairs:
    """Edits read along a transcript, `shift` bases from where the file put them."""

    context: Context
    edits: Edits
    row: Ints
    transcript: Ints
    strand: Ints
    shift: Ints

    def __post_init__(self) -> None:
        self.deleted, self.inserted = self.edits.deleted[self.row], self.edits.inserted[self.row]
        start = self.edits.start[self.row]
        #: The first deleted coordinate, or the one after an insertion.
        self.first = np.where(self.strand > 0, start, 1 - start - self.deleted) + self.shift

    def unit(self, pairs: Ints, steps: Ints) -> Bytes:
        """Return the inserted bases, or else the deleted ones, repeated without end."""
        strand, steps = self.strand[pairs], steps + self.shift[pairs]
        bases = self.edits.unit(self.row[pairs], np.where(strand > 0, steps, -1 - steps))
        return on_strand(bases, strand)

    def stated(self, pairs: Ints, steps: Ints) -> Bytes:
        """Return the bases that REF gives, counted from `first`."""
        row, strand = self.row[pairs], self.strand[pairs]
        pos = (self.first[pairs] + steps) * strand
        return on_strand(self.edits.ref.at(row, pos - self.edits.pos[row]), strand)

    def reference(self, pairs: Ints, steps: Ints) -> Bytes:
        """Return `stated`, filled in from whatever else is known."""
        bases = self.stated(pairs, steps)
        rows = np.flatnonzero(bases == N)
        pairs, own = pairs[rows], self.transcript[pairs[rows]]
        flip = self.strand[pairs] * self.context.transcripts.strand[own]
        found = self.context.likely_dna(own, (self.first[pairs] + steps[rows]) * flip)
        bases[rows] = on_strand(found, flip)
        return bases

    def slack(self, movable: Bools, direction: int) -> Ints:
        """Return how far each edit can slide towards the 3' end (1) or the 5' end (-1)."""

        def repeats(pairs: Ints, steps: Ints) -> Bools:
            steps = steps if direction > 0 else -1 - steps
            found = self.reference(pairs, steps + self.deleted[pairs] * (direction > 0))
            return same(found, self.unit(pairs, steps), N)

        return direction * run_lengths(repeats, movable * LONGEST_SHIFT, width=2)

    def parts(self, pairs: Ints) -> Part:
        """Return the part of the transcript that each edit changes."""
        first, models = self.first[pairs], self.context.transcripts
        return span_parts(models, self.transcript[pairs], first, first + self.deleted[pairs] - 1)


def indel_outcomes(context: Context, alleles: pl.DataFrame, minor: bool = True) -> pl.DataFrame:
    """Return `describe`'s frame for any alleles written in bases.

    In a repeat, an edit is named at its 3' end, as HGVS asks.
    """
    models, edits = context.transcripts, Edits.of(alleles)
    start = edits.start - (edits.deleted == 0)
    end = edits.start + np.maximum(edits.deleted - 1, 0)
    row, transcript = pair_up(models, edits.contig, start, end, minor)
    given = _Pairs(context, edits, row, transcript, models.strand[transcript], np.zeros_like(row))
    conflict = _conflicts(given)
    movable = edits.movable[row] & ~conflict
    shifted, early = (replace(given, shift=given.slack(movable, way)) for way in (1, -1))

    part, counted = _counted(early, shifted)
    pairs, change = _changes(replace(given, shift=counted), part)
    ids = alleles["allele_id"].gather(row)
    named = pl.select(allele_id=ids, hgvs_c=_names(given, shifted, movable), ref_conflict=conflict)
    return describe(models, named, transcript, part, pairs, change)


def _counted(early: _Pairs, late: _Pairs) -> tuple[Part, Ints]:
    """Return the part and the shift at which each edit counts, given both ends of its repeat.

    It is the leftmost, as in VEP and bcftools. But an insertion that lies in the intron there,
    and in the CDS at the other end, may change the protein: it has doubled the splice site.
    """
    part = late.parts(np.arange(len(late.row)))
    rows = np.flatnonzero(early.shift != late.shift)
    five, three = early.parts(rows), take(part, rows)
    forward = late.strand[rows] > 0
    left, right = choose(forward, five, three), choose(forward, three, five)
    doubled = (left.term > CODING) & (left.intron_offset != 0) & (right.term == CODING)
    doubled &= late.deleted[rows] == 0
    alike = (five.term == three.term) & ~doubled
    earlier = np.flatnonzero((forward != doubled) & ~alike)
    put(part, rows[earlier], take(five, earlier))
    part.splice_region[rows] = left.splice_region | doubled
    shift = late.shift.copy()
    shift[rows[earlier]] = early.shift[rows[earlier]]
    return part, shift


def _conflicts(given: _Pairs) -> Bools:
    edits = given.edits

    def agrees(pairs: Ints, steps: Ints) -> Bools:
        row, strand = given.row[pairs], given.strand[pairs]
        found = given.context.likely_dna(given.transcript[pairs], (edits.pos[row] + steps) * strand)
        stated = on_strand(edits.ref.at(row, steps), strand)
        fitting: Bools = (found == stated) | (found == N) | (stated == N)
        return fitting

    lengths = edits.ref.lengths[given.row]
    return run_lengths(agrees, lengths, width=2) < lengths


def _changes(edits: _Pairs, part: Part) -> tuple[Ints, Change]:
    """Return the pair of each outcome, and its change."""
    models = edits.context.transcripts
    coding, others = np.flatnonzero(part.term == CODING), np.flatnonzero(part.term != CODING)
    transcript, exon = edits.transcript[coding], part.exon[coding]
    offset = edits.first[coding] - models.exon_start[exon] + models.exon_offset[exon]
    found = protein_changes(
        CodingEdits(
            edits.context,
            transcript,
            offset - models.cds_start[transcript],
            edits.deleted[coding],
            edits.inserted[coding],
            lambda rows, steps: edits.unit(coding[rows], steps),
            lambda rows, steps: edits.stated(coding[rows], steps),
        )
    )
    found = found.with_columns(pair=coding[found["pair"].to_numpy()], coding=True)
    rest = pl.select(pair=others).with_columns(coding=False, probability=pl.lit(1, pl.Float32))
    table = pl.concat([rest, found], how="diagonal").sort("pair", maintain_order=True)
    numbers = table.select(Change._fields[:5]).fill_null(0)
    change = Change._make([*(c.to_numpy() for c in numbers), *table.select(Change._fields[5:])])
    return table["pair"].to_numpy(), change


def _names(given: _Pairs, shifted: _Pairs, movable: Bools) -> pl.Series:
    """Return HGVS along the transcript, or along the genome on MT."""
    models, transcript = given.context.transcripts, given.transcript
    flipped = given.context.mitochondrial[transcript] & (given.strand < 0)
    if flipped.any():
        given = replace(given, strand=np.where(flipped, 1, given.strand))
        shifted = replace(given, shift=np.where(flipped, given.slack(movable, 1), shifted.shift))
    deleted, inserted = shifted.deleted, shifted.inserted

    def copied(pairs: Ints, steps: Ints) -> Bools:
        found = shifted.reference(pairs, -1 - steps)
        return same(found, shifted.unit(pairs, -1 - steps), N)

    insertion = (deleted == 0) & (inserted > 0)
    duplicate = insertion & (run_lengths(copied, inserted * insertion) == inserted)
    first = shifted.first - np.where(duplicate, inserted, deleted == 0)
    last = shifted.first + deleted - 1 + (insertion & ~duplicate)
    ends = [
        hgvs.positions(models, transcript, models.locate(transcript, np.where(flipped, -end, end)))
        for end in (first, last)
    ]
    single = (deleted == 1) & (inserted == 1)
    kinds = [duplicate, insertion, single, inserted > 0, deleted > 0]
    kind = pl.Series(["dup", "ins", ">", "delins", "del", "="]).gather(
        np.select(kinds, range(5), 5)
    )
    parts = [
        hgvs.prefixes(models, transcript),
        ends[0],
        pl.when(pl.Series(last > first)).then("_" + ends[1]),
        spell(lambda rows, steps: BASE_LETTERS[shifted.stated(rows, steps)], single.astype(int)),
        kind,
        spell(lambda rows, steps: BASE_LETTERS[shifted.unit(rows, steps)], inserted * ~duplicate),
    ]
    return pl.select(pl.concat_str(parts, ignore_nulls=True)).to_series()
