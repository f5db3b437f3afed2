"""Single variants as people type them: by position, rsID, HGVS, or gene and protein change."""

import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from varsleuth.annotate.build import check_build
from varsleuth.annotate.resolve import RESOLVED, resolve_change
from varsleuth.errors import InputError
from varsleuth.genome import CONTIG_LENGTHS, CONTIG_NAMES, MT, Build, contig_code, trim_alleles
from varsleuth.inputs.loci import Locus, parse_locus
from varsleuth.inputs.problems import Problems
from varsleuth.inputs.text import quoted
from varsleuth.reference.clinvar import ClinVar
from varsleuth.reference.pack import Data

_RSID = re.compile(r"rs(\d{1,18})", re.IGNORECASE)
_UNVERSIONED_GENOMIC = re.compile(r"(?!NC_).*\bg\.\d", re.IGNORECASE)


def read_queries(
    texts: Sequence[str], data: Data, given: Build | None, fasta: Path | None
) -> tuple[pl.DataFrame, Build]:
    """Return the alleles that `texts` name, as `RESOLVED` with `query` and `allele_id`.

    A position needs a build, given or plain from the bases. Other forms take GRCh38 by default.
    """
    texts = [text.strip() for text in texts]
    problems, placed = Problems(), {}
    for text in texts:
        if (locus := parse_locus(text)) and contig_code(locus.chrom):
            with problems.gather():
                placed[text] = _placed(text, locus)
        elif not given and _UNVERSIONED_GENOMIC.match(text):
            problems.append(f"{quoted(text)} needs a build. Give --build GRCh37 or GRCh38.")
    problems.refuse()
    build = _build(list(placed.values()), data, given)
    found = []
    for text in texts:
        with problems.gather():
            alleles = placed[text] if text in placed else _named(text, data, build, fasta)
            contig, pos = alleles.select("contig", "pos").row(0)
            if pos > CONTIG_LENGTHS[build][contig - 1]:
                raise InputError(f"{quoted(text)} lies past the end of its chromosome in {build}.")
            found.append(alleles.with_columns(query=pl.lit(text)))
    problems.refuse()
    chrom = pl.lit(pl.Series(CONTIG_NAMES)).gather(pl.col("contig") - 1)
    return pl.concat(found).with_columns(chrom=chrom).with_row_index("allele_id"), build


def _placed(text: str, locus: Locus) -> pl.DataFrame:
    if not (locus.pos and locus.alt and locus.alt.isalpha() and locus.alt != locus.ref):
        raise InputError(f"{quoted(text)} needs a position from 1, REF and another ALT: 1:5:A:G.")
    row = contig_code(locus.chrom), locus.pos, locus.ref, locus.alt, None, None, 1.0
    return trim_alleles(pl.DataFrame([row], RESOLVED, orient="row"))


def _build(placed: list[pl.DataFrame], data: Data, given: Build | None) -> Build:
    nuclear = [alleles for alleles in placed if alleles["contig"][0] != MT]
    if nuclear:
        return check_build(pl.concat(nuclear), data, given, "the list of variants")
    only_37 = data.find("clinvar", "GRCh37") and not data.find("clinvar", "GRCh38")
    return given or ("GRCh37" if only_37 else "GRCh38")


def _named(text: str, data: Data, build: Build, fasta: Path | None) -> pl.DataFrame:
    if not (rsid := _RSID.fullmatch(text)):
        return resolve_change(text, data, build, fasta)
    alleles = data.view(ClinVar, build).by_rsid([int(rsid[1])]).drop("rsid")
    if alleles.is_empty():
        raise InputError(f"{text} is not in ClinVar, where rsIDs are looked up. Give its position.")
    return pl.concat([RESOLVED.to_frame(), alleles], how="diagonal_relaxed")
