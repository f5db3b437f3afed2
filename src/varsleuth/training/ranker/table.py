"""The table of solved cases that `varsleuth train ranker` reads."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from varsleuth.errors import InputError
from varsleuth.genome import BUILDS, Build
from varsleuth.inputs.case import read_case
from varsleuth.inputs.loci import parse_locus
from varsleuth.inputs.problems import Problems
from varsleuth.inputs.tables import read_table
from varsleuth.inputs.text import quoted
from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import Data
from varsleuth.training.ranker.examples import Solved
from varsleuth.training.ranker.spiking import Spike

_COLUMNS: dict[str, tuple[str, ...]] = {
    "gene": ("gene symbol", "symbol"),
    "hpo": ("hpo ids", "terms"),
    **dict.fromkeys(("excluded", "vcf", "sample", "ped", "sex", *BUILDS), ()),
}
_ALLELE = re.compile(r"(?P<locus>.+?)\s+(?P<zygosity>(hetero|homo|hemi)zygous)", re.IGNORECASE)


@dataclass(frozen=True)
class Sequenced:
    """A solved case that has calls of its own."""

    case: Solved
    vcf: Path
    sample: str | None
    ped: Path | None
    sex: str | None


def read_solved(path: Path, data: Data) -> tuple[list[Solved], list[Sequenced]]:
    """Return the cases to spike and those with a VCF, or report every problem at once."""
    problems = Problems()
    spiked, sequenced = [], []
    for row in read_table(path, _COLUMNS, required=["gene", "hpo"]).iter_rows(named=True):
        with problems.gather(f"{path}, line {row['line']}"):
            case = _case(row, data)
            if row["vcf"]:
                vcf, ped = (row[name] and path.parent / row[name] for name in ("vcf", "ped"))
                sequenced.append(Sequenced(case, vcf, row["sample"], ped, row["sex"]))
            elif case.spikes:
                spiked.append(case)
            else:
                raise InputError("Give a vcf, or the causal alleles under GRCh37 or GRCh38.")
    if not (spiked or sequenced or problems):
        problems.append(f"{path} has no cases. Give a row for each, with gene, hpo and vcf.")
    problems.refuse()
    return spiked, sequenced


def _case(row: dict[str, Any], data: Data) -> Solved:
    gene_id = data.view(Genes).resolve(row["gene"] or "")
    if gene_id is None:
        raise InputError(f"{quoted(row['gene'] or '')} is not a gene. Give its symbol or HGNC id.")
    case = read_case(data, hpo=row["hpo"] or (), excluded=row["excluded"] or (), sex=row["sex"])
    spikes: dict[Build, tuple[Spike, ...]] = {
        build: tuple(map(_spike, row[build].split(";"))) for build in BUILDS if row[build]
    }
    return Solved(row["line"], gene_id, case.terms, case.excluded, spikes)


def _spike(text: str) -> Spike:
    found = _ALLELE.fullmatch(text.strip())
    if found and (locus := parse_locus(found["locus"])) and locus.ref and locus.alt:
        return Spike(locus.chrom, locus.pos, locus.ref, locus.alt, found["zygosity"].lower())
    raise InputError(f"{quoted(text)} is not an allele. Write it as 4-1804392-G-A heterozygous.")
