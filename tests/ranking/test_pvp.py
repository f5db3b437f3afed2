import json
import re

import pytest

import varsleuth
from tests.builders import record, write_vcf
from tests.evidence import info_lines
from tests.ranking import patients as p
from tests.ranking.patients import FREQUENCY_HEADER, call
from varsleuth.api.data import import_source

RESULT = "Chr Start Ref Alt GT Gene CADD GWAVA DANN Sim_Score Prediction_Score"
MEMBER = "Chr{0} Start{0} Ref{0} Alt{0} GT{0} Gene{0} CADD Sim_Score Prediction_Score{0}"
DWARFISM = ",".join(p.DWARFISM)


def table(path):
    return [line.split("\t") for line in path.read_text().splitlines()]


@pytest.fixture
def vcf(tmp_path):
    def write(records, samples=("patient",)):
        return write_vcf(tmp_path / "in.vcf", records, samples, meta=[FREQUENCY_HEADER])

    return write


@pytest.fixture
def scores(vcf, data):
    """Return the scores of some records, by position and ALT."""

    def run(records, *terms, **options):
        found = varsleuth.pvp(vcf(records), *terms, data=data, **options).variants
        return {(pos, alt): x for pos, alt, x in found["vcf_pos", "vcf_alt", "score"].iter_rows()}

    return run


@pytest.fixture
def network(tmp_path):
    """A pack in which FGFR3 interacts with CFTR and HFE."""
    path = tmp_path / "edges.tsv"
    path.write_text("entrez_a\tentrez_b\tcombined_score\n2261\t1080\t900\n2261\t3077\t900\n")
    import_source("string", [path], tmp_path / "pack")
    return tmp_path / "pack"


def test_every_variant_is_in_the_res_file_best_first(cli, vcf, tmp_path):
    deletion = record("2", 50000000, "N", "<DEL>", "0/1", info="SVTYPE=DEL;END=50300000")
    records = [*p.mixed(), call(p.INTERGENIC), deletion, record("GL000220.1", 9, "A", "C", "0/1")]
    run = cli("pvp", "-f", vcf(records), "-p", DWARFISM, "-y", "/usr/bin/python")
    header, *rows = table(tmp_path / "in.vcf.res")
    assert header == RESULT.split()
    assert rows[0][:6] == ["4", "1804392", "G", "A", "0/1", "FGFR3"]
    assert re.fullmatch(r"\d+\.\d{1,6} \. \.", " ".join(rows[0][6:9]))
    assert sorted(row[1] for row in rows) == sorted(line.split("\t")[1] for line in records[:-1])
    assert all(row[5] != "." for row in rows)
    chances = [float(row[-1]) for row in rows]
    assert chances == sorted(chances, reverse=True)
    for said in ("stands in", "above 1%", "Not scored: 1 where the allele lies on an unplaced"):
        assert said in run.stderr


def test_a_file_of_one_intergenic_variant_is_scored(scores):
    assert 0 < scores([call(p.INTERGENIC)], DWARFISM)[p.INTERGENIC[1], "T"] < 0.1


def test_an_intergenic_variant_is_scored_by_the_cadd_in_the_vcf(tmp_path, data):
    near_fgfr3 = [
        record("4", 1790000 + n, "A", "C", "0/1", info=f"CADD_phred={n}") for n in (1, 35)
    ]
    path = write_vcf(tmp_path / "in.vcf", near_fgfr3, meta=info_lines("CADD_phred"))
    found = varsleuth.pvp(path, DWARFISM, data=data).variants
    assert found["gene", "cadd"].rows() == [("FGFR3", 35), ("FGFR3", 1)]
    assert found["score"][0] > 0.5 > found["score"][1]


@pytest.mark.parametrize("records", [[], [call(p.FGFR3, "0/0")]])
def test_a_sample_that_carries_nothing_is_an_error(vcf, data, records):
    with pytest.raises(varsleuth.InputError, match=r"carries no allele|no records"):
        varsleuth.pvp(vcf(records), DWARFISM, data=data)


def test_each_alt_has_its_own_zygosity(scores):
    def of(genotype):
        return scores([record(*p.CFTR_G551D[:3], "C,A", genotype)], omim="219700")

    site = p.CFTR_G551D[1]
    assert list(of("0/2")) == [(site, "A")]
    assert set(of("1/2")) == {(site, "A"), (site, "C")}
    assert of("2") == of("2/2")
    assert of("2/2")[site, "A"] > 2 * of("0/2")[site, "A"]


def test_recessive_keeps_heterozygotes_and_raises_a_pair(scores):
    site = p.CFTR_G551D[1], "A"
    lone, pair = (
        scores([*more, call(p.CFTR_G551D)], p.CYSTIC_FIBROSIS, inh="recessive")[site]
        for more in ([], [call(p.CFTR_DELETION)])
    )
    assert pair > 0.5 > lone > 0


def test_the_mode_is_unknown_unless_given_or_taken_from_the_disease(scores):
    def of(*terms, **options):
        return scores([call(p.CFTR_G551D)], *terms, **options)

    assert of(DWARFISM) == of(DWARFISM, inh="unknown") != of(DWARFISM, inh="dominant")
    assert of(omim="OMIM:219700") == of(omim="219700", inh="Recessive")
    assert of(omim="219700") != of(omim="219700", inh="x-linked")
    assert of(DWARFISM, omim="219700") == of(DWARFISM)


def test_phenotips_terms_that_are_absent_do_not_count(scores, tmp_path):
    features = [
        {"id": term, "type": "phenotype", "observed": seen}
        for terms, seen in ((p.DWARFISM, "yes"), (p.CYSTIC_FIBROSIS, "no"))
        for term in terms
    ]
    (tmp_path / "case.json").write_text(json.dumps({"features": features}))
    assert scores(p.mixed(), json=tmp_path / "case.json") == scores(p.mixed(), DWARFISM)


def test_any_sample_can_be_chosen_and_none_is_assumed(cli, vcf, tmp_path):
    path = vcf([call(p.FGFR3, "0/0", "1/1"), call(p.HFE, "0/1", "0/0")], ("mother", "child"))
    assert "'mother', 'child'" in cli("pvp", "-f", path, "-p", DWARFISM).stderr
    cli("pvp", "-f", path, "-o", "100800", "-h", "--sample", "child", "-of", tmp_path / "out")
    assert [row[4:6] for row in table(tmp_path / "out.res")[1:]] == [["1/1", "FGFR3"]]


@pytest.mark.parametrize("model", ["deeppvp", "default"])
def test_combinations_have_oligopvps_columns(cli, vcf, network, tmp_path, model):
    flags = ["-d", "-t", "-og", "-n", 4, "-c", 2, "--model", model, "--data", network]
    cli("pvp", "-f", vcf(p.mixed()), "-p", DWARFISM, "-of", tmp_path / "out", *flags)
    assert len(table(tmp_path / "out.res")) == 1 + len(p.mixed())
    for kind, size, count in (("digenic", 2, 2), ("trigenic", 3, 2), ("oligogenic", 4, 1)):
        header, *rows = table(tmp_path / f"out.{kind}")
        assert header == [
            *" ".join(map(MEMBER.format, range(1, size + 1))).split(),
            "Combined_Score",
        ]
        assert len(rows) == count
        assert rows[0][5] == "FGFR3"
        assert float(rows[0][-1]) == pytest.approx(sum(map(float, rows[0][8::9])), abs=1e-5)


def test_no_interacting_genes_give_a_header_alone(cli, vcf, network, tmp_path):
    cli("pvp", "-f", vcf([call(p.G6PD)]), "-p", DWARFISM, "-d", "--data", network)
    assert len(table(tmp_path / "in.vcf.digenic")) == 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-p", DWARFISM, "-d"], "varsleuth data fetch string"),
        (["-p", DWARFISM, "-s"], "varsleuth data fetch mouse"),
        (["-p", "MP:0000547"], "varsleuth data fetch mouse"),
        (["-p", DWARFISM, "-h", "-s"], "exclude each other"),
        (["-p", DWARFISM, "-h", "--model", "default"], "need --model deeppvp"),
        (["-p", DWARFISM, "-og", "-n", 40], "Give 2 to 6"),
        (["-p", DWARFISM, "-c", 0], "Give 1 to"),
        (["-p", DWARFISM, "-i", "sometimes"], "Unknown inheritance"),
        (["-o", "1"], "no disease OMIM:1"),
        ([], "--phenotypes, --omim or --json"),
    ],
)
def test_a_request_that_cannot_be_met_names_the_fix(cli, vcf, tmp_path, flags, message):
    run = cli("pvp", "-f", vcf([call(p.FGFR3)]), *flags)
    assert run.exit_code != 0
    assert message in run.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.vcf"]
