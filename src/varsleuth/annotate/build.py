"""Telling a VCF file's build from evidence."""

import math
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from varsleuth.annotate import codons
from varsleuth.annotate.context import Context
from varsleuth.annotate.placement import CODING, pair_up, point_parts
from varsleuth.annotate.substitutions import BASE
from varsleuth.errors import InputError
from varsleuth.genome import BUILDS, MT, Build, contig_code
from varsleuth.inputs.vcf.header import Header
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.reference.dna import UNKNOWN, N, on_strand
from varsleuth.reference.pack import Data
from varsleuth.reference.sequence import Genome, builds_with_lengths

#: How many records are read as evidence, and how many if those leave the build in doubt.
SAMPLE, LARGE_SAMPLE = 3000, 200_000
#: The log-odds that settle a build that nothing states, and that overrule a stated one.
DECISIVE, OVERRULING = math.log(1000), math.log(20_000)

# The chance that a REF base contradicts the protein, on the right build and on the wrong one.
_CONFLICT_RIGHT, _CONFLICT_WRONG = 0.01, 0.55
# The share of records that are coding: by chance, and in files from a genome to a short list.
_CODING_BY_CHANCE, _CODING_SHARES = 0.03, np.array([0.03, 0.1, 0.5, 0.9])
# Records cluster, so no gene gives more than this for being hit.
_GENE_WORTH = math.log(0.9 / _CODING_BY_CHANCE)
# So many contradictions, and this share of the records checked, mean that the sequence is wrong.
_MANY_CONFLICTS, _WRONG_PROTEINS, _WRONG_FASTA = 20, 0.4, 0.3

#: A line that names the reference, or a FASTA file in a command line.
_CLAIM = re.compile(
    r"^##(?:\w*reference|assembly|contig)=.*|(?<![\w./-])[\w./-]+\.f(?:a|asta|na)\b"
)
_NAMES: dict[Build, re.Pattern[str]] = {
    "GRCh37": re.compile(
        r"grch37|hg19|hs37|g1k_v37|build 37|assembly19|(?<![a-z0-9])b37(?![a-z0-9])"
    ),
    "GRCh38": re.compile(r"grch38|hg38|hs38|build 38|assembly38|(?<![a-z0-9])b38(?![a-z0-9])"),
}


class _Fit(NamedTuple):
    """How well records fit a build: log-odds against chance, and REF bases against proteins."""

    log_odds: float
    checked: int
    conflicts: int

    def __str__(self) -> str:
        return f"{self.checked - self.conflicts} of {self.checked}"


def detect_build(
    vcf: Vcf, data: Data, given: Build | None = None, fasta: Path | None = None
) -> Build:
    """Return the file's build, or stop where the evidence is too little or at odds."""
    stated = stated_build(vcf.header)
    records = vcf.peek(SAMPLE)
    fits = _fits(records, data, given or stated)
    if len(records) >= SAMPLE and _best(fits, DECISIVE) is None:
        records = vcf.peek(LARGE_SAMPLE)
        fits = _fits(records, data, given or stated)
    build = _decide(fits, given, stated, str(vcf.path))
    if fasta:
        _check_fasta(records, data.view(Genome, build, fasta), fasta, build)
    return build


def check_build(alleles: pl.DataFrame, data: Data, given: Build | None, source: str) -> Build:
    """Do as `detect_build` for alleles (`contig`, `pos`, `ref`, `alt`) that have no header."""
    return _decide(_fits(alleles.head(LARGE_SAMPLE), data, given), given, None, source)


def stated_build(header: Header) -> Build | None:
    """Return the one build that a header's contig lengths have, or else that it names."""
    lengths = [(contig_code(name), length) for name, length in header.contig_lengths.items()]
    found = builds_with_lengths(lengths)
    if not found:
        text = " ".join(part for line in header.lines for part in _CLAIM.findall(line.lower()))
        found = [build for build, pattern in _NAMES.items() if pattern.search(text)]
    return found[0] if len(found) == 1 else None


def _first_bases(records: pl.DataFrame) -> pl.DataFrame:
    """Return `contig`, `pos` and the code of REF's first base, once for each nuclear site."""
    base = pl.col("ref").str.head(1).str.to_uppercase().cast(BASE, strict=False).to_physical()
    nuclear = records.filter(pl.col("contig").is_between(1, MT - 1))
    return nuclear.select("contig", "pos", base).drop_nulls().unique(maintain_order=True)


def _fits(records: pl.DataFrame, data: Data, likely: Build | None) -> dict[Build, _Fit]:
    """Weigh each build. One that fits beyond doubt spares reading the other's transcripts."""
    places = _first_bases(records)
    fits = dict.fromkeys(BUILDS, _Fit(0, 0, 0))
    for build in sorted(BUILDS, key=lambda build: build != likely):
        fits[build] = fit = _fit(data.view(Context, build, None), places)
        if (
            build == likely
            and fit.log_odds > 10 * OVERRULING
            and fit.conflicts < 0.02 * fit.checked
        ):
            break
    return fits


def _fit(context: Context, places: pl.DataFrame) -> _Fit:
    models = context.transcripts
    contig, pos, ref = (column.to_numpy() for column in places)
    rows, transcript = pair_up(models, contig, pos, pos, minor=False)
    strand = models.strand[transcript]
    part = point_parts(models, transcript, pos[rows] * strand)
    coding = (part.term == CODING) & models.first[transcript]
    rows, transcript = rows[coding], transcript[coding]
    codon, phase = np.divmod(part.offset[coding] - models.cds_start[transcript], 3)
    readings, bases = context.recorded(transcript, codon), on_strand(ref[rows], strand[coding])
    keys = codons.substitution_keys(readings.astype(np.intp), phase, bases, bases)
    checked = int((readings != UNKNOWN).sum())
    conflicts = int(codons.substitutions().conflict[keys].sum())

    agreement = (checked - conflicts) * math.log((1 - _CONFLICT_RIGHT) / (1 - _CONFLICT_WRONG))
    agreement += conflicts * math.log(_CONFLICT_RIGHT / _CONFLICT_WRONG)
    hits = len(np.unique(rows))
    odds = hits * np.log(_CODING_SHARES / _CODING_BY_CHANCE)
    odds += (len(pos) - hits) * np.log((1 - _CODING_SHARES) / (1 - _CODING_BY_CHANCE))
    enrichment = min(odds.max(), _GENE_WORTH * len(np.unique(transcript)))
    return _Fit(agreement + enrichment, checked, conflicts)


def _best(fits: dict[Build, _Fit], margin: float) -> Build | None:
    """Return the build that fits, and fits better than the other by `margin`."""
    other, best = sorted(fits, key=lambda build: fits[build].log_odds)
    lead = fits[best].log_odds - fits[other].log_odds
    return best if lead >= margin and fits[best].log_odds >= margin / 2 else None


def _decide(fits: dict[Build, _Fit], given: Build | None, stated: Build | None, name: str) -> Build:
    claimed = given or stated
    counts = " and ".join(f"{fit} on {build}" for build, fit in fits.items())
    evidence = f"coding REF bases agree with the proteins at {counts}"
    shown = _best(fits, OVERRULING if claimed else DECISIVE)
    if claimed and shown and shown != claimed:
        claim = f"--build says {given}" if given else f"its header says {stated}"
        raise InputError(
            f"The records of {name} are on {shown}, but {claim}: {evidence}. "
            f"If you know them to be {shown}, give --build {shown}."
        )
    if given and stated and given != stated and _best(fits, DECISIVE) != given:
        raise InputError(
            f"--build says {given}, but the header of {name} says {stated}, and its records do not "
            "overrule it. Leave out --build, or correct the header."
        )
    build = claimed or shown
    doubted = [fits[build]] if build else fits.values()
    if all(f.conflicts >= max(_MANY_CONFLICTS, _WRONG_PROTEINS * f.checked) for f in doubted):
        raise InputError(
            f"The records of {name} fit neither GRCh37 nor GRCh38: {evidence}. "
            "Lift them over to one of the two."
        )
    if build is None:
        raise InputError(
            f"Cannot tell the build of {name}: it states none, and {evidence}. "
            "Give --build GRCh37 or --build GRCh38."
        )
    return build


def _check_fasta(records: pl.DataFrame, genome: Genome, fasta: Path, build: Build) -> None:
    contig, pos, ref = (column.to_numpy() for column in _first_bases(records))
    found = genome.bases(contig, pos)
    checked, conflicts = int((found != N).sum()), int(((found != N) & (found != ref)).sum())
    if conflicts >= max(_MANY_CONFLICTS // 2, _WRONG_FASTA * checked):
        raise InputError(
            f"{fasta} is not the sequence of these {build} records: it contradicts {conflicts} of "
            f"{checked} REF bases. Give the FASTA file that the variants were called on."
        )
