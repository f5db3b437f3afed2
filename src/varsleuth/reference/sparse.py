"""Rows of different lengths in two flat arrays: the form of ancestors, annotations and edges."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from varsleuth.reference.pack import Source, SourceWriter
from varsleuth.reference.ragged import expand

Indices = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Ragged:
    """Row `i` is `values[starts[i] : starts[i + 1]]`."""

    starts: Indices
    values: Indices

    @classmethod
    def from_pairs(cls, rows: ArrayLike, values: ArrayLike, height: int) -> Self:
        """Group the distinct (row, value) pairs; each row comes out sorted."""
        pairs = np.sort(np.asarray(rows, np.int64) << 32 | np.asarray(values, np.int64))
        pairs = pairs[np.diff(pairs, prepend=-1) != 0]
        starts = np.searchsorted(pairs, np.arange(height + 1, dtype=np.int64) << 32)
        return cls(starts, (pairs & 0xFFFFFFFF).astype(np.int32))

    @classmethod
    def stacked(cls, parts: Sequence["Ragged"], shifts: Iterable[int]) -> Self:
        """Put the rows of `parts` one after another, adding a shift to the values of each."""
        lengths = np.concatenate([[0], *(part.lengths for part in parts)])
        values = [part.values + np.intp(shift) for part, shift in zip(parts, shifts, strict=False)]
        return cls(np.cumsum(lengths), np.concatenate(values))

    @classmethod
    def read(cls, source: Source, name: str) -> Self:
        """Map what `write` stored."""
        return cls(source.array(f"{name}_starts"), source.array(name))

    def write(self, writer: SourceWriter, name: str) -> None:
        """Store the rows, in the narrowest type that holds their values."""
        writer.array(f"{name}_starts", self.starts.astype(np.int32))
        writer.array(name, self.values.astype(np.min_scalar_type(self.values.max(initial=0))))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, row: int) -> Indices:
        return self.values[self.span(row)]

    def span(self, row: int) -> slice:
        """Return where a row lies in `values`, or in an array that runs beside it."""
        return slice(self.starts[row], self.starts[row + 1])

    @property
    def lengths(self) -> Indices:
        """The length of each row."""
        return np.diff(self.starts)

    @property
    def rows(self) -> Indices:
        """The row of each value."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def places(self, rows: Indices) -> tuple[Indices, Indices]:
        """For each value of `rows`, return which of them it is in and its place in `values`."""
        first = self.starts[rows].astype(np.intp)
        owners, steps = expand(self.starts[rows.astype(np.intp) + 1] - first)
        return owners, first[owners] + steps

    def union(self, rows: Indices) -> Indices:
        """Return the distinct values of `rows`."""
        return np.unique(self.values[self.places(rows)[1]])

    def transposed(self, width: int) -> "Ragged":
        """Return, for each value below `width`, the rows that hold it."""
        return Ragged.from_pairs(self.values, self.rows, width)

    def through(self, other: "Ragged") -> "Ragged":
        """Replace each value with the row of `other` that it names."""
        owners, places = other.places(self.values)
        return Ragged.from_pairs(self.rows[owners], other.values[places], len(self))

    def reduce(self, function: np.ufunc, values: NDArray[Any]) -> NDArray[Any]:
        """Reduce, row by row, an array that runs beside `values`. An empty row gives zero."""
        filled = self.lengths > 0
        result = np.zeros((len(self), *values.shape[1:]), values.dtype)
        result[filled] = function.reduceat(values, self.starts[:-1][filled])
        return result


def closure(children: ArrayLike, parents: ArrayLike, count: int) -> Ragged:
    """Return each node's ancestors, itself included. Cycles are allowed."""
    nodes = np.arange(count)
    step = Ragged.from_pairs(np.append(nodes, children), np.append(nodes, parents), count)
    reached = step
    while len((wider := reached.through(step)).values) > len(reached.values):
        reached = wider
    return reached
