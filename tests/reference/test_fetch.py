import errno
import gzip
import hashlib
import shutil
import tarfile
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pysam
import pytest

import varsleuth
from benchmarks.mirror import Mirror
from tests.evidence import evidence_of
from varsleuth.api.data import fetch, plan_fetch, verify
from varsleuth.reference import download
from varsleuth.reference.catalogue import read_catalogue

HEADER = "#CHROM\tPOS\tREF\tALT\tgenome\tam_pathogenicity\n"
SCORES = "storage.googleapis.com/dm_alphamissense/AlphaMissense_hg38.tsv.gz"
NAME = "AlphaMissense_hg38.tsv.gz"
FILE = '{{build = "GRCh38", url = "{}", md5_beside = true}}'


def publish(mirror, address, content):
    path = mirror.folder / address
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    path.with_name(f"{path.name}.md5").write_text(f"{hashlib.md5(content).hexdigest()}  file\n")


def publish_score(mirror, score):
    publish(mirror, SCORES, gzip.compress(f"{HEADER}chr1\t5\tA\tG\thg38\t{score}\n".encode()))


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.setattr(download, "WAITS", (0, 0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Mirror(tmp_path / "mirror") as server:
        publish_score(server, 0.5)
        yield server


@pytest.fixture
def pack(tmp_path):
    return tmp_path / "pack"


@pytest.fixture
def run(mirror, pack, tmp_path):
    """Fetch AlphaMissense from the mirror, with a published checksum."""
    catalogue = tmp_path / "catalogue.toml"
    catalogue.write_text(f"[alphamissense]\nfiles = [{FILE.format(f'{mirror.url}/{SCORES}')}]")
    return lambda: fetch(plan_fetch(["alphamissense"], catalogue=catalogue), pack)[0]


def score(pack):
    return evidence_of(pack, "1-5-A-G")["score_alphamissense"].item()


def ranges(mirror):
    return [span for method, path, span in mirror.requests if method == "GET" and "md5" not in path]


def test_a_release_is_downloaded_once(run, mirror, pack):
    assert [run().state, run().state] == ["installed", "up to date"]
    assert (score(pack), len(ranges(mirror))) == (0.5, 1)
    assert not list(pack.rglob(f"{NAME}*"))
    publish_score(mirror, 0.25)
    assert (run().state, score(pack)) == ("installed", 0.25)
    (pack / "alphamissense.GRCh38.tar").unlink()
    assert run().state == "installed"


@pytest.mark.parametrize(
    ("faults", "resumed"),
    [
        ([503, 429], [False] * 3),
        (["cut"] * 5, [False] + [True] * 5),
        (["cut", "whole"], [False, True]),
        (["flip"], [False] * 2),
        (["cut", 416], [False, True, False]),
    ],
)
def test_a_passing_fault_is_overcome(run, mirror, pack, faults, resumed):
    mirror.faults[NAME] = list(faults)
    assert (run().state, score(pack)) == ("installed", 0.5)
    assert [bool(span) for span in ranges(mirror)] == resumed


@pytest.mark.parametrize(
    ("faults", "cause"), [([404], "HTTP 404"), ([500] * 9, "HTTP 500"), (["flip"] * 9, "checksum")]
)
def test_a_lasting_fault_leaves_the_old_source(run, mirror, pack, faults, cause):
    run()
    publish_score(mirror, 0.25)
    mirror.faults[NAME] = list(faults)
    problem = run().problem
    assert cause in problem
    assert f"`varsleuth data import alphamissense {NAME} --build GRCh38`" in problem
    assert score(pack) == 0.5


@pytest.mark.parametrize("changed", [False, True])
def test_a_later_run_resumes_only_the_same_release(run, mirror, pack, changed):
    mirror.faults[NAME] = ["cut", 404]
    assert run().state == "failed"
    if changed:
        publish_score(mirror, 0.25)
    assert (run().state, score(pack)) == ("installed", 0.25 if changed else 0.5)
    assert bool(ranges(mirror)[-1]) != changed


def test_a_login_page_is_not_taken_for_data(run, mirror, pack):
    publish(mirror, SCORES, b"<html>Please log in</html>")
    assert "not the expected kind of file" in run().problem
    assert not [*pack.glob("*.tar"), *pack.rglob(NAME)]


def test_a_failed_write_leaves_the_old_source_and_the_download(run, mirror, pack, monkeypatch):
    def no_room(*args, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    run()
    publish_score(mirror, 0.25)
    with monkeypatch.context() as patch:
        patch.setattr(tarfile.TarFile, "addfile", no_room)
        assert "No space left" in run().problem
    assert (score(pack), list(pack.glob(".*.wip"))) == (0.5, [])
    assert (run().state, score(pack), len(ranges(mirror))) == ("installed", 0.25, 2)


def test_a_disk_too_small_is_named_before_the_download(run, mirror, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=10))
    assert "Make room" in run().problem
    assert not ranges(mirror)


def test_two_writers_and_a_reader_do_not_meet(run, mirror, pack):
    run()
    reading = varsleuth.open_data(pack).require("alphamissense", "GRCh38")
    publish_score(mirror, 0.25)
    with ThreadPoolExecutor() as pool:
        states = sorted(pool.map(lambda _: run().state, range(2)))
    assert (states, score(pack)) == (["installed", "up to date"], 0.25)
    assert reading.array("score_alphamissense").tolist() == [50]


def test_a_proxy_is_used(mirror, pack, monkeypatch):
    with Mirror(mirror.folder) as proxy:
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("http_proxy", proxy.url)
        fetch(plan_fetch(["alphamissense"], mirror=mirror.url), pack)
    assert (score(pack), len(ranges(proxy)), mirror.requests) == (0.5, 1, [])


def test_a_fetched_file_that_is_read_in_place_stays_and_moves_with_the_pack(mirror, pack, tmp_path):
    catalogue = tmp_path / "catalogue.toml"
    files = ",".join(FILE.format(f"{mirror.url}/c.tsv.gz{suffix}") for suffix in ("", ".tbi"))
    catalogue.write_text(f"[cadd]\nfiles = [{files}]")
    for phred in (11, 22):
        (tmp_path / "c.tsv").write_text(f"#Chrom\tPos\tRef\tAlt\tPHRED\n1\t5\tA\tG\t{phred}\n")
        pysam.tabix_index(str(tmp_path / "c.tsv"), force=True, seq_col=0, start_col=1, end_col=1)
        for name in ("c.tsv.gz", "c.tsv.gz.tbi"):
            publish(mirror, name, (tmp_path / name).read_bytes())
        fetch(plan_fetch(["cadd"], catalogue=catalogue), pack)
    moved = pack.rename(tmp_path / "moved")
    assert evidence_of(moved, "1-5-A-G")["score_cadd"].item() == 22
    assert len(list(moved.rglob("c.tsv.gz"))) == 1


def test_the_command_says_its_size_and_installs_what_it_can(cli, mirror, pack):
    result = cli(
        "data", "fetch", "clinvar", "scores", "dbnsfp", "--mirror", mirror.url, "--data", pack
    )
    assert result.exit_code == 1
    assert "About 832 MB to download" in result.output
    assert "varsleuth data import clinvar clinvar.vcf.gz --build GRCh38" in result.output
    assert "registration" in result.output
    assert score(pack) == 0.5
    assert "CC BY 4.0; Google DeepMind" in cli("data", "status", "--data", pack).output


def test_verify_finds_one_wrong_byte(cli, run, pack):
    run()
    assert cli("data", "verify", "--data", pack).exit_code == 0
    path = pack / "alphamissense.GRCh38.tar"
    path.write_bytes(path.read_bytes().replace(b"'<u4'", b"'<i4'", 1))
    assert [file for file, fault in verify(pack).items() if fault] == [str(path)]
    assert "is damaged in snvs.npy" in cli("data", "verify", "--data", pack).output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fetch", "clinvr", "--urls"], "Did you mean 'clinvar'?"),
        (["fetch", "--mirror", "/data", "--urls"], "must start with https://"),
        (["fetch", "--catalogue", __file__, "--urls"], "is not a catalogue"),
        (["import", "frequencies", __file__, "--name", "../x"], "cannot be called"),
        (["import", "frequencies", __file__, "--name", "genes"], "cannot be called"),
        (["import", "clinvar", __file__, "--name", "x"], "are for frequencies and scores"),
    ],
)
def test_a_mistaken_command_says_the_fix(cli, arguments, message):
    result = cli("data", *arguments)
    assert (result.exit_code, message in result.output) == (1, True)


def test_the_catalogue_is_sound():
    for entry in read_catalogue().values():
        assert callable(entry.load_importer())
        assert all(file.url.startswith("https://") for file in entry.files)
    for build in ("GRCh37", "GRCh38"):
        jobs = plan_fetch(builds=[build])
        assert all(len({file.filename for file in job.files}) == len(job.files) > 0 for job in jobs)
        assert sum(job.megabytes for job in jobs) <= 6000
