"""Time every command as a whole process, and the API's calls once warm, at three sizes of input.

    python benchmarks/speed.py ../shared PACK WORK [--runs 5] [--only WORD ...]

PACK is from build_pack.py. WORK keeps the inputs, which take 2 GB. It needs bgzip and bcftools.
web.py times the web routes, cohort.py cohorts, and packs.py the data commands.
"""

import argparse
import statistics
import sys
from pathlib import Path

from timing import VARSLEUTH, Cost, measure

HERE = Path(__file__).parent
TERMS = "HP:0001156,HP:0001363,HP:0011304,HP:0010055"
#: Prints the median seconds of a call, after a first one has loaded the data.
WARM = """
import statistics, sys, timeit, varsleuth
data, vcf, terms = varsleuth.open_data(), sys.argv[1], sys.argv[2]
result = varsleuth.rank(vcf, terms, data=data)
for call in (
    "rank(vcf, terms, data=data)",
    "write_result(result, sys.argv[3], data)",
    "explain(result, 'FGFR2', data)",
    "rank_genes(terms, data=data)",
    "score(vcf, data=data)",
):
    times = timeit.repeat("varsleuth." + call, number=1, repeat=4, globals=globals())
    label = f"`{call.split('(')[0]}()`, warm, {sys.argv[4]}"
    print(f"| {label} | {statistics.median(times[1:]):.3f} | | |")
"""


def make_inputs(shared: Path, work: Path) -> dict[str, Path]:
    """Write the inputs in other processes, since a child's peak memory counts its parent's."""
    genomes = {
        "genome": ("--records", 4_100_000),
        "trio genome": ("--records", 4_100_000, "--trio"),
        "ten genomes": ("--records", 41_000_000),
    }
    paths = {name: work / f"{name.replace(' ', '-')}.vcf.gz" for name in genomes}
    for name, options in genomes.items():
        if not paths[name].exists():
            measure(sys.executable, HERE / "genomes.py", shared, paths[name], *options)
    measure(*VARSLEUTH, "demo", "--out", work / "demo")
    exomes = shared / "data/exomes"
    return paths | {
        "demo": work / "demo/patient.vcf",
        "exome": exomes / "corpas_pfeiffer.grch37.vcf.gz",
        "large exome": exomes / "NA12878_freebayes.grch37.vcf.gz",
        "SnpEff exome": exomes / "ERR031940_snpeff.grch38.vcf.gz",
    }


def commands(shared: Path, pack: Path, work: Path, vcfs: dict[str, Path]) -> dict[str, tuple]:
    def rank(name: str, *options: object) -> tuple:
        out = work / name.replace(" ", "-")
        return (*VARSLEUTH, "rank", vcfs[name], "--hpo", TERMS, "--out", out, *options)

    singles = ("demo", "exome", "large exome", "SnpEff exome", "genome", "ten genomes")
    clinvar = shared / "data/variants/labels/clinvar_2020-08_vus_grch38.vcf.gz"
    return {
        "`--help`": (*VARSLEUTH, "--help"),
        **{f"`rank`, {name}": rank(name) for name in singles},
        "`bcftools view`, genome": ("bcftools", "view", "-o", "/dev/null", vcfs["genome"]),
        "`rank`, trio genome": rank("trio genome", "--ped", work / "trio-genome.ped"),
        "`rank`, exome, benchmark pack": rank("exome", "--data", pack),
        "`rank`, exome, `--export all`": rank("exome", "--export", "all"),
        **{
            f"`rank`, exome, `--model {model}`": rank("exome", "--model", model)
            for model in ("exomiser-recipe", "deeppvp")
        },
        **{
            f"`explain`, {name}": (*VARSLEUTH, "explain", work / name.replace(" ", "-"), "FGFR2")
            for name in ("exome", "genome", "ten genomes")
        },
        "`genes`": (*VARSLEUTH, "genes", "--hpo", TERMS),
        **{
            f"`score`, {name}": (*VARSLEUTH, "score", vcfs[name], "--out", work / "scores.tsv")
            for name in ("demo", "exome", "genome")
        },
        "`pvp`, exome": (*VARSLEUTH, "pvp", "-f", vcfs["exome"], "-p", TERMS, "-of", work / "pvp"),
        "`reclassify`, 46,415 variants": (*VARSLEUTH, "reclassify", clinvar, "--out", work / "vus"),
        "`data status`": (*VARSLEUTH, "data", "status", "--data", pack),
    }


def median_cost(command: tuple, runs: int) -> Cost:
    """Take the medians of some runs. A command that takes over ten seconds runs once."""
    costs = [measure(*command)]
    while len(costs) < runs and costs[0].wall < 10:
        costs.append(measure(*command))
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("shared", "pack", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", nargs="*", default=[""], help="Words of the rows to time.")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    vcfs = make_inputs(args.shared, args.work)
    print("| What | Wall, s | CPU, s | Peak, MB |\n|---|---|---|---|")
    for label, command in commands(args.shared, args.pack, args.work, vcfs).items():
        if any(word in label for word in args.only):
            wall, cpu, megabytes = median_cost(command, args.runs)
            print(f"| {label} | {wall:.2f} | {cpu:.2f} | {megabytes:.0f} |", flush=True)
    for name in ("demo", "exome") if any(word in "warm" for word in args.only) else ():
        log = args.work / "warm.txt"
        measure(sys.executable, "-c", WARM, vcfs[name], TERMS, args.work / "warm", name, out=log)
        print(log.read_text(), end="")


if __name__ == "__main__":
    main()
