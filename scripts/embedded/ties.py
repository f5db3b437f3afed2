"""Corrections to how codons are tied to the protein of record, where known bases overrule lengths.

Each row of ties.tsv gives a run of a transcript's codons (from 0) their residues (from 1), or none.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from varsleuth.genome import Build
from varsleuth.reference.dna import N, codon_numbers, encode, on_strand, sites
from varsleuth.reference.isoforms import runs
from varsleuth.reference.transcript_models import Block, Model
from varsleuth.training.ties import retie, uncontradicted

TIES = Path(__file__).with_suffix(".tsv")
#: A transcript is broken on GRCh37 if more codons than this have their residue on GRCh38 alone.
_BROKEN = 20
_COLUMNS = ("build", "transcript", *Block._fields)


def correct(builds: dict[Build, list[Model]]) -> None:
    """Apply the corrections, and mark the transcripts that then show an error of GRCh37."""
    changes = pl.read_csv(TIES, separator="\t").rows_by_key(_COLUMNS[:2])
    for build, models in builds.items():
        for model in (model for model in models if (build, model.name) in changes):
            model.blocks = runs(_residues(model, changes[build, model.name]))
    twins = {model.name: model for model in builds["GRCh38"] if model.mane}
    for model in builds["GRCh37"]:
        twin = twins.get(model.name)
        if twin and twin.cds_length == model.cds_length and ("GRCh37", model.name) in changes:
            here, there = _residues(model), _residues(twin)
            if np.count_nonzero((here != there) & (there > 0)) > _BROKEN:
                model.blocks, model.inexact = runs(here * (here == there)), True


def fit(builds: dict[Build, list[Model]], records: dict[int, str], bases: pl.DataFrame) -> None:
    """Write the corrections that `bases` call for."""
    rows = [
        (build, *row)
        for build, models in builds.items()
        for row in _corrections(models, records, bases.filter(build=build))
    ]
    pl.DataFrame(rows, _COLUMNS, orient="row").write_csv(TIES, separator="\t")


def _corrections(
    models: list[Model], records: dict[int, str], bases: pl.DataFrame
) -> Iterator[tuple]:
    bases = bases.sort("contig", "pos")
    known = sites(bases["contig"].to_numpy(), bases["pos"].to_numpy())
    codes, common = encode("".join(bases["ref"]).encode()), bases["common"].to_numpy()
    for model in (m for m in models if m.cds_length and m.gene_id in records):
        coordinates = model.codon_coordinates()
        wanted = sites(np.array(model.contig), np.abs(coordinates))
        row = known.searchsorted(wanted).clip(max=len(known) - 1)
        cds = on_strand(np.where(known[row] == wanted, codes[row], np.uint8(N)), model.strand)
        # At a common variant the assembly and the protein often differ, with no fault in the tie.
        both = np.where(common[row], np.uint8(N), cds), cds
        telling, codons = (codon_numbers(*found.reshape(-1, 3).T) for found in both)
        exons = np.append(0, np.flatnonzero(np.diff(coordinates) > 1) + 2) // 3
        protein, before = records[model.gene_id], _residues(model)
        after = uncontradicted(codons, protein, retie(telling, exons, protein, before))
        for block in runs(np.where(after == before, 0, after)):
            yield model.name, *block
        lost = np.arange(1, len(after) + 1) * ((after == 0) & (before > 0))
        for codon, _, length in runs(lost):
            yield model.name, codon, 0, length


def _residues(model: Model, changes: Iterable[Block] = ()) -> np.ndarray:
    """Return each codon's residue, or 0, with `changes` laid over the model's own blocks."""
    residues = np.zeros(model.protein_length, int)
    for codon, residue, length in (*model.blocks, *changes):
        residues[codon : codon + length] = residue and np.arange(residue, residue + length)
    return residues
