from itertools import combinations

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from varsleuth.ranking.oligogenic import best_combinations

GENES = st.integers(0, 7)


def search(variants, links, size, count):
    frame = pl.DataFrame(variants, {"gene_id": pl.UInt32, "score": pl.Float64}, orient="row")
    both = [*links, *(link[::-1] for link in links)]
    edges = pl.DataFrame(both, {"gene_id": pl.UInt32, "partner": pl.UInt32}, orient="row")
    found = best_combinations(frame.with_row_index(), edges, size, count)
    grouped = found.group_by("combination", maintain_order=True)
    rows = grouped.agg("index", pl.first("combined_score")).drop("combination").rows()
    return [(frozenset(members), total) for members, total in rows]


def connected(genes, links):
    reached = {min(genes)}
    for _ in genes:
        reached |= {g for link in links if set(link) <= genes and set(link) & reached for g in link}
    return reached == genes


def exhaustive(variants, links, size):
    entrants = []
    for gene in {gene for link in links for gene in link}:
        own = [i for i, variant in enumerate(variants) if variant[0] == gene]
        entrants += sorted(own, key=lambda i: -variants[i][1])[: min(size, 4)]
    return {
        frozenset(members): sum(variants[i][1] for i in members)
        for members in combinations(entrants, size)
        if connected(genes := {variants[i][0] for i in members}, links)
        and (size > 2 or len(genes) == 2)
    }


@settings(max_examples=100)
@given(
    st.lists(st.tuples(GENES, st.integers(0, 16).map(lambda n: n / 16)), min_size=5, max_size=13),
    st.lists(st.tuples(GENES, GENES).filter(lambda link: link[0] != link[1]), max_size=12),
    st.integers(2, 5),
    st.sampled_from([1, 7, 2000]),
)
def test_the_search_equals_listing_every_combination(variants, links, size, count):
    everything, found = exhaustive(variants, links, size), search(variants, links, size, count)
    assert [total for _, total in found] == sorted(everything.values(), reverse=True)[:count]
    assert all(everything[members] == total for members, total in found)
    assert len({members for members, _ in found}) == len(found)


def test_a_triple_needs_a_gene_that_joins_the_others():
    variants = [(1, 0.9), (2, 0.1), (3, 0.8), (4, 0.7)]
    assert search(variants, [(1, 2), (2, 3), (4, 5)], 3, 9) == [({0, 1, 2}, pytest.approx(1.8))]


def test_a_dense_network_of_ties_is_not_listed():
    variants = [(gene, 0.1) for gene in range(200)]
    assert len(search(variants, list(combinations(range(200), 2)), 6, 50)) == 50
