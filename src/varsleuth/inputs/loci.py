"""A place or an allele as people type it, such as chr10:123,256,215 T>G or 10-123256215-T-G."""

import re
from dataclasses import dataclass

from varsleuth.genome import POSITION_BITS

_LOCUS = re.compile(
    r"(?P<chrom>[\w.]+?)[\s:_-]+(?:[gm]\.)?(?P<pos>\d[\d,]{0,11})"
    r"(?:-(?P<end>\d[\d,]{0,11})|[\s:_-]*(?P<ref>[ACGTN]+)[\s:_>/-]+(?P<alt>[ACGTN]+|\*|<\S+>))?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Locus:
    """A closed span, with the bases where an allele was given."""

    chrom: str
    pos: int
    end: int
    ref: str | None = None
    alt: str | None = None


def parse_locus(text: str) -> Locus | None:
    """Return the locus that `text` spells, or None if it is something else."""
    found = _LOCUS.fullmatch(text.strip())
    if not found:
        return None
    pos, end = (int(n.replace(",", "")) for n in (found["pos"], found["end"] or found["pos"]))
    ref, alt = (bases and bases.upper() for bases in (found["ref"], found["alt"]))
    return Locus(found["chrom"], pos, end, ref, alt) if pos <= end < 2**POSITION_BITS else None
