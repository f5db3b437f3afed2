from dataclasses import replace

import polars as pl
import pytest

from tests.builders import record
from tests.inheritance.kin import HET, REF, read, trio
from varsleuth.acmg.assess import ASSESSMENT, assess_alone, assess_candidates
from varsleuth.acmg.population import COMMON_PATHOGENIC
from varsleuth.acmg.rules import CODES
from varsleuth.inheritance.candidates import find_candidates
from varsleuth.reference.genes import Genes
from varsleuth.reference.proteins import Proteins

PAH = 5053
FAMILY = replace(trio(), parents_confirmed=True)


@pytest.fixture
def pair(tmp_path):
    """A known pathogenic stop from the father and a new missense allele, in a recessive gene."""
    records = record("12", 100, "A", "G", HET, HET, REF), record("12", 900, "A", "G", HET, REF, REF)
    calls = read(tmp_path, records, FAMILY)
    scored = calls.alleles.with_columns(
        gene_id=pl.lit(PAH, pl.UInt32),
        merit=-pl.col("pos"),
        consequence=pl.Series(["stop_gained", "missense_variant"]),
        p_truncating=pl.Series([1.0, 0.0]),
        p_missense=pl.Series([0.0, 1.0]),
        clinvar=pl.Series(["pathogenic", None]),
        clinvar_stars=pl.Series([2, None]),
        frequency=0.0,
        builtin=0.5,
        score_revel=pl.Series([None, 0.8], dtype=pl.Float32),
    )
    return find_candidates(scored, calls.genotypes, FAMILY, "GRCh38"), scored


def test_each_allele_of_a_pair_gets_its_own_codes(pair, data):
    phenotype = pl.DataFrame({"gene_id": [PAH, 1], "score": [5.0, 0.0]})
    found = assess_candidates(*pair, FAMILY, data, "GRCh38", limit=1, phenotype=phenotype)
    assert found.select("candidate", "acmg_codes", "acmg_points", "acmg_class").rows() == [
        (0, "PVS1_Strong, PM2_Supporting, PP4", 6, "likely_pathogenic"),
        (0, "PS2, PM2_Supporting, PM3_Supporting, PP3_Moderate, PP4", 9, "likely_pathogenic"),
    ]
    detail = found["acmg_detail"][1].struct.unnest()
    assert detail["code"].to_list() == CODES and detail["points"].sum() == 9
    assert detail.filter(code="PS1")["status"].item() == "not assessed"


def test_without_a_patient_their_codes_are_not_assessed(pair, data):
    detail = assess_alone(pair[1], data, "GRCh38")["acmg_detail"][1].struct.unnest()
    assert set(detail.filter(pl.col("code").is_in(["PS2", "PP4"]))["status"]) == {"not assessed"}


def test_the_built_in_model_stands_in_for_revel_and_only_supports_benign(pair, data):
    scored = pair[1].drop("score_revel").with_columns(builtin=0.00001)
    assert assess_alone(scored, data, "GRCh38")["acmg_codes"][1] == "PM2_Supporting, BP4"


def test_no_candidates_give_an_empty_frame(pair, data):
    found = assess_candidates(pair[0].clear(), pair[1], FAMILY, data, "GRCh38")
    assert found.is_empty() and found.drop("candidate", "allele_id").schema == ASSESSMENT


def test_the_exceptions_to_ba1_fit_their_proteins(data):
    for symbol, changes in COMMON_PATHOGENIC.items():
        protein = data.view(Proteins).sequence(data.view(Genes).resolve(symbol))
        assert protein[int(changes[-1][1:-1]) - 1] == changes[-1][0]
