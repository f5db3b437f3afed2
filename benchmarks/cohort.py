"""Measure `varsleuth cohort`: `python benchmarks/cohort.py SHARED PACK WORK CHECK`.

CHECK is `speed`, `joint`, `cluster` or `restart`. Each runs the real command in WORK, and stops
with an error if any result is lost or differs.
"""

import argparse
import gzip
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
import psutil
from backgrounds import REAL
from hosting import clean_cases, spikes_of

import varsleuth

VARSLEUTH, DASK = ([sys.executable, "-m", name] for name in ("varsleuth", "dask"))
JOINT = "data/exomes/1000genomes"
SINGLE_RUNS, KILLS, SAMPLING_SECONDS = 6, 4, 0.25
TERMS = "HP:0001250;HP:0001263;HP:0000252"
FILES = ("variants.tsv", "genes.tsv", "quality.json", "report.html", "result.json")
#: Times the one reading of a joint VCF for all of its samples, and prints seconds and kilobytes.
SPLIT = """
import resource, sys, time, pathlib, varsleuth
from varsleuth.api.prepare import screen_for
from varsleuth.cohort.joint import split_vcf
from varsleuth.inputs.vcf.reader import Vcf
screen, vcf = screen_for(varsleuth.open_data(sys.argv[1]), "GRCh38"), Vcf(sys.argv[2])
start = time.perf_counter()
split_vcf(vcf, [[name] for name in vcf.header.samples], screen, pathlib.Path(sys.argv[3]))
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


class Bench:
    def __init__(self, shared: Path, pack: Path, work: Path) -> None:
        self.shared, self.pack, self.work = shared, pack, work.absolute()
        self.work.mkdir(parents=True, exist_ok=True)

    def exomes(self, count: int) -> Path:
        """Write a manifest of clean cases, each spiked into a file of its own."""
        manifest = self.work / f"exomes{count}.tsv"
        if manifest.exists():
            return manifest
        hosts = [self._host(name) for name in REAL]
        cases = clean_cases(self.shared, varsleuth.open_data(self.pack))
        rows = []
        for number, case in enumerate(random.Random(0).sample(cases, len(cases))[:count]):
            build, prefix, packed = hosts[number % len(hosts)]
            spikes = "".join(
                f"{prefix}{s.chrom.removeprefix('chr')}\t{s.pos}\t.\t{s.ref}\t{s.alt}\t900\tPASS\t."
                f"\tGT\t{'0/1' if s.zygosity == 'heterozygous' else '1/1'}\n"
                for s in spikes_of(case, build, self.shared)
            )
            path = self.work / f"case{number}.vcf.gz"
            path.write_bytes(packed + gzip.compress(spikes.encode()))
            rows.append((f"case{number}", str(path), ";".join(case.terms)))
        return _write_manifest(rows, manifest)

    def _host(self, name: str) -> tuple[str, str, bytes]:
        with gzip.open(self.shared / f"data/exomes/{name}.vcf.gz") as file:
            lines = [line for line in file if b"SPIKED;" not in line]
        prefix = "chr" if lines[-1].startswith(b"chr") else ""
        return f"GRCh{name[-2:]}", prefix, gzip.compress(b"".join(lines), 6)

    def command(self, manifest: Path, out: Path, *more: str) -> list[str | Path]:
        return [*VARSLEUTH, "cohort", manifest, "--out", out, "--data", self.pack, *more]

    def fresh(self, name: str) -> Path:
        shutil.rmtree(self.work / name, ignore_errors=True)
        return self.work / name

    def reference(self, manifest: Path) -> Path:
        """Return an undisturbed local run."""
        out = self.work / f"{manifest.stem}.local"
        subprocess.run(self.command(manifest, out), check=True, capture_output=True)
        return out

    def check_single_runs(self, manifest: Path, out: Path, count: int, named: bool = False) -> None:
        rows = pl.read_csv(manifest, separator="\t").rows()
        for case, vcf, terms in rows[:: max(len(rows) // count - 1, 1) | 1][:count]:
            single, sample = self.fresh("single"), ["--sample", case] if named else []
            options = ["--hpo", terms, *sample, "--out", single, "--data", self.pack]
            subprocess.run([*VARSLEUTH, "rank", vcf, *options], check=True, capture_output=True)
            assert_equal(single, out / case)
        print(f"  {count} of them, run singly, are equal")


def _write_manifest(rows: list[tuple[str, str, str]], path: Path) -> Path:
    pl.DataFrame(rows, ["id", "vcf", "hpo"], orient="row").write_csv(path, separator="\t")
    return path


def assert_equal(first: Path, second: Path) -> None:
    """Compare every file that people read, byte for byte but for the time of the run."""

    def text(folder: Path, name: str) -> str:
        created = json.loads((folder / "result.json").read_text())["created"]
        return (folder / name).read_text().replace(created, "").replace(created[:10], "")

    for name in FILES:
        assert text(first, name) == text(second, name), f"{first / name} differs from {second}'s"


def measure(command: list[str | Path]) -> tuple[float, float]:
    """Return a command's seconds, and the peak of its processes' summed memory in MB."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        try:
            assert process.wait(SAMPLING_SECONDS) == 0, "the command failed"
            return time.perf_counter() - start, peak / 1e6
        except psutil.TimeoutExpired:
            peak = max(peak, _memory(process))


def _memory(process: psutil.Process) -> int:
    try:
        return sum(each.memory_info().rss for each in (process, *process.children(True)))
    except psutil.NoSuchProcess:
        return 0


def finished(out: Path) -> dict[str, int]:
    """Return when each case that has a folder was written."""
    folders = sorted(out.glob("case*"))
    return {folder.name: (folder / "result.json").stat().st_mtime_ns for folder in folders}


def wait_for_cases(out: Path, count: int, run: subprocess.Popen) -> None:
    while len(finished(out)) < count:
        assert run.poll() is None, "the run ended before it could be disturbed"
        time.sleep(0.02)


def speed(bench: Bench, cases: int) -> None:
    manifest, out = bench.exomes(cases), bench.fresh("speed")
    seconds, memory = measure(bench.command(manifest, out))
    print(f"{cases} exomes: {seconds:.1f} s, {cases / seconds:.2f} a second, {memory:.0f} MB")
    print(f"  again, with nothing to do: {measure(bench.command(manifest, out))[0]:.1f} s")
    bench.check_single_runs(manifest, out, SINGLE_RUNS)


def joint(bench: Bench, cases: int) -> None:
    given = (bench.shared / JOINT / "cohort_chr21_first2000.grch38.vcf.gz").absolute()
    with gzip.open(given, "rt") as file:
        samples = next(line for line in file if line.startswith("#CHROM")).split()[9:]
    for vcf in (given, _longer_joint(bench, samples, 20_000)):
        parts = bench.fresh("split")
        parts.mkdir()
        timing = subprocess.check_output([sys.executable, "-c", SPLIT, bench.pack, vcf, parts])
        seconds, kilobytes = map(float, timing.split())
        print(f"{vcf.name}, read for all samples: {seconds:.1f} s, {kilobytes / 1e3:.0f} MB")
        chosen = samples[:: max(len(samples) // cases, 1)][:cases]
        manifest = _write_manifest([(s, str(vcf), TERMS) for s in chosen], bench.work / "joint.tsv")
        out = bench.fresh("joint")
        seconds, memory = measure(bench.command(manifest, out))
        print(f"  {len(chosen)} cases from end to end: {seconds:.1f} s, {memory:.0f} MB")
        bench.check_single_runs(manifest, out, 1, named=True)


def _longer_joint(bench: Bench, samples: list[str], records: int) -> Path:
    """Write the same people's real genotypes at more sites."""
    path = bench.work / f"joint{records}.vcf.gz"
    if path.exists():
        return path
    lines = gzip.decompress((bench.shared / JOINT / "sites.grch38.vcf.gz").read_bytes()).split(
        b"\n"
    )
    meta = [line for line in lines if line.startswith(b"##")]
    columns, *sites = lines[len(meta) :]
    packed = np.load(bench.shared / JOINT / "haplotypes.npz")["haplotypes"]
    cells = np.frombuffer(b"\t0|0" * len(samples), np.uint8).copy()
    with gzip.open(path, "wb", 3) as file:
        file.write(b"\n".join([*meta, "\t".join([columns.decode(), "FORMAT", *samples]).encode()]))
        for site, bits in zip(sites[:records], packed, strict=False):
            cells[1::2] = ord("0") + np.unpackbits(bits)[: 2 * len(samples)]
            file.write(b"\n" + site + b"\tGT" + cells.tobytes())
        file.write(b"\n")
    return path


@contextmanager
def tls_cluster(folder: Path) -> Iterator[tuple[str, list[subprocess.Popen]]]:
    """Yield the address and the two workers of a scheduler on loopback, set up as in the manual."""
    folder.mkdir()
    key, certificate, about = folder / "key.pem", folder / "cert.pem", folder / "scheduler.json"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:3072", "-nodes", "-subj", "/CN=varsleuth"]
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    os.environ |= {"DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION": "True", "POLARS_MAX_THREADS": "1"}
    os.environ["DASK_DISTRIBUTED__COMM__TLS__CA_FILE"] = str(certificate)
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        os.environ[f"DASK_DISTRIBUTED__COMM__TLS__{role}__CERT"] = str(certificate)
        os.environ[f"DASK_DISTRIBUTED__COMM__TLS__{role}__KEY"] = str(key)
    shared = ["--protocol", "tls", "--host", "127.0.0.1", "--scheduler-file", about]
    shared += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", "--nthreads", "1", "--no-nanny"]
    with (folder / "log").open("w") as log:
        started = [
            subprocess.Popen([*DASK, *role, *shared], stderr=log)
            for role in (["scheduler", "--port", "0"], worker, worker)
        ]
        try:
            while (folder / "log").read_text().count("Registered to") < 2:
                assert all(each.poll() is None for each in started), f"see {folder / 'log'}"
                time.sleep(SAMPLING_SECONDS)
            yield json.loads(about.read_text())["address"], started[1:]
        finally:
            for process in started:
                process.kill()


def cluster(bench: Bench, cases: int) -> None:
    manifest, out = bench.exomes(cases), bench.fresh("cluster")
    local = bench.reference(manifest)
    with tls_cluster(bench.fresh("dask")) as (address, workers):
        run = subprocess.Popen(bench.command(manifest, out, "--scheduler", address))
        wait_for_cases(out, cases // 3, run)
        workers[0].kill()
        done = len(finished(out))
        assert run.wait() == 0
    _assert_same_run(local, out)
    print(f"{address}: a worker was killed after {done} cases, and all {cases} are equal")


def restart(bench: Bench, cases: int) -> None:
    manifest, out = bench.exomes(cases), bench.fresh("restart")
    local, kept = bench.reference(manifest), {}
    for turn in range(1, KILLS + 1):
        run = subprocess.Popen(bench.command(manifest, out), start_new_session=True)
        wait_for_cases(out, max(turn * cases // (KILLS + 2), len(kept) + 1), run)
        time.sleep(random.Random(turn).uniform(0, 0.4))
        workers = psutil.Process(run.pid).children(recursive=True)
        # Kill the whole job as a scheduler does, or the parent alone as a user may.
        (os.killpg if turn % 2 else os.kill)(run.pid, signal.SIGKILL)
        run.wait()
        _, alive = psutil.wait_procs(workers, timeout=5)
        assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive), "workers lived on"
        assert kept.items() <= finished(out).items(), "a finished case was redone or lost"
        kept = finished(out)
        for case in kept:
            assert_equal(local / case, out / case)
        print(f"killed with {len(kept)} cases finished, all whole")
    subprocess.run(bench.command(manifest, out), check=True)
    assert kept.items() <= finished(out).items(), "a finished case was redone or lost"
    _assert_same_run(local, out)
    print(f"all {cases} cases are equal, and none was redone")


def _assert_same_run(local: Path, out: Path) -> None:
    for case in finished(local):
        assert_equal(local / case, out / case)
    for name in ("summary.tsv", "candidates.tsv", "recurrent_genes.tsv"):
        assert (local / name).read_text() == (out / name).read_text(), f"{name} differs"


#: Each check, with its usual number of cases.
CHECKS = {
    "speed": (speed, 200),
    "joint": (joint, 100),
    "cluster": (cluster, 18),
    "restart": (restart, 18),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("shared", "pack", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("check", choices=CHECKS)
    parser.add_argument("--cases", type=int)
    arguments = parser.parse_args()
    check, usual = CHECKS[arguments.check]
    check(Bench(arguments.shared, arguments.pack, arguments.work), arguments.cases or usual)
