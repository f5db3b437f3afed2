import json

import pytest
from fastapi.testclient import TestClient

import varsleuth
from tests.builders import record, write_vcf
from tests.evidence import info_lines
from varsleuth.api.data import import_source
from varsleuth.api.demo import write_demo_vcf
from varsleuth.web.app import create_app

#: Site, class, gene and disease.
CLINVAR = [
    (("4", 1804392, "G", "A"), "Pathogenic", "FGFR3:2261", "Achondroplasia"),
    (("7", 117587778, "G", "T"), "Uncertain_significance", "CFTR:1080", "=2+<b>bold</b>"),
    (("13", 32394814, "C", "T"), "Likely_benign", "BRCA2:675", "Breast_cancer"),
    (("21", 26000066, "G", "A"), "Uncertain_significance", "APP:351", "Alzheimer_disease"),
    (("17", 43063874, "A", "C"), "Uncertain_significance", "BRCA1:672", "not_provided"),
    (("17", 7675088, "C", "T"), "Uncertain_significance", "TP53:7157", "not_provided"),
    (("19", 11120425, "C", "A"), "Uncertain_significance", "LDLR:3949", "not_provided"),
]


@pytest.fixture(scope="session")
def pack(tmp_path_factory):
    """A pack with a small ClinVar and Reactome."""
    folder = tmp_path_factory.mktemp("pack")
    info = "CLNSIG={};GENEINFO={};CLNDN={};RS={};CLNREVSTAT=criteria_provided,_single_submitter"
    records = [
        record(*site, id=number, info=info.format(*fields, number))
        for number, (site, *fields) in enumerate(CLINVAR, 101)
    ]
    meta = info_lines("CLNSIG", "GENEINFO", "CLNDN", "RS")
    import_source("clinvar", [write_vcf(folder / "c.vcf", records, (), meta=meta)], folder)
    (folder / "r.gmt").write_text("Transport\tR-HSA-1\tCFTR\tAPP\tBRCA1\tTP53\tLDLR\n")
    import_source("reactome", [folder / "r.gmt"], folder)
    return folder


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory):
    """A folder as `varsleuth train` leaves it."""
    folder = tmp_path_factory.mktemp("run")
    curves = {"roc": [[0, 0], [0.5, 0.75], [1, 1]], "calibration": [[0.1, 0.2, 5], [0.9, 0.8, 5]]}
    run = {
        "format": 1,
        "model": "mine",
        "created": "2026-01-01",
        "counts": {"benign": 1234},
        "evaluations": [{"name": "held out", "auc": 0.625, **curves}],
        "importance": {"charge": 1.0},
    }
    (folder / "mine.metrics.json").write_text(json.dumps(run))
    return folder


@pytest.fixture(scope="session")
def demo_vcf(tmp_path_factory, data):
    path = tmp_path_factory.mktemp("demo") / "patient.vcf"
    write_demo_vcf(path, data)
    return path


@pytest.fixture(scope="session")
def packed(pack):
    return varsleuth.open_data(pack)


@pytest.fixture
def client(packed):
    """A client that carries the token."""
    headers = {"Authorization": "Bearer secret"}
    with TestClient(create_app(packed, "secret"), "http://127.0.0.1:8765", headers=headers) as made:
        yield made
