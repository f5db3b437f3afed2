import csv
import gzip

import polars as pl
import pytest

import varsleuth
from varsleuth.api.data import import_source
from varsleuth.errors import DataError
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.validity import dosage, gene_validity, link_validity

FGFR2 = 2263
G2P = (
    "g2p id,gene symbol,hgnc id,disease name,disease mim,disease MONDO,allelic requirement,"
    "confidence,variant consequence,molecular mechanism,phenotypes\n"
)
CLINGEN = (
    '"FILE CREATED: 2026-01-02","","","","",""\n'
    '"GENE SYMBOL","GENE ID (HGNC)","DISEASE LABEL","DISEASE ID (MONDO)","MOI","CLASSIFICATION"\n'
    '"+++","+++","+++","+++","+++","+++"\n'
)
MONDO = (
    "# curie_map:\nsubject_id\tpredicate_id\tobject_id\n"
    "MONDO:1\tskos:exactMatch\tOMIM:101600\nMONDO:1\tskos:exactMatch\tOrphanet:93258\n"
    "MONDO:1\tskos:broadMatch\tOMIM:101200\n"
)


def install(pack, **texts):
    for source, text in texts.items():
        (pack / source).write_text(text)
        import_source(source, [pack / source], pack)
    return varsleuth.open_data(pack)


def links_of(data):
    links = data.view(Diseases).links.hstack(link_validity(data)).filter(gene_id=FGFR2)
    return {row[0]: row[1:] for row in links.select("disease", "validity", "mechanism").rows()}


def test_nothing_installed_is_no_evidence(data):
    assert gene_validity(data).is_empty()
    assert dosage(data).is_empty()
    assert set(links_of(data).values()) == {(None, None)}


def test_a_curation_reaches_its_disease_under_every_id_and_no_other(tmp_path):
    data = install(
        tmp_path,
        mondo=MONDO,
        clingen=CLINGEN + '"OLD","HGNC:3689","Pfeiffer","MONDO:1","AD","Definitive"\n',
        g2p=G2P + "1,FGFR2,3689,Pfeiffer,101600.0,,monoallelic_autosomal,limited,"
        "altered gene product structure,gain of function,HP:0001363; HP:0011304\n",
    )
    links = links_of(data)
    assert links["OMIM:101600"] == links["ORPHA:93258"] == ("definitive", "gain_of_function")
    assert links["OMIM:101200"] == (None, None)
    assert gene_validity(data).filter(source="g2p")["terms"].to_list() == [
        ["HP:0001363", "HP:0011304"]
    ]
    assert data.require("clingen").manifest.version == "2026-01-02"


@pytest.mark.parametrize(
    ("confidence", "mechanism", "lent"),
    [
        ("strong", "loss of function", ("strong", "loss_of_function")),
        ("strong", "gain of function", ("strong", None)),
        ("strong", "undetermined non-loss-of-function", ("strong", None)),
        ("refuted", "loss of function", (None, None)),
    ],
)
def test_a_curation_without_an_id_never_counts_against_a_disease(
    tmp_path, confidence, mechanism, lent
):
    row = f"1,FGFR2,3689,Something,,,monoallelic_autosomal,{confidence},,{mechanism},\n"
    assert links_of(install(tmp_path, g2p=G2P + row))["OMIM:101600"] == lent


def test_the_wrong_file_is_refused(tmp_path):
    with pytest.raises(DataError, match="header of a Gene2Phenotype panel"):
        install(tmp_path, g2p=CLINGEN)
    with pytest.raises(DataError, match="truncated"):
        install(tmp_path, orphanet="<JDBOR><DisorderList>")


def rows_of(path, skip=0):
    lines = gzip.decompress(path.read_bytes()).decode(errors="replace").splitlines()[skip:]
    return list(csv.DictReader(lines, delimiter="\t" if ".tsv" in path.name else ","))


def test_the_native_clingen_files_read_back(shared, tmp_path):
    validity = shared / "phenotype/validity/clingen_gene_validity.csv.gz"
    curation = shared / "phenotype/validity/ClinGen_gene_curation_list_GRCh38.tsv.gz"
    import_source("clingen", [validity], tmp_path)
    import_source("dosage", [curation], tmp_path)
    data = varsleuth.open_data(tmp_path)
    grades = {
        (row["DISEASE ID (MONDO)"], row["CLASSIFICATION"].split()[0].lower().replace("no", "none"))
        for row in rows_of(validity, 4)[1:]
    }
    assert set(gene_validity(data).select("disease", "validity").rows()) == grades
    scores = {
        (
            int(row["Gene ID"]),
            *(
                int(s) if s.isdigit() else None
                for s in (row["Haploinsufficiency Score"], row["Triplosensitivity Score"])
            ),
        )
        for row in rows_of(curation, 5)
    }
    assert set(dosage(data).rows()) == scores


@pytest.mark.parametrize("name", ["DDG2P.csv", "G2P_gain_of_function.2025.tsv", "EyeG2P.2021.csv"])
def test_each_native_layout_of_g2p_reads_back(shared, tmp_path, name):
    path = shared / f"phenotype/validity/{name}.gz"
    import_source("g2p", [path], tmp_path)
    table = gene_validity(varsleuth.open_data(tmp_path))
    wanted = {
        (row["disease name"], term.strip())
        for row in rows_of(path)
        for term in row["phenotypes"].split(";")
        if "HP:" in term
    }
    assert set(table.select("disease_name", "terms").explode("terms").drop_nulls().rows()) == wanted
    assert (
        table.select(pl.col("mode", "validity", "mechanism").is_null().mean())
        .max_horizontal()
        .item()
        < 0.15
    )


def test_orphanets_native_xml_reads_back(shared, tmp_path):
    path = shared / "phenotype/format_samples/orphanet_en_product6.sample.xml.gz"
    import_source("orphanet", [path], tmp_path)
    table = gene_validity(varsleuth.open_data(tmp_path))
    assert len(table) == gzip.decompress(path.read_bytes()).count(b"<DisorderGeneAssociation>")
    assert table.select("gene_id", "disease", "validity").row(0) == (
        374654,
        "ORPHA:166024",
        "causal",
    )
