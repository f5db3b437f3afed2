"""Killing `data fetch` and `data import` at random moments, and checking the pack after each."""

import gzip
import hashlib
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from mirror import Mirror

from varsleuth.api.data import verify
from varsleuth.reference.pack import Source

#: Two releases of each source, so that every run has something to replace.
RELEASES = {
    "clinvar": (
        "labels/clinvar_2020-08_exvus_benign_grch38.vcf.gz",
        "labels/clinvar_2020-08_exvus_pathogenic_grch38.vcf.gz",
    ),
    "alphamissense": ("formats/alphamissense_hg38.tsv.gz",) * 2,
}
#: Loads the libraries and says so, so that no kill is wasted on a process that has done nothing.
WORKER = """
import sys, varsleuth.cli.data, varsleuth.reference.importers.values
from varsleuth.cli.main import main
print(flush=True)
main(sys.argv[1:])
"""


def _publish(shared: Path, folder: Path, release: int) -> None:
    for name, files in RELEASES.items():
        lines = gzip.decompress(
            (shared / "data/variants" / files[release]).read_bytes()
        ).splitlines(True)
        content = gzip.compress(b"".join(lines[: len(lines) - release]), 1, mtime=0)
        (folder / f"{name}.gz").write_bytes(content)
        (folder / f"{name}.gz.md5").write_text(hashlib.md5(content).hexdigest())


def _run(arguments: list, kill_after: float | None = None) -> tuple[int, float]:
    """Return the exit status, and the seconds from the end of start-up to the last message."""
    command = [sys.executable, "-u", "-c", WORKER, "data", *map(str, arguments)]
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        process.stdout.readline()
        start = end = time.perf_counter()
        if kill_after is not None:
            time.sleep(kill_after)
            process.kill()
        for _ in process.stdout:
            end = time.perf_counter()
    return process.returncode, end - start


def _contents(pack: Path) -> dict[str, dict[str, str]]:
    return {path.stem: Source(path).manifest.checksums for path in pack.glob("*.tar")}


def kill_at_random(shared: Path, work: Path, kills: int) -> Counter[str]:
    """Count the kills, and those after which the pack was whole and the next run completed."""
    shutil.rmtree(work, ignore_errors=True)
    folder, pack, catalogue = work / "mirror", work / "pack", work / "catalogue.toml"
    folder.mkdir(parents=True)
    rng, counts = random.Random(0), Counter()
    with Mirror(folder, seconds_a_chunk=0.003) as mirror:
        entry = '[{0}]\nfiles = [{{build = "GRCh38", url = "{1}/{0}.gz", md5_beside = true}}]\n'
        catalogue.write_text("".join(entry.format(name, mirror.url) for name in RELEASES))
        commands = {
            "fetch": ["fetch", *RELEASES, "--catalogue", catalogue, "--data", pack],
            "import": ["import", "clinvar", folder / "clinvar.gz", "--data", pack],
        }
        seconds, whole = {}, []
        for release in (0, 1):
            _publish(shared, folder, release)
            seconds = {name: _run(command)[1] for name, command in commands.items()}
            whole.append(_contents(pack))
        while counts["fetch"] + counts["import"] < kills:
            name = min(commands, key=counts.__getitem__)
            release = int(_contents(pack)["clinvar.GRCh38"] == whole[0]["clinvar.GRCh38"])
            _publish(shared, folder, release)
            if not _run(commands[name], rng.uniform(0, seconds[name]))[0]:
                continue
            counts[name] += 1
            counts["left work half done"] += any(
                [*pack.glob(".*.wip"), *pack.glob("downloads/*/*/")]
            )
            now = _contents(pack)
            known = all(now[label] in (whole[0][label], whole[1][label]) for label in whole[0])
            counts["verified"] += known and not any(verify(pack).values())
            finished = _run(commands[name])[0] == 0
            labels = whole[0] if name == "fetch" else ["clinvar.GRCh38"]
            now = _contents(pack)
            counts["completed"] += finished and all(now[x] == whole[release][x] for x in labels)
    return counts
