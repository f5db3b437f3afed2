import json
import os
import re
import stat

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import varsleuth
from tests.builders import record, write_vcf
from tests.ranking import patients as p
from tests.ranking.patients import call
from varsleuth import InputError
from varsleuth.api import prepare
from varsleuth.api.demo import write_demo_vcf
from varsleuth.ranking.default import rows


@pytest.mark.parametrize(
    ("terms", "gene", "mode"),
    [
        (p.DWARFISM, "FGFR3", "dominant"),
        (p.CYSTIC_FIBROSIS, "CFTR", "compound_heterozygous"),
        (p.HAEMOLYSIS, "G6PD", "x_linked"),
        (p.STROKE_LIKE, "MT-TL1", "mitochondrial"),
    ],
)
def test_the_phenotype_decides_among_rivals(ranked, terms, gene, mode):
    rivals = [line for line in p.mixed() if gene == "FGFR3" or not line.startswith("4\t")]
    best = ranked(rivals, terms, sex="male").genes.row(0, named=True)
    assert (best["gene"], best["inheritance"]) == (gene, mode)


def test_both_alleles_of_a_pair_share_one_rank(ranked):
    pair = ranked(p.mixed(), p.CYSTIC_FIBROSIS).variants.filter(gene="CFTR")
    assert pair["pos"].to_list() == [p.CFTR_DELETION[1], p.CFTR_G551D[1]]
    assert pair["rank"].n_unique() == 1


def test_a_lone_allele_in_a_recessive_gene_stays_visible(ranked):
    (row,) = ranked([call(p.CFTR_G551D)], ["HP:0002035", "HP:0004401"]).variants.to_dicts()
    assert (row["inheritance"], row["disease_name"]) == ("lone_recessive", "Cystic fibrosis")
    assert "no second allele" in row["flags"]


def test_a_dominant_reading_does_not_hide_a_recessive_one(ranked):
    (row,) = ranked([call(p.CFTR_G551D)], ["HP:0002110", "HP:0012236"]).variants.to_dicts()
    assert row["inheritance"] == "dominant"
    assert "no second allele" in row["flags"][0]


def test_a_non_coding_disease_gene_is_a_candidate(ranked):
    assert "RNU4-2" in ranked([call(p.RNU4_2)], "HP:0001249").genes["gene"]


def test_a_long_non_coding_rna_is_an_unlikelier_cause_than_a_small_nuclear_one(ranked):
    neat1, rnu5b_1 = ("11", 65423000, "A", "G"), ("15", 65304715, "G", "C")
    variants = ranked([call(neat1), call(rnu5b_1)], "HP:0001249").variants
    prior = dict(variants.select("gene", "evidence_prior").rows())
    assert prior["NEAT1"] < prior["RNU5B-1"] - 3


def test_absence_from_the_population_counts_for_more_at_a_cpg(ranked):
    arg553 = ("7", 117587811, "C", "T")

    def rarity(site, frequency):
        variants = ranked([call(site, frequency=frequency)], p.CYSTIC_FIBROSIS).variants
        return variants["evidence_rarity"].item()

    assert rarity(arg553, 0) > rarity(p.CFTR_G551D, 0) + 1
    assert rarity(arg553, 1e-4) == rarity(p.CFTR_G551D, 1e-4)


def test_an_unlisted_allele_says_less_among_many_but_a_panel_is_not_judged(
    tmp_path, data, monkeypatch
):
    write_demo_vcf(few := tmp_path / "few.vcf", data)
    (many := tmp_path / "many.vcf").write_text(re.sub(r"AF=0\.0[.\d]+", "AF=0", few.read_text()))

    def rarity(vcf):
        variants = varsleuth.rank(vcf, p.DWARFISM, data=data).variants
        return variants.filter(pos=p.FGFR3[1], gene="FGFR3")["evidence_rarity"].item()

    panel = rarity(few)
    assert rarity(many) == panel
    monkeypatch.setattr(prepare, "_WHOLE_CALL_SET", 500)
    assert rarity(many) < panel < rarity(few)


def test_lacking_both_copies_is_scarce_only_in_a_disease_gene(ranked):
    def rarity(gene, chrom, start, end, genotype):
        deletion = record(chrom, start, "N", "<DEL>", genotype, info=f"SVTYPE=DEL;END={end}")
        return ranked([deletion], p.CYSTIC_FIBROSIS).variants.filter(gene=gene)["evidence_rarity"][
            0
        ]

    ugt2b17, cftr = (
        ("UGT2B17", "4", 68_530_000, 68_580_000),
        ("CFTR", "7", 117_550_000, 117_600_000),
    )
    assert rarity(*cftr, "1/1") == pytest.approx(rarity(*ugt2b17, "1/1") + 3)
    assert rarity(*ugt2b17, "0/1") > rarity(*ugt2b17, "1/1") + 3


def test_the_evidence_adds_up_to_the_score_and_the_probabilities_to_under_one(ranked):
    result = ranked(p.mixed(), p.DWARFISM)
    total = result.variants.select(pl.sum_horizontal("^evidence_.*$")).to_series()
    assert total.to_list() == pytest.approx(result.variants["score"].to_list(), abs=1e-3)
    unsolved = result.summary["verdict"]["probability_of_no_answer"]
    assert 0 < unsolved == pytest.approx(1 - result.genes["probability"].sum())


def test_a_higher_prior_raises_the_probability_and_keeps_the_order(ranked):
    low, high = (ranked(p.mixed(), p.DWARFISM, prior=prior).genes for prior in (0.01, 0.9))
    assert low["gene"].to_list() == high["gene"].to_list()
    assert (low["probability"] < high["probability"]).all()


def test_nothing_convinces_where_nothing_fits(ranked):
    result = ranked([call(p.HFE, frequency=0.05)], p.DWARFISM)
    assert result.summary["verdict"]["gene"] is None


def test_a_failed_filter_lowers_an_allele_and_only_an_option_drops_it(ranked):
    scores = [
        ranked([call(p.FGFR3, filter=label)], p.DWARFISM).variants["score"][0]
        for label in ("PASS", ".", "LowQual")
    ]
    assert scores[0] == scores[1] > scores[2]
    result = ranked([call(p.FGFR3, filter="LowQual"), call(p.HFE)], p.DWARFISM, pass_only=True)
    assert result.summary["counts"]["set_aside"] == {"failed_filter": 1}


def test_a_frequent_allele_is_lowered_but_kept_with_its_frequency(ranked):
    rare, common = (
        ranked([call(p.HFE, "1/1", frequency=f)], p.IRON_OVERLOAD).variants.filter(gene="HFE")
        for f in (0.0001, 0.05)
    )
    assert common["score"][0] < rare["score"][0]
    assert common["frequency"][0] == pytest.approx(0.05)


def test_a_stated_frequency_of_zero_is_an_absence(ranked):
    assert ranked([call(p.FGFR3, frequency=0)], p.DWARFISM).variants["frequency"].to_list() == [0]


def test_the_callers_own_af_is_no_population_frequency(ranked):
    meta = ['##INFO=<ID=AF,Number=A,Type=Float,Description="Allele Frequency">']
    result = ranked([record(*p.FGFR3, "0/1", info="AF=0.5")], p.DWARFISM, meta=meta)
    assert result.variants["frequency"].to_list() == [None]
    assert sum("data fetch frequencies --build GRCh38" in note for note in result.notes) == 1


@pytest.mark.parametrize("model", ["default", "exomiser-recipe"])
@pytest.mark.parametrize("inheritance", [None, "recessive", "x-linked"])
def test_every_allele_is_ranked_or_set_aside_once(ranked, model, inheritance):
    odd = [
        call(p.INTERGENIC),
        record("GL000192.1", 5, "A", "C", "0/1"),
        record("4", 1804400, "C", "T,*", "0/2"),
        record("4", 1804410, "C", "T", "./."),
        record("4", 3074876, "C", "<STR40>", "0/1", info="END=3074933"),
    ]
    result = ranked(p.mixed() + odd, p.DWARFISM, model=model, inheritance=inheritance)
    counts = result.summary["counts"]
    assert counts["alleles"] == 13 == counts["ranked"] + sum(counts["set_aside"].values())
    assert counts["ranked"] == result.variants["allele_id"].n_unique()
    assert counts["set_aside"]["repeat"] == 1


def test_a_panel_restricts_and_a_highlight_only_marks(ranked, tmp_path):
    (genes := tmp_path / "genes.txt").write_text("cftr\n")
    (bed := tmp_path / "regions.bed").write_text("chr4\t1804391\t1804392\n")
    assert ranked(p.mixed(), p.DWARFISM, panel=genes).genes["gene"].to_list() == ["CFTR"]
    assert ranked(p.mixed(), p.DWARFISM, panel=bed).genes["gene"].to_list() == ["FGFR3"]
    marked = ranked(p.mixed(), p.DWARFISM, highlight=genes).variants
    assert set(marked.filter("highlighted")["gene"]) == {"CFTR"} < set(marked["gene"])


def test_a_panel_that_leaves_nothing_gives_an_empty_result_that_says_so(cli, tmp_path):
    vcf = write_vcf(tmp_path / "in.vcf", p.mixed())
    (panel := tmp_path / "genes.txt").write_text("BRCA1\n")
    run = cli("rank", vcf, "--hpo", "HP:0000256", "--panel", panel, "--out", tmp_path / "out")
    assert "No candidate is left" in run.output
    assert "7 outside panel" in run.output


def test_parents_make_a_de_novo_allele_likelier_than_an_inherited_one(ranked, tmp_path):
    (ped := tmp_path / "f.ped").write_text("F c f m 1 2\nF f 0 0 1 1\nF m 0 0 2 1\n")
    het, ref = "0/1:20,20:40:99", "0/0:40,0:40:99"
    new, inherited = (
        ranked([call(p.FGFR3, ref, het, mother)], p.DWARFISM, ("f", "c", "m"), ped=ped).variants
        for mother in (ref, het)
    )
    assert new["de_novo"][0] and not inherited["de_novo"][0]
    assert new["score"][0] > inherited["score"][0] + 2


def test_all_problems_are_reported_at_once(ranked):
    with pytest.raises(InputError) as caught:
        ranked(p.mixed(), "HP:9999999", model="best", inheritance="odd", build="hg7", prior=2)
    assert len(caught.value.problems) == 5


def test_a_file_with_nothing_to_rank_is_an_error(ranked):
    with pytest.raises(InputError, match="nothing to rank"):
        ranked([call(p.FGFR3, "0/0")], p.DWARFISM)


@pytest.fixture(scope="module")
def plain(tmp_path_factory, data):
    path = tmp_path_factory.mktemp("plain") / "in.vcf"
    return _outcome(write_vcf(path, _spelled(), ("patient", "other")), data)


def _spelled(order=range(6), prefix="", joined=True, padded=False, swapped=False):
    """One patient's calls, written in one of many equivalent ways."""
    sites = [
        (*p.CFTR_DELETION, "0/1"),
        (*p.CFTR_G551D, "0/1"),
        (*p.HFE, "1/1"),
        (*p.G6PD, "1/1"),
        (*p.RNU4_2, "0/1"),
        (*p.FGFR3[:3], "A,T" if joined else "A", "0/1"),
    ]
    sites = [sites[place] for place in order] + ([] if joined else [(*p.FGFR3[:3], "T", "0/0")])
    pad = "GG" if padded else ""
    return [
        record(
            prefix + chrom,
            pos,
            ref + pad,
            ",".join(allele + pad for allele in alt.split(",")),
            *(["0/0", genotype] if swapped else [genotype, "0/0"]),
        )
        for chrom, pos, ref, alt, genotype in sites
    ]


def _outcome(vcf, data):
    result = varsleuth.rank(vcf, p.DWARFISM, sample="patient", data=data)
    return result.variants.select(
        "rank", "gene", "pos", "ref", "alt", "inheritance", "score"
    ).rows()


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.permutations(range(6)), st.sampled_from(["", "chr"]), *[st.booleans()] * 3)
def test_the_ranking_does_not_depend_on_how_the_calls_are_written(
    tmp_path, data, plain, order, prefix, joined, padded, swapped
):
    samples = ("other", "patient") if swapped else ("patient", "other")
    vcf = write_vcf(tmp_path / "in.vcf", _spelled(order, prefix, joined, padded, swapped), samples)
    assert _outcome(vcf, data) == plain


def test_the_demo_ranks_its_gene_first_and_writes_private_files(cli, tmp_path):
    run = cli("demo", "--out", tmp_path)
    assert "The likely answer is in FGFR3" in run.output
    variants = pl.read_csv(tmp_path / "variants.tsv", separator="\t", infer_schema=False)
    assert variants.row(0)[:7] == ("1", "FGFR3", "chr4", "1804392", "1804392", "G", "A")
    summary = json.loads((tmp_path / "result.json").read_text())
    assert "hpo" in {source["source"] for source in summary["data"]}
    written = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert {"genes.tsv", "report.html"} < {path.name for path in written}
    if os.name == "posix":
        assert {stat.S_IMODE(path.stat().st_mode) for path in written} == {0o600}


def test_bad_input_leaves_no_output(cli, tmp_path):
    vcf = write_vcf(tmp_path / "in.vcf", [call(p.FGFR3), "4\tabc\t.\tG\tA"])
    run = cli("rank", vcf, "--hpo", "HP:0000256", "--out", tmp_path / "out")
    assert run.exit_code == 1
    assert "line 30" in run.output
    assert not (tmp_path / "out").exists()


def test_text_from_the_vcf_stays_text_in_a_spreadsheet(cli, tmp_path):
    vcf = write_vcf(tmp_path / "in.vcf", [call(p.FGFR3, id="=1+1")])
    cli("rank", vcf, "--hpo", "HP:0000256", "--out", tmp_path)
    assert pl.read_csv(tmp_path / "variants.tsv", separator="\t")["vcf_id"][0] == "'=1+1"


def test_a_large_file_sheds_only_the_common_alleles_that_can_explain_nothing(ranked, monkeypatch):
    monkeypatch.setattr(rows, "_SMALL_FILE", 0)
    beside_cftr_exon, beside_fgfr3_exon = ("7", 117587850, "A", "G"), ("4", 1804540, "A", "G")
    common = [call(site, frequency=0.2) for site in (p.HFE, beside_cftr_exon, beside_fgfr3_exon)]
    result = ranked([*common, call(p.CFTR_G551D)], p.CYSTIC_FIBROSIS)
    assert set(result.variants["pos"]) == {p.HFE[1], p.CFTR_G551D[1], beside_cftr_exon[1]}
    assert "frequency of 5% or more" in varsleuth.explain(result, "4:1804540")


@pytest.mark.parametrize("model", ["default", "exomiser-recipe", "deeppvp"])
def test_calls_that_are_all_set_aside_still_give_a_result_to_ask(ranked, tmp_path, data, model):
    repeat = record("4", 3074876, "C", "<STR40>", "0/1", info="END=3074933")
    result = ranked([call(p.INTERGENIC), repeat], p.DWARFISM, model=model)
    varsleuth.write_result(result, tmp_path, data)
    varsleuth.export(result, tmp_path, "all", data)
    assert result.summary["repeats_not_assessed"][0]["alt"] == "<STR40>"
    assert "repeat-expansion" in varsleuth.explain(tmp_path, "HTT", data)
