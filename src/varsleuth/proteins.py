"""What every stage agrees on about protein sequences."""

import hashlib

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"


def sequence_hash(sequence: str) -> str:
    """Return the key under which a protein's per-residue values are stored: 16 hex digits."""
    return hashlib.sha256(sequence.encode()).hexdigest()[:16]
