"""What a release wrote must open in every later one. Never regenerate the files under stored/."""

from pathlib import Path

import pytest

import varsleuth
from tests.builders import record, write_vcf
from tests.ranking import patients as p

FORMAT_1 = Path(__file__).parent / "stored" / "format1"


def test_a_result_of_format_1(data):
    result = varsleuth.read_result(FORMAT_1 / "result")
    assert result.genes["gene"].to_list() == ["FGFR3", "CFTR"]
    assert "rank 1: FGFR3" in varsleuth.explain(result, "4-1804392-G-A", data)
    assert "outside the exons" in varsleuth.explain(result, "13-56000000-G-T", data)


def test_a_pack_and_weights_of_format_1(tmp_path):
    vcf = write_vcf(tmp_path / "in.vcf", [record(*site, "0/1") for site in (p.HFE, p.CFTR_G551D)])
    data = varsleuth.open_data(FORMAT_1 / "pack")
    found = varsleuth.rank(vcf, p.IRON_OVERLOAD, weights=FORMAT_1 / "ranker.json", data=data)
    assert found.variants.filter(gene="HFE")["clinvar"][0] == "pathogenic"
    assert found.variants.filter(gene="CFTR")["frequency"][0] == pytest.approx(0.0003)
