"""Alleles as edits of the genome, and their left-alignment."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from varsleuth.genome import MT, Build
from varsleuth.reference.dna import BASE_LETTERS, N, encode
from varsleuth.reference.pack import Data
from varsleuth.reference.ragged import Bools, Bytes, Ints, run_lengths, spell, starts_of
from varsleuth.reference.sequence import Genome

#: The farthest that an insertion or deletion is moved along a repeat.
LONGEST_SHIFT = 10_000


class Strings:
    """A column of DNA strings, as codes laid end to end."""

    def __init__(self, column: pl.Series) -> None:
        self.lengths: Ints = column.str.len_bytes().cast(pl.Int64).to_numpy()
        self._starts = starts_of(self.lengths)
        self._codes = encode((column.str.join("").item() + "N").encode())

    def at(self, rows: Ints, steps: Ints) -> Bytes:
        """Return a base of each row, or N outside the string."""
        inside = (steps >= 0) & (steps < self.lengths[rows])
        return self._codes[np.where(inside, self._starts[rows] + steps, -1)]


@dataclass
class Edits:
    """Alleles less the bases that REF and ALT share: the first `shared` ones, and any last ones."""

    contig: Bytes
    pos: Ints
    ref: Strings
    alt: Strings
    shared: Ints
    deleted: Ints
    inserted: Ints

    @classmethod
    def of(cls, alleles: pl.DataFrame) -> "Edits":
        """Read the columns `contig`, `pos`, `ref` and `alt`."""
        ref, alt = Strings(alleles["ref"]), Strings(alleles["alt"])
        shorter = np.minimum(ref.lengths, alt.lengths)
        head = run_lengths(lambda rows, steps: ref.at(rows, steps) == alt.at(rows, steps), shorter)

        def ends_alike(rows: Ints, steps: Ints) -> Bools:
            last = ref.at(rows, ref.lengths[rows] - 1 - steps)
            return np.equal(last, alt.at(rows, alt.lengths[rows] - 1 - steps))

        shared = head + run_lengths(ends_alike, shorter - head)
        contig, pos = alleles["contig"].to_numpy(), alleles["pos"].cast(pl.Int64).to_numpy()
        return cls(contig, pos, ref, alt, head, ref.lengths - shared, alt.lengths - shared)

    @property
    def start(self) -> Ints:
        """The first deleted position, or the one after an insertion."""
        return self.pos + self.shared

    @property
    def movable(self) -> Bools:
        """Whether each edit only inserts or only deletes, so that it can slide along a repeat."""
        return (self.deleted > 0) ^ (self.inserted > 0)

    def unit(self, rows: Ints, steps: Ints) -> Bytes:
        """Return the inserted bases, or else the deleted ones, repeated without end both ways."""
        inserted = self.inserted[rows]
        size = np.maximum(np.where(inserted > 0, inserted, self.deleted[rows]), 1)
        steps = self.shared[rows] + steps % size
        return np.where(inserted > 0, self.alt.at(rows, steps), self.ref.at(rows, steps))


def left_align(
    alleles: pl.DataFrame, data: Data, build: Build, fasta: Path | None = None
) -> pl.DataFrame:
    """Move insertions and deletions as far left as the known sequence allows.

    Rows keep their order, and only `pos`, `ref` and `alt` change. An allele whose REF is not the
    genome's stays where it is.
    """
    genome = data.view(Genome, build, fasta)
    ref, alt = pl.col("ref"), pl.col("alt")
    unequal = ref.str.len_bytes() != alt.str.len_bytes()
    known = (pl.col("contig") == MT) | genome.nuclear
    chosen = alleles.select((unequal & known).arg_true()).to_series()
    indels = alleles.select("contig", "pos", "ref", "alt")[chosen].with_columns(row=chosen)
    indels = indels.filter(pl.concat_str(ref, alt).str.contains("^[ACGT]+$"))
    if indels.is_empty():
        return alleles
    edits = Edits.of(indels)
    start = edits.start

    def agrees(rows: Ints, steps: Ints) -> Bools:
        found = genome.bases(edits.contig[rows], edits.pos[rows] + steps)
        return np.equal(found, edits.ref.at(rows, steps))

    def repeats(rows: Ints, steps: Ints) -> Bools:
        found = genome.bases(edits.contig[rows], start[rows] - 1 - steps)
        return np.equal(found, edits.unit(rows, -1 - steps))

    sound = edits.movable & (run_lengths(agrees, edits.ref.lengths) == edits.ref.lengths)
    shift = run_lengths(repeats, np.where(sound, np.minimum(start - 2, LONGEST_SHIFT), 0))
    pos = start - shift - 1
    anchor = genome.bases(edits.contig, pos)
    moved = np.flatnonzero(sound & (pos != edits.pos) & (anchor != N))

    def letters(rows: Ints, steps: Ints) -> Bytes:
        rows = moved[rows]
        unit = edits.unit(rows, steps - 1 - shift[rows])
        return BASE_LETTERS[np.where(steps == 0, anchor[rows], unit)]

    values = {
        "pos": pl.Series(pos[moved]).cast(alleles["pos"].dtype),
        "ref": spell(letters, edits.deleted[moved] + 1),
        "alt": spell(letters, edits.inserted[moved] + 1),
    }
    rows = indels["row"].gather(moved)
    return alleles.with_columns(
        alleles[name].clone().scatter(rows, new) for name, new in values.items()
    )
