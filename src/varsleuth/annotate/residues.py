"""Whether ClinVar knows another pathogenic change of the residue that an allele changes."""

import numpy as np
import polars as pl

from varsleuth.annotate.known_changes import describe, within
from varsleuth.genome import Build, allele_keys
from varsleuth.reference.dna import sites
from varsleuth.reference.pack import Data

#: How far off another base of the same codon can lie: beside it, or across an intron.
_WITHIN_EXON, _ACROSS_INTRON = 2, 100_000
_RESIDUE = ["gene_id", "residue"]
_MISSENSE = (pl.col("consequence") == "missense_variant") & pl.col("residue").is_not_null()


def known_residues(
    outcomes: pl.DataFrame, alleles: pl.DataFrame, data: Data, build: Build
) -> pl.DataFrame:
    """Add `same_change_pathogenic` and `same_residue_pathogenic` to the outcomes of `alleles`.

    They say whether another allele, pathogenic in ClinVar with at least one star, puts the same or
    another amino acid at that residue. Without ClinVar they are null.
    """
    names = ("same_change_pathogenic", "same_residue_pathogenic")
    source = data.find("clinvar", build)
    if not source:
        return outcomes.with_columns(pl.lit(None, pl.Boolean).alias(name) for name in names)
    changes = (
        outcomes.with_row_index("row")
        .filter(_MISSENSE)
        .select("row", "allele_id", "exon_offset", "aa_alt", *_RESIDUE)
        .join(alleles.select("allele_id", "contig", "pos", allele_keys(alleles)), "allele_id")
    )
    own = sites(changes["contig"].to_numpy(), changes["pos"].to_numpy())
    at_edge = (changes["exon_offset"].abs() <= _WITHIN_EXON).fill_null(False)
    reach = np.where(at_edge, _ACROSS_INTRON, _WITHIN_EXON)
    near = within(source.table("pathogenic_missense"), own - reach, own + reach)
    known = describe(near, data, build).filter(_MISSENSE)
    pairs = changes.join(known, _RESIDUE).filter(pl.col("key") != pl.col("key_right"))
    same = (pairs["aa_alt"] == pairs["aa_alt_right"]).fill_null(False)
    row = pl.int_range(pl.len(), dtype=pl.UInt32)
    return outcomes.with_columns(
        row.is_in(pairs["row"].filter(kept).implode()).alias(name)
        for name, kept in zip(names, (same, ~same), strict=True)
    )
