import polars as pl
import pytest

from tests.ranking import patients as p
from varsleuth.ranking.default.regions import Regions
from varsleuth.training.ranker.regions import write_regions

CFTR, LENGTH, FGFR3 = 1080, 1480, 2261


def tolerance(regions, residue, gene_id=CFTR):
    schema = {"gene_id": pl.UInt32, "residue": pl.Int32}
    return regions.tolerance(pl.DataFrame([(gene_id, residue)], schema, orient="row")).item()


@pytest.fixture(scope="module")
def regions(tmp_path_factory, data):
    """CFTR with an allele at each residue, but for a hole, a crowd and an exon never read."""
    even = [r for r in range(1, LENGTH + 1) if not (200 < r < 230 or 900 < r < 1000)]
    missense = pl.DataFrame({"gene_id": CFTR, "residue": [*even, *list(range(500, 520)) * 2]})
    path = tmp_path_factory.mktemp("regions") / "regions.npz"
    write_regions(missense, data, path)
    return Regions(data, path)


def test_a_stretch_is_judged_against_its_protein(regions):
    assert tolerance(regions, 215) < -1
    assert tolerance(regions, 510) > 0.5
    assert tolerance(regions, 700) == pytest.approx(0, abs=0.06)


def test_what_was_not_surveyed_is_neutral(regions):
    assert tolerance(regions, 950) == 0
    assert tolerance(regions, 215, FGFR3) == 0
    assert tolerance(regions, None) == 0


def test_the_stop_codon_lies_in_the_last_stretch(regions):
    assert tolerance(regions, LENGTH + 3) == tolerance(regions, LENGTH)


def test_the_shipped_regions_tell_a_channels_pore_from_its_tail(data):
    kcnq2_pore, kcnq2_tail = (tolerance(Regions(data), r, gene_id=3785) for r in (280, 780))
    assert kcnq2_pore < -0.5 < 0 < kcnq2_tail


def test_the_region_counts_for_a_dominant_missense_allele(ranked, monkeypatch):
    def carriers(value):
        flat = lambda _, alleles: pl.repeat(value, len(alleles), eager=True).alias("tolerance")  # noqa: E731
        monkeypatch.setattr(Regions, "tolerance", flat)
        return ranked([p.call(p.FGFR3)], p.DWARFISM).variants["evidence_healthy_carriers"].item()

    assert carriers(-1.0) > carriers(0.0) + 1
