"""Deletions among real structural calls: `python benchmarks/structural.py SHARED PACK`.

Each clean case gets a deletion of its whole gene, or of one to three coding exons. It replaces the
allele of a case with one, at the same zygosity. In a case with two, and in half of the homozygous
ones, it replaces one copy, in trans with the case's own small variant. The deletion has the QUAL
and FILTER of the real one nearest in length.
"""

import argparse
import random
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl
from cases import SolvedCase, top
from hosting import clean_cases, dice, place_of, spikes_of

from varsleuth.api.assess import assess_alleles
from varsleuth.api.prepare import prepare_calls, screen_for
from varsleuth.genome import CONTIG_NAMES, Build
from varsleuth.inheritance.family import Family
from varsleuth.inheritance.merge import read_family
from varsleuth.inheritance.quality import call_quality
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.ranking.patient import Patient
from varsleuth.reference.pack import Data, open_data
from varsleuth.reference.transcripts import Transcripts
from varsleuth.training.ranker.spiking import Spike, Spiker

#: Each background's exome and structural calls. The first is one person's: her whole genome's CNVs.
BACKGROUNDS = {
    "female": ("GRCh37", "NA12878_freebayes.grch37.vcf.gz", {"dragen_cnv_NA12878.vcf": None}),
    "male": (
        "GRCh38",
        "ERR031940.grch38.vcf.gz",
        {"manta_ceph_trio.vcf.gz": "NA12877", "dragen_sv_HG002.vcf": None},
    ),
}
FIRST_ID = 2**30
INTO_INTRON, BEYOND_GENE = (20, 2000), (100, 50_000)
HEADER = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tpatient\n"


@dataclass(frozen=True)
class Host:
    """A person with small and structural calls, and the real deletions among them."""

    patient: Patient
    deletions: pl.DataFrame


def host_of(sex: str, shared: Path, data: Data, folder: Path) -> Host:
    build, exome, others = BACKGROUNDS[sex]
    files = {shared / "data/exomes" / exome: None}
    files |= {shared / "data/vcf-dialects" / name: sample for name, sample in others.items()}
    vcfs = [as_patient(Vcf(path), sample, folder) for path, sample in files.items()]
    family = Family.alone("patient", sex)
    calls = read_family(vcfs, family, screen_for(data, build))
    patient = prepare_calls(calls, vcfs[0].header, family, data, build, None).patient
    return Host(patient, calls.alleles.filter(kind="DEL"))


def as_patient(vcf: Vcf, sample: str | None, folder: Path) -> Vcf:
    """Copy a file with one sample renamed."""
    columns = ["patient" if name == vcf.sample(sample) else name for name in vcf.header.columns]
    records = (text for part in vcf.lines() for text in part["text"])
    path = folder / f"{vcf.path.name}.vcf"
    path.write_text(
        "\n".join([*vcf.header.lines, "#" + "\t".join(columns).lstrip("#"), *records, ""])
    )
    return Vcf(path)


def draw_span(
    gene_id: int, data: Data, build: Build, luck: random.Random
) -> tuple[str, int, int, int]:
    """Return the extent of a deletion, its contig, and its first and last base."""
    exons = data.view(Transcripts, build).exons.filter("main", gene_id=gene_id)
    exons = exons.filter(pl.col("transcript") == pl.min("transcript")).sort("start")
    starts, ends, contig = exons["start"], exons["end"], exons["contig"][0]
    coding = exons["coding_start"].is_not_null().arg_true()
    if luck.random() < 0.5 or len(coding) < 2:
        flanks = luck.randint(*BEYOND_GENE), luck.randint(*BEYOND_GENE)
        return "whole gene", contig, max(2, starts[0] - flanks[0]), ends[-1] + flanks[1]
    first = luck.choice(coding)
    last = min(first + luck.randrange(3), coding[-1])
    before, after = (
        starts[first] - luck.randint(*INTO_INTRON),
        ends[last] + luck.randint(*INTO_INTRON),
    )
    before = max(before, (ends[first - 1] + starts[first]) // 2) if first else before
    after = min(after, (ends[last] + starts[last + 1]) // 2) if last + 1 < len(exons) else after
    return "exons", contig, before, after


def with_deletion(
    host: Host, child: Patient, span: tuple[int, int, int], call: str, folder: Path
) -> Patient:
    """Add a deletion, read and assessed as any is."""
    contig, first, last = span
    like = host.deletions.sort((pl.col("sv_length") - (last - first)).abs(), "allele_id").row(
        0, named=True
    )
    cells = CONTIG_NAMES[contig - 1], first - 1, ".", "N", "<DEL>", like["qual"], like["filter"]
    path = folder / "deletion.vcf"
    path.write_text(
        HEADER + "\t".join(map(str, [*cells, f"SVTYPE=DEL;END={last}", "GT", call])) + "\n"
    )
    vcf = Vcf(path)
    calls = vcf.read(["patient"])
    alleles, genotypes = (
        frame.with_columns(pl.col("allele_id") + FIRST_ID)
        for frame in (calls.alleles, calls.genotypes)
    )
    assessed = assess_alleles(alleles, vcf.header, child.data, child.build, None)
    assessed = assessed.join(call_quality(alleles, genotypes, "patient"), on="allele_id")
    return replace(
        child,
        alleles=pl.concat([child.alleles, assessed], how="diagonal_relaxed"),
        genotypes=pl.concat([child.genotypes, genotypes]),
    )


def on_one_copy(patient: Patient, span: tuple[int, int, int], luck: random.Random) -> Patient:
    """Make the heterozygous calls under a deletion homozygous, or remove them, as it would."""
    contig, first, last = span
    under = patient.alleles.filter(pl.col("pos").is_between(first, last), contig=contig)
    mixed = patient.genotypes.filter(copies=1).join(under, on="allele_id", how="semi")
    mixed = sorted(mixed["allele_id"])
    lost = pl.col("allele_id").is_in([allele for allele in mixed if luck.random() < 0.5])
    copies = pl.when(pl.col("allele_id").is_in(mixed)).then("ploidy").otherwise("copies")
    genotypes = patient.genotypes.filter(~lost).with_columns(copies=copies)
    return replace(patient, alleles=patient.alleles.filter(~lost), genotypes=genotypes)


def remaining(
    spikes: list[Spike], span: tuple[int, int, int], luck: random.Random
) -> tuple[list[Spike], str]:
    """Return the small variant left in trans, if any, and the deletion's genotype."""
    zygosity = spikes[0].zygosity
    if len(spikes) == 1 and (zygosity != "homozygous" or luck.random() < 0.5):
        return [], "0/1" if zygosity == "heterozygous" else "1/1"
    kept = luck.choice(spikes)
    looks = "homozygous" if span[1] <= kept.pos <= span[2] else "heterozygous"
    return [replace(kept, zygosity=looks)], "0/1"


def sex_for(case: SolvedCase, turn: int) -> str:
    allele = case.alleles[0]
    if allele.chrom.endswith(("X", "Y")):
        return "male" if allele.zygosity == "hemizygous" else "female"
    return list(BACKGROUNDS)[turn % 2]


def patients(
    cases: list[SolvedCase], shared: Path, data: Data, folder: Path
) -> Iterator[tuple[SolvedCase, str, str, Patient]]:
    """Yield each case, the deletion's extent and company, and the patient."""
    for sex, (build, *_) in BACKGROUNDS.items():
        host = host_of(sex, shared, data, folder)
        own = [case for turn, case in enumerate(cases) if sex_for(case, turn) == sex]
        placed = [spikes_of(case, build, shared) for case in own]
        spiker = Spiker([spike for spikes in placed for spike in spikes], data, build)
        for case, spikes in zip(own, placed, strict=True):
            luck = dice(case)
            extent, *span = draw_span(case.gene_id, data, build, luck)
            small, call = remaining(spikes, span, luck)
            child = on_one_copy(host.patient, span, luck)
            child = spiker.spiked(child, small) if small else child
            company = "in trans with a small variant" if small else f"alone, {call}"
            yield case, extent, company, with_deletion(host, child, span, call, folder)


def without_exome(patient: Patient) -> Patient:
    """Keep the structural calls and the spiked alleles."""
    kept = (pl.col("kind") != "small") | (pl.col("allele_id") >= FIRST_ID)
    return replace(patient, alleles=patient.alleles.filter(kept))


def report(table: pl.DataFrame) -> None:
    print("| Deletion | Cases | Top 3, among SVs | Top 1, with an exome | Top 3, with an exome |")
    print("|---|---|---|---|---|")
    groups = [(("all",), table)]
    for column in ("extent", "company", "filter"):
        groups += table.sort(column).group_by(column, maintain_order=True)
    for (name,), rows in groups:
        wanted = (("structural", 3), ("exome", 1), ("exome", 3))
        shares = (top(rows[column], rows["gene"], place) for column, place in wanted)
        print(f"| {name} | {len(rows)} |", " | ".join(shares), "|")


def main(shared: Path, pack: Path, every: int) -> None:
    data, rows = open_data(pack), []
    with tempfile.TemporaryDirectory() as folder:
        cases = clean_cases(shared, data)[::every]
        for case, extent, company, patient in patients(cases, shared, data, Path(folder)):
            passed = patient.alleles.filter(allele_id=FIRST_ID)["passed"].all()
            label = "passes FILTER" if passed else "fails FILTER"
            places = place_of(case, without_exome(patient)), place_of(case, patient)
            rows.append((case.gene, extent, company, label, *places))
    columns = ["gene", "extent", "company", "filter", "structural", "exome"]
    report(pl.DataFrame(rows, columns, orient="row"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("pack", type=Path)
    parser.add_argument("--every", type=int, default=1, help="Take only every nth case.")
    main(**vars(parser.parse_args()))
