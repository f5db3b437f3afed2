import polars as pl
import pytest

from tests.builders import record, write_vcf
from tests.evidence import alleles_of, evidence_of, info_lines
from varsleuth.annotate.evidence import EVIDENCE, gather
from varsleuth.annotate.info_fields import entries
from varsleuth.api.data import import_source
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.reference.fields import columns_of

RARE_SNVS = [f"1-{pos}-A-G-0.00001-1" for pos in range(1000, 1200, 20)]


def install(pack, rows, name="lab"):
    path = pack / f"{name}.csv"
    path.write_text("\n".join(["chrom-pos-ref-alt-af-ac", *rows]).replace("-", ","))
    import_source("frequencies", [path], pack, build="GRCh38", name=name)


def frequencies(pack, *names):
    return evidence_of(pack, *names)["frequency"].to_list()


def read(tmp_path, records, meta):
    vcf = Vcf(write_vcf(tmp_path / "a.vcf", records, (), meta=meta))
    return vcf.read().alleles, vcf.header


def annotated(tmp_path, data, records, meta, **options):
    alleles, header = read(tmp_path, records, meta)
    return gather(alleles, data, "GRCh38", header, **options)


@pytest.mark.parametrize("names", [(), ("1-5-A-G",)])
def test_without_sources_everything_is_unknown(data, names):
    found = gather(alleles_of(*names), data, "GRCh38")
    assert found.drop("allele_id").schema == EVIDENCE
    assert found.drop("allele_id").rows() == [(None,) * len(EVIDENCE)] * len(names)


def test_absence_counts_only_where_and_what_a_source_covers(tmp_path):
    install(tmp_path, [*RARE_SNVS, "1-9000-A-G-0.00001-1"])
    asked = ("1-1010-C-T", "1-1010-CA-C", "1-5000-C-T", "1-9001-C-T", "X-1010-C-T")
    assert frequencies(tmp_path, *asked) == [0, None, None, None, None]
    install(tmp_path, [*RARE_SNVS, "1-1100-AC-A-0.00001-1"])
    long, tangled = "1-1010-C" + "A" * 60 + "-C", "1-1010-CA-GTT"
    assert frequencies(tmp_path, "1-1010-CA-C", long, tangled) == [0, None, None]
    assert evidence_of(tmp_path).is_empty()


def test_a_list_of_common_alleles_covers_nothing(tmp_path):
    install(tmp_path, [row.replace("0.00001-1", "0.25-50") for row in RARE_SNVS])
    assert frequencies(tmp_path, "1-1000-A-G", "1-1010-C-T") == [0.25, None]


def test_the_highest_source_counts_unless_it_rests_on_a_few_alleles(tmp_path):
    install(tmp_path, ["1-5-A-G-0.125-900", "1-6-A-G-0.125-900"], "large")
    install(tmp_path, ["1-5-A-G-0.25-50", "1-6-A-G-0.25-2", "1-7-A-G-0.25-2"], "small")
    found = evidence_of(tmp_path, "1-5-A-G", "1-6-A-G", "1-7-A-G")
    assert found.select("frequency", "frequency_source").rows() == [
        (0.25, "small"),
        (0.125, "large"),
        (None, None),
    ]


def test_a_common_indel_is_found_when_written_further_right(tmp_path):
    # The reference reads GCACACAT from 100, and TAAAAC from 200.
    install(tmp_path, ["1-100-GCA-G-0.25-99", "1-100-G-GCA-0.5-99", "1-200-T-TA-0.125-99"])
    same = ("1-103-CAC-C", "1-106-A-ACA", "1-105-C-CAC", "1-204-A-AA")
    assert frequencies(tmp_path, *same) == [0.25, 0.5, 0.5, 0.125]
    assert frequencies(tmp_path, "1-205-C-CA", "1-105-C-CGC") == [None, None]


def test_a_substitution_of_several_bases_is_as_rare_as_its_rarest_snv(tmp_path):
    install(tmp_path, [*RARE_SNVS, "1-1001-C-T-0.5-99", "1-1003-G-A-0.25-99", "1-1-C-T-0.5-99"])
    asked = ("1-1001-CAG-TAA", "1-1001-CAG-TAC", "1-1-CA-TG")
    assert frequencies(tmp_path, *asked) == [0.25, 0, None]


@pytest.mark.parametrize(
    "name",
    [
        "gnomAD_AF",
        "gnomADe_NFE_AF",
        "gnomad41_genome_AF_grpmax",
        "GNOMADAF_popmax",
        "dbNSFP_1000Gp3_AF",
        "ExAC_ALL",
        "gnomAD_exome_AFR",
        "AF_popmax",
        "1000g2015aug_all",
        "esp6500siv2_all",
        "AF_EXAC",
        "EUR_AF",
    ],
)
def test_names_of_population_frequencies(name):
    assert columns_of(name) == ["frequency"]


@pytest.mark.parametrize(
    "name",
    [
        "AF",
        "MLEAF",
        "SAF",
        "VAF",
        "AF_raw",
        "gnomAD_AC",
        "gnomAD_FIN_AF",
        "EXAC_OVL_AF_ALL",
        "EXAC_AN_AFR",
        "CADD_raw",
        "REVEL_rankscore",
        "MetaSVM_score",
        "BayesDel_addAF_score",
        "M-CAP_score",
    ],
)
def test_names_that_are_not_used(name):
    assert columns_of(name) == []


def test_info_is_read_for_the_right_alt_and_never_the_callers_af(tmp_path, data):
    infos = ["AF=1,1;gnomAD_AF=0.25,.", "AF=1,1;gnomAD_AF=0.25", "AF=1,1;xgnomAD_AF=0.5,0.5"]
    records = [record("1", pos, "A", "C,G", info=info) for pos, info in enumerate(infos, 1)]
    found = annotated(tmp_path, data, records, info_lines("AF", "gnomAD_AF"))
    assert found["frequency"].to_list() == [0.25] + [None] * 5


def test_absence_from_the_vcfs_gnomad_counts_for_coding_alleles(tmp_path, data):
    sites = [("1", 5, "gnomAD_AF=0.25"), ("1", 6, "."), ("1", 7, "."), ("2", 8, ".")]
    records = [record(chrom, pos, "A", "C", info=info) for chrom, pos, info in sites]
    alleles, header = read(tmp_path, records, info_lines("gnomAD_AF"))
    consequences = ["missense_variant", "missense_variant", "intron_variant", "missense_variant"]
    outcomes = alleles.select(
        "allele_id", gene_id=1, consequence=pl.Series(consequences), outcome_p=1
    )
    found = gather(alleles, data, "GRCh38", header, outcomes=outcomes)
    assert found["frequency"].to_list() == [0.25, 0, None, None]


def test_minus_one_stands_for_no_value(tmp_path, data):
    meta = info_lines("vep_gnomad_popmax_af", "gnomad_nhomalt")
    infos = [
        "vep_gnomad_popmax_af=-1;gnomad_nhomalt=-1",
        "vep_gnomad_popmax_af=0.5;gnomad_nhomalt=9",
    ]
    records = [record("1", pos, "A", "C", info=info) for pos, info in enumerate(infos, 1)]
    found = annotated(tmp_path, data, records, meta)
    assert found.select("frequency", "homozygotes").rows() == [(None, None), (0.5, 9)]


def test_annovar_repeats_its_fields_for_each_alt(tmp_path, data):
    block = r"ANNOVAR_DATE=2020;AF={};AF={};SIFT_score=0.5\x3b{};SIFT_pred=T\x3b{};ALLELE_END"
    info = ";".join(
        ["AF=1,1", block.format(".", 0.25, 0.125, "D"), block.format(".", ".", ".", ".")]
    )
    meta = info_lines("AF", "ANNOVAR_DATE", "SIFT_score", "SIFT_pred") + info_lines(AF="by ANNOVAR")
    found = annotated(tmp_path, data, [record("1", 5, "A", "C,G", info=info)], meta)
    assert found.select("frequency", "score_sift", "call_sift").rows() == [
        (0.25, 0.125, "D"),
        (None, 0.5, "T"),
    ]


def test_snpsift_lists_transcripts_with_commas(tmp_path, data):
    info = "dbNSFP_PROVEAN_score=-1.5,.,-4;dbNSFP_MutationAssessor_pred=L,H,M;dbNSFP_GERP___RS=2"
    meta = info_lines(*(pair.split("=")[0] for pair in info.split(";")))
    found = annotated(tmp_path, data, [record("1", 5, "A", "C", info=info)], meta)
    assert found.select("score_provean", "call_mutationassessor", "score_gerp").row(0) == (
        -4,
        "H",
        2,
    )


def test_veps_entries_give_the_worst_of_the_transcripts(tmp_path, data):
    meta = info_lines(CSQ="VEP. Format: Allele|SIFT|PolyPhen|gnomADe_AF|MAX_AF|SpliceAI_pred_DS_DL")
    info = (
        "CSQ=C|tolerated(0.5)|benign(0.25)|0.125|0.5|,"
        "C|deleterious_low_confidence(0)|possibly_damaging(0.75)|0.125|0.5|0.25,G||||0.5|"
    )
    found = annotated(tmp_path, data, [record("1", 5, "A", "C,G", info=info)], meta)
    columns = (
        "frequency score_sift call_sift score_polyphen2_hvar call_polyphen2_hvar score_spliceai"
    )
    assert found.select(columns.split()).rows() == [(0.125, 0, "D", 0.75, "P", 0.25), (None,) * 6]


@pytest.mark.parametrize(
    ("ref", "alts", "named"),
    [
        ("CA", "C,CAA", "-,AA"),
        ("CA", "C,CAA", "-,A"),
        ("C", "CA,CCA", "A,CA"),
        ("A", "T,AT", "T,AT"),
        ("CAT", "CGT,C", "GT,-"),
        ("CA", "C,CAA", "C,CAA"),
    ],
)
def test_entries_follow_veps_spelling_of_alleles(tmp_path, ref, alts, named):
    info = "CSQ=" + ",".join(f"{name}|{n}" for _ in "ab" for n, name in enumerate(named.split(",")))
    meta = info_lines(CSQ="Format: Allele|Feature")
    alleles, header = read(tmp_path, [record("1", 5, ref, alts, info=info)], meta)
    found = entries(alleles, header, "CSQ", ["Feature", "Undeclared"]).join(alleles, "allele_id")
    assert sorted(found.select("alt_index", "Feature", "Undeclared").rows()) == [
        *[(1, "0", None)] * 2,
        *[(2, "1", None)] * 2,
    ]


def test_entries_of_another_alt_are_left_after_a_record_was_split(tmp_path):
    meta = info_lines(
        BCSQ="Format: Consequence|dna_change", ANN="annotations: 'Allele | Gene_Name'"
    )
    info = "BCSQ=missense|5A>C,stop_gained|4T>C+5A>G,@3;ANN=C|ONE,G|TWO"
    alleles, header = read(tmp_path, [record("1", 5, "A", "G", info=info)], meta)
    assert entries(alleles, header, "BCSQ")["Consequence"].to_list() == ["stop_gained"]
    assert entries(alleles, header, "ANN")["Gene_Name"].to_list() == ["TWO"]


@pytest.mark.parametrize(
    ("name", "column", "value"),
    [
        ("vep104_csq_plugins_grch37", "score_revel", 0.664),
        ("vep113_csq_plugins_grch38", "frequency", 0.0080119),
        ("snpsift5.1_dbnsfp_grch38", "score_cadd", 18.04),
        ("annovar_hg19_multianno", "frequency", 0.0002689),
    ],
)
def test_real_annotations(shared, data, name, column, value):
    vcf = Vcf(shared / f"variants/formats/{name}.vcf.gz")
    assert gather(vcf.read().alleles, data, "GRCh38", vcf.header)[column][0] == pytest.approx(value)
