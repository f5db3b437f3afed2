"""The real trios."""

from dataclasses import dataclass
from pathlib import Path

from varsleuth.genome import Build
from varsleuth.inheritance.family import Family
from varsleuth.inheritance.pedigree import build_family
from varsleuth.inputs.pedigree import read_pedigree
from varsleuth.inputs.vcf.reader import Vcf

_FILES = {
    "Ashkenazi 1, 2": ("ashkenazi_trio_chr1_2.grch37.vcf.gz", "ashkenazi_trio.ped", "GRCh37"),
    "Ashkenazi 22, X": ("ashkenazi_trio_chr22_X.grch37.vcf.gz", "ashkenazi_trio.ped", "GRCh37"),
    "CEU 1, 2, 3, 22": ("ceu_trio_chr1_2_3_22.grch38.vcf.gz", "ceu_trio.ped", "GRCh38"),
}


@dataclass(frozen=True)
class Trio:
    """A joint VCF of a child and both parents."""

    name: str
    vcf: Vcf
    family: Family
    build: Build

    @property
    def samples(self) -> tuple[str, str, str]:
        """The child, the father and the mother."""
        return self.family.proband, self.family.patient.father, self.family.patient.mother


def load_trios(shared: Path) -> list[Trio]:
    """Return each file of a trio."""
    folder, trios = shared / "data/exomes/families", []
    for name, (calls, pedigree, build) in _FILES.items():
        vcf = Vcf(folder / calls)
        family, _ = build_family(read_pedigree(folder / pedigree), vcf.header.samples)
        trios.append(Trio(name, vcf, family, build))
    return trios
