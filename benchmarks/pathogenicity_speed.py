"""`varsleuth score` against `bcftools csq` on the same records, as whole processes.

python benchmarks/pathogenicity_speed.py SHARED [--variants N] [--runs N] [--keep DIR]
"""

import argparse
import gzip
import re
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from consequences import draw, exonic_places, write_sites
from timing import measure

INDEL_SHARE = 0.1


def make_inputs(genome: Path, folder: Path, count: int) -> dict[str, Path]:
    """Write the FASTA, and variants in or beside exons and anywhere, unless they are there."""
    files = {name: folder / f"{name}-{count}.vcf.gz" for name in ("exons", "anywhere")}
    if all(path.exists() for path in files.values()):
        return files
    text = gzip.decompress((genome / "GRCh37.chr20.windows.fa.gz").read_bytes()).decode()
    (folder / "chr20.fa").write_text(text)
    sequence = "".join(text.split("\n")[1:]).upper()
    known = [
        p
        for run in re.finditer("[ACGT]+", sequence)
        for p in range(run.start() + 20, run.end() - 20)
    ]
    places = {"exons": exonic_places(folder / "genes.gff3.gz"), "anywhere": known}
    indels = round(count * INDEL_SHARE)
    for name, path in files.items():
        write_sites(
            path, draw(sequence, places[name], count - indels, indels, 1), folder / "chr20.fa"
        )
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path)
    parser.add_argument("--variants", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the inputs")
    options = parser.parse_args()
    genome = options.shared / "data/genome"
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        fasta, gff, out = folder / "chr20.fa", folder / "genes.gff3.gz", Path(scratch, "out")
        shutil.copyfile(genome / "GRCh37.chr20.windows.mane.gff3.gz", gff)
        print("| Variants | `score` | `bcftools csq` | Ratio |\n| --- | --- | --- | --- |")
        for name, vcf in make_inputs(genome, folder, options.variants).items():
            ours = [
                sys.executable,
                "-m",
                "varsleuth",
                "score",
                vcf,
                "--reference",
                fasta,
                "--out",
                out,
            ]
            theirs = ["bcftools", "csq", "-f", fasta, "-g", gff, "-o", out, vcf]
            if runs := [(measure(*ours).wall, measure(*theirs).wall) for _ in range(options.runs)]:
                score, csq = map(statistics.median, zip(*runs, strict=True))
                print(f"| {name} | {score:.2f} s | {csq:.2f} s | {score / csq:.2f} |")


if __name__ == "__main__":
    main()
