import zipfile

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from varsleuth import DataError, open_data
from varsleuth.pathogenicity.enrichment import enriched_pathways, upper_tail
from varsleuth.reference.genes import Genes
from varsleuth.reference.importers.reactome import import_reactome

REPAIR = ["ATM", "BRCA1", "BRCA2", "MLH1", "MSH2", "PALB2"]
MUSCLE = ["ACTA1", "DMD", "MYH7", "RYR1", "TTN", "TPM1"]


@given(st.lists(st.integers(0, 3000), min_size=3, max_size=3).map(sorted), st.floats(0, 1))
def test_the_tail_is_hypergeometric(sizes, share):
    marked, drawn, total = sizes
    found = round(share * marked)
    expected = stats.hypergeom.sf(found - 1, total + 1, marked, drawn)
    assert upper_tail(total + 1, drawn, marked, found) == pytest.approx(
        expected, rel=1e-6, abs=1e-200
    )


def test_pathways_are_tested_against_the_tested_genes_alone(tmp_path):
    sets = [["Repair", "R-HSA-1", *REPAIR, "gag"], ["Muscle", "", *MUSCLE], ["Other", "", "CFTR"]]
    with zipfile.ZipFile(tmp_path / "r.zip", "w") as archive:
        archive.writestr("ReactomePathways.gmt", "\r\n".join(map("\t".join, sets)))
    import_reactome([tmp_path / "r.zip"], tmp_path)
    data = open_data(tmp_path)
    ids = data.view(Genes).resolve_all(pl.Series([*REPAIR[:5], *MUSCLE, "FGFR2"]))
    repair, muscle = enriched_pathways(ids[:4], ids, data).to_dicts()
    assert (repair["id"], repair["tested"], repair["genes"]) == ("R-HSA-1", 5, REPAIR[:4])
    assert (repair["p"], repair["fdr"], muscle["fdr"]) == pytest.approx((5 / 330, 10 / 330, 1))


def test_a_file_of_no_pathways_is_refused(tmp_path):
    (tmp_path / "r.gmt").write_text("Not found\n")
    with pytest.raises(DataError, match="no pathway"):
        import_reactome([tmp_path / "r.gmt"], tmp_path)
