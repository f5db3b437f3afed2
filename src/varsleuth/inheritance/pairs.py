"""Which two alleles of a gene could lie on its two copies."""

import polars as pl

from varsleuth.inheritance.sites import SMALL

#: Each of a gene's best few alleles is paired with each of a longer list of its best.
LEADING, FOLLOWING = 3, 10

#: Calls this close are taken for one event: substitutions within a codon, indels a little further.
_CODON_GAP, _INDEL_GAP = 2, 10

_COLUMNS = ("allele_id", "pos", "end", "vcf_pos", "phase_set", "haplotype", "homozygous")


def other(column: str) -> pl.Expr:
    """Return a column of a pair's second allele."""
    return pl.col(f"{column}_other")


def form_pairs(diploid: pl.DataFrame) -> pl.DataFrame:
    """Pair the best alleles of each gene, and say what the patient's own reads show of them.

    `phase` is "trans", "cis", "adjacent" (unphased, and probably one event) or "unknown".
    A homozygous call joins a pair only where a deletion covers it.
    """
    deletion = pl.col("kind") == "DEL"
    usable = diploid.filter(~pl.col("homozygous") | (SMALL & deletion.any().over("gene_id")))
    order = ["gene_id", "merit", "pos", "end", "alt"]
    ranked = usable.sort(order, descending=[name == "merit" for name in order], nulls_last=True)
    best = ranked.select(
        "gene_id",
        "linkage",
        *_COLUMNS,
        deletion=deletion,
        small=SMALL,
        breakend=pl.col("kind").is_in(["BND", "INV"]),
        indel=pl.col("ref").str.len_bytes() != pl.col("alt").str.len_bytes(),
        place=pl.int_range(pl.len()).over("gene_id"),
    ).filter(pl.col("place") < FOLLOWING)
    pairs = best.filter(pl.col("place") < LEADING).join(
        best, on="gene_id", suffix="_other", maintain_order="left_right"
    )
    gap = pl.max_horizontal(other("pos") - pl.col("end"), pl.col("pos") - other("end"))
    apparent = pl.col("homozygous") | other("homozygous")
    covered = (gap <= 0) & _one_deletion()
    return pairs.filter(pl.col("place") < other("place"), ~apparent | covered).select(
        "gene_id",
        "linkage",
        "allele_id",
        "place",
        partner_id=other("allele_id"),
        partner_place=other("place"),
        phase=_phase(gap, covered),
        read_phased=_phase(gap, covered) == "trans",
        under_deletion=apparent,
    )


def _both(column: str) -> pl.Expr:
    return pl.col(column) & other(column)


def _one_deletion() -> pl.Expr:
    return (pl.col("deletion") & other("small")) | (pl.col("small") & other("deletion"))


def _phase(gap: pl.Expr, covered: pl.Expr) -> pl.Expr:
    same_block = pl.col("phase_set").eq_missing(other("phase_set"))
    small = _both("small")
    # One copy cannot hold two changes of the same bases, as in a 1/2 call.
    collide = small & ((gap <= 0) | (pl.col("vcf_pos") == other("vcf_pos")))
    reach = pl.when(pl.col("indel") | other("indel")).then(_INDEL_GAP).otherwise(_CODON_GAP)
    # Callers often report one structural event twice, or as its two breakends.
    repeated = ~pl.col("small") & ~other("small") & ((gap <= 0) | _both("breakend"))
    return (
        pl.when(same_block & (pl.col("haplotype") == other("haplotype")))
        .then(pl.lit("cis"))
        .when((same_block & (pl.col("haplotype") != other("haplotype"))) | collide | covered)
        .then(pl.lit("trans"))
        .when((small & (gap <= reach)) | repeated)
        .then(pl.lit("adjacent"))
        .otherwise(pl.lit("unknown"))
    )
