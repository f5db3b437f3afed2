"""Fitting the ranker on a table of solved cases."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from varsleuth.api.prepare import prepare
from varsleuth.api.rank import family_of
from varsleuth.errors import InputError
from varsleuth.files import staged_file
from varsleuth.inputs.case import Case
from varsleuth.inputs.pedigree import read_pedigree
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.inputs.words import parse_sex
from varsleuth.phenotype.model import PhenotypeScores, score_phenotype
from varsleuth.ranking.default.features import FEATURES
from varsleuth.ranking.default.model import WEIGHTS, WEIGHTS_FORMAT, read_weights, with_phenotype
from varsleuth.ranking.default.rows import candidate_rows
from varsleuth.ranking.patient import Patient
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.pack import EMBEDDED, Data
from varsleuth.training.ranker.examples import Hosts, Rivals, Solved, labelled
from varsleuth.training.ranker.fit import fit_weights
from varsleuth.training.ranker.table import Sequenced, read_solved

#: The weight, among spiked cases, of those whose gene has no known disease.
NOVEL_SHARE = 0.22
START = {name: feature.start for name, feature in FEATURES.items()}


def train_ranker(
    table: Path, backgrounds: Sequence[Path], data: Data, from_scratch: bool = False
) -> dict[str, float]:
    """Return weights fitted on solved cases, and drawn back to the shipped ones where few speak.

    A case with alleles and no VCF is spiked into a background, once with `data` and once with the
    embedded data alone, so that the weights suit both.
    """
    spiked, sequenced = read_solved(table, data)
    if spiked and not backgrounds:
        raise InputError(f"{table} has cases with no VCF. Give people to hold them: --background.")
    start = START if from_scratch else read_weights(WEIGHTS)
    examples = [_own_example(case, data, start) for case in sequenced]
    for pack in (data, Data(EMBEDDED)) if spiked else ():
        hosts = Hosts([load_patient(path, pack) for path in backgrounds], spiked)
        rows = hosts.examples(balanced(spiked, data), partial(_phenotype, pack), start)
        examples.append(rows)
    return fit_weights(stacked(examples), start)


def load_patient(
    vcf: Path,
    data: Data,
    sex: str | None = None,
    sample: str | None = None,
    ped: Path | None = None,
) -> Patient:
    """Read and assess one person's calls, as `rank` does."""
    vcfs, people = [Vcf(vcf)], read_pedigree(ped) if ped else []
    family, _ = family_of(vcfs, people, Case((), sex=parse_sex(sex)), sample)
    return prepare(vcfs, family, data, None, None).patient


def balanced(cases: Sequence[Solved], data: Data) -> list[Solved]:
    """Weigh the cases of genes with no known disease so that they make up `NOVEL_SHARE`."""
    known = set(data.view(Diseases).links["gene_id"])
    novel = sum(case.gene_id not in known for case in cases)
    if novel in (0, len(cases)):
        return list(cases)
    weight = NOVEL_SHARE / (1 - NOVEL_SHARE) * (len(cases) - novel) / novel
    return [case if case.gene_id in known else replace(case, weight=weight) for case in cases]


def stacked(examples: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Join frames of examples, and number the examples afresh."""
    parts = (rows.with_columns(part=place) for place, rows in enumerate(examples))
    rows = pl.concat(parts, how="vertical_relaxed")
    return rows.with_columns(example=pl.struct("part", "example").rank("dense")).drop("part")


def write_weights(weights: Mapping[str, float], path: Path) -> None:
    """Store weights for `varsleuth rank --weights`."""
    with staged_file(path) as staged:
        staged.write_text(
            json.dumps({"format": WEIGHTS_FORMAT, "weights": weights}, indent=1) + "\n"
        )


def _phenotype(data: Data, case: Solved) -> PhenotypeScores:
    return score_phenotype(data, case.terms, case.excluded)


def _own_example(own: Sequenced, data: Data, weights: Mapping[str, float]) -> pl.DataFrame:
    case, fits = own.case, _phenotype(data, own.case)
    rows = candidate_rows(load_patient(own.vcf, data, own.sex, own.sample, own.ped))
    answer = with_phenotype(rows.filter(gene_id=case.gene_id), fits)
    if answer.is_empty():
        raise InputError(f"{own.vcf} has no allele in the gene that the table gives as its answer.")
    rivals = Rivals(rows, weights).best(fits, without=[case.gene_id])
    return labelled(pl.concat([answer, rivals], how="diagonal"), case, [])
