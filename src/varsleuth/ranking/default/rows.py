"""The rows that the default model scores: each candidate under each disease of its gene.

A candidate also has a row with no disease, which stands for one that is not yet known.
"""

import math

import polars as pl

from varsleuth.genome import Build
from varsleuth.inheritance.schema import Mode
from varsleuth.ranking.default.profiles import gene_profiles
from varsleuth.ranking.default.regions import Regions
from varsleuth.ranking.patient import Patient, with_both_alleles
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.pack import Data
from varsleuth.reference.transcripts import Transcripts
from varsleuth.reference.validity import link_validity

#: Log likelihood ratios of a ClinVar class with no, one, and two or more review stars. They
#: add to the allele's own effect, which already says part of the same.
_CLINVAR = {
    "pathogenic": (1.2, 2.2, 3.0),
    "likely_pathogenic": (1.0, 1.8, 2.5),
    "likely_benign": (-0.5, -1.5, -2.5),
    "benign": (-1.0, -2.0, -3.0),
}
_SAME_CHANGE, _SAME_RESIDUE = 2.0, 1.0
#: A reviewed pathogenic allele counts as at least this damaging, and at most this frequent.
_KNOWN_EFFECT, _KNOWN_FREQUENCY = 1.5, 3e-4
#: The frequency of an allele that no source has seen.
UNSEEN = 1e-6
_RARE, _POLYMORPHIC, _COMMON = 1e-3, 0.01, 0.05
_MAY_ALTER, _SMALL_FILE = 0.05, 5000
#: A usual exome's `Patient.unlisted`, and how many times more or fewer are told from it.
_USUALLY_UNLISTED, _UNLISTED_RANGE = 50, 3
_DOUBTED = ("refuted", "disputed", "none", "other", "susceptibility")


def candidate_rows(patient: Patient) -> pl.DataFrame:
    """Return the rows with all that does not depend on the phenotype, sorted by `candidate`.

    `link` is the row's place in `Diseases.links`, or null where it has no disease.
    """
    alleles = patient.alleles.with_columns(patient.data.view(Regions).tolerance(patient.alleles))
    values = _allele_values(alleles, patient.data.view(_genes_with_mane, patient.build))
    links = patient.data.view(_links)
    has_disease = pl.col("gene_id").is_in(links["gene_id"].implode())
    has_recessive = pl.col("gene_id").is_in(links.filter("recessive")["gene_id"].implode())
    kept = values.select(~_hopeless(has_disease)).to_series()
    alleles, values = alleles.filter(kept), values.filter(kept)
    too_frequent = (pl.col("log_frequency") + 3).clip(0)
    merit = pl.col("damage") + pl.col("reported") + pl.col("quality") - 3 * too_frequent
    suspect = (10 ** pl.col("log_frequency") < _RARE) & (pl.col("altering") > 0.5)
    candidates = (
        with_both_alleles(
            patient.candidates(alleles.with_columns(values.select(merit=merit))), values
        )
        .join(patient.data.view(gene_profiles), on="gene_id", how="left")
        .join(values.group_by("gene_id").agg(suspects=suspect.sum()), on="gene_id", how="left")
        .with_columns(
            blind=not patient.has_frequencies,
            unlisted_load=_unlisted_load(patient.unlisted),
            has_disease=has_disease,
            has_recessive=has_recessive,
        )
        .with_row_index("candidate")
    )
    lone = pl.col("inheritance") == Mode.LONE
    known = candidates.join(links, on="gene_id").filter(~lone | pl.col("recessive"))
    return pl.concat([known, candidates.filter(~lone)], how="diagonal").sort("candidate", "link")


def _unlisted_load(unlisted: float | None) -> float:
    """Return the logarithm of how many times the usual number of unlisted alleles a patient has."""
    times = 1 if unlisted is None else unlisted / _USUALLY_UNLISTED
    return math.log(min(max(times, 1 / _UNLISTED_RANGE), _UNLISTED_RANGE))


def _hopeless(has_disease: pl.Expr) -> pl.Expr:
    """Pick out the common alleles that make up most of an exome, and can explain nothing.

    One stays if it alters a disease gene's protein, if ClinVar speaks for it, or if it could be a
    weak allele in trans with a rare one. A small file is ranked whole, since that costs nothing.
    """
    frequency, altering = 10 ** pl.col("log_frequency"), pl.col("altering") > _MAY_ALTER
    partnered = (altering & (frequency < _POLYMORPHIC)).any().over("gene_id")
    spoken_for = (pl.col("reported") > 0) | (has_disease & (altering | partnered))
    return (frequency >= _COMMON) & ~spoken_for & (pl.len() > _SMALL_FILE)


def _allele_values(alleles: pl.DataFrame, with_mane: pl.Series) -> pl.DataFrame:
    stars = pl.col("clinvar_stars").fill_null(0).clip(0, 2)
    ratios = {f"{name}{n}": r for name, row in _CLINVAR.items() for n, r in enumerate(row)}
    # Low-penetrance alleles such as GJB2 p.Val37Ile often stand as conflicting.
    mostly = (pl.col("clinvar") == "conflicting") & (pl.col("clinvar_pathogenic_share") >= 0.5)
    verdict = pl.when(mostly).then(pl.lit("likely_pathogenic")).otherwise("clinvar")
    listed = pl.format("{}{}", verdict, stars).replace_strict(ratios, default=None)
    alike = (
        pl.when("same_change_pathogenic")
        .then(_SAME_CHANGE)
        .when("same_residue_pathogenic")
        .then(_SAME_RESIDUE)
    )
    known = ((listed > 0) & (stars > 0)).fill_null(False)
    frequency = pl.col("frequency").fill_null(UNSEEN).clip(UNSEEN)
    frequency = pl.when(known).then(frequency.clip(None, _KNOWN_FREQUENCY)).otherwise(frequency)
    growth = pl.col("alt").str.len_bytes().cast(pl.Int32) - pl.col("ref").str.len_bytes()
    return alleles.select(
        "allele_id",
        "gene_id",
        "quality",
        indel_length=(pl.col("kind") == "small") * growth.abs(),
        damage=pl.when(known).then(pl.col("effect").clip(_KNOWN_EFFECT)).otherwise("effect"),
        reported=pl.coalesce(listed, alike, 0.0),
        altering=pl.when(known).then(1.0).otherwise("p_altering"),
        truncating="p_truncating",
        tolerance=pl.when(known).then(pl.col("tolerance").clip(None, 0)).otherwise("tolerance"),
        mutable=_at_cpg(),
        scarcity=pl.coalesce("^scarcity$", 0.0),
        minor=~pl.col("mane") & pl.col("gene_id").is_in(with_mane.implode()) & ~known,
        by_splice_site=pl.col("splice_region").fill_null(False) * (1 - pl.col("p_altering")),
        decays=pl.col("p_truncating") * ~pl.col("escapes_decay").fill_null(False) * ~known,
        log_frequency=frequency.log10(),
        uncovered=pl.col("frequency").is_null(),
        artefact=pl.col("artefact").fill_null(False) & ~known,
    )


def _at_cpg() -> pl.Expr:
    """Whether an allele is a transition in arginine's CG, the one CpG that needs no DNA to see."""
    change = pl.format("{}{}", (pl.col("cds_pos") - 1) % 3, pl.col("hgvs_c").str.tail(3))
    return (pl.col("aa_ref") == "R") & change.is_in(["0C>T", "1G>A"]) & (pl.col("aa_alt") != "K")


def _genes_with_mane(data: Data, build: Build) -> pl.Series:
    return (
        data.view(Transcripts, build)
        .source.table("transcripts", ["gene_id", "mane"])
        .filter("mane")["gene_id"]
    )


def _links(data: Data) -> pl.DataFrame:
    on_x = pl.col("x_linked") | pl.col("x_dominant")
    links = data.view(Diseases).links.hstack(data.view(link_validity)).with_row_index("link")
    return links.select(
        "link",
        "gene_id",
        "disease",
        dominant=pl.col("dominant") | pl.col("x_dominant"),
        recessive=pl.col("recessive") | pl.col("x_linked"),
        unstated=~pl.any_horizontal("dominant", "recessive", "mitochondrial", on_x),
        doubted=pl.col("validity").is_in(_DOUBTED),
        gain_of_function=pl.col("mechanism") == "gain_of_function",
    )
