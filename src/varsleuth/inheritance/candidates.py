"""Every way in which the patient's alleles could explain the illness."""

import polars as pl

from varsleuth.genome import Build
from varsleuth.inheritance.calls import MOSAIC_FRACTION, calls_of
from varsleuth.inheritance.family import Family
from varsleuth.inheritance.models import MALES_SPARED, in_genes
from varsleuth.inheritance.origin import with_origins
from varsleuth.inheritance.pairs import form_pairs
from varsleuth.inheritance.quality import call_quality
from varsleuth.inheritance.schema import CANDIDATES, Flag, Mode, Origin, flagged, spell_flags
from varsleuth.inheritance.segregation import Observed, phase_by_relatives, with_segregation
from varsleuth.inheritance.sites import ON_MT, ON_Y, SMALL, linkage, on_x
from varsleuth.inputs.words import Sex

#: Log-odds of a call that the patient's sex should rule out. Most are misplaced reads, but a
#: mosaic, an extra X or a difference of sex development also gives one.
AGAINST_SEX = -2.0

_HOMOPLASMIC, _MOSAIC_DEPTH = 0.9, 20
_ALLELE = ("allele_id", "contig", "pos", "end", "ref", "alt", "vcf_pos", "kind", "qual", "passed")
_CALL = ("allele_id", "copies", "ploidy", "depth", "fraction", "phase_set", "haplotype")


def find_candidates(
    scored: pl.DataFrame, genotypes: pl.DataFrame, family: Family, build: Build
) -> pl.DataFrame:
    """Return the candidates (`CANDIDATES`). Each allele that the patient carries is in one.

    `scored` has a row for each allele and gene, with the allele's columns and the `merit` that
    decides which pairs are worth forming.
    """
    own = genotypes.filter(pl.col("sample") == family.proband, pl.col("copies") > 0)
    carried = scored.select(*_ALLELE, "gene_id", "merit").join(own.select(_CALL), on="allele_id")
    carried = _with_zygosity(carried, family.sex, build)
    pairs = form_pairs(carried.filter(~pl.col("hemizygous"), ~ON_MT))
    if family.relatives:
        observed = _observe(carried, genotypes, family)
        found = _assemble(carried, phase_by_relatives(pairs, observed))
        found = with_origins(with_segregation(found, observed), observed)
    else:
        found = _assemble(carried, pairs)
    found = pl.concat([CANDIDATES.to_frame(), found], how="diagonal_relaxed").with_columns(
        pl.col("segregation", "affected_carriers").fill_null(0),
        spell_flags(found["bits"]),
        de_novo=pl.any_horizontal(pl.col("origin", "partner_origin").eq_missing(Origin.DE_NOVO)),
    )
    found = found.select(CANDIDATES.names()).cast(CANDIDATES)
    return found.sort("gene_id", "inheritance", "allele_id", "partner_id")


def _observe(carried: pl.DataFrame, genotypes: pl.DataFrame, family: Family) -> Observed:
    alleles = carried.sort("gene_id").unique("allele_id", keep="first")
    own = call_quality(alleles, genotypes, family.proband).join(
        alleles.select("allele_id", "fraction", "heteroplasmic", "zygosity_fit"), on="allele_id"
    )
    own = own.with_columns(pl.col("quality") + pl.col("zygosity_fit"))
    wanted = ("allele_id", "dose", "error", "trace", "fraction")
    calls = {sample: calls_of(genotypes, sample).select(wanted) for sample in family.samples[1:]}
    return Observed(family, own, calls)


def _assemble(carried: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    return pl.concat([_singles(carried, pairs), _compounds(pairs)], how="diagonal")


def _with_zygosity(carried: pl.DataFrame, sex: Sex | None, build: Build) -> pl.DataFrame:
    """Add `homozygous` (every copy), `hemizygous` (there is one copy) and the call's own flags."""
    every_copy = pl.col("copies") >= pl.col("ploidy")
    one_x = {"male": pl.lit(True), "female": pl.col("ploidy") == 1, None: every_copy}[sex]
    hemizygous = ON_Y | (on_x(build) & one_x)
    # Callers write a duplication of a male's one copy as heterozygous.
    mixed = hemizygous & ~every_copy & SMALL
    stray = ON_Y & pl.lit(sex == "female")
    spared = in_genes(MALES_SPARED)
    share = pl.col("fraction")
    mosaic = SMALL & ~ON_MT & (share < MOSAIC_FRACTION) & (pl.col("depth") >= _MOSAIC_DEPTH)
    heteroplasmic = ON_MT & (share < _HOMOPLASMIC).fill_null(~every_copy)
    return carried.with_columns(
        homozygous=every_copy,
        hemizygous=hemizygous,
        heteroplasmic=heteroplasmic,
        linkage=linkage(build),
        zygosity_fit=pl.when((mixed & ~spared) | stray).then(AGAINST_SEX).otherwise(0.0),
        bits=flagged(Flag.HETEROZYGOUS_IN_MALE, mixed & ~stray)
        | flagged(Flag.Y_IN_FEMALE, stray)
        | flagged(Flag.MALES_SPARED, spared)
        | flagged(Flag.MOSAIC, mosaic)
        | flagged(Flag.HETEROPLASMIC, heteroplasmic),
    )


def _singles(carried: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """Return the candidates of one allele. A heterozygous one is both dominant and lone."""
    mode = (
        pl.when(ON_MT)
        .then(pl.lit(Mode.MITOCHONDRIAL.value))
        .when("hemizygous")
        .then(pl.lit(Mode.X_LINKED.value))
        .when("homozygous")
        .then(pl.lit(Mode.HOMOZYGOUS.value))
        .otherwise(pl.lit(Mode.DOMINANT.value))
    )
    adjacent = _partners(pairs, "adjacent")["allele_id"].implode()
    in_cis = _partners(pairs, "cis").rename({"partner_id": "cis_id"})
    singles = carried.join(in_cis, on=["gene_id", "allele_id"], how="left").with_columns(
        inheritance=mode,
        bits=pl.col("bits")
        | flagged(Flag.ADJACENT, pl.col("allele_id").is_in(adjacent))
        | flagged(Flag.IN_CIS, pl.col("cis_id").is_not_null()),
    )
    lone = singles.filter(pl.col("inheritance") == Mode.DOMINANT).with_columns(
        inheritance=pl.lit(Mode.LONE.value),
        bits=pl.col("bits")
        | flagged(Flag.SKEWED_X, pl.col("linkage") == "X")
        | flagged(Flag.NO_SECOND_ALLELE, pl.col("linkage") != "X"),
    )
    return pl.concat([singles, lone]).select(
        "gene_id", "inheritance", "linkage", "allele_id", "cis_id", "zygosity_fit", "bits"
    )


def _partners(pairs: pl.DataFrame, phase: str) -> pl.DataFrame:
    """Return each allele's best partner among the pairs of one phase."""
    chosen = pairs.filter(phase=phase).sort("place", "partner_place")
    second = chosen.select("gene_id", allele_id="partner_id", partner_id="allele_id")
    both = pl.concat([second, chosen.select(second.columns)])
    return both.unique(["gene_id", "allele_id"], keep="first")


def _compounds(pairs: pl.DataFrame) -> pl.DataFrame:
    return pairs.filter(pl.col("phase").is_in(["trans", "unknown"])).select(
        "gene_id",
        "allele_id",
        "partner_id",
        "phase",
        "linkage",
        "read_phased",
        "under_deletion",
        inheritance=pl.lit(Mode.COMPOUND.value),
        zygosity_fit=0.0,
        bits=flagged(Flag.PHASE_UNKNOWN, pl.col("phase") == "unknown")
        | flagged(Flag.UNDER_DELETION, pl.col("under_deletion")),
    )
