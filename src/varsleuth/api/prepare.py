"""The part of a ranking that does not depend on the phenotype: from VCFs to a `Patient`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from varsleuth.annotate.build import detect_build
from varsleuth.annotate.evidence import evidence_screen
from varsleuth.annotate.screen import gene_screen
from varsleuth.annotate.structural import with_direction
from varsleuth.api.assess import assess_alleles
from varsleuth.errors import InputError
from varsleuth.genome import Build
from varsleuth.inheritance.checks import check_samples
from varsleuth.inheritance.events import as_events
from varsleuth.inheritance.family import Family
from varsleuth.inheritance.homozygosity import find_runs, homozygous_share
from varsleuth.inheritance.merge import read_family
from varsleuth.inheritance.noise import with_noise
from varsleuth.inheritance.quality import call_quality
from varsleuth.inheritance.sites import SMALL
from varsleuth.inputs.vcf.header import Header
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.inputs.vcf.schema import Calls, Screen
from varsleuth.outputs.ledger import Ledger
from varsleuth.ranking.patient import Patient
from varsleuth.reference.pack import Data

#: A file this large is a whole call set, most of whose coding alleles must be found to be common.
_WHOLE_CALL_SET, _LEAST_FOUND = 2000, 0.3
_NO_FREQUENCIES = (
    "No population frequencies, so common variants compete with rare ones: run "
    "`varsleuth data fetch frequencies --build {}`, or give a VCF annotated with gnomAD."
)


@dataclass(frozen=True)
class Prepared:
    """A patient who is ready to be ranked under any phenotype, and what was learnt on the way."""

    patient: Patient
    ledger: Ledger
    facts: dict[str, Any]
    notes: tuple[str, ...]
    quality: dict[str, Any]
    inputs: dict[str, Any] = field(default_factory=dict)

    def given(self, notes: Sequence[str], **inputs: object) -> "Prepared":
        """Record the run's other inputs, and put what was noted in reading them first."""
        named = {name: value and str(value) for name, value in inputs.items()}
        return replace(self, notes=(*notes, *self.notes), inputs=self.inputs | named)


def prepare(
    vcfs: Sequence[Vcf], family: Family, data: Data, build: Build | None, fasta: Path | None
) -> Prepared:
    """Read a family's calls and assess the patient's alleles."""
    own = [vcf for vcf in vcfs if family.proband in vcf.header.samples]
    found = detect_build(own[0], data, build, fasta)
    for other in vcfs:
        if other is not own[0]:
            detect_build(other, data, found, fasta)
    calls = read_family(vcfs, family, screen_for(data, found))
    prepared = prepare_calls(calls, own[0].header, family, data, found, fasta)
    files = {"vcf": [str(vcf.path) for vcf in vcfs], "reference": fasta and str(fasta)}
    return replace(prepared, inputs=files)


def screen_for(data: Data, build: Build) -> Screen:
    """Return the screen that passes what lies in a gene's exons or has evidence of its own."""
    genic, notable = gene_screen(data, build), evidence_screen(data, build)
    return (lambda *spans: genic(*spans) | notable(*spans)) if notable else genic


def prepare_calls(
    calls: Calls, header: Header, family: Family, data: Data, build: Build, fasta: Path | None
) -> Prepared:
    """Assess calls that are already read."""
    checks = check_samples(calls.alleles, calls.genotypes, family, build)
    family = checks.family
    genotypes = calls.genotypes.filter(pl.col("sample").is_in(family.samples))
    own = genotypes.filter(pl.col("sample") == family.proband, pl.col("copies") > 0)
    carried = calls.alleles.join(own, on="allele_id", how="semi")
    ledger = Ledger.of(calls).keeping(carried, "relatives_only")
    if carried.is_empty() and calls.set_aside.filter(reason="screened_out").is_empty():
        raise InputError(
            f"{family.proband} carries no allele that can be assessed, so there is nothing to "
            f"rank. {ledger.describe()} Check the sample and the file."
        )
    repeats = carried.filter(kind="STR")
    assessable = with_direction(carried.filter(pl.col("kind") != "STR"), own, family.proband)
    events = as_events(assessable, own, family.proband)
    alleles = assess_alleles(assessable, header, data, build, fasta, events).join(
        call_quality(assessable, genotypes, family.proband), on="allele_id"
    )
    alleles = with_noise(alleles, own)
    ledger = ledger.keeping(assessable, "repeat").keeping(alleles, "no_gene")
    patient = Patient(alleles, genotypes, family, build, data, *_survey(alleles))
    runs = find_runs(calls.alleles, genotypes, family.proband)
    facts = {
        "build": build,
        "sample": family.proband,
        "sex": family.sex,
        "has_frequencies": patient.has_frequencies,
        "structural_alleles": assessable.filter(pl.col("kind") != "small").height,
        "repeats_not_assessed": repeats.select("chrom", "pos", "alt", "vcf_id").to_dicts(),
        "runs_of_homozygosity": runs.to_dicts(),
        "homozygous_share": homozygous_share(runs, build),
    }
    notes = [*calls.notes, *checks.notes, *_caveats(patient, repeats)]
    return Prepared(patient, ledger, facts, tuple(notes), checks.as_dict())


def _survey(alleles: pl.DataFrame) -> tuple[bool, float | None]:
    """Return a patient's `has_frequencies` and `unlisted`.

    The alleles themselves decide, since a source may be a fragment or a column left empty.
    """
    coding = alleles.filter(pl.col("p_altering") > 0.5)["frequency"]
    if len(coding) < _WHOLE_CALL_SET:
        return alleles["frequency"].is_not_null().any(), None
    if coding.is_not_null().sum() < _LEAST_FOUND * len(coding):
        return False, None
    suspect = (pl.col("frequency").fill_null(0) == 0) & (pl.col("effect") > 0) & SMALL
    weight = pl.col("p_altering") * pl.col("quality").exp()
    return True, alleles.select(weight.filter(suspect).sum()).item()


def _caveats(patient: Patient, repeats: pl.DataFrame) -> list[str]:
    notes = [] if patient.has_frequencies else [_NO_FREQUENCIES.format(patient.build)]
    if (patient.alleles["kind"] != "small").any():
        notes.append(
            "Structural variants have no population frequencies here, so their probabilities run "
            "high. Check one against gnomAD-SV or DGV."
        )
    if len(repeats):
        notes.append(f"{len(repeats)} repeat alleles are listed in result.json, but not assessed.")
    return notes
