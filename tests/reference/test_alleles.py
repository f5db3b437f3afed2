import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from varsleuth.errors import DataError
from varsleuth.genome import allele_keys
from varsleuth.reference.allele_writer import AlleleWriter
from varsleuth.reference.alleles import KIND, AlleleSource
from varsleuth.reference.pack import Data, Manifest, write_source

SITE = {"contig": pl.UInt8, "pos": pl.Int32, "ref": pl.String, "alt": pl.String}

sites = st.builds(
    lambda contig, pos, change: (contig, pos, *change),
    st.sampled_from([1, 2, 24, 25]),
    st.sampled_from([1, 2, 2**22 - 1, 2**22, 248_000_000]),
    st.sampled_from([("A", "C"), ("A", "T"), ("A", "AT"), ("AT", "A"), ("AC", "GT")]),
)
values = st.none() | st.floats(-50, 5e6, width=32) | st.integers(0, 9999).map(lambda n: n / 1e4)


def install(pack, batches, columns, **options):
    with write_source(pack, Manifest("x", KIND, "1", "")) as source:
        writer = AlleleWriter(source, columns, **options)
        for batch in batches:
            writer.add(batch)
        writer.finish()
    return AlleleSource(Data(pack).require("x"))


def keys_of(rows):
    return allele_keys(pl.DataFrame(rows, SITE, orient="row")).to_numpy()


@settings(max_examples=25)
@given(st.lists(st.tuples(sites, values), max_size=20), st.lists(sites, max_size=8))
def test_each_allele_reads_back_its_most_damaging_value(tmp_path_factory, rows, others):
    rows = [((3, 5, "G", "A"), 0.5), *rows]
    schema = SITE | {"score_revel": pl.Float32}
    table = pl.DataFrame([(*site, value) for site, value in rows], schema, orient="row")
    table = table.with_columns(score_sift="score_revel")
    source = install(tmp_path_factory.mktemp("pack"), table.iter_slices(7), table.columns[4:])
    asked = [*others, *(site for site, _ in rows)]
    found = source.look_up(keys_of(asked)).cast(pl.Float32)
    for site, highest, lowest in zip(asked, *found, strict=True):
        given = [np.float32(v) for s, v in rows if s == site and v is not None]
        assert (highest, lowest) == (max(given, default=None), min(given, default=None))


def test_a_score_of_four_decimals_takes_two_bytes(tmp_path):
    table = pl.DataFrame([(1, 9, "A", "C")], SITE, orient="row").with_columns(score_revel=0.9942)
    source = install(tmp_path, [table], ["score_revel"]).source
    assert source.array("score_revel").nbytes + source.array("snvs").nbytes == 6


def test_best_by_keeps_a_whole_row(tmp_path):
    table = pl.DataFrame([(1, 9, "A", "C")] * 3, SITE, orient="row")
    table = table.with_columns(a=pl.Series([9, 1, 5]), standing=pl.Series([0, 7, 3]))
    source = install(tmp_path, [table], ["a"], best_by="standing")
    assert source.look_up(keys_of([(1, 9, "A", "C")])).rows() == [(1,)]


def test_a_source_without_values_is_refused_and_not_written(tmp_path):
    with pytest.raises(DataError, match="no value"):
        install(tmp_path, [], ["frequency"])
    assert not list(tmp_path.glob("*.tar"))
