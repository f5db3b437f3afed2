"""Array operations on rows of unequal length, in place of Python loops."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
#: Gives a value for each pair of a row and a step along that row.
Reader = Callable[[Ints, Ints], Bytes]

_WIDEST_BLOCK = 512
_NEWLINE = ord("\n")


def starts_of(lengths: Ints) -> Ints:
    """Return where each row starts when rows of these lengths are laid end to end."""
    return np.cumsum(lengths, dtype=np.int64) - lengths


def expand(lengths: Ints) -> tuple[Ints, Ints]:
    """Return the row and the step of every item: [2, 1] gives [0, 0, 1] and [0, 1, 0]."""
    rows = np.repeat(np.arange(len(lengths)), lengths)
    return rows, np.arange(len(rows)) - starts_of(lengths)[rows]


def same(one: Bytes, other: Bytes, unknown: int) -> Bools:
    """Return where two codes are equal and known."""
    equal: Bools = (one == other) & (one != unknown)
    return equal


def run_lengths(holds: Callable[[Ints, Ints], Bools], limits: Ints, width: int = 1) -> Ints:
    """Count, for each row, the steps from 0 for which `holds(rows, steps)`, up to its limit.

    Steps are tried in blocks that start at `width` and double.
    """
    lengths = np.maximum(limits, 0).astype(np.int64)
    rows, done = np.flatnonzero(lengths), 0
    while len(rows):
        steps = np.minimum(done + np.arange(width), lengths[rows, None] - 1)
        held = holds(np.repeat(rows, width), steps.ravel()).reshape(-1, width)
        ended = ~held.all(axis=1)
        lengths[rows[ended]] = done + held[ended].argmin(axis=1)
        done, width = done + width, min(2 * width, _WIDEST_BLOCK)
        rows = rows[lengths[rows] > done]
    return lengths


def spell(letters: Reader, lengths: Ints) -> pl.Series:
    """Return a string for each row, from the ASCII codes that `letters(rows, steps)` gives."""
    rows, steps = expand(lengths)
    text = np.full(len(rows) + len(lengths), _NEWLINE, np.uint8)
    text[np.arange(len(rows)) + rows] = letters(rows, steps)
    lines: pl.Series = pl.Series([text.tobytes().decode()]).str.split("\n")[0]
    return lines.head(len(lengths))


def overlaps(starts: Ints, ends: Ints, region_starts: Ints, region_ends: Ints) -> tuple[Ints, Ints]:
    """Return the index of the span and of the region in every overlap.

    All are closed intervals, and the regions are sorted by start.
    """
    order = np.argsort(starts, kind="stable")
    regions, inside = _within(starts[order], region_starts, region_ends)
    long = np.flatnonzero(ends > starts)
    reaching, reached = _within(region_starts, starts[long] + 1, ends[long])
    return np.concatenate([order[inside], long[reaching]]), np.concatenate([regions, reached])


def _within(points: Ints, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    first = points.searchsorted(starts)
    intervals, steps = expand(points.searchsorted(ends, "right") - first)
    return intervals, first[intervals] + steps
