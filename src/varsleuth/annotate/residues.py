"""Whether ClinVar knows another pathogenic change of the residue that an allele changes."""

import numpy as np
import polars as pl

from varsleuth.annotate.consequence import annotate
from varsleuth.genome import Build
from varsleuth.reference.dna import sites
from varsleuth.reference.pack import Data

#: How far off another base of the same codon can lie: beside it, or across an intron.
_WITHIN_EXON, _ACROSS_INTRON = 2, 100_000
#: Without the coding sequence, ClinVar's new residue counts as known only when it is this sure.
_SURE = 0.9
_RESIDUE = ["gene_id", "residue"]
_ALLELE = ["contig", "pos", "ref", "alt"]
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
        .select("row", "allele_id", "splice_region", "aa_alt", *_RESIDUE)
        .join(alleles.select("allele_id", *_ALLELE), "allele_id")
    )
    known = _known_changes(_near(source.table("pathogenic_missense"), changes), data, build)
    another = pl.any_horizontal(pl.col(column) != pl.col(f"{column}_known") for column in _ALLELE)
    pairs = changes.join(known, _RESIDUE, suffix="_known").filter(another)
    same = pairs.select(pl.col("aa_alt").eq_missing(pl.col("aa_alt_known"))).to_series()
    row = pl.int_range(pl.len(), dtype=pl.UInt32)
    return outcomes.with_columns(
        row.is_in(pairs["row"].filter(kept).implode()).alias(name)
        for name, kept in zip(names, (same, ~same), strict=True)
    )


def _near(pathogenic: pl.DataFrame, changes: pl.DataFrame) -> pl.DataFrame:
    """Return the rows, which are sorted, that may share a codon with one of `changes`."""
    listed = sites(pathogenic["contig"].to_numpy(), pathogenic["pos"].to_numpy())
    own = sites(changes["contig"].to_numpy(), changes["pos"].to_numpy())
    reach = np.where(changes["splice_region"].fill_null(False), _ACROSS_INTRON, _WITHIN_EXON)
    opened = np.bincount(listed.searchsorted(own - reach), minlength=len(listed) + 1)
    closed = np.bincount(listed.searchsorted(own + reach, "right"), minlength=len(listed) + 1)
    return pathogenic.filter((opened - closed).cumsum()[:-1] > 0)


def _known_changes(pathogenic: pl.DataFrame, data: Data, build: Build) -> pl.DataFrame:
    """Return each allele's residue, and its `aa_alt` where that is sure."""
    alleles = pathogenic.with_row_index("allele_id")
    outcomes = annotate(alleles, data, build).filter(_MISSENSE).sort("outcome_p")
    sure = pl.last("outcome_p") >= _SURE * pl.sum("outcome_p")
    changes = outcomes.group_by("allele_id", *_RESIDUE).agg(pl.when(sure).then(pl.last("aa_alt")))
    return changes.join(alleles, "allele_id").drop("allele_id")
