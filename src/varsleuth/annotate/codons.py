"""What may lie at a codon, and what a substitution does to it.

A *reading* is what is known of a codon, as one number: its bases (`exact_readings`), or only its
residue, in which case it is the residue's ASCII code.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from varsleuth.annotate.terms import Term
from varsleuth.proteins import AMINO_ACIDS
from varsleuth.reference.dna import BASES, CODON_BASES, CODONS, STOP, TRANSLATION, UNKNOWN, N
from varsleuth.reference.ragged import Bools, Bytes, Ints

Floats = NDArray[np.float64]

SELENOCYSTEINE = ord("U")
_LETTERS = 128
READINGS = _LETTERS + TRANSLATION.size
#: The most codons that one residue has.
SYNONYMS = 6
#: How much more often than other bases a CpG undergoes a transition.
CPG_RATE = 10

# Human codons per thousand, from the Codon Usage Database (Nakamura et al. 2000), in ACGT order.
# fmt: off
_USAGE = (
    24.4, 19.1, 31.9, 17.0, 15.1, 18.9, 6.1, 13.1, 12.2, 19.5, 12.0, 12.1, 7.5, 20.8, 22.0, 16.0,
    12.3, 15.1, 34.2, 10.9, 16.9, 19.8, 6.9, 17.5, 6.2, 10.4, 11.4, 4.5, 7.2, 19.6, 39.6, 13.2,
    29.0, 25.1, 39.6, 21.8, 15.8, 27.7, 7.4, 18.4, 16.5, 22.2, 16.5, 10.8, 7.1, 14.5, 28.1, 11.0,
    1.0, 15.3, 0.8, 12.2, 12.2, 17.7, 4.4, 15.2, 1.6, 12.6, 13.2, 10.6, 7.7, 20.3, 12.9, 17.6,
)
# fmt: on
#: Whether each codon has no N.
WHOLE: Bools = (CODON_BASES != N).all(axis=1)
_WEIGHTS = np.zeros(len(CODONS))
_WEIGHTS[WHOLE] = _USAGE
_BLANK = CODONS.index("NNN")


def exact_readings(codons: Bytes, mitochondrial: Bools) -> Ints:
    """Return the reading of each codon whose bases are known."""
    first: Ints = np.where(mitochondrial, _LETTERS + len(CODONS), _LETTERS)
    return first + codons.astype(np.intp)


def _options() -> tuple[Bytes, Floats]:
    codons = np.full((READINGS, SYNONYMS), _BLANK, np.uint8)
    weights = np.zeros(codons.shape)
    weights[:, 0] = 1
    for letter in (AMINO_ACIDS + "*").encode():
        found = np.flatnonzero(WHOLE & (TRANSLATION[0] == letter))
        codons[letter], weights[letter, : len(found)] = np.resize(found, SYNONYMS), _WEIGHTS[found]
    codons[SELENOCYSTEINE] = CODONS.index("TGA")
    codons[_LETTERS:] = np.tile(np.arange(len(CODONS)), len(TRANSLATION))[:, None]
    return codons, weights


#: The codons that each reading allows, and how common each is.
OPTIONS, OPTION_WEIGHTS = _options()
#: The residue of each reading.
RESIDUES: Bytes = np.append(np.arange(_LETTERS, dtype=np.uint8), TRANSLATION)
#: The three bases of each reading, with N where its codons differ.
CERTAIN_BASES: Bytes = np.where(
    np.ptp(CODON_BASES[OPTIONS], axis=1) == 0, CODON_BASES[OPTIONS[:, 0]], np.uint8(N)
)


def effect(old: Bytes, new: Bytes) -> Bytes:
    """Return the term for each change of one residue."""
    conditions = [(old == new) & (old == STOP), old == new, old == STOP, new == STOP]
    terms = [Term.STOP_RETAINED, Term.SYNONYMOUS, Term.STOP_LOST, Term.STOP_GAINED]
    return np.select(conditions, terms, Term.MISSENSE).astype(np.uint8)


def substitution_keys(readings: Ints, phase: Ints, ref: Bytes, alt: Bytes) -> Ints:
    """Return the row of `Substitutions` for each change of one base of a codon."""
    return (readings * 3 + phase) * 16 + (ref * np.uint8(4) + alt)


class Substitutions(NamedTuple):
    """The outcomes of every substitution: `size` of them from `first`, for each key.

    A key whose REF its reading does not allow has `conflict`, and the outcomes of an unknown
    codon, which have a term but no residues.
    """

    first: Ints
    size: Ints
    conflict: Bools
    term: Bytes
    old: Bytes
    new: Bytes
    probability: NDArray[np.float32]


@cache
def substitutions() -> Substitutions:
    """Weigh each codon by its usage and by how readily it mutates that way."""
    reading, option = np.nonzero(OPTION_WEIGHTS * WHOLE[OPTIONS])
    sense = np.flatnonzero(WHOLE & (TRANSLATION[0] != STOP))
    codon: Ints = np.append(OPTIONS[reading, option], sense).astype(np.intp)
    weight = np.append(OPTION_WEIGHTS[reading, option], _WEIGHTS[sense])
    reading = np.append(reading, np.full(len(sense), UNKNOWN))

    row, phase, alt = np.indices((len(codon), 3, 4)).reshape(3, -1)
    reading, codon = reading[row], codon[row]
    ref: Bytes = CODON_BASES[codon, phase]
    changed = codon + (alt - ref) * len(BASES) ** (2 - phase)
    code = (reading >= _LETTERS + len(CODONS)).astype(int)
    unknown = reading == UNKNOWN
    old = np.where(unknown, TRANSLATION[0, codon], RESIDUES[reading])
    new = np.where(changed == codon, old, TRANSLATION[code, changed])
    term = effect(old, new)
    old[unknown] = new[unknown] = UNKNOWN
    weight = weight[row] * np.where(_is_cpg_transition(codon, phase, alt), CPG_RATE, 1)

    key = substitution_keys(reading, phase, ref, alt.astype(np.uint8))
    order = (key * len(Term) + term) * _LETTERS + new
    _, kept, group = np.unique(order, return_index=True, return_inverse=True)
    size = READINGS * 3 * 16
    probability = np.bincount(group, weight) / np.bincount(key, weight, size)[key[kept]]
    count = np.bincount(key[kept], minlength=size).reshape(READINGS, -1)
    first = (np.cumsum(count) - count.ravel()).reshape(READINGS, -1)
    conflict = count == 0
    starts, sizes = (np.where(conflict, table[UNKNOWN], table).ravel() for table in (first, count))
    columns = term[kept], old[kept], new[kept], probability.astype(np.float32)
    return Substitutions(starts, sizes, conflict.ravel(), *columns)


def _is_cpg_transition(codon: Ints, phase: Ints, alt: Ints) -> Bools:
    place = np.array([text.find("CG") for text in CODONS])[codon]
    of_c, of_g = (
        (phase == place) & (alt == BASES.index("T")),
        (phase == place + 1) & (alt == BASES.index("A")),
    )
    transition: Bools = (place >= 0) & (of_c | of_g)
    return transition
