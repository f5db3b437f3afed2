import gzip

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import varsleuth
from varsleuth.errors import DataError, InputError
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.importers.animals import import_mouse, import_zebrafish
from varsleuth.reference.importers.mappings import import_mappings
from varsleuth.reference.importers.string import import_string
from varsleuth.reference.models import AnimalModels
from varsleuth.reference.network import Network
from varsleuth.reference.ontology import Ontology
from varsleuth.reference.sparse import closure

OLD_LINKS = {
    "genes_to_phenotype": "ncbi_gene_id\tgene_symbol\thpo_id\thpo_name\tfrequency\tdisease_id\n"
    "1409\tCRYAA\tHP:0000202\tx\t-\tOMIM:1\n1409\tCRYAA\tHP:0000203\tx\t-\tOMIM:1\n",
    "phenotype_to_genes of 2020": "#Format: HPO-id<tab>HPO label<tab>entrez-gene-id<tab>"
    "entrez-gene-symbol<tab>Additional Info<tab>G-D source<tab>disease-ID for link\n"
    "HP:0000202\tx\t1409\tCRYAA\t-\tmim2gene\tOMIM:1\n",
}


def phenotypes(data, animal):
    models = AnimalModels(data, animal)
    genes = models.table["gene_id"].gather(models.described.rows)
    return set(zip(genes, models.ontology.ids(models.described.values), strict=True))


def rows(path):
    with gzip.open(path, "rt") as lines:
        return [line.rstrip("\r\n").split("\t") for line in lines if line.strip()]


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), min_size=1))
def test_closure_is_reachability(edges):
    step = np.eye(8)
    step[tuple(zip(*edges, strict=True))] = 1
    expected = [np.flatnonzero(row).tolist() for row in np.linalg.matrix_power(step, 8)]
    found = closure(*zip(*edges, strict=True), 8)
    assert [found[node].tolist() for node in range(8)] == expected


def test_ontology(toy):
    hpo = toy.view(Ontology)
    assert hpo.version == "2030-01-02"
    assert hpo.ancestors("HP:0000301") == {f"HP:{n:07}" for n in (1, 118, 300, 301, 400)}
    old = [hpo.current(f"HP:{n:07}") for n in (902, 900, 999)]
    assert old == ["HP:0000202", "HP:0000203", None]
    assert hpo.phenotypes(["HP:0000006", "HP:0000902", "HP:0000202", "x"]) == ("HP:0000202",)
    assert hpo.by_name(" CLOUDY-lens") == ["HP:0000201"]
    assert hpo.by_name("haze") == hpo.by_name("obsolete Old") == hpo.suggest("zz") == []
    assert hpo.suggest("colobomma") == ["HP:0000203"]


def test_annotations_pool_reports_and_keep_absence_apart(toy):
    diseases = toy.view(Diseases)
    assert diseases.terms_of("OMIM:1") == ["HP:0000202", "HP:0000203"]
    assert diseases.terms_of("OMIM:2") == ["HP:0000301", "HP:0000401"]
    own = diseases.annotations.filter(disease_index=diseases.index("OMIM:1"))
    assert own["frequency"].drop_nulls().to_list() == pytest.approx([0.9, 0.17, 0])
    with pytest.raises(InputError, match="no disease OMIM:9"):
        diseases.terms_of("OMIM:9")


def test_a_disease_with_no_stated_mode_takes_its_genes(toy):
    modes = toy.view(Diseases).links.select("disease", "dominant", "recessive", "mode_stated")
    assert modes.rows() == [
        ("OMIM:1", True, False, True),
        ("OMIM:2", False, True, True),
        ("ORPHA:3", False, True, False),
        ("ORPHA:4", False, False, False),
    ]


def test_dense_and_pairwise_cosines_agree(toy, install, monkeypatch):
    monkeypatch.setattr("varsleuth.reference.importers.disease_index._DENSE_FROM", 2)
    mixed, pairwise = (each.require("hpo").array("similarity") for each in (install("hpo"), toy))
    assert mixed.any()
    assert np.sort(mixed).tolist() == np.sort(pairwise).tolist()


def test_two_descriptions_of_pfeiffer_syndrome_are_neighbours(data):
    diseases = data.view(Diseases)
    nearest = diseases.source.array("neighbours")[diseases.index("OMIM:101600")]
    assert "ORPHA:93258" in diseases.table["disease"].gather(nearest)
    assert diseases.index("OMIM:101600") not in nearest


@pytest.mark.parametrize("layout", OLD_LINKS)
def test_older_layouts(install, layout):
    def edit(name, text):
        return OLD_LINKS[layout] if "genes" in name else text.replace("database_id", "#DatabaseID")

    links = install("hpo", edit).view(Diseases).links
    assert links.select("gene_id", "symbol", "disease").rows() == [(1409, "CRYAA", "OMIM:1")]


@pytest.mark.parametrize("source", ["hpo", "mouse", "zebrafish", "mappings", "string"])
def test_compressed_windows_files_read_the_same(toy, install, source):
    def edit(name, text):
        return gzip.compress((text + "\n").replace("\n", "\r\n").encode("utf-8-sig"))

    saved = install(source, edit).require(source).manifest
    assert saved.checksums == toy.require(source).manifest.checksums


@pytest.mark.parametrize(
    ("source", "file", "edit", "message"),
    [
        ("hpo", "phenotype.hpoa", lambda text: None, "also needs phenotype.hpoa"),
        ("hpo", "hp.obo", lambda text: "<html>", "none of the files"),
        ("hpo", "hp.obo", lambda text: "", "none of the files"),
        ("hpo", "hp.obo", lambda text: text.replace("HP:", "MP:"), "not the HP ontology"),
        ("hpo", "hp.obo", lambda text: gzip.compress(text.encode())[:-20], "Download it again"),
        ("hpo", "genes_to_disease.txt", lambda text: text.split("\n")[0], "must each have rows"),
        ("mouse", "HMD.rpt", lambda text: text.replace("MGI:", "MGI:5"), "human ortholog"),
        ("string", "info.txt", lambda text: None, "together"),
        ("string", "info.txt", lambda text: text.replace("9606", "10090"), "taxon 9606"),
    ],
)
def test_bad_files_install_nothing(install, tmp_path, source, file, edit, message):
    with pytest.raises(DataError, match=message):
        install(source, lambda name, text: edit(text) if name == file else text)
    assert not list(tmp_path.glob("pack/*.tar"))


def test_animal_models_are_of_one_gene(toy):
    assert phenotypes(toy, "mouse") == {(1, "MP:0000022"), (2, "MP:0000030"), (9, "MP:0000040")}
    assert phenotypes(toy, "zebrafish") == {(10, "ZP:0000002")}
    assert toy.view(Ontology, "zebrafish").ancestors("ZP:0000002") == {"ZP:0000001", "ZP:0000002"}


def test_mappings_say_what_the_animal_term_is_to_the_human_one(toy):
    assert toy.require("mappings").table("pairs").drop("confidence").rows() == [
        ("HP:0000200", "MP:0000020", "broader"),
        ("HP:0000201", "MP:0000021", "equal"),
        ("HP:0000203", "ZP:0000001", "equal"),
        ("HP:0000300", "MP:0000030", "narrower"),
        ("HP:0000401", "MP:0000040", "equal"),
    ]


def test_string_keeps_confident_edges_between_known_genes(toy):
    network = toy.view(Network)
    assert network.edges.rows() == [(13, 14, 700), (13, 1409, 900), (14, 13, 700), (1409, 13, 900)]
    walk = network.walks.filter(seed=1409)["proximity"].to_list()
    assert walk == pytest.approx([0.7 * 0.3, 0.7 * 0.3 * 0.3 * 700 / 1600])


def test_real_mouse_reports_read_back(shared, tmp_path):
    folder = shared / "phenotype" / "mouse"
    sample = shared / "phenotype/format_samples/MGI_GenePheno.sample.rpt"
    orthologs, impc = folder / "HMD_HumanPhenotype.rpt.gz", folder / "impc_dr19.1_gene_mp.tsv.gz"
    import_mouse([folder / "mp.obo.gz", orthologs, impc, sample], tmp_path)
    data = varsleuth.open_data(tmp_path)
    human = {}
    for _, gene, _, marker, *_ in rows(orthologs):
        human.setdefault(marker.strip(), []).append(int(gene))
    stated = [(row[2], row[4]) for row in rows(impc)]
    stated += [(row[6], row[4]) for row in (r.split("\t") for r in sample.read_text().split("\n"))]
    current = data.view(Ontology, "mouse").current
    expected = {(g, current(t)) for m, t in stated for g in human.get(m, []) if current(t)}
    assert len(expected) > 30_000
    assert phenotypes(data, "mouse") == expected


def test_real_zebrafish_files_read_back(shared, tmp_path):
    orthologs, fish, ids = paths = sorted((shared / "phenotype" / "zebrafish").iterdir())
    import_zebrafish(paths, tmp_path)
    human, term = {}, {key: name for name, key in rows(ids)}
    for row in rows(orthologs)[1:]:
        human.setdefault(row[0], set()).update([int(row[6])] if row[6] else [])
    keyed = [(r[2], "-".join(r[i] or "0" for i in (3, 5, 7, 9, 12, 14, 16))) for r in rows(fish)]
    expected = {(g, term[key]) for m, key in keyed if key in term for g in human.get(m, ())}
    assert len(expected) > 30_000
    assert phenotypes(varsleuth.open_data(tmp_path), "zebrafish") == expected


def test_real_mappings_and_network_read_back(shared, tmp_path):
    edges = shared / "phenotype/network/string_v12_no_textmining_700.tsv.gz"
    import_string([edges], tmp_path)
    import_mappings(list((shared / "phenotype" / "mappings").iterdir()), tmp_path)
    data = varsleuth.open_data(tmp_path)
    stated = {(*sorted(map(int, row[2:4])), int(row[4])) for row in rows(edges)[1:]}
    assert (
        set(data.view(Network).edges.filter(pl.col("gene_id") < pl.col("partner")).rows()) == stated
    )
    pairs = set(data.require("mappings").table("pairs", ["human", "animal"]).rows())
    curated = rows(shared / "phenotype/mappings/mp_hp_mgi_all.sssom.tsv.gz")
    assert {(r[0], r[4]) for r in curated if r[0][:3] == "HP:" and r[4][:3] == "MP:"} < pairs
