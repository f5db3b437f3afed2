import gzip
import io
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import varsleuth
from tests.builders import record, vcf_text
from varsleuth.api.demo import TERMS
from varsleuth.pathogenicity.amazonforest import PREDICTORS
from varsleuth.web import clinvar_tables
from varsleuth.web.app import create_app

PHENOTYPE = {"hpo": list(TERMS)}


def upload(client, content, name="patient.vcf", **fields):
    answer = client.post("/api/cases", files={"vcf": (name, content)}, data=fields)
    return f"/api/cases/{answer.json()['id']}"


def table(answer):
    return pl.read_csv(io.BytesIO(answer.content), separator="\t", infer_schema=False)


def test_a_case_is_ranked_as_the_library_ranks_it_and_again_without_its_file(
    client, demo_vcf, packed
):
    case = upload(client, gzip.compress(demo_vcf.read_bytes()), "patient.vcf.gz")
    assert client.get(f"{case}/files/genes.tsv").status_code == 409
    for phenotype in (PHENOTYPE, {"hpo": ["Seizure"], "excluded": ["Macrocephaly"]}):
        genes = client.put(f"{case}/ranking", json=phenotype).json()["genes"]
        assert genes == varsleuth.rank(demo_vcf, **phenotype, data=packed).summary["genes"]
        assert not list(client.app.state.cases.folder.iterdir())
    assert table(client.get(f"{case}/files/genes.tsv"))["gene"][0] == genes[0]["gene"]
    assert client.get(f"{case}/files/result.json").json()["inputs"]["vcf"] == ["patient.vcf.gz"]
    assert "FGFR2 is not ranked" in client.get(f"{case}/explain?q=fgfr2").json()["text"]
    assert client.get(case).json()["excluded"][0]["label"] == "Macrocephaly"


def test_uploads_at_once_do_not_mix_and_a_broken_one_fails_alone(client):
    sites = {"FGFR3": ("4", 1804392, "G", "A"), "CFTR": ("7", 117587778, "G", "T")}
    files = [vcf_text([record(*site, "1/1")], (gene,)).encode() for gene, site in sites.items()]

    def ranked(content):
        return client.put(f"{upload(client, content)}/ranking", json=PHENOTYPE).json()

    with ThreadPoolExecutor(5) as pool:
        broken, *others = pool.map(ranked, [gzip.compress(files[0])[:-20], *files * 2])
    assert broken["detail"].startswith("patient.vcf")
    assert [answer["genes"][0]["gene"] for answer in others] == [*sites] * 2


def test_several_samples_need_a_name_or_a_pedigree(client):
    vcf = vcf_text([record("4", 1804392, "G", "A", "0/0", "0/1")], ("mum", "kid")).encode()
    refused = client.put(f"{upload(client, vcf)}/ranking", json=PHENOTYPE)
    assert "Name the patient with the field 'sample'" in refused.json()["detail"]
    files = {"vcf": vcf, "ped": b"f kid 0 mum 1 2\nf mum 0 0 2 1\n"}
    with_ped = "/api/cases/" + client.post("/api/cases", files=files).json()["id"]
    for case in (upload(client, vcf, sample="kid"), with_ped):
        assert client.put(f"{case}/ranking", json=PHENOTYPE).is_success
        assert client.get(case).json()["sample"] == "kid"


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("seiz", "Seizure"),
        ("DELAY glob dev", "Global developmental delay"),
        ("deafness", "Hearing impairment"),
        ("microcefaly", "Microcephaly"),
        ("hp_1250", "Seizure"),
    ],
)
def test_terms_are_found_as_people_type_them(client, typed, first):
    assert client.get("/api/terms", params={"q": typed}).json()[0]["label"] == first


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(max_size=30) | st.sampled_from(["(", "[a", "\\", " ", "HP:0", "rs0", "1:1 A>A"]))
def test_any_text_gets_an_answer_or_a_message(client, text):
    assert client.get("/api/terms", params={"q": text}).status_code == 200
    assert client.get("/api/variant", params={"q": text}).status_code in (200, 400)
    filters = dict.fromkeys(["gene", "disease", "consequence"], text)
    assert client.get("/api/clinvar", params=filters).status_code == 200


@pytest.mark.parametrize("name", ["chr4:1,804,392 G>A", "rs101", "NM_000142.5:c.1138G>A"])
def test_a_variant_is_found_by_any_name(client, name):
    [row] = client.get("/api/variant", params={"q": name}).json()
    assert (row["gene"], row["hgvs_p"], row["clinvar"]) == ("FGFR3", "p.Gly380Arg", "pathogenic")


def test_a_look_up_never_opens_a_file(client, demo_vcf):
    assert client.get("/api/variant", params={"q": str(demo_vcf)}).status_code == 400


def test_calls_get_the_forests_answer(client):
    calls = {predictor.column: predictor.letters[0] for predictor in PREDICTORS}
    expected = varsleuth.score_calls({name: [letter] for name, letter in calls.items()}).item()
    answer = client.post("/api/calls", json=calls).json()
    assert answer == {"probability": expected, "verdict": "benign"}
    assert "unknown call" in client.post("/api/calls", json=calls | {"SIFT": "X"}).json()["detail"]


@pytest.mark.parametrize(
    ("filters", "genes"),
    [
        ("chrom=chr7", ["CFTR"]),
        ("gene=fancd1", ["BRCA2"]),
        ("gene=BRCA", []),
        ("significance=benign", []),
        ("significance=likely_benign", ["BRCA2"]),
        ("disease=alzheimer disease&view=reclassified", ["APP"]),
        ("view=reclassified&consequence=stop gained&chrom=19", ["LDLR"]),
        ("view=high&gene=BRCA1", ["BRCA1"]),
        ("view=high&gene=APP", []),
        ("offset=1&limit=2", ["CFTR", "BRCA2"]),
    ],
)
def test_clinvar_is_filtered(client, monkeypatch, filters, genes):
    monkeypatch.setattr(clinvar_tables, "_PATIENCE_SECONDS", 60)
    assert [row["gene"] for row in client.get(f"/api/clinvar?{filters}").json()["rows"]] == genes


def test_a_slow_scoring_is_waited_for_by_the_page(client, monkeypatch):
    monkeypatch.setattr(clinvar_tables, "_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(clinvar_tables, "_start_scoring", lambda *_: clinvar_tables.Future())
    assert client.get("/api/clinvar?view=high").status_code == 503
    assert client.get("/clinvar?view=high").headers["refresh"] == "1"


def test_others_text_stays_text_in_pages_and_exports(client):
    assert "<b>bold" not in client.get("/clinvar").text
    assert "<b>bold" not in client.get("/variant", params={"q": '"><b>bold'}).text
    exported = table(client.get("/api/clinvar.tsv?limit=1"))
    assert len(exported) == 7
    assert exported.filter(gene="CFTR")["diseases"].item() == "'=2+<b>bold</b>"


def test_a_page_names_the_command_that_installs_its_data(data):
    with TestClient(create_app(data, "t"), "http://localhost") as bare:
        for path in ("/clinvar?view=high", "/variant?q=rs101", "/api/clinvar?view=release"):
            answer = bare.get(f"{path}&token=t")
            assert answer.is_client_error
            assert "varsleuth data fetch clinvar" in answer.text


def test_the_api_is_described_without_pages_from_another_host(client):
    described = client.get("/openapi.json").json()
    assert {"/api/cases", "/api/variant", "/api/clinvar", "/api/models"} <= set(described["paths"])
    assert described["paths"]["/api/cases"]["post"]["security"] == [{"HTTPBearer": []}]
    assert client.get("/docs").status_code == 404
