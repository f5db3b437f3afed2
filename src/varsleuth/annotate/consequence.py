"""What each allele does to each gene that it touches."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from operator import call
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

#: Alleles annotated at once. Their arrays stay in the processor's cache.
_BATCH = 50_000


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
    jobs = [
        partial(find, context, batch, minor)
        for find, rows in ((substitution_outcomes, coded.filter(single)), (indel_outcomes, others))
        for batch in rows.iter_slices(_BATCH)
    ]
    if len(alleles) > _BATCH:
        # The first batch loads the tables that the others share.
        with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
            found = [job() for job in jobs[:1]] + list(pool.map(call, jobs[1:]))
    else:
        found = [job() for job in jobs]
    outcomes = pl.concat([OUTCOMES.to_frame(), *found])
    return settle(outcomes, alleles, header, data) if header else outcomes
