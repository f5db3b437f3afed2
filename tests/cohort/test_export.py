import json

import polars as pl
import pysam
import pytest

import varsleuth
from tests.builders import record
from tests.cohort.clinic import HPO, write_clinic

#: A second ALT before the carried one, a deletion of DMD's exons, and a mitochondrial allele.
MORE = [
    record("chr10", 121496701, "T", "C,G", *["0/2:20,0,20"] * 4, id="rs121918506"),
    record("chrX", 31700000, "N", "<DEL>", *["1"] * 4, info="SVTYPE=DEL;END=31900000"),
    record("chrM", 3243, "A", "G", *["1:0,900"] * 4),
]


@pytest.fixture(scope="module")
def exported(tmp_path_factory, data):
    clinic = write_clinic(tmp_path_factory.mktemp("export") / "clinic", data)
    with (clinic / "joint.vcf").open("a") as file:
        file.write("\n".join([*MORE, ""]))
    (clinic / "marked.txt").write_text("DMD\nMT-TL1\nFGFR2\n")
    result = varsleuth.rank(
        clinic / "joint.vcf",
        HPO,
        "HP:0001250",
        sample="cat",
        sex="male",
        highlight=clinic / "marked.txt",
        data=data,
    )
    varsleuth.export(result, clinic / "out", "all", data)
    return result, clinic


def test_exomisers_tables_rank_each_gene_and_mode(exported):
    result, clinic = exported
    variants, genes = (
        pl.read_csv(clinic / f"out/exomiser/{name}.tsv", separator="\t", infer_schema_length=None)
        for name in ("variants", "genes")
    )
    assert (variants.width, genes.width) == (41, 22)
    assert variants.columns[:9] == genes.columns[:9]
    first = variants.filter(ID="4-1804392-G-A_AD", CONTRIBUTING_VARIANT=1).row(0, named=True)
    assert first["#RANK"] == result.genes.filter(gene="FGFR3")["rank"].item()
    assert first["HGVS"].endswith(":c.1138G>A:p.(Gly380Arg)")
    assert genes["ID"][first["#RANK"] - 1] == "FGFR3_AD"
    assert genes["EXOMISER_GENE_COMBINED_SCORE"].is_sorted(descending=True)
    assert genes["EXOMISER_GENE_COMBINED_SCORE"].min() > 0
    assert {"DMD_XR", "MT-TL1_MT"} <= set(genes["ID"])
    assert variants.filter(GENE_SYMBOL="DMD")["CHANGE_LENGTH"][0] == -200_000
    assert variants.filter(GENE_SYMBOL="FGFR2")["RS_ID"][0] == "rs121918506"
    assert set(variants["START"]) == set(result.variants["pos"])
    assert variants["MAX_FREQ"].max() == pytest.approx(
        100 * result.variants["frequency"].max(), 1e-3
    )


def test_the_vcf_keeps_every_record_and_no_other_family(exported):
    result, clinic = exported
    with pysam.VariantFile(clinic / "out/varsleuth.vcf.gz") as file:
        assert list(file.header.samples) == ["cat"]
        records = {record.pos: record for record in file}
    assert len(records) == result.summary["counts"]["records"]
    ranked = {pos for pos, record in records.items() if "VS_RANK" in record.info}
    assert ranked == set(result.variants["pos"])
    assert records[1804392].info["VS_RANK"] == (result.variants.filter(pos=1804392)["rank"][0],)
    assert records[1804392].samples["cat"]["GT"] == (0, 1)
    assert records[121496701].info["VS_RANK"] == (
        None,
        result.variants.filter(gene="FGFR2")["rank"][0],
    )


def test_the_phenopacket_is_valid_and_claims_no_diagnosis(exported, data):
    schema = pytest.importorskip("phenopackets")
    from google.protobuf.json_format import Parse

    path = exported[1] / "out/varsleuth.phenopacket.json"
    packet = Parse(path.read_text(), schema.Phenopacket())
    assert [feature.excluded for feature in packet.phenotypic_features] == [False] * 4 + [True]
    found = {}
    for interpretation in json.loads(path.read_text())["interpretations"]:
        assert interpretation["progressStatus"] == "IN_PROGRESS"
        call = interpretation["diagnosis"]["genomicInterpretations"][0]
        assert call["interpretationStatus"] == "CANDIDATE"
        variant = call["variantInterpretation"]["variationDescriptor"]
        found[variant["geneContext"]["valueId"]] = variant["allelicState"]["label"]
    assert found["HGNC:3690"] == "heterozygous"
    assert found["HGNC:2928"] == "hemizygous"


def test_the_exports_of_an_earlier_result_do_not_outlive_it(exported, tmp_path, data):
    varsleuth.export(exported[0], tmp_path, "Exomiser, phenopacket", data)
    varsleuth.export(exported[0], tmp_path, "phenopacket", data)
    assert [p.name for p in tmp_path.rglob("*") if p.is_file()] == ["varsleuth.phenopacket.json"]
