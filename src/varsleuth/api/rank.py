"""Ranking one patient's variants."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from varsleuth.api.choices import Choices, read_choices
from varsleuth.api.prepare import Prepared, prepare
from varsleuth.errors import InputError
from varsleuth.files import StrPath, staged_folder
from varsleuth.genome import parse_build
from varsleuth.inheritance.family import Family
from varsleuth.inheritance.pedigree import build_family
from varsleuth.inputs.case import Case, Terms, read_case
from varsleuth.inputs.pedigree import Person, read_pedigree
from varsleuth.inputs.problems import Problems
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.outputs.ledger import Ledger
from varsleuth.outputs.result import Result
from varsleuth.outputs.summary import summarise
from varsleuth.outputs.tables import gene_table, variant_table
from varsleuth.phenotype.matches import caveats
from varsleuth.ranking.models import model_named
from varsleuth.ranking.order import members, rank_candidates, with_inheritance
from varsleuth.ranking.patient import DEFAULT_PRIOR, Patient
from varsleuth.reference.pack import Data, open_data


def rank(
    vcf: StrPath | Sequence[StrPath],
    hpo: Terms = (),
    excluded: Terms = (),
    *,
    case: StrPath | None = None,
    disease: str | None = None,
    sex: str | None = None,
    sample: str | None = None,
    ped: StrPath | None = None,
    inheritance: str | None = None,
    build: str | None = None,
    reference: StrPath | None = None,
    model: str = "default",
    panel: StrPath | None = None,
    highlight: StrPath | None = None,
    pass_only: bool = False,
    prior: float = DEFAULT_PRIOR,
    weights: StrPath | None = None,
    data: Data | None = None,
) -> Result:
    """Rank a patient's variants. Each argument is the option of `varsleuth rank` of that name.

    `vcf` is one file, or several: the patient's small and structural calls, or relatives' calls.
    Raises `InputError` with every problem that the inputs have.
    """
    data = data or open_data()
    problems = Problems()
    with problems.gather():
        phenotype = read_case(data, hpo=hpo, excluded=excluded, case=case, disease=disease, sex=sex)
    with problems.gather():
        choices = read_choices(
            data,
            model=model,
            inheritance=inheritance,
            panel=panel,
            highlight=highlight,
            pass_only=pass_only,
            prior=prior,
            weights=weights,
        )
    vcfs = []
    for path in [vcf] if isinstance(vcf, str | os.PathLike) else vcf:
        with problems.gather():
            vcfs.append(Vcf(path))
    with problems.gather():
        people = read_pedigree(ped) if ped else []
    with problems.gather():
        stated = parse_build(build) if build else None
    problems.refuse()
    family, notes = family_of(vcfs, people, phenotype, sample)
    prepared = prepare(vcfs, family, data, stated, Path(reference) if reference else None)
    return rank_prepared(
        prepared.given(notes, case=case, ped=ped, disease=disease), phenotype, choices
    )


def write_result(result: Result, folder: StrPath, data: Data | None = None) -> None:
    """Write the result folder, whole or not at all, for its owner's eyes only."""
    from varsleuth.outputs.report.render import render_report

    report = render_report(result, data or open_data())
    with staged_folder(Path(folder)) as stage:
        result.write_into(stage)
        (stage / "report.html").write_text(report, encoding="utf-8")


def family_of(
    vcfs: Sequence[Vcf], people: Sequence[Person], case: Case, sample: str | None
) -> tuple[Family, list[str]]:
    """Return the patient's family and notes on it. A case's subject may name the sample."""
    if not vcfs:
        raise InputError("No VCF was given. Give the patient's.")
    samples = list(dict.fromkeys(name for vcf in vcfs for name in vcf.header.samples))
    if sample is None and case.subject in samples:
        sample = case.subject
    if people := people or case.people:
        return build_family(people, samples, sample, case.sex)
    home = next((vcf for vcf in vcfs if sample in vcf.header.samples), vcfs[0])
    proband = home.sample(sample)
    if strangers := [str(vcf.path) for vcf in vcfs if proband not in vcf.header.samples]:
        raise InputError(
            f"There is no sample {proband} in {', '.join(strangers)}. Give relatives with --ped, "
            "or give the patient one name in all files."
        )
    return Family.alone(proband, case.sex), []


def rank_prepared(prepared: Prepared, case: Case, choices: Choices) -> Result:
    """Rank a prepared patient under a phenotype. The VCF is not read again."""
    patient, ledger = _restricted(prepared, choices)
    scores = model_named(choices.model)(patient, case, choices.settings)
    ledger = ledger.keeping(members(scores.candidates), scores.left_out_as)
    scores = with_inheritance(scores, choices.settings.inheritance, patient.alleles)
    ranked = rank_candidates(scores, ledger.in_play)
    variants = variant_table(ranked, patient, choices.highlight, scores.phenotype)
    ledger = ledger.keeping(variants, "other_inheritance")
    genes = gene_table(variants, scores.exclusive)
    vague = caveats(patient.data, case.terms, case.excluded)
    notes = [*case.notes, *vague, *prepared.notes, *scores.notes]
    summary = {
        "inputs": prepared.inputs,
        "options": choices.as_dict(),
        **prepared.facts,
        "counts": ledger.counts(),
        "notes": notes,
    }
    summary = summarise(summary, case, genes, scores.exclusive, patient)
    genotypes = patient.genotypes.join(ledger.in_play, on="allele_id", how="semi")
    return Result(variants, genes, genotypes, ledger.set_aside, summary, prepared.quality)


def _restricted(prepared: Prepared, choices: Choices) -> tuple[Patient, Ledger]:
    patient, ledger = prepared.patient, prepared.ledger
    if choices.pass_only:
        patient = replace(patient, alleles=patient.alleles.filter("passed"))
        ledger = ledger.keeping(patient.alleles, "failed_filter")
    if choices.panel:
        inside = choices.panel.holds(patient.alleles)
        patient = replace(patient, alleles=patient.alleles.filter(inside))
        ledger = ledger.keeping(patient.alleles, "outside_panel")
    return patient, ledger
