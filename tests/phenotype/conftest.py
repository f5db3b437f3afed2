"""A toy release of every phenotype source, in the providers' own layouts."""

import pytest

import varsleuth
from varsleuth.reference.importers.animals import import_mouse, import_zebrafish
from varsleuth.reference.importers.hpo import import_hpo
from varsleuth.reference.importers.mappings import import_mappings
from varsleuth.reference.importers.string import import_string


def _obo(prefix, terms, extra=""):
    stanzas = "".join(
        f"[Term]\nid: {prefix}:{number:07}\nname: {name}\n"
        + "".join(f'is_a: {prefix}:{parent:07} {{xref="x"}} ! parent\n' for parent in parents)
        + "".join(f"{line}\n" for line in lines)
        + "\n"
        for number, name, parents, *lines in terms
    )
    return f"format-version: 1.2\ndata-version: releases/2030-01-02\n\n{stanzas}{extra}"


def _table(*rows, separator="\t"):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def _annotation(disease, term, frequency="", qualifier=""):
    fields = qualifier, f"HP:{term:07}", "PMID:7", "PCS", "", frequency, "", "", "P", "x"
    return disease, f"Name of {disease}", *fields


def _fish(gene, part, quality):
    fields = [1, "symbol", gene, "", "", "", "", part, "part", quality, "quality", "abnormal"]
    return *fields, *[""] * 6, f"fish of {gene}"


HPO_TERMS = [
    (1, "All", []),
    (5, "Mode of inheritance", [1]),
    (6, "Autosomal dominant inheritance", [5]),
    (7, "Autosomal recessive inheritance", [5]),
    (118, "Phenotypic abnormality", [1]),
    (200, "Abnormal eye", [118]),
    (201, "Cataract", [200], 'synonym: "Cloudy lens" EXACT []', 'synonym: "Haze" BROAD []'),
    (202, "Nuclear cataract", [201], "alt_id: HP:0000902"),
    (203, "Coloboma", [200]),
    (300, "Abnormal heart", [118]),
    (301, "Cardiomyopathy", [300, 400]),
    (400, "Abnormal muscle", [118]),
    (401, "Myopathy", [400]),
    (900, "obsolete Old", [], "is_obsolete: true", "replaced_by: HP:0000901"),
    (901, "obsolete Less old", [], "is_obsolete: true", "replaced_by: HP:0000203"),
]
MP_TERMS = [
    (1, "mammalian phenotype", []),
    (20, "eye phenotype", [1]),
    (21, "cataract", [20]),
    (22, "total cataract", [21]),
    (30, "heart phenotype", [1]),
    (40, "tail phenotype", [1]),
]
HPOA_HEADER = "database_id disease_name qualifier hpo_id reference evidence onset frequency sex"
FILES = {
    "hpo": {
        "hp.obo": _obo("HP", HPO_TERMS, "[Typedef]\nid: part_of\nname: part of\n"),
        "phenotype.hpoa": "#version: 2030-01-02\n"
        + _table(
            HPOA_HEADER.split(),
            _annotation("OMIM:1", 902, "3/4"),
            _annotation("OMIM:1", 202, "6/6"),
            _annotation("OMIM:1", 203, "HP:0040283"),
            _annotation("OMIM:1", 401, "0/5"),
            _annotation("OMIM:1", 6),
            _annotation("OMIM:2", 301, "100%"),
            _annotation("OMIM:2", 401, "HP:0040281"),
            _annotation("OMIM:2", 201, qualifier="NOT"),
            _annotation("OMIM:2", 7),
            _annotation("ORPHA:3", 401),
            *(_annotation(f"DECIPHER:{number}", 400) for number in range(20)),
        ),
        "genes_to_disease.txt": _table(
            ("ncbi_gene_id", "gene_symbol", "association_type", "disease_id", "source"),
            ("NCBIGene:1409", "CRYAA", "MENDELIAN", "OMIM:1", "x"),
            ("NCBIGene:1674", "DES", "MENDELIAN", "OMIM:2", "x"),
            ("NCBIGene:1674", "DES", "UNKNOWN", "ORPHA:3", "x"),
            ("NCBIGene:7157", "TP53", "UNKNOWN", "ORPHA:4", "x"),
        ),
    },
    "mouse": {
        "mp.obo": _obo("MP", MP_TERMS),
        "HMD.rpt": _table(
            *(
                (s, i, s.title(), f"MGI:{i}", "", "")
                for s, i in (("A1BG", 1), ("A2M", 2), ("NAT1", 9))
            )
        ),
        "GenePheno.rpt": _table(("a/a", "a", "MGI:77", "B6", "MP:0000022", 5, "MGI:1", "MGI:8")),
        "PhenoGenoMP.rpt": _table(
            ("b/b", "b", "B6", "MP:0000030", 5, "MGI:2", "MGI:8"),
            ("a/a,b/b", "a|b", "B6", "MP:0000040", 5, "MGI:1|MGI:2", "MGI:8"),
        ),
        "impc.csv": "marker_accession_id,name,zygosity,mp_term_id\n"
        'MGI:9,"a, b",homozygote,MP:0000040\nMGI:9,c,homozygote,\n',
    },
    "zebrafish": {
        "fish.txt": _table(
            _fish("ZDB-GENE-1", "ZFA:1", "PATO:7"), _fish("ZDB-GENE-1", "ZFA:9", "PATO:7")
        ),
        "ids.tsv": "iri\tid\nZP:0000001\t0-0-ZFA:1-PATO:0000001-0-0-0\n"
        "ZP:0000002\t0-0-ZFA:1-PATO:7-0-0-0\n",
        "orthos.txt": _table(
            ("ZDB-GENE-1", "a", "a", "NAT2", "a", 612182, 10, 7646, "AA", "ZDB-PUB")
        ),
    },
    "mappings": {
        "mgi.sssom.tsv": "# curie_map:\n"
        + _table(
            ("object_id", "predicate_id", "subject_id", "confidence"),
            ("HP:0000201", "skos:exactMatch", "MP:0000021", 1),
            ("HP:0000300", "skos:broadMatch", "MP:0000030", ""),
            ("HP:0000401", "skos:exactMatch", "MP:0000040", 0.2),
        ),
        "upheno.sssom.tsv": _table(
            ("subject_id", "predicate_id", "object_id"),
            *(
                ("UPHENO:1", "semapv:crossSpeciesExactMatch", t)
                for t in ("HP:0000203", "ZP:0000001")
            ),
        ),
        "best.tsv": _table(("HP:0000200", "eye", "MP:0000020", "eye", 0.7, 1)),
    },
    "string": {
        "links.txt": _table(
            ("protein1", "protein2", "combined_score"),
            ("9606.A", "9606.B", 900),
            ("9606.B", "9606.A", 900),
            ("9606.B", "9606.C", 700),
            ("9606.A", "9606.C", 699),
            ("9606.A", "9606.D", 999),
            separator=" ",
        ),
        "info.txt": _table(
            ("#string_protein_id", "preferred_name", "protein_size", "annotation"),
            *(
                (f"9606.{letter}", symbol, 1, "text")
                for letter, symbol in zip("ABCD", ("CRYAA", "AADAC", "AAMP", "ENSP0"), strict=True)
            ),
        ),
    },
}
IMPORTERS = {
    "hpo": import_hpo,
    "mouse": import_mouse,
    "zebrafish": import_zebrafish,
    "mappings": import_mappings,
    "string": import_string,
}


def _install(folder, source, edit=lambda name, text: text):
    paths = []
    for name, text in FILES[source].items():
        if (content := edit(name, text)) is not None:
            paths.append(folder / name)
            paths[-1].write_bytes(content if isinstance(content, bytes) else content.encode())
    IMPORTERS[source](paths[::-1], folder / "pack")
    return varsleuth.open_data(folder / "pack")


@pytest.fixture
def install(tmp_path):
    """Import one toy source, after `edit(name, text)` of each file; None leaves a file out."""
    return lambda *args: _install(tmp_path, *args)


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """All the toy sources."""
    folder = tmp_path_factory.mktemp("toy")
    return [_install(folder, source) for source in FILES][-1]
