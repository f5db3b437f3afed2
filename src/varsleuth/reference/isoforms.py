"""Numbering a transcript's codons by the protein of record."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from varsleuth.reference.ragged import Ints
from varsleuth.reference.transcript_models import Block, Model

#: How many residues in a row two proteins must share to be aligned there.
_SEED = 8


def align(protein: str, record: str) -> list[Block]:
    """Return the runs that two isoforms share, in order. A run may hold a few differences."""
    if protein == record:
        return [Block(0, 1, len(record))]
    blocks: list[Block] = []
    here = there = floor = 0
    while here <= len(protein) - _SEED:
        seed, shift = protein[here : here + _SEED], there - floor
        if not record.startswith(seed, here + shift):
            if (found := record.find(seed, there)) < 0 or _resumes(protein, record, here, shift):
                here += 1
                continue
            shift = found - here
        start = here
        if blocks and shift == there - floor and here - floor < _SEED:
            start = blocks.pop().codon
        while start > max(floor, there - shift) and protein[start - 1] == record[start - 1 + shift]:
            start -= 1
        end = min(len(protein), len(record) - shift)
        here = floor = next((i for i in range(here, end) if protein[i] != record[i + shift]), end)
        there = here + shift
        blocks.append(Block(start, start + shift + 1, here - start))
    return blocks


def _resumes(protein: str, record: str, here: int, shift: int) -> bool:
    """Whether the run goes on after one difference, so that a repeat further on is no match."""
    return record.startswith(protein[here + 1 :][: 2 * _SEED], here + 1 + shift)


def share_blocks(models: Sequence[Model], lenders: Sequence[Model]) -> None:
    """Give each codon of `models` the residue that it has in the first lender that has it."""
    residues: dict[int, int] = {}
    for lender in reversed([lender for lender in lenders if lender.blocks]):
        codons = _codon_keys(lender)
        for codon, residue, length in lender.blocks:
            residues.update(zip(codons[codon:], range(residue, residue + length), strict=False))
    for model in models:
        model.blocks = runs(np.array([residues.get(key, 0) for key in _codon_keys(model)], int))


def _codon_keys(model: Model) -> list[int]:
    """One number for each codon but the stop, from the coordinates of its first and last base."""
    bases = model.codon_coordinates()
    keys: list[int] = ((bases[::3] << 32) + bases[2::3]).tolist()
    return keys


def runs(residues: Ints) -> list[Block]:
    """Return the blocks of codons with these residues, of which 0 is none."""
    shift = np.where(residues > 0, residues - np.arange(len(residues)), -(2**31))
    edges = np.flatnonzero(np.diff(shift, prepend=2**31, append=2**31)).tolist()
    return [
        Block(start, int(residues[start]), end - start)
        for start, end in pairwise(edges)
        if residues[start]
    ]
