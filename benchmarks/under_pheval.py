"""Run LIRICAL's cases under PhEval: `python benchmarks/under_pheval.py SHARED PACK WORK BIN`.

BIN is the `bin` folder of an environment that has plugins/pheval. PhEval spikes each case into
NA12878's exome, runs the plugin, and ranks and scores the results.
"""

import argparse
import json
import shutil
import subprocess
import tarfile
from pathlib import Path

import polars as pl

CASES = "data/cohorts/lirical_phenopackets.tar.gz"
EXOME = "data/exomes/NA12878_freebayes.grch37.vcf.gz"
KINDS = ("gene", "variant", "disease")


def write_corpus(shared: Path, corpus: Path, every: int, pheval: Path) -> None:
    packets = corpus / "phenopackets"
    packets.mkdir(parents=True)
    with tarfile.open(shared / CASES) as archive:
        members = sorted((m for m in archive if m.name.endswith(".json")), key=lambda m: m.name)
        for member in members[::every]:
            (packets / Path(member.name).name).write_bytes(archive.extractfile(member).read())
    options = ["--phenopacket-dir", packets, "--hg19-template-vcf", shared / EXOME]
    spike = [pheval / "pheval-utils", "create-spiked-vcfs", *options]
    subprocess.run([*spike, "--output-dir", corpus / "vcf"], check=True)


def run_plugin(pack: Path, work: Path, pheval: Path) -> None:
    config = {
        "tool": "varsleuth",
        "tool_version": "0.1.0",
        **{f"{kind}_analysis": True for kind in KINDS},
        "tool_specific_configuration_options": {"arguments": ["--data", str(pack)]},
    }
    (work / "config.yaml").write_text(json.dumps(config))
    (work / "results").mkdir(exist_ok=True)
    folders = ["-i", work, "-t", work / "corpus", "-o", work / "results"]
    subprocess.run([pheval / "pheval", "run", *folders, "-r", "varsleuthrunner"], check=True)


def show(results: Path) -> None:
    """Count hits from PhEval's own ranks, in which a miss is 0."""
    for kind in KINDS:
        files = sorted(results.glob(f"pheval_{kind}_results/*.parquet"))
        truths = (pl.read_parquet(path, glob=False).filter("true_positive") for path in files)
        ranks = [min(filter(None, truth["rank"]), default=None) for truth in truths]
        first, ten = (sum(rank is not None and rank <= top for rank in ranks) for top in (1, 10))
        print(f"{kind}: {len(ranks)} cases, {first} first, {ten} in the top 10")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("shared", "pack", "work", "bin"):
        parser.add_argument(name, type=lambda text: Path(text).absolute())
    parser.add_argument("--every", type=int, default=1, help="take every Nth case")
    arguments = parser.parse_args()
    shutil.rmtree(arguments.work / "corpus", ignore_errors=True)
    shutil.rmtree(arguments.work / "results", ignore_errors=True)
    write_corpus(arguments.shared, arguments.work / "corpus", arguments.every, arguments.bin)
    run_plugin(arguments.pack, arguments.work, arguments.bin)
    show(arguments.work / "results")
