import json
import os
import stat

import polars as pl
import pytest

import varsleuth
from tests.cohort.clinic import HPO, SAMPLES, contents, write_manifest
from varsleuth.api import cohort_tasks
from varsleuth.cohort import joint
from varsleuth.cohort.folder import claimed
from varsleuth.errors import InputError
from varsleuth.inputs.vcf import scans, stream
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.reference.pack import Manifest, write_source

pytestmark = pytest.mark.usefixtures("in_process")


def joint_manifest(clinic):
    rows = [(name, "joint.vcf", HPO, "families.ped") for name in SAMPLES]
    return write_manifest(clinic, *rows, columns="id vcf hpo ped")


def test_a_joint_vcf_is_read_once_and_gives_what_single_runs_do(clinic, data, monkeypatch):
    reads, parse = [], Vcf.parsed_batches
    with monkeypatch.context() as patch:
        patch.setattr(Vcf, "parsed_batches", lambda *args: reads.append(1) or parse(*args))
        patch.setattr(stream, "CHUNK_BYTES", 4096)
        patch.setattr(scans, "BATCH_RECORDS", 10)
        patch.setattr(joint, "_PART_ROWS", 10)
        cohort = varsleuth.rank_cohort(joint_manifest(clinic), clinic / "out", data=data)
    assert len(reads) == 1
    assert not cohort.failed
    for name in ("bob", "dan"):
        single = varsleuth.rank(
            clinic / "joint.vcf", HPO, sample=name, ped=clinic / "families.ped", data=data
        )
        varsleuth.write_result(single, clinic / name, data)
        assert contents(clinic / "out" / name) == contents(clinic / name)

    causal = cohort.candidates.filter(gene="FGFR3", pos=1804392)
    assert causal["id"].to_list() == ["ann", "bob", "cat"]
    assert causal["other_families_with_allele"].to_list() == [1, 1, 1], "siblings count once"
    best = cohort.recurrent_genes.row(0, named=True)
    assert (best["gene"], best["families"], best["cases"]) == ("FGFR3", 2, ["ann", "bob", "cat"])


def test_one_sample_name_in_two_files_is_two_families(clinic, data):
    (clinic / "copy.vcf").write_text((clinic / "demo.vcf").read_text())
    manifest = write_manifest(clinic, ("a", "demo.vcf", HPO), ("../b", "copy.vcf", HPO))
    cohort = varsleuth.rank_cohort(manifest, clinic / "out", data=data)
    assert cohort.candidates["other_families_with_allele"].unique().to_list() == [1]
    assert cohort.summary["gene"].to_list() == ["FGFR3", "FGFR3"]
    assert (clinic / "out" / cohort.outcomes[1].folder / "report.html").is_file()
    assert not (clinic / "b").exists()
    modes = {stat.S_IMODE(path.stat().st_mode) for path in (clinic / "out").rglob("*")}
    assert modes == {0o600, 0o700}


def test_bad_cases_fail_alone_and_the_command_fails_at_the_end(clinic, cli):
    (clinic / "cut.vcf").write_text((clinic / "demo.vcf").read_text() + "chr1\tx\n")
    manifest = write_manifest(
        clinic,
        ("lost", "absent.vcf", HPO),
        ("typo", "demo.vcf", "HP:9999999"),
        ("blank", "demo.vcf", "NA"),
        ("who", "joint.vcf", HPO),
        ("cut", "cut.vcf", HPO),
        ("=good", "demo.vcf", HPO),
    )
    ran = cli("cohort", manifest, "--out", clinic / "out")
    assert ran.exit_code == 1
    assert "5 of 6 cases failed" in ran.stderr
    assert "[6/6] =good done" in ran.stderr
    summary = pl.read_csv(clinic / "out/summary.tsv", separator="\t")
    causes = ["does not exist", "HP:9999999", "no phenotype", "has 4 samples", "line"]
    assert all(cause in error for cause, error in zip(causes, summary["error"], strict=False))
    assert summary.select("id", "status", "gene").row(-1) == ("'=good", "done", "FGFR3")
    assert [path.name for path in (clinic / "out").iterdir() if path.is_dir()] == ["=good"]


def test_a_cohort_in_which_every_case_fails_still_has_a_summary(clinic, data):
    manifest = write_manifest(clinic, ("lost", "absent.vcf", HPO))
    cohort = varsleuth.rank_cohort(manifest, clinic / "out", data=data)
    assert cohort.summary["status"].to_list() == ["failed"]
    assert cohort.candidates.is_empty()


def test_a_case_is_redone_only_when_something_of_it_has_changed(clinic, data, tmp_path):
    out, panel = clinic / "out", clinic / "panel.txt"
    manifest = write_manifest(clinic, ("a", "demo.vcf", HPO))
    options = {"data": data, "export": "exomiser"}

    def redone(**changed):
        options.update(changed)
        return varsleuth.rank_cohort(manifest, out, **options).resumed == 0

    assert redone()
    assert not redone()
    (out / "a/my notes.txt").write_text("mine")
    write_manifest(clinic, ("a", "demo.vcf", "HP:0001250"))
    assert redone()
    assert json.loads((out / "a/result.json").read_text())["case"]["terms"] == ["HP:0001250"]
    os.utime(clinic / "demo.vcf", ns=(1, 1))
    assert redone()
    panel.write_text("FGFR3\n")
    assert redone(panel=panel, export=())
    assert not (out / "a/exomiser/genes.tsv").exists()
    panel.write_text("FGFR3\nFGFR2\n")
    assert redone()
    with write_source(tmp_path / "pack", Manifest("extra", "unused", "1", "CC0")):
        pass
    assert redone(data=varsleuth.open_data(tmp_path / "pack"))
    (out / "a/report.html").unlink()
    assert redone()
    assert not redone()
    assert (out / "a/my notes.txt").read_text() == "mine"


def test_a_run_that_stops_midway_leaves_no_part_of_a_case(clinic, data, monkeypatch):
    manifest = write_manifest(clinic, ("a", "demo.vcf", HPO))
    with monkeypatch.context() as patch:
        patch.setattr(cohort_tasks, "export", lambda *args: 1 / 0)
        cohort = varsleuth.rank_cohort(manifest, clinic / "out", data=data)
    assert "ZeroDivisionError" in cohort.failed[0].error
    assert not [path for path in (clinic / "out").iterdir() if path.is_dir()]


def test_two_runs_cannot_share_a_folder(clinic, data):
    manifest = write_manifest(clinic, ("a", "demo.vcf", HPO))
    with claimed(clinic / "out"), pytest.raises(InputError, match="Another run"):
        varsleuth.rank_cohort(manifest, clinic / "out", data=data)


def test_the_manifest_is_never_overwritten(clinic, data):
    manifest = write_manifest(clinic, ("a", "demo.vcf", HPO)).rename(clinic / "summary.tsv")
    with pytest.raises(InputError, match="would overwrite"):
        varsleuth.rank_cohort(manifest, clinic, data=data)


def test_problems_with_the_options_come_together_before_anything_is_written(clinic, data):
    manifest = write_manifest(clinic, ("a", "demo.vcf", HPO))
    with pytest.raises(InputError) as caught:
        varsleuth.rank_cohort(manifest, clinic / "out", jobs=0, model="x", export="xml", data=data)
    assert len(caught.value.problems) == 3
    assert not (clinic / "out").exists()
