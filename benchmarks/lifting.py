"""Moving the published cases' alleles from GRCh38 to GRCh37."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from cases import Allele
from pyliftover import LiftOver

COMPLEMENT = str.maketrans("ACGT", "TGCA")


@cache
def _chain(shared: Path) -> LiftOver:
    return LiftOver(str(shared / "data/genome/hg38ToHg19.over.chain.gz"))


def to_grch37(spike: Allele, shared: Path) -> Allele | None:
    """Return the allele on GRCh37, or None where it does not lift. MT is the same on both."""
    chrom = "chr" + spike.chrom.removeprefix("chr")
    if chrom in ("chrM", "chrMT"):
        return spike
    found = _chain(shared).convert_coordinate(chrom, spike.pos - 1)
    if not found or found[0][0] != chrom:
        return None
    _, start, strand, _ = found[0]
    if strand == "+":
        return replace(spike, pos=start + 1)
    # An indel's anchor base now follows it, which is a valid if unusual spelling.
    ref, alt = (bases.translate(COMPLEMENT)[::-1] for bases in (spike.ref, spike.alt))
    return replace(spike, pos=start + 2 - len(ref), ref=ref, alt=alt)
