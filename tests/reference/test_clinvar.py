import gzip
import re

import polars as pl
import pytest

import varsleuth
from tests.builders import record, write_vcf
from tests.evidence import alleles_of, evidence_of, info_lines
from varsleuth.annotate.evidence import evidence_screen
from varsleuth.api.data import import_source
from varsleuth.errors import DataError
from varsleuth.reference.clinvar import ClinVar, classify, stars

SINGLE = "CLNREVSTAT=criteria_provided,_single_submitter"


def install(pack, *records):
    path = write_vcf(pack / "clinvar.vcf", records, (), meta=info_lines("CLNSIG"))
    import_source("clinvar", [path], pack)
    return varsleuth.open_data(pack)


@pytest.mark.parametrize(
    ("wording", "meaning"),
    [
        ("Pathogenic", "pathogenic"),
        ("Pathogenic/Likely_pathogenic", "likely_pathogenic"),
        ("Pathogenic/Pathogenic,_low_penetrance|other|risk_factor", "pathogenic"),
        ("Conflicting_interpretations_of_pathogenicity", "conflicting"),
        ("Conflicting classifications of pathogenicity; risk factor", "conflicting"),
        ("Likely benign;Uncertain significance", "conflicting"),
        ("Uncertain_significance/Uncertain_risk_allele", "uncertain"),
        ("VUS-high", "uncertain"),
        ("Benign/Likely_benign,_other", "likely_benign"),
        ("Benign", "benign"),
        ("drug_response", None),
        ("no_classification_for_the_single_variant", None),
    ],
)
def test_classes(wording, meaning):
    assert pl.select(classify(pl.lit(wording))).item() == meaning


@pytest.mark.parametrize(
    ("review", "count"),
    [
        ("no_assertion_criteria_provided", 0),
        ("criteria_provided,_conflicting_classifications", 1),
        ("criteria provided, single submitter", 1),
        ("criteria_provided,_multiple_submitters,_no_conflicts", 2),
        ("reviewed_by_expert_panel", 3),
        ("practice_guideline", 4),
    ],
)
def test_stars(review, count):
    assert pl.select(stars(pl.lit(review))).item() == count


def test_records_keep_their_genes_diseases_and_ids(tmp_path):
    info = (
        "CLNDISDB=MONDO:MONDO:0007043,OMIM:101600,Orphanet:710|.;CLNDN=Pfeiffer_syndrome|not_provided;"
        f"{SINGLE};CLNSIG=Pathogenic;CLNSIGINCL=5:Benign;GENEINFO=FGFR2:2263|X1:7;"
        "MC=SO:0001583|missense_variant,SO:0001627|intron_variant;RS=12|13;ONC=Oncogenic"
    )
    data = install(
        tmp_path, record("10", 500, "G", "C", id=77, info=info), record("1", 5, "A", ".")
    )
    clinvar = data.view(ClinVar, "GRCh38")
    (row,) = clinvar.table().to_dicts()
    assert (row["genes"], row["gene_ids"]) == (["FGFR2", "X1"], [2263, 7])
    assert row["diseases"] == ["Pfeiffer syndrome", "not provided"]
    assert row["disease_ids"] == ["MONDO:0007043", "OMIM:101600", "ORPHA:710"]
    assert row["consequences"] == ["missense_variant", "intron_variant"]
    assert clinvar.by_rsid([13, 14]).rows() == [(13, 10, 500, "G", "C")]
    found = evidence_of(tmp_path, "10-500-G-C")
    assert found.select("clinvar", "clinvar_stars", "clinvar_id").row(0) == ("pathogenic", 1, 77)


def test_the_best_reviewed_record_of_an_allele_counts(tmp_path):
    expert = "CLNREVSTAT=reviewed_by_expert_panel"
    install(
        tmp_path,
        record("1", 5, "A", "G", id=1, info=f"CLNSIG=Pathogenic;{SINGLE}"),
        record("1", 5, "AT", "GT", id=2, info=f"CLNSIG=Benign;{expert}"),
    )
    assert evidence_of(tmp_path, "1-5-A-G").select("clinvar", "clinvar_id").row(0) == ("benign", 2)


def test_sites_that_are_mostly_called_pathogenic_pass_the_screen(tmp_path):
    conflict = "CLNSIG=Conflicting_classifications_of_pathogenicity;CLNSIGCONF="
    infos = [
        "CLNSIG=Likely_pathogenic",
        "CLNSIG=Benign",
        conflict + "Pathogenic(4)|Likely_pathogenic(1)|Pathogenic,_low_penetrance(1)|Benign(2)",
        conflict + "Uncertain_significance(3)|Likely_benign(1)",
    ]
    data = install(tmp_path, *(record("1", n, "A", "G", info=i) for n, i in enumerate(infos, 1)))
    names = [f"1-{pos}-A-G" for pos in (1, 2, 3, 4)]
    contig, pos = alleles_of(*names).select("contig", "pos").to_numpy().T
    assert evidence_screen(data, "GRCh38")(contig, pos, pos).tolist() == [True, False, True, False]
    shares = evidence_of(tmp_path, *names)["clinvar_pathogenic_share"]
    assert shares.to_list() == [None, None, 0.75, 0]


def test_todays_summary_gives_both_builds_by_its_vcf_columns(tmp_path):
    header = (
        "#AlleleID Name GeneID GeneSymbol ClinicalSignificance RS#_(dbSNP) PhenotypeIDS "
        "PhenotypeList Assembly ChromosomeAccession Chromosome Start ReferenceAllele "
        "AlternateAllele ReviewStatus VariationID PositionVCF ReferenceAlleleVCF AlternateAlleleVCF"
    )
    row = "1 c.5del 9 A1 Pathogenic -1 OMIM:1 One|Two {} NC_000007.1 7 55 na na - 42 {} {} {}"
    rows = [row.format("GRCh37", 50, "CT", "C"), row.format("GRCh38", -1, "na", "na")]
    rows.append(row.format("GRCh38", 80, "CT", "C"))
    path = tmp_path / "variant_summary.txt"
    path.write_text("\n".join([header, *rows]).replace(" ", "\t").replace("#_", "# "))
    assert import_source("clinvar", [path], tmp_path) == ["clinvar.GRCh37", "clinvar.GRCh38"]
    assert evidence_of(tmp_path, "7-50-CT-C", "7-80-CT-C")["clinvar_id"].to_list() == [None, 42]


def test_another_vcf_is_refused(tmp_path):
    path = write_vcf(tmp_path / "patient.vcf", [record("1", 5, "A", "G", "0/1")])
    with pytest.raises(DataError, match="not a ClinVar VCF"):
        import_source("clinvar", [path], tmp_path)


def test_the_native_vcf_reads_back(shared, tmp_path):
    path = shared / "variants/formats/clinvar_2023-07_grch37.vcf.gz"
    import_source("clinvar", [path], tmp_path)
    lines = gzip.decompress(path.read_bytes()).decode().splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    rows = [row for row in rows if row[4] != "."]
    records = ClinVar(varsleuth.open_data(tmp_path), "GRCh37").table()
    wordings = [re.search(";CLNSIG=([^;]*)|$", row[7])[1] for row in rows]
    assert records["significance"].to_list() == [w and w.replace("_", " ") for w in wordings]
    found = evidence_of(tmp_path, *("-".join(r[:2] + r[3:5]) for r in rows), build="GRCh37")
    assert found["clinvar_id"].to_list() == [int(row[2]) for row in rows]
    assert found.select("clinvar", stars="clinvar_stars").equals(records.select("clinvar", "stars"))


def test_the_native_old_summary_reads_back(shared, tmp_path):
    path = shared / "variants/formats/clinvar_variant_summary_old_layout.txt.gz"
    import_source("clinvar", [path], tmp_path)
    asked = ("14-54902458-G-A", "9-127818296-C-T", "3-37048984-C-CTT")
    assert evidence_of(tmp_path, *asked).select("clinvar", "clinvar_stars").rows() == [
        ("likely_benign", 0),
        ("conflicting", 1),
        ("likely_pathogenic", 2),
    ]
