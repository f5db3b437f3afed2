"""The check values are Exomiser's own, from its tests and documentation."""

import math

import polars as pl
import pytest

from tests.ranking import patients as p
from tests.ranking.patients import call
from varsleuth.ranking.recipe import combined_score, frequency_score


@pytest.mark.parametrize(("frequency", "score"), [(0.001, 0.9857672), (None, 1), (0.021, 0)])
def test_frequency_score(frequency, score):
    found = pl.select(frequency_score(pl.lit(frequency, pl.Float64))).item()
    assert found == pytest.approx(score, abs=1e-6)


@pytest.mark.parametrize(("phenotype", "variant", "score"), [(1, 1, 0.9981), (0.503, 0.999, 0.753)])
def test_combined_score(phenotype, variant, score):
    odds = math.exp(pl.select(combined_score(pl.lit(phenotype), pl.lit(variant))).item())
    assert odds / (1 + odds) == pytest.approx(score, abs=5e-4)


def test_each_mode_has_its_frequency_cut_off(ranked):
    records = [
        call(p.FGFR3, frequency=0.002),
        call(p.CFTR_DELETION, frequency=0.015),
        call(p.CFTR_G551D, frequency=0.0015),
    ]
    result = ranked(records, p.CYSTIC_FIBROSIS, model="exomiser-recipe")
    assert result.genes.select("gene", "inheritance").rows() == [("CFTR", "compound_heterozygous")]
    assert result.summary["counts"]["set_aside"] == {"model_filter": 1}
