"""The default model's features, grouped by the term of the score to which each one adds."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import polars as pl

from varsleuth.inheritance.schema import Mode
from varsleuth.ranking.default.rows import UNSEEN


@dataclass(frozen=True)
class Feature:
    """A value of each row, and the weight that fitting starts from and is drawn back to.

    A `fixed` weight is never fitted: its value is already in log-odds, or spiked cases cannot
    teach it. `signed` weights keep the sign that they start with.
    """

    value: pl.Expr
    start: float
    fit: Literal["free", "signed", "fixed"] = "signed"


def _mode(*modes: Mode) -> pl.Expr:
    return pl.col("inheritance").is_in([mode.value for mode in modes])


def _summed(value: Callable[[Callable[[str], pl.Expr]], pl.Expr]) -> pl.Expr:
    """Add up a function of an allele's columns over the candidate's one or two alleles."""
    first, second = value(pl.col), value(lambda name: pl.col(f"{name}_2"))
    return first.cast(pl.Float32).fill_null(0) + second.cast(pl.Float32).fill_null(0)


def _total(name: str) -> pl.Expr:
    return _summed(lambda allele: allele(name))


def _load(kind: str) -> pl.Expr:
    """The logarithm of how often healthy people carry alleles like these in the gene."""
    truncating, altering = pl.col(f"{kind}_truncating"), pl.col(f"{kind}_altering")
    return _summed(lambda a: a("truncating") * truncating + (1 - a("truncating")) * altering)


def _band(low: float, width: float) -> pl.Expr:
    """How far the alleles' frequencies reach into a band, in powers of ten."""
    return _summed(lambda allele: (allele("log_frequency") - low).clip(0, width))


def _unseen(allele: Callable[[str], pl.Expr]) -> pl.Expr:
    return allele("log_frequency") < _RAREST + 0.1


def _unlisted_indel(allele: Callable[[str], pl.Expr]) -> pl.Expr:
    return (allele("indel_length") > 0) & _unseen(allele)


_DOMINANT, _HOM = _mode(Mode.DOMINANT), _mode(Mode.HOMOZYGOUS)
_PAIR, _LONE = _mode(Mode.COMPOUND), _mode(Mode.LONE)
_ONE = _mode(Mode.DOMINANT, Mode.X_LINKED, Mode.MITOCHONDRIAL)
_CARRIED = _PAIR | _LONE
_KNOWN, _BLIND = pl.col("link").is_not_null(), pl.col("blind")
_NEW = ~_KNOWN
_STATED = _KNOWN & ~pl.col("unstated")
#: Beyond these effects the evidence grows only slowly, since no prediction is that sure.
_USUAL_DAMAGE = (-2, 3)
_DAMAGE = pl.col("damage").clip(*_USUAL_DAMAGE)
_INTOLERANT = (1 - pl.col("loeuf")).clip(0)
_MISSENSE_Z = pl.col("missense_z").clip(0, 5) * (1 - pl.col("truncating"))
_MISSENSE = pl.col("altering") - pl.col("truncating")
_SURPLUS = (pl.col("suspects") - 2.0).clip(1).log()
_RAREST = math.log10(UNSEEN)


def _rarity(name: str, group: pl.Expr, starts: tuple[float, ...]) -> dict[str, Feature]:
    """Return a slope for each of the commonest bands of frequency, as many as have a start."""
    bands = {"seen": (_RAREST, 1), "1e-5": (-5, 1), "1e-4": (-4, 1), "1e-3": (-3, 1), "1%": (-2, 2)}
    return {
        f"{name} {band}": Feature(group * _band(*span), start)
        for (band, span), start in zip(list(bands.items())[-len(starts) :], starts, strict=True)
    }


TERMS: dict[str, dict[str, Feature]] = {
    "prior": {
        "any": Feature(pl.lit(1.0), -7.0, "free"),
        "disease": Feature(pl.col("disease_prior"), 0.5),
        "doubted disease": Feature(pl.col("doubted"), -1.5, "fixed"),
        "new disease": Feature(_NEW, -3.0, "free"),
        "second disease": Feature(_NEW & pl.col("has_disease"), 0.0, "free"),
        # One in 300 of such genes has a known disease, against one coding gene in four.
        "new, seldom a disease gene": Feature(pl.col("seldom_causal"), -4.0, "fixed"),
        "second recessive disease": Feature(_NEW & ~_ONE & pl.col("has_recessive"), 0.0, "free"),
        "like a recessive gene": Feature((_KNOWN & ~_ONE) * pl.col("like_recessive"), 0.1),
        "new, like a recessive gene": Feature((_NEW & ~_ONE) * pl.col("like_recessive"), 0.1),
        "new, no frequencies": Feature(_NEW & _BLIND, 0.0, "free"),
        "new, dominant, constrained": Feature((_NEW & _ONE) * _INTOLERANT, 1.0),
        "new, recessive, constrained": Feature((_NEW & ~_ONE) * _INTOLERANT, 0.0, "free"),
    },
    "phenotype": {
        "fit": Feature(pl.col("fit"), 1.0),
        "indirect": Feature(_KNOWN * pl.col("indirect"), 0.2),
        "indirect, new": Feature(_NEW * pl.col("indirect"), 1.0),
    },
    "allele": {
        "one": Feature(_ONE * _DAMAGE, 0.8),
        "one, missense": Feature(_ONE * _MISSENSE * _DAMAGE, 0.2),
        "homozygous": Feature(_HOM * _DAMAGE, 0.8),
        "carried": Feature(_CARRIED * _summed(lambda a: a("damage").clip(*_USUAL_DAMAGE)), 0.6),
        "weaker of a pair": Feature(
            _PAIR * pl.min_horizontal("damage", "damage_2").clip(*_USUAL_DAMAGE), 0.3
        ),
        "beyond damaging": Feature(
            _summed(lambda a: (a("damage") - _USUAL_DAMAGE[1]).clip(0)), 0.1, "fixed"
        ),
        "beyond harmless": Feature(
            _summed(lambda a: (a("damage") - _USUAL_DAMAGE[0]).clip(None, 0)), 0.4
        ),
        "by a splice site": Feature(_total("by_splice_site"), 0.5),
        "silent": Feature((pl.col("coding") | _NEW) * _summed(lambda a: 1 - a("altering")), -1.0),
        "truncating": Feature(_total("truncating"), 0.0, "free"),
        "truncating, recessive": Feature(~_ONE * _total("truncating"), 0.0, "free"),
        # A gene's second disease mostly works otherwise than by losing a copy.
        "truncating, second disease": Feature(
            (_NEW & _ONE & pl.col("has_disease")) * pl.col("truncating"), -0.3
        ),
        "truncating, escapes decay": Feature(_total("truncating") - _total("decays"), 0.0, "free"),
        "not on MANE": Feature(pl.col("coding") * _total("minor"), -0.5),
        "decay in gain of function": Feature(
            pl.col("gain_of_function") * _total("decays"), -2.0, "fixed"
        ),
    },
    "clinvar": {
        "reported": Feature(~_LONE * _total("reported"), 1.0, "fixed"),
        # Most healthy people carry a known allele of some recessive disease.
        "reported, lone": Feature(_LONE * pl.col("reported"), 0.4, "fixed"),
    },
    "rarity": {
        **_rarity("one", _ONE, (-1.5, -1.5, -1.5, -1.5, -2.0)),
        **_rarity("homozygous", _HOM, (-1.0, -2.0, -3.0)),
        **_rarity("carried", _CARRIED, (-1.0, -2.0, -2.5)),
        # Everyone lacks both copies of some dispensable genes, so that is not scarce.
        "structural": Feature((pl.col("has_disease") | ~_HOM) * _total("scarcity"), 1.0, "fixed"),
        "not covered": Feature(~_BLIND * _total("uncovered"), -0.3),
        # A CpG mutates so often that the databases have most of its harmless changes.
        "unseen at a CpG": Feature(
            _summed(lambda a: a("mutable") & _unseen(a) & ~a("uncovered")), 0.5
        ),
        "not covered, at a CpG": Feature(
            ~_BLIND * _summed(lambda a: a("mutable") & a("uncovered")), -0.1
        ),
        # An unlisted allele says less in a patient who has many, by ancestry or by noise.
        "among many unlisted": Feature(pl.col("unlisted_load") * _summed(_unseen), -1.0),
        "unlisted indel": Feature(~_BLIND * _summed(_unlisted_indel), -0.3, "free"),
        "unlisted indel, homozygous": Feature((~_BLIND & _HOM) * _summed(_unlisted_indel), -0.3),
        # These are mostly repeats, which callers and databases spell in different ways.
        "unlisted long indel": Feature(
            _summed(lambda a: (a("indel_length") > 10) & _unseen(a)), -0.3
        ),
        "no data, one": Feature(_BLIND & _ONE, -1.0, "free"),
        "no data, homozygous": Feature(_BLIND & _HOM, -2.0, "free"),
        "no data, carried": Feature((_BLIND & _CARRIED) * _total("uncovered"), -1.0, "free"),
    },
    "inheritance": {
        "homozygous": Feature(_HOM, 2.0, "free"),
        "compound": Feature(_PAIR, 2.0, "free"),
        "lone": Feature(_LONE, -1.0, "free"),
        "hemizygous": Feature(_mode(Mode.X_LINKED), 1.0, "free"),
        "mitochondrial": Feature(_mode(Mode.MITOCHONDRIAL), -1.0, "fixed"),
        "not dominant": Feature(_STATED & _DOMINANT & ~pl.col("dominant"), -5.0),
        "not recessive": Feature(_STATED & (_HOM | _PAIR) & ~pl.col("recessive"), -2.0),
        "unstated": Feature(_KNOWN & pl.col("unstated"), -1.0),
        "second disease, dominant": Feature(_NEW & _DOMINANT & pl.col("has_disease"), 0.0, "free"),
        # The carriers of its recessive disease are well.
        "dominant, in a recessive gene": Feature(_NEW & _DOMINANT & pl.col("has_recessive"), -1.0),
        "new, dominant": Feature(_NEW & _DOMINANT, -1.0, "free"),
        "sex": Feature(pl.col("zygosity_fit"), 1.0, "fixed"),
    },
    "segregation": {"relatives": Feature(pl.col("segregation"), 1.0, "fixed")},
    "call_quality": {
        "reads": Feature(_total("quality"), 1.0, "fixed"),
        "failed in the population": Feature(_total("artefact"), -1.5, "fixed"),
        "crowded gene": Feature(~_BLIND * _SURPLUS, -1.0, "fixed"),
    },
    "healthy_carriers": {
        "rare, one": Feature(_ONE * _load("rare"), -0.4),
        "any": Feature(~_BLIND * _load("het"), -0.05),
        "any, homozygous": Feature((~_BLIND & _HOM) * _load("hom"), -0.1),
        "no data, heterozygous": Feature((_BLIND & ~_HOM) * _load("het"), -0.5),
        "no data, homozygous": Feature((_BLIND & _HOM) * _load("hom"), -0.5),
        "no data, crowded gene": Feature(_BLIND * _SURPLUS, -0.3),
        "artefacts": Feature(pl.col("artefacts"), -0.1),
        "intolerant of missense": Feature(_ONE * _MISSENSE_Z, 0.1),
        "tolerant region": Feature(_ONE * _MISSENSE * pl.col("tolerance"), -2.0),
    },
}

FEATURES = {f"{term}: {name}": f for term, group in TERMS.items() for name, f in group.items()}


def feature_value(feature: Feature) -> pl.Expr:
    """Return a feature as a number. Missing evidence is 0, which is neutral."""
    return feature.value.cast(pl.Float32).fill_null(0)
