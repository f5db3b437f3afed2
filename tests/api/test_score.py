import io

import polars as pl
import pysam
import pytest

import varsleuth
from tests.builders import record, write_vcf
from varsleuth import InputError
from varsleuth.api.data import import_source
from varsleuth.training.amazonforest.examples import read_examples

PFEIFFER = ("chr10", 121496701, "T", "G")
CALLS = {
    "FATHMM": "D", "LRT": "D", "MutationAssessor": "H", "MutationTaster": "D", "PROVEAN": "D",
    "Polyphen2_HDIV": "D", "Polyphen2_HVAR": "D", "SIFT": "D",
}  # fmt: skip
CALL_FIELDS = [
    f'##INFO=<ID=dbNSFP_{name}_pred,Number=A,Type=Character,Description="">' for name in CALLS
]
DAMAGING = ";".join(f"dbNSFP_{name}_pred={call}" for name, call in CALLS.items())
CLINVAR_FIELDS = ['##INFO=<ID=CLNSIG,Number=.,Type=String,Description="">', *CALL_FIELDS]


def read(text):
    return pl.read_csv(io.StringIO(text), separator="\t", schema_overrides={"chrom": pl.String})


@pytest.fixture
def vcf(tmp_path):
    records = [
        record("chr1", 5_000_000, "A", "G", "0/0"),
        record("chr10", 121496701, "T", "*,G,<NON_REF>", "./.", info="DP=9"),
        record("chr10", 121496701, "A", "C", "0/1"),
        record("chr10", 121496705, "G", ".", "0/0"),
        record("chr10", 121470000, "N", "<DEL>", "0/1", info="SVTYPE=DEL;END=121600000"),
        record("chrUn_1", 5, "A", "G", "0/1"),
    ]
    fields = [("DP", "Integer"), ("SVTYPE", "String"), ("END", "Integer")]
    meta = [f'##INFO=<ID={name},Number=1,Type={kind},Description="">' for name, kind in fields]
    return write_vcf(tmp_path / "in.vcf", records, meta=meta)


def test_every_allele_has_a_row_or_is_counted(cli, vcf, tmp_path):
    result = cli("score", vcf, "--out", tmp_path / "out.tsv")
    intergenic, missense, conflict, deletion = read((tmp_path / "out.tsv").read_text()).to_dicts()
    assert (intergenic["consequence"], intergenic["pathogenicity"]) == ("intergenic_variant", None)
    assert (missense["chrom"], missense["gene"], missense["hgvs_p"]) == (
        "chr10",
        "FGFR2",
        "p.Glu565Ala",
    )
    assert 0.5 < missense["pathogenicity"] < deletion["pathogenicity"]
    assert conflict["pathogenicity"] is None
    assert "REF contradicts the reference. The first is chr10:121496701 A>C" in result.stderr
    assert result.stderr.count("Left out (1)") == 2


def test_the_api_warns_of_alleles_without_a_row(vcf, data):
    with pytest.warns(UserWarning, match="Left out"):
        assert varsleuth.score(vcf, data=data)["gene"].to_list() == [None, *["FGFR2"] * 3]


def test_an_annotated_vcf_keeps_every_record_and_can_be_annotated_again(cli, vcf, tmp_path):
    once, twice = tmp_path / "once.vcf.gz", tmp_path / "twice.vcf"
    cli("score", vcf, "--out", once)
    cli("score", once, "--out", twice)
    records = list(pysam.VariantFile(str(once)))
    assert list(map(str, records)) == list(map(str, pysam.VariantFile(str(twice))))
    assert [r.samples[0]["GT"] for r in records] == [
        r.samples[0]["GT"] for r in pysam.VariantFile(str(vcf))
    ]
    star, scored, placeholder = records[1].info["VS_PATHOGENICITY"]
    assert star is None and placeholder is None and scored > 0.5
    assert (
        records[1]
        .info["VS_GENES"][0]
        .startswith("2|FGFR2|NM_000141.5|missense_variant|p.Glu565Ala|")
    )
    assert records[1].info["DP"] == 9


def test_a_vcf_without_records_gives_a_header(cli, tmp_path):
    assert read(cli("score", write_vcf(tmp_path / "none.vcf", [])).stdout).columns[0] == "chrom"


def test_the_input_is_never_overwritten(cli, vcf):
    before = vcf.read_text()
    assert "is the input" in cli("score", vcf, "--out", vcf).output
    assert vcf.read_text() == before


def test_every_spelling_of_a_variant_scores_alike(data):
    texts = [
        "chr10:121,496,701 T>G",
        "10-121496701-t-g",
        "NM_000141.5:c.1694A>C",
        "fgfr2 p.Glu565Ala",
    ]
    rows = varsleuth.score(texts, build="hg38", data=data)
    assert rows["query"].to_list() == texts
    assert rows.drop("query").n_unique() == 1


@pytest.mark.parametrize(
    ("text", "build", "message"),
    [
        ("10:121496701:A:G", "38", "REF A contradicts FGFR2"),
        ("10:121496701:T:G", None, "Give --build"),
        ("chr10:g.121496701del", None, "needs a build"),
        ("10:221496701:T:G", "38", "past the end"),
        ("10:121496701", "38", "REF and another ALT"),
        ("FGFR2 W565A", None, "has Glu at 565"),
    ],
)
def test_a_faulty_variant_is_named(data, text, build, message):
    with pytest.raises(InputError, match=message):
        varsleuth.score(text, build=build, data=data)


def test_amazonforest_scores_only_alleles_with_all_calls(data, tmp_path):
    records = [
        record(*PFEIFFER, info=DAMAGING),
        record(*PFEIFFER[:3], "C", info="dbNSFP_SIFT_pred=D"),
    ]
    path = write_vcf(tmp_path / "calls.vcf", records, samples=(), meta=CALL_FIELDS)
    whole, partial = varsleuth.score(path, model="amazonforest", data=data).to_dicts()
    assert (
        whole["pathogenicity"]
        == varsleuth.score_calls({f"{n}_pred": [c] for n, c in CALLS.items()})[0]
    )
    assert partial["pathogenicity"] is None and "eight calls" in partial["note"]
    with pytest.raises(InputError, match="needs the calls"):
        varsleuth.score("FGFR2 E565A", model="amazonforest", data=data)


@pytest.fixture
def clinvar(tmp_path):
    def entry(number, site, significance, gene="FGFR2:2263", disease="Pfeiffer_syndrome", more=""):
        info = f"CLNSIG={significance};GENEINFO={gene};CLNDN={disease}"
        info += f";CLNDISDB=OMIM:{number};RS={number}"
        return record(*site, id=number, info=f"{info};{more}".strip(";"))

    records = [
        entry(1, PFEIFFER, "Uncertain_significance", more=DAMAGING),
        entry(2, (*PFEIFFER[:3], "C"), "Conflicting_interpretations_of_pathogenicity"),
        entry(3, (*PFEIFFER[:3], "A"), "Pathogenic/Likely_pathogenic"),
        entry(
            4,
            ("chr21", 26000066, "G", "A"),
            "Conflicting_classifications_of_pathogenicity",
            "APP:351",
            "Alzheimer_disease",
        ),
        entry(5, ("chr21", 26000066, "G", "T"), "drug_response", "APP:351", "not_provided"),
    ]
    meta = ["##reference=GRCh38", *CLINVAR_FIELDS]
    return write_vcf(tmp_path / "clinvar.vcf", records, samples=(), meta=meta)


def test_reclassify_counts_every_class_in_either_wording(cli, clinvar, tmp_path):
    result = cli("reclassify", clinvar, "--out", tmp_path / "out", "--model", "amazonforest")
    assert read((tmp_path / "out/counts.tsv").read_text()).rows() == [
        ("pathogenic", 1, 0, None, None, None),
        ("conflicting", 2, 0, 0, 0, 0),
        ("uncertain", 1, 1, 1, 1, 1),
        ("other", 1, 0, None, None, None),
    ]
    assert read((tmp_path / "out/genes.tsv").read_text())["gene"].to_list() == ["FGFR2"]
    assert "not classifications" in result.stderr


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({}, [1, 2, 4]),
        ({"genes": ["fgfr2"]}, [1, 2]),
        ({"diseases": ["alzheimer", "omim:2"]}, [2, 4]),
        ({"genes": ["APP, FGFR2"], "diseases": ["Pfeiffer"]}, [1, 2]),
    ],
)
def test_reclassify_filters_by_gene_and_disease(data, clinvar, options, kept):
    variants = varsleuth.reclassify(clinvar, data=data, **options).variants
    assert sorted(variants.drop_nulls("pathogenicity")["clinvar_id"]) == kept


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"genes": ["NOPE1"]}, "no known gene"),
        ({"diseases": ["gout"]}, "No ClinVar record"),
        ({"threshold": 90}, "probability"),
    ],
)
def test_reclassify_refuses_what_selects_nothing(data, clinvar, options, message):
    with pytest.raises(InputError, match=message):
        varsleuth.reclassify(clinvar, data=data, **options)


def test_the_installed_clinvar_gives_rsids_and_variants_to_reclassify(clinvar, tmp_path):
    import_source("clinvar", [clinvar], tmp_path / "pack")
    data = varsleuth.open_data(tmp_path / "pack")
    assert varsleuth.score("RS1", data=data)["hgvs_p"].item() == "p.Glu565Ala"
    assert sorted(varsleuth.reclassify(data=data).variants["clinvar_id"]) == [1, 2, 4]
    with pytest.raises(InputError, match="not in ClinVar"):
        varsleuth.score("rs99", data=data)


def test_the_study_reads_labels_and_calls_from_an_annotated_clinvar(tmp_path):
    classes = ["Benign/Likely_benign"] * 10 + ["Pathogenic"] * 11 + ["Uncertain_significance"]
    records = [
        record("1", n, "A", "G", info=f"CLNSIG={c};{DAMAGING}") for n, c in enumerate(classes, 1)
    ]
    records.append(record("1", 99, "A", "G", info="CLNSIG=Benign"))
    examples = read_examples(
        write_vcf(tmp_path / "c.vcf", records, samples=(), meta=CLINVAR_FIELDS)
    )
    assert examples.labels.tolist() == [0] * 10 + [1] * 11
