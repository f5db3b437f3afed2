"""What an insertion, a deletion or a change of several bases does to the protein."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from varsleuth.annotate.codons import CERTAIN_BASES, OPTION_WEIGHTS, OPTIONS, SYNONYMS
from varsleuth.annotate.context import Context
from varsleuth.annotate.hgvs import three_letters
from varsleuth.annotate.terms import Term
from varsleuth.reference.dna import CODON_BASES, STOP, TRANSLATION, UNKNOWN, N, codon_numbers
from varsleuth.reference.ragged import Bools, Bytes, Ints, Reader, run_lengths, same, spell

#: How many codons are searched for the stop that ends a new frame.
_LONGEST_FRAME = 5000


@dataclass
class CodingEdits:
    """Edits within one exon. `start` is the offset in the CDS of the first base replaced."""

    context: Context
    transcript: Ints
    start: Ints
    deleted: Ints
    inserted: Ints
    #: The inserted bases, and those that REF gives, each counted from `start`.
    new_bases: Reader
    stated_bases: Reader


class _Versions:
    """Each edit once for every way that the codons at its two ends may be spelled."""

    def __init__(self, edits: CodingEdits) -> None:
        self._edits, self._context = edits, edits.context
        first, last = edits.start // 3, (edits.start + edits.deleted - 1) // 3
        in_frame = (edits.inserted - edits.deleted) % 3 == 0
        heads, head_weights = self._spellings(first, in_frame)
        tails, tail_weights = self._spellings(last, in_frame)
        weights = head_weights[:, :, None] * tail_weights[:, None, :]
        weights[first == last] = head_weights[first == last, :, None] * np.eye(SYNONYMS)
        self.pair, head, tail = np.nonzero(weights)
        self.probability = weights[self.pair, head, tail]
        self._head, self._tail = heads[self.pair, head], tails[self.pair, tail]

        self.transcript, self.start = edits.transcript[self.pair], edits.start[self.pair]
        self._inserted = edits.inserted[self.pair]
        self.growth = self._inserted - edits.deleted[self.pair]
        self.in_frame = in_frame[self.pair]
        self._to_rna = self._context.transcripts.cds_start[self.transcript] - self.growth
        #: The codons that the edit touches, as a half-open span.
        self.first, self.end = first[self.pair], last[self.pair] + 1

    def _spellings(self, codon: Ints, each: Bools) -> tuple[Bytes, np.ndarray]:
        """Return the bases and probability of the codons that agree with REF.

        Where not `each` is wanted, or none agrees, there is one, with N for what is in doubt.
        """
        edits = self._edits
        readings = self._context.readings(edits.transcript, codon)
        rows, phase = np.indices((len(codon), 3)).reshape(2, -1)
        steps = 3 * codon[rows] + phase - edits.start[rows]
        stated = edits.stated_bases(rows, steps).reshape(-1, 1, 3)
        bases = CODON_BASES[OPTIONS[readings]]
        weights = OPTION_WEIGHTS[readings] * ((stated == N) | (stated == bases)).all(axis=2)
        merged = ~each | ~weights.any(axis=1)
        weights[merged] = np.arange(SYNONYMS) == 0
        bases[merged] = CERTAIN_BASES[readings[merged], None]
        return np.where(stated == N, bases, stated), weights / weights.sum(axis=1, keepdims=True)

    def old(self, rows: Ints, codon: Ints) -> Bytes:
        """Return residues of the reference protein."""
        return self._context.residues(self.transcript[rows], codon)

    def new(self, rows: Ints, codon: Ints) -> Bytes:
        """Return residues of the changed protein, from the first codon touched."""
        letters = np.empty(len(rows), np.uint8)
        former = codon - self.growth[rows] // 3
        intact = self.in_frame[rows] & (former >= self.end[rows])
        letters[intact] = self.old(rows[intact], former[intact])
        beyond = 3 * codon - self.growth[rows] >= 3 * self.end[rows]
        for chosen, read in ((~beyond, self._bases), (beyond & ~intact, self._bases_beyond)):
            some, offset = rows[chosen], 3 * codon[chosen]
            code = self._context.mitochondrial[self.transcript[some]].view(np.uint8)
            numbers = codon_numbers(*(read(some, offset + phase) for phase in range(3)))
            letters[chosen] = TRANSLATION[code, numbers]
        return letters

    def _bases_beyond(self, rows: Ints, offset: Ints) -> Bytes:
        return self._context.likely_rna(self.transcript[rows], offset + self._to_rna[rows])

    def _bases(self, rows: Ints, offset: Ints) -> Bytes:
        steps, former = offset - self.start[rows], offset - self.growth[rows]
        before, after = steps < 0, steps >= self._inserted[rows]
        beyond, within = after & (former >= 3 * self.end[rows]), ~before & ~after
        bases = np.where(before, self._head[rows, offset % 3], self._tail[rows, former % 3])
        bases[within] = self._edits.new_bases(self.pair[rows[within]], steps[within])
        bases[beyond] = self._bases_beyond(rows[beyond], offset[beyond])
        return bases


def protein_changes(edits: CodingEdits) -> pl.DataFrame:
    """Return `pair` (the row of `edits`) and the fields of `Change`, one row an outcome."""
    models, versions = edits.context.transcripts, _Versions(edits)
    old, new, rows = versions.old, versions.new, np.arange(len(versions.pair))
    length, growth = models.protein_length[versions.transcript], versions.growth // 3
    in_frame, first = versions.in_frame, np.maximum(versions.first, 0)

    def alike(rows: Ints, here: Ints, there: Ints) -> Bools:
        letters = old(rows, here)
        return same(letters, new(rows, there), UNKNOWN)

    # Drop what the two proteins share at each end, which also shifts the change 3'.
    limit = np.where(versions.growth == 0, versions.end, length + 1)
    start = first + run_lengths(lambda r, s: alike(r, first[r] + s, first[r] + s), limit - first)
    silent = start >= limit
    start = np.where(silent, np.minimum(first, length), start)
    end = np.maximum(versions.end, start - np.minimum(growth, 0))
    room = (end - start + np.minimum(growth, 0)) * in_frame
    end -= run_lengths(lambda r, s: alike(r, end[r] - 1 - s, end[r] + growth[r] - 1 - s), room)
    end = np.where(in_frame & ~silent, end, start + 1)
    span = np.where(in_frame & ~silent, end + growth - start, 1)

    def goes_on(rows: Ints, steps: Ints) -> Bools:
        letters = new(rows, start[rows] + steps)
        going: Bools = (letters != STOP) & ((letters != UNKNOWN) | in_frame[rows])
        return going

    reach = np.where(in_frame | silent, span, _LONGEST_FRAME)
    run = run_lengths(goes_on, reach, width=4)
    stops = (run < reach) & (new(rows, start + run) == STOP)
    span = np.where(stops, np.minimum(span, run + 1), span)
    repeated = in_frame & (end == start) & (span <= start)
    copies = run_lengths(
        lambda r, s: alike(r, start[r] - span[r] + s, start[r] + s), span * repeated
    )

    at_start = models.has_start[versions.transcript] & (start == 0)
    at_stop = models.has_stop[versions.transcript] & (end > length)
    cases = {
        Term.START_LOST: at_start & (~silent | (versions.start < 0)),
        Term.START_RETAINED: silent & at_start,
        Term.STOP_RETAINED: silent & (limit > length),
        Term.SYNONYMOUS: silent,
        Term.STOP_LOST: at_stop & ~(in_frame & stops),
        Term.FRAMESHIFT: ~in_frame,
        Term.STOP_GAINED: stops & (start + run < length),
        Term.INSERTION: growth > 0,
        Term.DELETION: growth < 0,
    }
    table = pl.select(
        pair=versions.pair,
        term=np.select(list(cases.values()), list(cases), Term.MISSENSE).astype(np.uint8),
        probability=versions.probability,
        codon=start,
        stop_codon=start + run * stops,
        aa_ref=spell(lambda r, s: old(r, start[r] + s), end - start),
        aa_alt=spell(lambda r, s: new(r, start[r] + s), span),
        before=spell(lambda r, _: old(r, start[r] - 1), np.ones_like(rows)),
        here=spell(lambda r, _: old(r, start[r]), np.ones_like(rows)),
        duplicate=repeated & (copies == span),
        new_stop=pl.when(pl.Series(stops)).then(run),
    )
    return _merged(table.with_columns(hgvs_p=_protein_names()))


def _merged(table: pl.DataFrame) -> pl.DataFrame:
    """Add up the versions with one outcome, and blank the residues that are not known."""
    residues, name = pl.col("aa_ref", "aa_alt"), pl.col("hgvs_p")
    return (
        table.with_columns(
            pl.when(~residues.str.contains("X", literal=True)).then(residues),
            pl.when(~name.str.contains("Xaa", literal=True)).then(name),
        )
        .group_by("pair", "term", "codon", "aa_ref", "aa_alt", "hgvs_p", maintain_order=True)
        .agg(pl.col("probability").sum().cast(pl.Float32), pl.col("stop_codon").first())
    )


def _protein_names() -> pl.Expr:
    term, codon, stop = pl.col("term"), pl.col("codon"), pl.col("new_stop")
    old, new = pl.col("aa_ref"), pl.col("aa_alt")
    removed, added = old.str.len_bytes(), new.str.len_bytes()

    def residue(letter: pl.Expr, number: pl.Expr) -> pl.Expr:
        return pl.concat_str(three_letters(letter), number)

    def stretch(peptide: pl.Expr, first: pl.Expr) -> pl.Expr:
        size = peptide.str.len_bytes()
        last = pl.when(size > 1).then("_" + residue(peptide.str.tail(1), first + size - 1))
        return pl.concat_str(residue(peptide.str.head(1), first), last, ignore_nulls=True)

    here, spelled = residue(pl.col("here"), codon + 1), three_letters(new)
    distance = stop.cast(pl.String).fill_null("?")
    extension = three_letters(new.str.head(1)) + "extTer" + distance
    return "p." + (
        pl.when(term == Term.START_LOST)
        .then(pl.lit("Met1?"))
        .when(term >= Term.START_RETAINED)
        .then(here + "=")
        .when((term == Term.STOP_LOST) & (pl.col("here") == "*") & (added == 1) & (new != "X"))
        .then(here + extension)
        .when(term == Term.STOP_LOST)
        .then(pl.when(here="*").then(here + "ext"))
        .when(stop == 0)
        .then(here + "Ter")
        .when(term == Term.FRAMESHIFT)
        .then(here + pl.concat_str(spelled, pl.lit("fsTer"), stop + 1).fill_null("fs"))
        .when("duplicate")
        .then(stretch(new, codon + 1 - added) + "dup")
        .when(removed == 0)
        .then(residue(pl.col("before"), codon) + "_" + here + "ins" + spelled)
        .when(added == 0)
        .then(stretch(old, codon + 1) + "del")
        .when((removed == 1) & (added == 1))
        .then(here + spelled)
        .otherwise(stretch(old, codon + 1) + "delins" + spelled)
    )
