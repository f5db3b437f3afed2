"""The frame of candidates, and the flags that a reader sees on them."""

from enum import StrEnum

import polars as pl


class Mode(StrEnum):
    """How one or two alleles would explain the patient. `X_LINKED` is any hemizygous call."""

    DOMINANT = "dominant"
    HOMOZYGOUS = "homozygous"
    COMPOUND = "compound_heterozygous"
    X_LINKED = "x_linked"
    MITOCHONDRIAL = "mitochondrial"
    LONE = "lone_recessive"


class Flag(StrEnum):
    """What a reviewer should know about a candidate. None speaks of parentage."""

    NO_SECOND_ALLELE = "no second allele"
    OR_RECESSIVE = "fits a recessive disease too, but has no second allele"
    SKEWED_X = "heterozygous on X: needs skewed X inactivation"
    HETEROZYGOUS_IN_MALE = "heterozygous call on a male's X or Y"
    Y_IN_FEMALE = "call on Y in a female"
    PHASE_UNKNOWN = "phase unknown"
    ADJACENT = "may be one event with an adjacent call"
    IN_CIS = "in cis with another call in the gene"
    UNDER_DELETION = "hemizygous under a deletion"
    MOSAIC = "few reads carry it: possibly mosaic"
    HETEROPLASMIC = "heteroplasmic"
    DE_NOVO = "de novo"
    POSSIBLY_DE_NOVO = "possibly de novo: the reads do not confirm it"
    MATERNAL = "inherited from the mother"
    PATERNAL = "inherited from the father"
    MOSAIC_PARENT = "a few reads in a parent: possibly mosaic"
    HEALTHY_CARRIER = "an unaffected relative has the same genotype"
    NOT_SEGREGATING = "does not segregate: an affected relative lacks it"
    IMPRINTED = "imprinted gene: the parent of origin matters"
    MALES_SPARED = "hemizygous males are spared in this gene"


class Origin(StrEnum):
    """Where an allele came from, as far as the parents' calls show."""

    DE_NOVO = "de novo"
    POSSIBLY_DE_NOVO = "possibly de novo"
    MATERNAL = "maternal"
    PATERNAL = "paternal"
    EITHER = "either parent"


CANDIDATES = pl.Schema(
    {
        "gene_id": pl.UInt32(),
        "inheritance": pl.String(),
        "allele_id": pl.UInt32(),
        "partner_id": pl.UInt32(),  # The second allele of a pair.
        "phase": pl.String(),  # Of a pair: "trans" or "unknown".
        "zygosity_fit": pl.Float32(),  # Log-odds, at most 0, that the call suits the patient's sex.
        "segregation": pl.Float32(),  # Log likelihood ratio from relatives.
        "de_novo": pl.Boolean(),  # Of either allele, and only where the reads confirm it.
        "origin": pl.String(),  # An `Origin`, or null.
        "partner_origin": pl.String(),
        "cis_id": pl.UInt32(),  # The gene's best other allele on the same copy, if one is known.
        "affected_carriers": pl.UInt8(),  # Ill relatives who have the same genotype.
        "flags": pl.List(pl.String()),
    }
)

_BITS = {flag: 1 << place for place, flag in enumerate(Flag)}


def flagged(flag: Flag, condition: pl.Expr) -> pl.Expr:
    """Return the flag's bit where `condition` holds, else 0. Bits combine with `|`."""
    return condition.fill_null(False).cast(pl.UInt32) * _BITS[flag]


def spell_flags(bits: pl.Series) -> pl.Series:
    """Turn combined bits into lists of text."""
    seen = bits.unique().sort()
    texts = [[flag.value for flag, bit in _BITS.items() if value & bit] for value in seen]
    return pl.Series("flags", texts, CANDIDATES["flags"]).gather(seen.search_sorted(bits))
