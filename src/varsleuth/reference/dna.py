"""Bases and codons as small numbers, and the genetic code."""

from itertools import product

import numpy as np

from varsleuth.genome import POSITION_BITS
from varsleuth.reference.ragged import Bytes, Ints

#: A base's code is its place here. Any other letter counts as N.
BASES = "ACGTN"
N = BASES.index("N")
BASE_LETTERS = np.frombuffer(BASES.encode(), np.uint8)
COMPLEMENT = np.array([3, 2, 1, 0, N], np.uint8)
BASE_CODES = bytes(
    BASES.index(letter) if letter in BASES else N
    for letter in (chr(byte).upper() if byte < 128 else "N" for byte in range(256))
)

STOP, UNKNOWN = ord("*"), ord("X")
#: Codons in the order of their numbers. They may hold N.
CODONS = tuple(map("".join, product(BASES, repeat=3)))
CODON_BASES = np.array(list(product(range(len(BASES)), repeat=3)), np.uint8)

_STANDARD = dict(
    zip(
        map("".join, product("TCAG", repeat=3)),
        "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG",
        strict=True,
    )
)
_MITOCHONDRIAL = _STANDARD | {"AGA": "*", "AGG": "*", "ATA": "M", "TGA": "W"}


def _meaning(codon: str, code: dict[str, str]) -> int:
    readings = product(*("ACGT" if base == "N" else base for base in codon))
    meanings = {code["".join(reading)] for reading in readings}
    return ord(meanings.pop()) if len(meanings) == 1 else UNKNOWN


#: The residue's letter, by genetic code (1 is the mitochondrial one) and codon number.
TRANSLATION = np.array(
    [[_meaning(codon, code) for codon in CODONS] for code in (_STANDARD, _MITOCHONDRIAL)], np.uint8
)


def encode(text: bytes) -> Bytes:
    """Return the code of each base, in either letter case."""
    return np.frombuffer(text.translate(BASE_CODES), np.uint8)


def codon_numbers(first: Bytes, second: Bytes, third: Bytes) -> Bytes:
    """Return the place in `CODONS` of each three bases."""
    return (first * np.uint8(len(BASES)) + second) * np.uint8(len(BASES)) + third


def translate(bases: Bytes, mitochondrial: bool = False) -> str:
    """Return the residues of all whole codons, with * for a stop and X for an unknown one."""
    codons = codon_numbers(*bases[: len(bases) // 3 * 3].reshape(-1, 3).T)
    residues: bytes = TRANSLATION[int(mitochondrial), codons].tobytes()
    return residues.decode()


def on_strand(bases: Bytes, strand: Ints) -> Bytes:
    """Complement the bases whose strand is negative."""
    return np.where(strand < 0, COMPLEMENT[bases], bases)


def sites(contig: Bytes, pos: Ints) -> Ints:
    """Return one number for each place in the genome, which sorts by contig and position."""
    return (contig.astype(np.int64) << POSITION_BITS) + pos
