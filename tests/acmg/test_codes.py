from dataclasses import replace

import pytest

from varsleuth.acmg.facts import Allele, Change, Context, Gene, Subject
from varsleuth.acmg.prediction import PUBLISHED
from varsleuth.acmg.rules import conclude, judge
from varsleuth.acmg.scale import classify, label, points_of, posterior
from varsleuth.inheritance.schema import Flag

DOSAGE = Gene("G", dominant=True, known=True, haploinsufficiency=3, changes=[])
RECESSIVE = Gene("G", recessive=True, known=True, curations=[("recessive", "definitive", None)])
STOP = Allele(1, "stop_gained", p_truncating=1, p_altering=1, exon=3, exon_count=9, cds_length=3000)
DONOR = replace(STOP, consequence="splice_donor_variant", exon_length=100, cds_pos=900)
MISSENSE = Allele(
    1, "missense_variant", p_missense=1, p_altering=1, residue=50, aa_ref="R", aa_alt="W"
)
SILENT = Allele(1, "synonymous_variant")
ALONE = Context((), None, None, 0, False, False, None, None, (), None)


def verdicts(allele, gene=DOSAGE, mode=None, context=None):
    return judge(Subject(allele, gene, PUBLISHED[0], mode), context)


def points(code, *args, **more):
    """A code's points, or None where it is not assessed."""
    verdict = verdicts(*args, **more)[code]
    assert verdict.reason.endswith(".")
    return None if verdict.status == "not assessed" else points_of(code, verdict)


def with_changes(*changes, gene=DOSAGE):
    return replace(gene, changes=[Change(key, *rest) for key, rest in enumerate(changes, 2)])


def test_the_scale():
    edges = {10: "pathogenic", 9: "likely_pathogenic", 6: "likely_pathogenic", 5: "uncertain"}
    edges |= {0: "uncertain", -1: "likely_benign", -6: "likely_benign", -7: "benign"}
    assert {total: classify(total) for total in edges} == edges
    assert [posterior(total) for total in (0, 6, 10)] == pytest.approx([0.1, 0.9, 0.994], abs=1e-3)


@pytest.mark.parametrize(
    ("allele", "expected"),
    [
        (STOP, 8),
        (replace(STOP, p_truncating=0.7), None),
        (replace(MISSENSE, p_truncating=0.25), None),
        (MISSENSE, 0),
        (replace(STOP, main=False), 0),
        (replace(STOP, escapes_decay=True, residue=800), 4),
        (replace(STOP, escapes_decay=True, residue=950), 2),
        (DONOR, 8),
        (replace(DONOR, exon_length=99), 2),
        (replace(DONOR, exon_length=600), 4),
        (replace(STOP, consequence="start_lost"), 1),
        (replace(STOP, consequence="transcript_ablation", kind="DEL"), 8),
        (replace(DONOR, consequence="exon_loss_variant", kind="DEL"), 8),
        (
            replace(
                DONOR, consequence="exon_loss_variant", kind="DEL", exon_length=99, p_truncating=0.6
            ),
            2,
        ),
        (replace(STOP, consequence="feature_elongation", kind="DUP", p_truncating=0.8), 4),
        (replace(STOP, consequence="feature_elongation", kind="DUP", p_truncating=0.1), None),
    ],
)
def test_pvs1_by_the_variant(allele, expected):
    assert points("PVS1", allele) == expected


def test_pvs1_in_a_critical_end_and_before_a_pathogenic_start():
    late = replace(STOP, escapes_decay=True, residue=950)
    gene = with_changes(*[(True, residue, "P", True) for residue in (960, 970, 980)])
    assert points("PVS1", late, gene) == 4
    start = replace(STOP, consequence="start_lost")
    assert points("PVS1", start, replace(gene, second_start=965)) == 2
    assert points("PVS1", start, replace(gene, second_start=20)) == 1


@pytest.mark.parametrize(
    ("gene", "mode", "expected"),
    [
        (RECESSIVE, "homozygous", 8),
        (replace(RECESSIVE, curations=[]), "homozygous", 4),
        (replace(DOSAGE, haploinsufficiency=2), "dominant", 4),
        (replace(DOSAGE, haploinsufficiency=None, loeuf=0.1), "dominant", 4),
        (replace(DOSAGE, haploinsufficiency=None, loeuf=1.0), "dominant", 0),
        (replace(RECESSIVE, dominant=True), "dominant", 0),
        (replace(RECESSIVE, dominant=True), "compound_heterozygous", 8),
        (Gene("G", loeuf=0.1), "dominant", 0),
        (
            Gene(
                "G",
                True,
                known=True,
                loeuf=0.1,
                curations=[("dominant", "strong", "gain_of_function")],
            ),
            "dominant",
            0,
        ),
    ],
)
def test_pvs1_by_the_mechanism(gene, mode, expected):
    assert points("PVS1", STOP, gene, mode) == expected


def test_clinvar_neighbours():
    same, other = with_changes((True, 50, "W", True)), with_changes((True, 50, "Q", True))
    assert [points(code, MISSENSE, same) for code in ("PS1", "PM5")] == [4, 0]
    assert [points(code, MISSENSE, other) for code in ("PS1", "PM5")] == [0, 2]
    assert points("PS1", replace(MISSENSE, key=2), same) == 0  # Its own record.
    unsure = replace(MISSENSE, outcome_p=0.6)
    assert [points(code, unsure, same) for code in ("PS1", "PM5")] == [None, 2]
    assert points("PS1", MISSENSE, RECESSIVE) is None


def test_a_hot_spot_has_no_benign_change_and_is_capped_with_pp3():
    spot = [(True, residue, "P", True) for residue in (46, 47, 49, 52, 55)]
    assert points("PM1", MISSENSE, with_changes(*spot)) == 2
    assert points("PM1", MISSENSE, with_changes(*spot, (True, 51, "A", False))) == 0
    assert points("PM1", replace(MISSENSE, missense_score=0.95), with_changes(*spot)) == 0


def test_the_gene_s_kinds_of_variant():
    truncations = with_changes(*[(False, residue, None, True) for residue in range(40)])
    assert points("BP1", MISSENSE, truncations) == -1
    assert points("PP2", MISSENSE, replace(truncations, missense_z=4)) == 0
    assert [points("PP2", MISSENSE, replace(DOSAGE, missense_z=z)) for z in (4, 1, None)] == [
        1,
        0,
        None,
    ]
    assert points("PM4", Allele(1, "inframe_deletion", p_altering=1)) == 2


@pytest.mark.parametrize(
    ("score", "pp3", "bp4"),
    [
        (0.932, 4, 0),
        (0.773, 2, 0),
        (0.644, 1, 0),
        (0.5, 0, 0),
        (0.29, 0, -1),
        (0.01, 0, -4),
        (None, None, None),
    ],
)
def test_revel(score, pp3, bp4):
    allele = replace(MISSENSE, missense_score=score)
    assert (points("PP3", allele), points("BP4", allele)) == (pp3, bp4)


def test_splicing():
    assert points("PP3", replace(DONOR, score_spliceai=0.99)) == 0
    assert points("PP3", replace(SILENT, score_spliceai=0.5)) == 1
    assert points("BP4", replace(MISSENSE, missense_score=0.01, score_spliceai=0.5)) == 0
    assert [points(code, replace(SILENT, score_spliceai=0.0)) for code in ("BP4", "BP7")] == [
        -1,
        -1,
    ]
    for change in ({"score_spliceai": 0.5}, {"splice_region": True}, {"p_altering": 0.2}):
        assert points("BP7", replace(SILENT, **change)) == 0
    intronic = (Allele(1, "intron_variant", intron_offset=n) for n in (6, 7, -20, -21))
    assert [points("BP7", allele) for allele in intronic] == [0, -1, 0, -1]


@pytest.mark.parametrize(
    ("frequency", "gene", "expected"),
    [
        (None, DOSAGE, [None, None, None]),
        (0.0, DOSAGE, [1, 0, 0]),
        (0.0002, DOSAGE, [0, 0, 0]),
        (0.0002, RECESSIVE, [1, 0, 0]),
        (0.002, DOSAGE, [0, -4, 0]),
        (0.002, RECESSIVE, [0, 0, 0]),
        (0.06, RECESSIVE, [0, 0, -8]),
    ],
)
def test_frequencies(frequency, gene, expected):
    allele = replace(MISSENSE, frequency=frequency)
    assert [points(code, allele, gene) for code in ("PM2", "BS1", "BA1")] == expected


def test_ba1_stands_alone_but_spares_known_exceptions():
    assert conclude(verdicts(replace(STOP, frequency=0.2)))[0] == "benign"
    c282y = replace(
        MISSENSE, aa_ref="C", protein_pos=282, aa_alt="Y", frequency=0.057, homozygotes=250
    )
    assert conclude(verdicts(c282y, replace(RECESSIVE, gene="HFE"))) == ("uncertain", 0)
    assert points("BS2", c282y, RECESSIVE) == -4


@pytest.mark.parametrize(
    ("mode", "gene", "facts", "expected"),
    [
        ("dominant", DOSAGE, {}, []),
        ("dominant", DOSAGE, {"origin": "de novo", "parents_confirmed": True}, ["PS2_Moderate"]),
        (
            "dominant",
            DOSAGE,
            {"origin": "de novo", "parents_confirmed": True, "phenotype_share": 0.5},
            ["PS2", "PP4"],
        ),
        ("dominant", DOSAGE, {"origin": "de novo"}, ["PM6_Supporting"]),
        ("dominant", DOSAGE, {"origin": "possibly de novo", "parents_confirmed": True}, []),
        ("dominant", DOSAGE, {"affected_tested": True, "affected_carriers": 3}, ["PP1_Moderate"]),
        ("dominant", DOSAGE, {"affected_tested": True, "flags": [Flag.NOT_SEGREGATING]}, ["BS4"]),
        ("dominant", DOSAGE, {"trans_classes": ["pathogenic"]}, ["BP2"]),
        ("lone_recessive", RECESSIVE, {"cis_class": "pathogenic"}, ["BP2"]),
        ("homozygous", RECESSIVE, {}, ["PM3_Supporting"]),
        (
            "compound_heterozygous",
            RECESSIVE,
            {"phase": "trans", "partner_class": "likely_pathogenic"},
            ["PM3"],
        ),
        (
            "compound_heterozygous",
            RECESSIVE,
            {"phase": "unknown", "partner_class": "uncertain"},
            [],
        ),
    ],
)
def test_the_patient_s_codes(mode, gene, facts, expected):
    found = verdicts(MISSENSE, gene, mode, replace(ALONE, **facts))
    assert [label(code, v.strength) for code, v in found.items() if v.strength] == expected
