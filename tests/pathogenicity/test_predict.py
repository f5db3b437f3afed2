import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from varsleuth.annotate.terms import OUTCOMES, TERMS
from varsleuth.pathogenicity.predict import ALTERING, predict
from varsleuth.pathogenicity.residues import KIND
from varsleuth.pathogenicity.scales import as_phred, evidence_cuts
from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import EMBEDDED, Data, Manifest, write_source

FGFR2, OR4F5 = 2263, 79501
#: FGFR2 p.Glu565Ala, in the kinase domain.
MISSENSE = {
    "allele_id": 0,
    "gene_id": FGFR2,
    "main": True,
    "consequence": "missense_variant",
    "outcome_p": 1.0,
    "splice_region": False,
    "intron_offset": 0,
    "exon_offset": 22,
    "exon_count": 18,
    "exon_length": 191,
    "cds_pos": 1694,
    "cds_length": 2466,
    "residue": 565,
    "aa_ref": "E",
    "aa_alt": "A",
    "escapes_decay": False,
}
STOP, SILENT = {"consequence": "stop_gained"}, {"consequence": "synonymous_variant"}


def judge(data, *changes, **options):
    """Predict for outcomes that differ from MISSENSE; each is its own allele unless it says."""
    rows = [MISSENSE | {"allele_id": number} | change for number, change in enumerate(changes)]
    extra = {name: type(value) for row in rows for name, value in row.items()}
    return predict(pl.DataFrame(rows, extra | OUTCOMES), data, "GRCh38", **options)


def falling(values):
    return (np.diff(values) < 0).all()


def test_consequences_are_ordered(data):
    rows = judge(data, STOP, {}, {"consequence": "intron_variant", "intron_offset": 90})
    assert falling(rows["effect"]) and falling(rows["pathogenicity"])


def test_a_truncation_counts_less_at_the_end_in_a_tolerant_gene_or_on_a_minor_transcript(data):
    late = {"cds_pos": 2460, "escapes_decay": True}
    plain, *weaker = judge(
        data, STOP, STOP | late, STOP | {"gene_id": OR4F5}, STOP | {"main": False}
    )["effect"]
    assert max(weaker) < plain - 1


def test_the_bases_that_splicing_needs_stand_out(data):
    region = {"consequence": "splice_region_variant", "exon_offset": None}
    fifth, eighth = (region | {"intron_offset": n, "hgvs_c": f"c.9+{n}G>A"} for n in (5, 8))
    last = SILENT | {"exon_offset": -1, "hgvs_c": "c.9G>A"}
    effects = judge(data, fifth, last, eighth, SILENT)["effect"]
    assert min(effects[:2]) > max(effects[2:]) + 2


def test_doubt_gives_the_expectation_and_never_hides_a_stop(data):
    stop, silent = judge(data, STOP, SILENT)["pathogenicity"]
    [row] = judge(
        data, SILENT | {"outcome_p": 0.75}, STOP | {"allele_id": 0, "outcome_p": 0.25}
    ).to_dicts()
    assert row["pathogenicity"] == pytest.approx(0.25 * stop + 0.75 * silent)
    assert (row["consequence"], row["p_truncating"]) == ("stop_gained", 0.25)
    assert row["alternatives"] == "stop_gained 0.25, synonymous_variant 0.75"


def test_a_missense_score_settles_the_doubt(data):
    both = {"allele_id": 0, "outcome_p": 0.5, "score_alphamissense": 0.99}
    assert judge(data, both, both | SILENT)["p_missense"].item() > 0.95


@pytest.mark.parametrize(
    ("column", "harmful", "harmless"),
    [
        ("score_alphamissense", 0.99, 0.05),
        ("score_revel", 0.99, 0.02),
        ("score_cadd", 33.0, 2.0),
        ("score_sift", 0.0, 0.9),
        ("score_provean", -9.0, 0.5),
        ("call_mutationassessor", "H", "N"),
    ],
)
def test_any_one_score_moves_the_verdict_and_a_missing_one_does_not(
    data, column, harmful, harmless
):
    rows = judge(data, {column: harmful}, {}, {column: harmless})
    assert rows["pathogenicity"][0] > rows["pathogenicity"][2] < rows["pathogenicity"][1]
    assert rows["builtin"].to_list() == [rows["pathogenicity"][1]] * 3


def test_frequency_stays_out(data):
    automatic, plain = judge(data, {"call_mutationtaster": "P"}, {"call_mutationtaster": "N"})[
        "effect"
    ]
    assert automatic == plain
    assert judge(data, {"frequency": 0.4, "score_metasvm": -1.0}, {})["effect"].n_unique() == 1


def test_spliceai_raises_silent_and_missense_alleles_but_never_lowers_a_missense(data):
    mild = {"score_alphamissense": 0.05}
    high, low = {"score_spliceai": 0.95}, {"score_spliceai": 0.0}
    effect = judge(data, SILENT | high, SILENT, mild | high, mild | low, mild)["effect"]
    assert effect[0] > effect[1] + 3
    assert effect[2] > effect[3] == effect[4]


def test_a_change_of_two_residues_is_as_bad_as_the_worse(data):
    first = {"residue": 564, "aa_ref": "V", "aa_alt": "I"}
    both = first | {"aa_ref": "VE", "aa_alt": "IP"}
    mild, severe, together = judge(data, first, {"aa_alt": "P"}, both)["effect"]
    assert mild < severe == together


def test_once_uncertain_variants_start_lower(data):
    assert judge(data, {}, once_uncertain=True)["builtin"][0] < judge(data, {})["builtin"][0]


def test_a_shard_is_read_by_hash_and_only_where_the_residue_agrees(data, tmp_path):
    protein = data.view(Genes).table.filter(gene_id=FGFR2)
    levels = np.full(protein["protein_length"].item(), -20, np.int8)
    levels[564] = 20
    with write_source(tmp_path, Manifest("zz", KIND, "1", "", None, {"model": "650M"})) as writer:
        writer.table("proteins", protein.select("protein_hash", start=0, mean_level=0.0))
        writer.array("levels", levels)
        writer.array("codes", np.zeros(len(levels), np.uint8))
        writer.array("profiles", np.zeros((20, 256, 20), np.float16))
    changes = {}, {"residue": 564, "aa_ref": "V"}, {"aa_ref": "W"}
    high, low, other = judge(Data(EMBEDDED, tmp_path), *changes)["builtin"]
    assert low < 0.1 < 0.9 < high
    assert other == judge(data, changes[2])["builtin"].item()


def test_it_works_without_the_residue_table():
    bare = Data(EMBEDDED)
    bare.sources = {name: s for name, s in bare.sources.items() if s.manifest.kind != KIND}
    assert falling(judge(bare, {"aa_alt": "P"}, {"aa_alt": "D"})["builtin"])


def test_other_scales_keep_the_order(data):
    phred = as_phred(pl.Series([0.99, 0.5, 0.01, None]), data)
    assert phred[0] > 28 > phred[1] > 20 > phred[2] and phred[3] is None
    harmful, harmless = evidence_cuts(data)
    assert falling([*harmful, *harmless[::-1]])


OUTCOME = st.fixed_dictionaries(
    {
        "allele_id": st.integers(0, 3),
        "gene_id": st.sampled_from([FGFR2, OR4F5, 1, 4_000_000_000, 4_000_000_001]),
        "consequence": st.sampled_from(TERMS),
        "outcome_p": st.floats(0.01, 1),
        "residue": st.none() | st.integers(1, 40_000),
        "aa_alt": st.sampled_from([None, "", "*", "U", "W", "KK"]),
        "cds_pos": st.none() | st.integers(1, 2466),
        "intron_offset": st.integers(-99, 99),
        "score_cadd": st.floats(0, 99),
    }
)


@given(st.lists(OUTCOME, max_size=12))
def test_every_allele_and_gene_gets_one_sound_row(data, outcomes):
    rows = judge(data, *outcomes)
    pairs = {(outcome["allele_id"], outcome["gene_id"]) for outcome in outcomes}
    assert sorted(rows["allele_id", "gene_id"].rows()) == sorted(pairs)
    assert rows["pathogenicity"].is_between(0, 1).all() and rows["effect"].is_finite().all()
    assert rows.filter(pl.col("p_altering") > 0.11)["consequence"].is_in(ALTERING).all()
