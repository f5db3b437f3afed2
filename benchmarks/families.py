"""Clean cases in real trios, and alone: `python benchmarks/families.py SHARED PACK`.

A dominant allele is de novo in 70% of cases, and else comes from an affected parent. Each parent
gives one allele of a recessive case, and a mother gives her son's. Every call of a spiked allele,
the parents' too, has the depth and quality of one of that person's real coding calls.
"""

import argparse
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl
from cases import SolvedCase, interval, top
from hosting import clean_cases, dice, place_of, spikes_of
from trios import Trio, load_trios

from varsleuth.api.prepare import prepare
from varsleuth.genome import X, contig_code
from varsleuth.inheritance.family import Family
from varsleuth.ranking.patient import Patient
from varsleuth.reference.pack import Data, open_data
from varsleuth.training.ranker.spiking import Spike, Spiker

DE_NOVO_SHARE = 0.7
#: The Ashkenazi calls on chromosome 2 stop here.
ASHKENAZI_END = 25_000_000


@dataclass(frozen=True)
class Host:
    """A trio, the child alone, and the parents' calls at the child's coding alleles."""

    trio: Patient
    alone: Patient
    coding_calls: pl.DataFrame


def host_of(files: list[Trio], data: Data) -> Host:
    family, build = files[0].family, files[0].build
    trio = prepare([file.vcf for file in files], family, data, build, None).patient
    alone = replace(
        trio,
        family=Family.alone(family.proband, family.sex),
        genotypes=trio.genotypes.filter(sample=family.proband),
    )
    coding = trio.alleles.filter(pl.col("cds_pos").is_not_null(), alt_count=1)
    calls = trio.genotypes.join(coding, on="allele_id", how="semi").sort("allele_id")
    return Host(trio, alone, calls)


def hosts_for(case: SolvedCase) -> list[str]:
    """Return the trios that cover a case's gene. A girl's case on X goes to the girl."""
    allele = case.alleles[0]
    contig = contig_code(allele.chrom)
    if contig == X:
        return ["Ashkenazi" if allele.zygosity == "hemizygous" else "CEU"]
    both = contig in (1, 22) or (contig == 2 and allele.pos < ASHKENAZI_END)
    return ["Ashkenazi", "CEU"] if both else ["CEU"] if contig in (2, 3) else []


def transmission(spikes: list[Spike], luck: random.Random) -> tuple[str, list[tuple[int, int]]]:
    """Return the kind of case, and the father's and mother's copies of each allele."""
    on_x = spikes[0].site[0] == X
    from_father, from_mother = (2 if on_x else 1, 0), (0, 1)
    if spikes[0].zygosity == "hemizygous":
        return "X-linked", [from_mother] * len(spikes)
    if spikes[0].zygosity == "homozygous":
        return "recessive", [(from_father[0], 1)] * len(spikes)
    if len(spikes) > 1:
        return "recessive", [from_father, *[from_mother] * (len(spikes) - 1)]
    if luck.random() < DE_NOVO_SHARE:
        return "de novo", [(0, 0)]
    return "affected parent", [luck.choice([from_father, from_mother])]


def in_trio(
    host: Host, child: Patient, ids: list[int | None], spikes: list[Spike], luck: random.Random
) -> tuple[str, Patient]:
    """Give a spiked child the host's parents."""
    kind, copies = transmission(spikes, luck)
    family = host.trio.family
    parents = family.patient.father, family.patient.mother
    calls = [child.genotypes, host.trio.genotypes.filter(pl.col("sample").is_in(parents))]
    for allele_id, held in zip(ids, copies, strict=True):
        for parent, count in zip(parents, held, strict=True) if allele_id else ():
            pool = host.coding_calls.filter(sample=parent, copies=count)
            drawn = pool.slice(luck.randrange(len(pool)), 1)
            calls.append(drawn.with_columns(allele_id=pl.lit(allele_id, pl.UInt32)))
    ill = parents[copies[0][1]] if kind == "affected parent" else None
    relatives = tuple(replace(m, affected=m.id == ill) for m in family.relatives)
    family = replace(family, relatives=relatives)
    return kind, replace(child, family=family, genotypes=pl.concat(calls))


def patients(shared: Path, data: Data) -> Iterator[tuple[SolvedCase, str, Patient, Patient]]:
    """Yield each case, its kind, and the patient alone and in the trio."""
    trios = load_trios(shared)
    cases = [case for case in clean_cases(shared, data) if hosts_for(case)]
    for name in ("Ashkenazi", "CEU"):
        host = host_of([trio for trio in trios if trio.name.startswith(name)], data)
        own = [c for n, c in enumerate(cases) if hosts_for(c)[n % len(hosts_for(c))] == name]
        placed = [spikes_of(case, host.trio.build, shared) for case in own]
        spiker = Spiker([spike for spikes in placed for spike in spikes], data, host.trio.build)
        for case, spikes in zip(own, placed, strict=True):
            child = spiker.spiked(host.alone, spikes)
            kind, trio = in_trio(host, child, spiker.allele_ids(spikes), spikes, dice(case))
            yield case, kind, child, trio


def report(table: pl.DataFrame) -> None:
    print(
        "| Cases | Number | First, alone | First, in the trio | Misses alone | Misses in the trio |"
    )
    print("|---|---|---|---|---|---|")
    for (kind,), rows in [
        (("All",), table),
        *table.sort("kind").group_by("kind", maintain_order=True),
    ]:
        ranks = rows["alone"], rows["trio"]
        cells = [top(each, rows["gene"], 1) for each in ranks] + [str((r > 1).sum()) for r in ranks]
        print(f"| {kind} | {len(rows)} |", " | ".join(cells), "|")
    gain = interval((table["trio"] == 1).cast(int) - (table["alone"] == 1).cast(int), table["gene"])
    print("Gain at rank 1: {:.1%} ({:.1%} to {:.1%})".format(*gain))


def main(shared: Path, pack: Path) -> None:
    rows = [
        (case.gene, kind, place_of(case, alone), place_of(case, trio))
        for case, kind, alone, trio in patients(shared, open_data(pack))
    ]
    report(pl.DataFrame(rows, ["gene", "kind", "alone", "trio"], orient="row"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("pack", type=Path)
    main(**vars(parser.parse_args()))
