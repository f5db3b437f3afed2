import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.builders import record
from tests.inheritance.kin import HET, HOM, ON_X, REF, candidates_of, only, read, trio
from varsleuth.inheritance.events import as_events
from varsleuth.inheritance.family import Family
from varsleuth.inheritance.models import MALES_SPARED
from varsleuth.inheritance.quality import call_quality
from varsleuth.inheritance.schema import CANDIDATES, Flag

BOY, GIRL, CHILD = (Family.alone("kid", sex) for sex in ("male", "female", None))
SINGLES = {"dominant", "lone_recessive"}
PAIR = "compound_heterozygous"


def modes(found):
    return set(found["inheritance"])


@pytest.mark.parametrize(
    ("family", "chrom", "pos", "call", "expected"),
    [
        (CHILD, "1", 100, "0/1", SINGLES),
        (CHILD, "1", 100, "./1", SINGLES),
        (CHILD, "1", 100, "1/1", {"homozygous"}),
        (CHILD, "1", 100, "0/1/1", SINGLES),
        (BOY, "X", ON_X, "1", {"x_linked"}),
        (BOY, "chrX", ON_X, "1/1", {"x_linked"}),
        (BOY, "X", ON_X, "0/1", {"x_linked"}),
        (BOY, "X", 600_000, "0/1", SINGLES),
        (BOY, "X", 155_800_000, "1/1", {"homozygous"}),
        (BOY, "Y", 2_787_000, "1", {"x_linked"}),
        (GIRL, "X", ON_X, "0/1", SINGLES),
        (GIRL, "X", ON_X, "1/1", {"homozygous"}),
        (CHILD, "X", ON_X, "1/1", {"x_linked"}),
        (CHILD, "X", ON_X, "0/1", SINGLES),
        (CHILD, "chrM", 3243, "0/1", {"mitochondrial"}),
        (CHILD, "MT", 3243, "1", {"mitochondrial"}),
    ],
)
def test_modes_of_one_call(find, family, chrom, pos, call, expected):
    found = find(family, record(chrom, pos, "A", "G", call))
    assert modes(found) == expected
    assert (found["segregation"] == 0).all()


def test_no_alleles_give_an_empty_frame(find):
    for family in (BOY, trio()):
        found = find(family, record("1", 100, "A", "G", *[REF] * len(family.samples)))
        assert found.is_empty()
        assert found.drop("pos", "partner_pos").schema == CANDIDATES


def test_a_lone_allele_and_a_heterozygous_woman_are_flagged(find):
    autosomal = only(find(GIRL, record("1", 100, "A", "G", HET)), "lone_recessive")
    on_x = only(find(GIRL, record("X", ON_X, "A", "G", HET)), "lone_recessive")
    assert (autosomal["flags"], on_x["flags"]) == ([Flag.NO_SECOND_ALLELE], [Flag.SKEWED_X])


def test_a_call_against_the_sex_is_lowered_unless_mosaic_males_are_ill(find):
    call = record("X", ON_X, "A", "G", HET)
    usual = only(find(BOY, call), "x_linked")
    assert usual["zygosity_fit"] < 0
    assert usual["flags"] == [Flag.HETEROZYGOUS_IN_MALE]
    assert only(find(BOY, call, gene_id=MALES_SPARED["PCDH19"]), "x_linked")["zygosity_fit"] == 0
    assert only(find(GIRL, record("Y", 2_787_000, "A", "G", HOM)), "x_linked")["zygosity_fit"] < 0


@pytest.mark.parametrize(
    ("first", "second", "phase"),
    [
        ("0/1:.", "0/1:.", "unknown"),
        ("0|1:100", "1|0:100", "trans"),
        ("0|1:100", "0|1:100", None),
        ("0|1:100", "0|1:900", "unknown"),
        ("0|1:100", "0/1:.", "unknown"),
    ],
)
def test_read_phase_decides_a_pair(find, first, second, phase):
    calls = [(100, first), (900, second)]
    found = find(CHILD, *(record("1", pos, "A", "G", c, format="GT:PS") for pos, c in calls))
    assert found.filter(inheritance=PAIR)["phase"].to_list() == ([phase] if phase else [])
    assert (Flag.IN_CIS in only(found, "lone_recessive", pos=100)["flags"]) == (phase is None)


def test_two_alleles_of_one_site_are_in_trans_however_written(find):
    joined = find(CHILD, record("1", 100, "CATAT", "C,CAT", "1/2"))
    split = find(CHILD, record("1", 100, "CATAT", "C", "1/0"), record("1", 100, "CAT", "C", "0/1"))
    assert only(joined, PAIR)["phase"] == only(split, PAIR)["phase"] == "trans"


@pytest.mark.parametrize("second", [(101, "C", "T"), (106, "CT", "C")])
def test_adjacent_calls_are_no_pair(find, second):
    found = find(CHILD, record("1", 100, "A", "G", HET), record("1", *second, HET))
    assert modes(found) == SINGLES
    assert all(Flag.ADJACENT in flags for flags in found["flags"].to_list())


@pytest.mark.parametrize(
    ("calls", "joined"),
    [
        (("0|1", "0|1"), True),
        (("1/1", "1/1"), True),
        (("0|1", "1|0"), False),
        (("0/1", "0/1"), False),
    ],
)
def test_touching_calls_on_one_copy_are_one_event(tmp_path, calls, joined):
    changes = [(100, "A", "G"), (101, "CT", "C"), (200, "A", "T")]
    read_in = read(
        tmp_path,
        [record("1", *c, call) for c, call in zip(changes, [*calls, calls[0]], strict=True)],
        CHILD,
    )
    events = as_events(read_in.alleles, read_in.genotypes, "kid").select("pos", "ref", "alt")
    assert events.rows() == ([(100, "ACT", "GC")] * 2 + changes[2:] if joined else changes)


def test_a_homozygous_call_pairs_with_a_deletion_only_under_it(find):
    found = find(
        CHILD,
        record("1", 1000, "N", "<DEL>", "0/1", info="END=9000"),
        record("1", 5000, "A", "G", "1/1"),
        record("1", 20000, "A", "G", "1/1"),
    )
    pair = only(found, PAIR)
    assert {pair["pos"], pair["partner_pos"]} == {1000, 5000}
    assert (pair["phase"], pair["flags"]) == ("trans", [Flag.UNDER_DELETION])


def test_a_crowded_gene_pairs_its_best_alleles_and_loses_none(find):
    found = find(CHILD, *(record("1", 100 * n, "A", "G", HET, qual=n) for n in range(1, 101)))
    pairs = found.filter(inheritance=PAIR)
    assert len(pairs) < 30
    assert not pairs.filter(pos=10_000, partner_pos=9_900).is_empty()
    assert found.filter(inheritance="dominant").height == 100


SITES = st.lists(
    st.tuples(st.integers(1, 60), *[st.sampled_from([REF, HET, HOM, "./.", "0|1", "1|0"])] * 3),
    min_size=1,
    max_size=14,
    unique_by=lambda site: site[0],
)


@settings(max_examples=12)
@given(SITES, st.randoms(), st.sampled_from(["1", "X"]))
def test_record_order_changes_nothing_and_no_allele_is_lost(tmp_path_factory, sites, random, chrom):
    family, folder = trio("female"), tmp_path_factory.mktemp("order")
    records = [
        record(chrom, ON_X + pos, "A", "G", *calls) for pos, *calls in [*sites, (99, *[HET] * 3)]
    ]
    results = []
    for order in (records, random.sample(records, len(records))):
        found = candidates_of(read(folder, order, family), family).drop("^.*_id$")
        results.append(found.sort("inheritance", "pos", "partner_pos"))
    assert results[0].equals(results[1])
    carried = {ON_X + pos for pos, own, *_ in sites if own not in (REF, "./.")}
    assert set(results[0]["pos"]) == carried | {ON_X + 99}
    assert results[0]["segregation"].is_finite().all()


def test_call_quality_orders_calls_and_ignores_missing_fields(tmp_path):
    records = [
        record("1", 1, "A", "G", HET),
        record("1", 2, "A", "G", "0/1", qual=".", filter="."),
        record("MT", 3, "A", "G", "0/1:900,100:1000:99"),
        record("1", 4, "A", "G", "0/1:180,20:200:99"),
        record("1", 5, "A", "G", HET, filter="LowQD"),
        record("1", 6, "A", "G", "0/1:18,2:20:10", qual=8, filter="LowQual"),
    ]
    calls = read(tmp_path, records, CHILD)
    quality = calls.alleles.join(call_quality(calls.alleles, calls.genotypes, "kid"), "allele_id")
    good, bare, heteroplasmy, mosaic, failed, poor = quality.sort(pl.col("pos"))["quality"]
    assert good == bare == heteroplasmy == 0
    assert 0 > mosaic > failed > poor


@pytest.mark.parametrize(("call", "believed"), [(HOM, True), (HET, False)])
def test_heterozygous_calls_refute_a_deletion_over_them(tmp_path, call, believed):
    deletion = record("1", 50, "N", "<DEL>", "0/1", info="END=9000")
    calls = read(
        tmp_path, [deletion, *(record("1", 100 * n, "A", "G", call) for n in range(1, 30))], CHILD
    )
    quality = call_quality(calls.alleles, calls.genotypes, "kid")["quality"]
    assert (quality.filter(calls.alleles["kind"] == "DEL").item() == 0) == believed
