"""OligoPVP (Boudellioua et al. 2018): the best combinations of variants in interacting genes."""

import heapq
from collections.abc import Iterator
from functools import reduce
from itertools import islice
from operator import or_

import polars as pl

#: The search grows steeply with the size of a combination.
MOST_VARIANTS = 6
#: A gene takes part with its best few variants: as many as a combination has, and at most this.
_PER_GENE = 4
#: Scores are compared as whole numbers of this step, so that equal sums tie exactly.
_STEP = 1e-9


def best_combinations(
    variants: pl.DataFrame, edges: pl.DataFrame, size: int, count: int
) -> pl.DataFrame:
    """Return the `count` combinations of `size` variants whose `score`s have the highest sum.

    A combination's genes (`gene_id`) must be connected by `edges` (`gene_id`, `partner`, in both
    directions), and a pair must span two genes. The result has the rows of `variants`, a
    combination after another, with its number in `combination` and its `combined_score`.
    """
    entrants = (
        variants.filter(pl.col("gene_id").is_in(edges["gene_id"].unique().implode()))
        .drop_nulls("score")
        .sort("score", descending=True, maintain_order=True)
        .filter(pl.int_range(pl.len()).over("gene_id") < min(size, _PER_GENE))
    )
    graph = _Graph(entrants["gene_id"], edges, same_gene=size > 2)
    scores = (entrants["score"].cast(pl.Float64) / _STEP).round().cast(pl.Int64).to_list()
    found = islice(_Search(graph, scores, size), count)
    rows = pl.Series([row for members in found for row in sorted(members)], dtype=pl.UInt32)
    numbered = entrants[rows].with_columns(combination=pl.int_range(pl.len()) // size)
    return numbered.with_columns(
        combined_score=pl.col("score").cast(pl.Float64).sum().over("combination")
    )


class _Graph:
    """Which variants lie near which. A set of variants is an integer, with a bit for each."""

    def __init__(self, genes: pl.Series, edges: pl.DataFrame, same_gene: bool) -> None:
        self._genes: list[int] = genes.to_list()
        self._own = dict.fromkeys(self._genes, 0)
        for row, gene in enumerate(self._genes):
            self._own[gene] |= 1 << row
        inside = edges.filter(
            pl.all_horizontal(pl.col("gene_id", "partner").is_in(genes.implode()))
        )
        self._partners = dict(inside.group_by("gene_id").agg("partner").iter_rows())
        self._same_gene = same_gene
        self._near: dict[tuple[int, int], int] = {}

    def within(self, steps: int, members: tuple[int, ...]) -> int:
        """Return a set that holds every variant up to `steps` from a member. One step is exact."""
        if steps > 2:
            return (1 << len(self._genes)) - 1
        return reduce(or_, (self._around(self._genes[row], steps) for row in members))

    def _around(self, gene: int, steps: int) -> int:
        if steps == 0:
            return self._own[gene]
        if (gene, steps) not in self._near:
            others = (self._around(other, steps - 1) for other in self._partners.get(gene, ()))
            self._near[gene, steps] = reduce(or_, others, self._own[gene] * self._same_gene)
        return self._near[gene, steps]


class _Search:
    """Connected sets of `size` variants, best first. `scores` fall from first to last.

    A state is some connected members, and the variants closed to them. It splits in two: its best
    open neighbour either joins or is closed. So each set is met once. States wait in the order of
    the highest sum that they could reach, so a full one that comes up is the best that is left.
    """

    def __init__(self, graph: _Graph, scores: list[int], size: int) -> None:
        self._graph, self._scores, self._size = graph, scores, size
        self._waiting: list[tuple[int, int, tuple[int, ...], int, int]] = []

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        self._offer((), 0)
        while self._waiting:
            _, missing, members, closed, following = heapq.heappop(self._waiting)
            if not missing:
                yield members
                continue
            closed |= 1 << following
            self._offer((*members, following), closed)
            self._offer(members, closed)

    def _offer(self, members: tuple[int, ...], closed: int) -> None:
        missing = self._size - len(members)
        hoped = self._best_open(members, closed, missing) if missing else []
        if len(hoped) == missing:
            bound = sum(self._scores[row] for row in (*members, *hoped))
            heapq.heappush(self._waiting, (-bound, missing, members, closed, (*hoped, 0)[0]))

    def _best_open(self, members: tuple[int, ...], closed: int, missing: int) -> list[int]:
        """Return the best open neighbour, then the best variant a step further, and so on."""
        if not members:
            return list(range(closed.bit_length(), len(self._scores))[:missing])
        found = []
        for steps in range(1, missing + 1):
            if not (reach := self._graph.within(steps, members) & ~closed):
                break
            best = reach & -reach
            found.append(best.bit_length() - 1)
            closed |= best
        return found
