"""The inheritance of each of a gene's diseases, where HPO states it and where it does not."""

import polars as pl

_SEMIDOMINANT = "HP:0032113"
_MODES = {
    "dominant": ["HP:0000006", "HP:0034340", _SEMIDOMINANT],
    "recessive": ["HP:0000007", "HP:0034341", _SEMIDOMINANT],
    "x_linked": ["HP:0001417", "HP:0001419", "HP:0001423"],
    "mitochondrial": ["HP:0001427"],
    "x_dominant": ["HP:0001423"],
}
#: From this likeness on, another disease may be the same one under another id. Any with this
#: share of the best one's likeness may be too.
_ALIKE, _NEARLY_BEST = 0.15, 0.6


def with_modes(links: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """Add a column for each mode, and `mode_stated`, from the rows of the annotation file.

    A disease that states none, as in Orphanet, takes those of its gene's diseases that are most
    like it, or of them all where none is. So cystic fibrosis is not dominant because CFTR's
    pancreatitis is.
    """
    rows = rows.filter(pl.col("qualifier").is_null())
    stated = rows.group_by("disease").agg(
        pl.col("id").is_in(terms).any().alias(mode) for mode, terms in _MODES.items()
    )
    modes = pl.col(*_MODES)
    links = links.join(stated, on="disease", how="left").with_columns(modes.fill_null(False))
    links = links.with_columns(mode_stated=pl.any_horizontal(modes))
    lenders = links.filter("mode_stated").select("gene_id", modes, lender="disease")
    pairs = (
        links.filter(~pl.col("mode_stated")).select("gene_id", "disease").join(lenders, "gene_id")
    )
    likeness = pl.col("likeness").fill_null(0)
    best = likeness.max().over("gene_id", "disease")
    lent = (
        pairs.join(_likeness(pairs, rows), on=["disease", "lender"], how="left")
        .filter((best < _ALIKE) | (likeness >= _NEARLY_BEST * best))
        .group_by("gene_id", "disease")
        .agg(modes.any())
    )
    return links.update(lent, on=["gene_id", "disease"]).sort("gene_id", "disease_index")


def _likeness(pairs: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """Return the cosine of each pair's terms, of which the rarer weigh more."""
    weight = (pl.col("disease").n_unique() / pl.len().over("term")).log1p()
    terms = rows.select("disease", "term").unique().with_columns(weight=weight)
    terms = terms.with_columns(
        pl.col("weight") / (pl.col("weight") ** 2).sum().over("disease").sqrt()
    )
    return (
        pairs.select("disease", "lender")
        .unique()
        .join(terms, on="disease")
        .join(terms, left_on=["lender", "term"], right_on=["disease", "term"])
        .group_by("disease", "lender")
        .agg(likeness=(pl.col("weight") * pl.col("weight_right")).sum())
    )
