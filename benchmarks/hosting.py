"""Spiking the clean cases into a person, and finding the causal gene's rank."""

import random
from dataclasses import astuple
from pathlib import Path

from cases import SolvedCase, load_cases, worst_place
from lifting import to_grch37

from varsleuth.genome import Build
from varsleuth.inputs.case import Case
from varsleuth.ranking.default.model import score
from varsleuth.ranking.patient import Patient, Settings
from varsleuth.reference.pack import Data
from varsleuth.training.ranker.spiking import Spike


def clean_cases(shared: Path, data: Data) -> list[SolvedCase]:
    """Return the clean cases that have alleles to spike."""
    return [
        case for case in load_cases(shared, data) if case.standing == "clean" and case.spikeable
    ]


def spikes_of(case: SolvedCase, build: Build, shared: Path) -> list[Spike]:
    """Return a case's alleles on a build, without any that do not lift."""
    placed = case.alleles if build == "GRCh38" else [to_grch37(a, shared) for a in case.alleles]
    return [Spike(*astuple(allele)) for allele in placed if allele]


def dice(case: SolvedCase) -> random.Random:
    """Return random numbers that are the same for a case in every run."""
    return random.Random(case.case_id)


def place_of(case: SolvedCase, patient: Patient) -> int:
    """Return the rank of the case's gene under the default model."""
    scores = score(patient, Case(case.terms, case.excluded, case.sex), Settings())
    return worst_place(scores.candidates, case.gene_id)
