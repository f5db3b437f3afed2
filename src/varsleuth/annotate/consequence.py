"""What each allele does to each gene that it touches."""

from pathlib import Path

import polars as pl

from varsleuth.annotate.context import Context
from varsleuth.annotate.indels import indel_outcomes
from varsleuth.annotate.stated import settle
from varsleuth.annotate.substitutions import BASE, substitution_outcomes
from varsleuth.annotate.terms import OUTCOMES
from varsleuth.genome import Build
from varsleuth.inputs.vcf.header import Header
from varsleuth.reference.pack import Data


def annotate(
    alleles: pl.DataFrame,
    data: Data,
    build: Build,
    fasta: Path | None = None,
    header: Header | None = None,
    *,
    minor: bool = True,
) -> pl.DataFrame:
    """Return the frame `OUTCOMES` for `allele_id`, `contig`, `pos`, `ref` and `alt`.

    Rows are in no stated order. A symbolic allele, or one near no gene, has none. With `header`,
    the annotations in `info` settle what the sequence leaves in doubt. `minor=False` keeps to the
    main transcripts.
    """
    context = data.view(Context, build, fasta)
    table = alleles.select("allele_id", pl.col("contig").cast(pl.UInt8), "pos", "ref", "alt")
    coded = table.with_columns(pl.col("ref", "alt").cast(BASE, strict=False))
    single = coded["ref"].is_not_null() & coded["alt"].is_not_null()
    others = table.filter(~single).filter(pl.concat_str("ref", "alt").str.contains("^[A-Za-z]+$"))
    groups = (substitution_outcomes, coded.filter(single)), (indel_outcomes, others)
    found = [find(context, rows, minor) for find, rows in groups if len(rows)]
    outcomes = pl.concat([OUTCOMES.to_frame(), *found])
    return settle(outcomes, alleles, header, data) if header else outcomes
