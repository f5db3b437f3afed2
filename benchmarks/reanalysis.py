"""Reanalyse the novel-gene cases under a newer HPO: `python benchmarks/reanalysis.py SHARED PACK`.

Each case is spiked into a real exome and ranked twice, with all else equal.
"""

import argparse
import gzip
import re
import tempfile
from dataclasses import replace
from pathlib import Path

import polars as pl
from backgrounds import real_backgrounds
from cases import SolvedCase, interval, load_cases
from hosting import spikes_of

import varsleuth
from varsleuth.api.choices import Choices
from varsleuth.api.data import import_source
from varsleuth.api.prepare import Prepared
from varsleuth.api.rank import rank_prepared
from varsleuth.genome import BUILDS
from varsleuth.inputs.case import read_case
from varsleuth.inputs.vcf.schema import SET_ASIDE, Calls
from varsleuth.outputs.ledger import Ledger
from varsleuth.outputs.result import Result
from varsleuth.ranking.patient import Patient
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.pack import Data
from varsleuth.training.ranker.spiking import Spiker

RELEASE = "data/phenotype/hpo"


def ranked(patient: Patient, case: SolvedCase, data: Data) -> Result:
    alleles = patient.alleles.unique("allele_id")
    counts = {"records": len(alleles), "alleles": len(alleles)}
    ledger = Ledger.of(Calls(alleles, patient.genotypes, SET_ASIDE.to_frame(), counts))
    facts = {"build": patient.build, "sample": patient.family.proband}
    prepared = Prepared(replace(patient, data=data), ledger, facts, (), {})
    return rank_prepared(
        prepared, read_case(data, hpo=case.terms, excluded=case.excluded), Choices()
    )


def host_of(case: SolvedCase, number: int, hosts: list[Patient]) -> Patient:
    """Rotate the exomes, among those of the sex that an X-linked genotype implies."""
    on_x = [allele for allele in case.alleles if allele.chrom.endswith("X")]
    if on_x:
        sex = "female" if on_x[0].zygosity == "heterozygous" else "male"
        hosts = [host for host in hosts if host.family.sex == sex]
    return hosts[number % len(hosts)]


def reanalysed(shared: Path, old: Data, new: Data) -> pl.DataFrame:
    """Return a row for each case."""
    cases = [
        c for c in load_cases(shared, old) if c.standing == "novel" and c.spikeable and c.terms
    ]
    spikes = {b: {c.case_id: spikes_of(c, b, shared) for c in cases} for b in BUILDS}
    spikers = {b: Spiker((s for own in spikes[b].values() for s in own), old, b) for b in BUILDS}
    hosts, rows = real_backgrounds(shared, old), []
    with gzip.open(shared / RELEASE / "phenotype.hpoa.gz", "rt") as file:
        cited = set(re.findall(r"PMID:\d+", file.read()))
    for number, case in enumerate(cases):
        host = host_of(case, number, hosts)
        patient = spikers[host.build].spiked(host, spikes[host.build][case.case_id])
        earlier, later = ranked(patient, case, old), ranked(patient, case, new)
        flags = varsleuth.reanalyse(earlier, later).flags
        own = flags.filter(gene_id=case.gene_id)
        rows.append(
            {
                "gene": case.gene,
                "linked": case.gene_id in new.view(Diseases).links["gene_id"],
                "cited": case.paper in cited,
                "flagged": len(own) > 0,
                "flags": len(flags),
                "other flags": len(flags) - len(own),
                "blames hpo": any(
                    text.startswith("hpo") for text in own["cause"].explode().drop_nulls()
                ),
                "first before": earlier.genes["gene_id"][0] == case.gene_id,
                "first after": later.genes["gene_id"][0] == case.gene_id,
            }
        )
    return pl.DataFrame(rows)


def show(table: pl.DataFrame) -> None:
    groups = {
        "all": table,
        "gene now linked": table.filter("linked"),
        "gene now linked, paper cited": table.filter("linked", "cited"),
        "gene now linked, paper not cited": table.filter("linked", cited=False),
        "gene still unlinked": table.filter(linked=False),
    }
    for name, rows in groups.items():
        print(f"{name}: {len(rows)} cases, {rows['gene'].n_unique()} genes")
        for column in rows.columns[2:] if len(rows) else ():
            mean, low, high = interval(rows[column].to_list(), rows["gene"].to_list())
            print(f"  {column}: {mean:.3f} ({low:.3f}-{high:.3f})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("pack", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        import_source("hpo", sorted((arguments.shared / RELEASE).glob("*.gz")), Path(folder))
        before = varsleuth.open_data(arguments.pack)
        show(reanalysed(arguments.shared, before, Data(*before.packs, Path(folder))))
