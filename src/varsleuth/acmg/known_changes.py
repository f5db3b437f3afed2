"""The protein changes that ClinVar classes as pathogenic or benign, in some genes."""

import numpy as np
import polars as pl

from varsleuth.acmg.facts import CERTAIN, Change
from varsleuth.acmg.truncation import NULL_VARIANTS
from varsleuth.annotate.consequence import annotate
from varsleuth.genome import Build, allele_keys
from varsleuth.reference.clinvar import CLASSES, PATHOGENIC, ClinVar
from varsleuth.reference.dna import sites
from varsleuth.reference.pack import Data
from varsleuth.reference.ragged import expand
from varsleuth.reference.transcripts import Transcripts


def known_changes(gene_ids: pl.Series, data: Data, build: Build) -> dict[int, list[Change]]:
    """Return each gene's missense and null variants. It needs the source `clinvar`."""
    wanted = pl.col("gene_id").is_in(gene_ids.implode())
    spans = data.view(Transcripts, build).table.filter(wanted, "main")
    alleles = _within(data.view(_classified, build), spans).with_row_index("allele_id")
    outcomes = annotate(alleles, data, build).filter(wanted).sort("outcome_p")
    likeliest = outcomes.unique(["allele_id", "gene_id"], keep="last", maintain_order=True)
    missense = pl.col("consequence") == "missense_variant"
    rows = (
        likeliest.filter(missense | pl.col("consequence").is_in(NULL_VARIANTS))
        .join(alleles.with_columns(allele_keys(alleles)), on="allele_id")
        .select(
            "gene_id",
            "key",
            missense,
            "residue",
            pl.when(pl.col("outcome_p") >= CERTAIN).then("aa_alt"),
            "pathogenic",
        )
        .rows_by_key("gene_id")
    )
    return {gene: [Change(*row) for row in rows[gene]] for gene in gene_ids}


def _classified(data: Data, build: Build) -> pl.DataFrame:
    sure = pl.col("clinvar").is_in([*CLASSES[:2], *PATHOGENIC]) & (pl.col("stars") > 0)
    table = ClinVar(data, build).table(["contig", "pos", "ref", "alt", "clinvar", "stars"], sure)
    return table.with_columns(pathogenic=pl.col("clinvar").is_in(PATHOGENIC)).sort("contig", "pos")


def _within(alleles: pl.DataFrame, spans: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of `alleles`, which are sorted, that lie in any span."""
    places = sites(alleles["contig"].to_numpy(), alleles["pos"].to_numpy())
    first, last = (
        places.searchsorted(sites(spans["contig"].to_numpy(), spans[edge].to_numpy()))
        for edge in ("start", "end")
    )
    span, step = expand(last - first)
    return alleles[np.unique(first[span] + step)]
