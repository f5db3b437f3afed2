"""Which residue of its gene's protein each codon is, when only some of its bases are known.

A hidden Markov model runs along the codons. In each state they follow the protein in one way: as
they were tied before, at some fixed shift, or not at all. The state changes mostly between exons.
"""

from itertools import pairwise

import numpy as np

from varsleuth.annotate.codons import OPTION_WEIGHTS, OPTIONS, WHOLE, Floats
from varsleuth.reference.dna import CODON_BASES, UNKNOWN, N
from varsleuth.reference.ragged import Bytes, Ints

#: A codon stays or becomes tied only at this probability.
_SURE = 0.95
#: The share of residues that agree with the protein: in its own exons, and in a mutually exclusive
#: copy of one.
_SAME, _COPY = 0.9997, 0.7
#: No exon of more codons is taken for such a copy.
_LONGEST_COPY = 100
#: The chance of drawing a new state at a codon, at the start of an exon and within one.
_BETWEEN, _WITHIN = 0.1, 2e-4
#: The odds of each state that is drawn. Those of a shift are divided by the protein's length.
_AS_BEFORE, _AS_A_COPY, _UNTIED, _SHIFTED = 0.9, 0.002, 0.02, 0.8
#: Shifts are sought for stretches of an exon of this many codons.
_STRETCH = 40


def _ratios() -> Floats:
    """Return how much likelier each partly known codon is under each letter than under any."""
    fits = ((CODON_BASES[:, None] == CODON_BASES) | (CODON_BASES == N)).all(axis=2)
    chances = np.average(
        fits[OPTIONS], axis=1, weights=np.repeat(OPTION_WEIGHTS[:, :, None], len(fits), axis=2)
    )
    return np.where(WHOLE[OPTIONS[:, :1]], chances / fits[WHOLE].mean(axis=0), 1)


_RATIOS = _ratios()


def retie(codons: Bytes, exons: Ints, protein: str, before: Ints) -> Ints:
    """Return each codon's residue, from 1, or 0 where it has none or is in doubt.

    `codons` are numbers of `dna.CODONS`, with N for unknown bases. `exons` holds the first codon
    of each coding exon, and `before` the residues that were assumed.
    """
    if uncontradicted(codons, protein, before).all():
        return before
    letters, place = _letters(protein), np.arange(len(codons))
    shifts = _shifts(codons, exons, letters)
    residues = np.array([before, before, 0 * before, *(place + shift for shift in shifts)]).T
    residues[(residues < 0) | (residues > len(protein))] = 0
    sizes = np.diff(exons, append=len(codons))
    identity = np.full(residues.shape, _SAME)
    identity[np.repeat(sizes <= _LONGEST_COPY, sizes), 1], identity[:, 2] = _COPY, 0
    odds = np.array([_AS_BEFORE, _AS_A_COPY, _UNTIED, *[_SHIFTED / len(protein)] * len(shifts)])

    right = identity * _RATIOS[letters[residues], codons[:, None]]
    emitted = right + 1 - identity
    redrawn = np.where(np.isin(place, exons), _BETWEEN, _WITHIN)
    support = _posterior(emitted, odds / odds.sum(), redrawn) * right / emitted
    best = residues[place, support.argmax(axis=1)]
    best[(support * (residues == best[:, None])).sum(axis=1) < _SURE] = 0
    # Two codons claim one residue where an exon is longer than the protein's: either may be wrong.
    best[np.bincount(best)[best] > 1] = 0
    return np.asarray(best)


def uncontradicted(codons: Bytes, protein: str, residues: Ints) -> Ints:
    """Return `residues`, with 0 for each one that its codon cannot code."""
    return np.where(_RATIOS[_letters(protein)[residues], codons] > 0, residues, 0)


def _letters(protein: str) -> Bytes:
    return np.frombuffer(bytes([UNKNOWN]) + protein.encode(), np.uint8)


def _shifts(codons: Bytes, exons: Ints, letters: Bytes) -> list[int]:
    """Return the shift at which each stretch fits best, if chance would not give so good a fit."""
    fit = np.log(_SAME * _RATIOS + 1 - _SAME).T
    padded = np.pad(letters, _STRETCH, constant_values=UNKNOWN)
    shifts = set()
    for first, last in pairwise([*exons.tolist(), len(codons)]):
        for start in range(first, last, _STRETCH):
            stretch = codons[start : min(start + _STRETCH, last)]
            scores = np.zeros(len(letters) + _STRETCH)
            for step, codon in enumerate(stretch):
                scores += fit[codon].take(padded[step : step + len(scores)])
            if scores.max() > np.log(len(scores)):
                shifts.add(int(scores.argmax()) - _STRETCH - start)
    return sorted(shifts)


def _posterior(emitted: Floats, prior: Floats, redrawn: Floats) -> Floats:
    """Return the probability of each state at each codon, by the forward-backward algorithm."""
    posterior, ahead = np.empty_like(emitted), prior
    for codon, chance in enumerate(redrawn):
        ahead = ((1 - chance) * ahead + chance * prior) * emitted[codon]
        posterior[codon] = ahead = ahead / ahead.sum()
    behind = np.ones_like(prior)
    for codon in reversed(range(len(redrawn))):
        posterior[codon] *= behind
        behind = behind * emitted[codon]
        behind = (1 - redrawn[codon]) * behind / (behind @ prior) + redrawn[codon]
    return np.asarray(posterior / posterior.sum(axis=1, keepdims=True))
