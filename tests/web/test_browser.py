"""The pages in real Chromium, which is found on PATH or named by $VARSLEUTH_CHROMIUM."""

import os
import re
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.builders import record, write_vcf
from tests.web.serving import served

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
TYPED = {"rhizomel": "Rhizomelia", "macroceph": "Macrocephaly", "frontal boss": "Frontal bossing"}
PHONE, LAPTOP = {"width": 375, "height": 700}, {"width": 1366, "height": 800}

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if not (program := os.environ.get("VARSLEUTH_CHROMIUM") or shutil.which("chromium")):
        pytest.skip("needs chromium on PATH, or its path in VARSLEUTH_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture(scope="module")
def address(browser, tmp_path_factory, pack, run_folder):
    with served(tmp_path_factory.mktemp("tmp"), "--data", pack, "--runs", run_folder) as (_, url):
        yield url


@pytest.fixture
def page(browser, address):
    """The first page. The test fails if a script does, or if anything is asked of another host."""
    page, requests, faults = browser.new_page(viewport=LAPTOP), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("console", lambda said: faults.append(said.text) if "Policy" in said.text else None)
    page.goto(address)
    yield page
    page.close()
    assert not faults
    assert [url for url in requests if not url.startswith((address.split("?")[0], "file:"))] == []


def assert_usable(page):
    """Nothing serious for axe-core, and nothing wider than a phone."""
    violations = Axe().run(page).response["violations"]
    grave = [found for found in violations if found["impact"] in ("serious", "critical")]
    assert [(found["id"], found["nodes"][0]["html"]) for found in grave] == []
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.set_viewport_size(LAPTOP)


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).press("Enter")
    return started.value.path().read_text("utf-8")


def pick_terms(page):
    page.get_by_label("Add a term").focus()
    for typed, label in TYPED.items():
        page.keyboard.type(typed)
        page.keyboard.press("Enter")
        expect(page.locator("#terms")).to_contain_text(label)


def test_a_patient_from_upload_to_download_by_keyboard(page, demo_vcf, tmp_path):
    uploads = []
    page.on("request", lambda request: uploads.append(1) if request.method == "POST" else None)
    with page.expect_file_chooser() as chooser:
        page.get_by_label("Drop a VCF").press("Space")
    chooser.value.set_files(demo_vcf)
    pick_terms(page)
    expect(page.locator(".matches").first).to_contain_text("Frontal bossing")
    expect(page.locator(".shortlist a").first).to_have_text("FGFR3")

    expect(page.locator(".matches").first).to_contain_text("Macrocephaly matched")
    page.get_by_label("Macrocephaly is absent").press("Space")
    expect(page.locator(".matches").first).not_to_contain_text("Macrocephaly matched")
    assert len(uploads) == 1
    page.get_by_label("Why is a gene").fill("FGFR2")
    page.keyboard.press("Enter")
    expect(page.locator("#answer")).to_contain_text("FGFR2 is not ranked")
    page.get_by_label("Add a term").press_sequentially("seiz")
    expect(page.get_by_role("listbox")).to_contain_text("Seizure")
    assert_usable(page)
    assert "\tFGFR3\t" in download(page, "variants.tsv")
    (tmp_path / "report.html").write_text(download(page, "report.html"), "utf-8")

    page.reload()
    page.get_by_role("button", name="demo · patient.vcf", exact=True).press("Enter")
    expect(page.get_by_label("Macrocephaly is absent")).to_be_checked()
    page.get_by_role("button", name="Delete demo · patient.vcf").press("Enter")
    expect(page.locator(".verdict")).to_have_count(0)

    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".masthead")).to_contain_text("Absent: Macrocephaly")
    ranks = page.locator("#genes tbody tr:visible td:first-child")
    before = ranks.all_inner_texts()
    for _ in range(2):
        page.locator("#genes").get_by_role("button", name="Rank").press("Enter")
    assert ranks.all_inner_texts() == before[::-1] != before
    page.get_by_label("Filter").fill("fgfr3")
    expect(page.locator("#alleles tbody tr:visible")).to_have_count(1)
    assert_usable(page)


def test_a_family_is_mended_by_a_pedigree_and_the_next_patient_starts_clean(page, tmp_path):
    kid = "<img/src=x>"
    calls = [record("4", 1804392, "G", "A", "0/1:20,20", "0/0:40,0", "0/0:40,0")]
    (tmp_path / "a.ped").write_text(f"f {kid} dad mum 1 2\nf dad 0 0 1 1\nf mum 0 0 2 1\n")
    pick_terms(page)
    page.set_input_files("#chooser", write_vcf(tmp_path / "a.vcf", calls, (kid, "dad", "mum")))
    expect(page.get_by_role("alert")).to_contain_text(f"a.vcf has 3 samples: {kid!r}")
    page.set_input_files("#chooser", tmp_path / "a.ped")
    expect(page.locator(".family")).to_contain_text(kid)
    expect(page.locator("img")).to_have_count(0)
    assert_usable(page)

    page.set_input_files("#chooser", write_vcf(tmp_path / "b.vcf", [calls[0].rsplit("\t", 2)[0]]))
    expect(page.locator("#status")).to_contain_text("patient is read")
    expect(page.locator("#chosen li")).to_have_text(["b.vcf"])
    expect(page.locator("#terms li")).to_have_count(0)
    page.get_by_role("button", name="Try a synthetic patient").click()
    expect(page.locator(".shortlist a").first).to_have_text("FGFR3")


def test_the_variant_clinvar_and_models_pages(page):
    page.get_by_role("link", name="Variant").click()
    page.get_by_label("Position, rsID or HGVS").fill("rs101")
    page.keyboard.press("Enter")
    expect(page.locator(".answer")).to_contain_text("FGFR3 p.Gly380Arg")
    assert_usable(page)
    for select, letter in zip(page.locator(".calls select").all(), "DDHDDDDD", strict=True):
        select.select_option(letter)
    page.get_by_role("button", name="Predict").click()
    expect(page.get_by_role("status")).to_contain_text("Predicted pathogenic")

    page.get_by_role("navigation").get_by_role("link", name="ClinVar").click()
    page.get_by_label("Chromosome").select_option("4")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator("tbody tr")).to_have_text([re.compile("FGFR3")])
    assert len(download(page, "Export").splitlines()) == 2
    assert_usable(page)
    tabs = {"Reclassified": "APP", "High probability": "p.Trp1718Gly", "Their genes": "BRCA1"}
    for tab, text in (tabs | {"Counts": "uncertain", "Their pathways": "Transport"}).items():
        page.get_by_role("link", name=tab).click()
        expect(page.get_by_role("region", name=tab)).to_contain_text(text)

    page.get_by_role("link", name="Models").click()
    shipped = page.locator("polyline").count()
    mine = page.get_by_label("Compare with").get_by_role("option", name="mine")
    page.get_by_label("Compare with").select_option(mine.get_attribute("value"))
    page.get_by_role("button", name="Show").click()
    expect(page.locator(".run").nth(1)).to_contain_text(re.compile(r"0\.625[^$]*1,234[^$]*charge"))
    assert page.locator("polyline").count() == shipped + 2 > 2
    expect(page.get_by_role("region", name="Data in use")).to_contain_text("clinvar.GRCh38")
    assert_usable(page)
