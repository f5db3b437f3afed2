"""Run ESM-2 over proteins and keep what it says of each residue, one file a protein.

A finished protein is never run again, and a lock lets several processes share one folder, so the
job can be stopped, resumed and spread over cores freely.
"""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock, Timeout

from varsleuth.proteins import sequence_hash
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.pack import Data
from varsleuth.reference.proteins import Proteins
from varsleuth.training.esm.network import Esm2

_WINDOW = 1022  # the longest sequence that ESM-2 was trained on
_MARGIN = 32  # residues of context on each side of a cut, whose own results are discarded


def proteins_by_need(data: Data) -> list[str]:
    """Return every protein of record, those with the most diseases for their length first."""
    proteins = data.view(Proteins)
    diseases = Counter(data.view(Diseases).links["gene_id"])
    sequences = {gene: proteins.sequence(gene) or "" for gene in proteins.gene_ids.tolist()}
    order = sorted(sequences, key=lambda gene: -diseases[gene] / len(sequences[gene]))
    return [sequences[gene] for gene in order]


def windows(length: int) -> Iterator[tuple[slice, slice]]:
    """Cut a protein into even windows: each is what to run, and which of its rows to keep."""
    count = 1 if length <= _WINDOW else math.ceil(length / (_WINDOW - 2 * _MARGIN))
    cuts = [length * i // count for i in range(count + 1)]
    for start, end in itertools.pairwise(cuts):
        first = max(0, start - _MARGIN)
        yield slice(first, end + _MARGIN), slice(start - first, end - first)


def embed(sequences: Iterable[str], model_name: str, folder: Path) -> Iterator[str]:
    """Write `<hash>.npz` for each sequence that lacks one, in order, and yield each hash written.

    A file holds `hidden` (residues by width) and `log_p` (residues by 20), both float16.
    """
    folder.mkdir(parents=True, exist_ok=True)
    model = Esm2(model_name)
    for sequence in sequences:
        path = folder / f"{sequence_hash(sequence)}.npz"
        try:
            with FileLock(path.with_suffix(".lock"), blocking=False):
                if path.exists():
                    continue
                _write(model, sequence, path)
        except Timeout:
            continue
        yield path.stem


def _write(model: Esm2, sequence: str, path: Path) -> None:
    hidden, log_p = [], []
    for run, keep in windows(len(sequence)):
        [(states, scores)] = model([sequence[run]])
        hidden.append(states[keep])
        log_p.append(scores[keep])
    partial = path.with_suffix(".part")
    with partial.open("wb") as file:
        np.savez(file, hidden=torch.cat(hidden).half(), log_p=torch.cat(log_p).half())
    partial.replace(path)
