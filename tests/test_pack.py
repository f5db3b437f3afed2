import numpy as np
import polars as pl
import pytest

from varsleuth import DataError, open_data
from varsleuth.reference import pack
from varsleuth.reference.pack import Manifest, write_source


def write(folder, values):
    with write_source(folder, Manifest("toy", "toy", "1", "CC0", "GRCh38")) as source:
        source.array("values", np.array(values, np.uint64))
        source.table("rows", pl.DataFrame({"value": values}))


def test_an_open_source_outlives_its_replacement(tmp_path):
    write(tmp_path, [1, 2])
    old = open_data(tmp_path).require("toy", "GRCh38")
    write(tmp_path, [3])
    assert old.array("values").tolist() == old.table("rows")["value"].to_list() == [1, 2]
    assert old.array("values").flags.aligned
    assert open_data(tmp_path).require("toy", "GRCh38").array("values").tolist() == [3]


def test_a_failed_write_leaves_the_old_source(tmp_path):
    write(tmp_path, [1])
    with pytest.raises(OverflowError):
        write(tmp_path, [-1])
    assert open_data(tmp_path).require("toy", "GRCh38").array("values").tolist() == [1]


def test_a_changed_byte_is_found(tmp_path):
    write(tmp_path, [0x0102030405060708])
    path = tmp_path / "toy.GRCh38.tar"
    path.write_bytes(path.read_bytes().replace(b"\x08\x07\x06\x05", b"\x09\x07\x06\x05"))
    assert "values.npy" in open_data(tmp_path).require("toy", "GRCh38").damaged_members()


def test_a_newer_format_names_both_versions(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(pack, "FORMAT", 99)
        write(tmp_path, [1])
    with pytest.raises(DataError, match=r"format 99.*format 1"):
        open_data(tmp_path)


def test_a_missing_source_names_the_command(data):
    with pytest.raises(DataError, match="varsleuth data fetch clinvar --build GRCh37"):
        data.require("clinvar", "GRCh37")
