"""Swapped samples and wrong sexes in real trios: `python benchmarks/sample_checks.py SHARED`.

Each cell says what the checks found, and how many confirmed de novo alleles the child has without
and with them. It needs bcftools, to cut the joint files into one for each person.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import polars as pl
from trios import Trio, load_trios

from varsleuth.genome import Build
from varsleuth.inheritance.candidates import find_candidates
from varsleuth.inheritance.checks import check_samples
from varsleuth.inheritance.family import Family
from varsleuth.inheritance.merge import read_family
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.inputs.vcf.schema import Calls

#: Men who are unrelated to every trio.
STRANGERS = {"GRCh37": "corpas_pfeiffer.grch37.vcf.gz", "GRCh38": "ERR031940.grch38.vcf.gz"}
SINGLES = {
    "corpas_pfeiffer.grch37.vcf.gz": ("GRCh37", "male"),
    "ERR031940.grch38.vcf.gz": ("GRCh38", "male"),
    "NA12878_freebayes.grch37.vcf.gz": ("GRCh37", "female"),
    "NA12878_dominant.grch37.vcf.gz": ("GRCh37", "female"),
    "HG03709_pigo.grch37.vcf.gz": ("GRCh37", "female"),
}
OTHER_SEX = {"male": "female", "female": "male"}

Scenario = tuple[str, Calls, Family]


def relabelled(calls: Calls, sources: dict[str, str], where: pl.Expr | bool = True) -> Calls:
    """Give each named sample another's genotypes, at the alleles that meet `where`."""
    chosen = pl.col("allele_id").is_in(calls.alleles.filter(where)["allele_id"].implode())
    kept = calls.genotypes.filter(~(chosen & pl.col("sample").is_in(list(sources))))
    copied = (
        calls.genotypes.filter(chosen, sample=source).with_columns(sample=pl.lit(name))
        for name, source in sources.items()
    )
    return replace(calls, genotypes=pl.concat([kept, *copied]))


def joint_scenarios(trio: Trio) -> Iterator[Scenario]:
    child, father, mother = trio.samples
    calls, family = trio.vcf.read(trio.samples), trio.family
    yield "True trio", calls, family
    swaps = {
        "Child and father swapped": {child: father, father: child},
        "Child and mother swapped": {child: mother, mother: child},
        "Mother given as both parents": {father: mother},
        "Child given as the father too": {father: child},
        "Father and mother swapped": {father: mother, mother: father},
    }
    for name, sources in swaps.items():
        yield name, relabelled(calls, sources), family
    wrong = replace(family.patient, sex=OTHER_SEX[family.sex])
    yield "Child's sex wrong", calls, replace(family, patient=wrong)
    disomic = pl.col("contig") == (2 if 2 in calls.alleles["contig"] else 22)
    yield "Both copies of 2 or 22 maternal", relabelled(calls, {child: mother}, disomic), family


def own_file(source: Path, sample: str, name: str, folder: Path) -> Vcf:
    """Write a sample's variant rows alone, under another name."""
    command = ["bcftools", "view", "-s", sample, "-c", "1", "-I", source]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    path = folder / f"{sample}-{name}.vcf"
    path.write_text(text.replace(f"FORMAT\t{sample}\n", f"FORMAT\t{name}\n"))
    return Vcf(path)


def separate_scenarios(trio: Trio, exomes: Path, folder: Path) -> Iterator[Scenario]:
    child, father, mother = (own_file(trio.vcf.path, name, name, folder) for name in trio.samples)
    yield (
        "True trio, in three files",
        read_family([child, father, mother], trio.family),
        trio.family,
    )
    swapped = [own_file(trio.vcf.path, *names, folder) for names in permutations(trio.samples[:2])]
    yield (
        "Child's and father's files swapped",
        read_family([*swapped, mother], trio.family),
        trio.family,
    )
    path = exomes / STRANGERS[trio.build]
    stranger = own_file(path, Vcf(path).sample(), trio.samples[1], folder)
    calls = read_family([child, stranger, mother], trio.family)
    yield "A stranger's exome, of another kit, as the father", calls, trio.family


def outcome(calls: Calls, family: Family, build: Build) -> str:
    checks = check_samples(calls.alleles, calls.genotypes, family, build)
    own_genes = calls.alleles.with_columns(gene_id="allele_id", merit=0.0)
    before, after = (
        find_candidates(own_genes, calls.genotypes, each, build)
        .filter("de_novo")["allele_id"]
        .n_unique()
        for each in (family, checks.family)
    )
    causes = {region.cause for link in checks.links for region in link.regions}
    found = "alarm" if checks.alarms else ", ".join(sorted(causes)) or "nothing"
    return f"{found}; {before} to {after}"


def main(shared: Path) -> None:
    exomes, trios, table = shared / "data/exomes", load_trios(shared), {}
    with tempfile.TemporaryDirectory() as folder:
        for trio in trios:
            scenarios = [*joint_scenarios(trio), *separate_scenarios(trio, exomes, Path(folder))]
            for name, calls, family in scenarios:
                table.setdefault(name, []).append(outcome(calls, family, trio.build))
    print("| Samples |", " | ".join(trio.name for trio in trios), "|\n|---|---|---|---|")
    for name, cells in table.items():
        print(f"| {name} |", " | ".join(cells), "|")
    for name, (build, sex) in SINGLES.items():
        vcf = Vcf(exomes / name)
        calls = vcf.read([vcf.sample()])
        checks = check_samples(calls.alleles, calls.genotypes, Family.alone(vcf.sample()), build)
        print(f"{name}: {sex}, seen as {checks.family.sex}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    main(parser.parse_args().shared)
