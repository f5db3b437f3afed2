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
    return first.cast(pl.Float32) + second.cast(pl.Float32).fill_null(0)


def _total(name: str) -> pl.Expr:
    return _summed(lambda allele: allele(name))


def _load(kind: str) -> pl.Expr:
    """The logarithm of how often healthy people carry alleles like these in the gene."""
    truncating, altering = pl.col(f"{kind}_truncating"), pl.col(f"{kind}_altering")
    return _summed(lambda a: a("truncating") * truncating + (1 - a("truncating")) * altering)


def _band(low: float, width: float) -> pl.Expr:
    """How far the alleles' frequencies reach into a band, in powers of ten."""
    return _summed(lambda allele: (allele("log_frequency") - low).clip(0, width))


_DOMINANT, _HOM = _mode(Mode.DOMINANT), _mode(Mode.HOMOZYGOUS)
_PAIR, _LONE = _mode(Mode.COMPOUND), _mode(Mode.LONE)
_ONE = _mode(Mode.DOMINANT, Mode.X_LINKED, Mode.MITOCHONDRIAL)
_CARRIED = _PAIR | _LONE
_KNOWN, _BLIND = pl.col("link").is_not_null(), pl.col("blind")
_NEW = ~_KNOWN
_STATED = _KNOWN & ~pl.col("unstated")
_SHARE = pl.col("truncating_share")
_MECHANISM = _summed(
    lambda a: a("truncating") * _SHARE + (1 - a("truncating")) * (1 - _SHARE.exp()).log()
)
_INTOLERANT = (1 - pl.col("loeuf")).clip(0)
_MISSENSE_Z = pl.col("missense_z").clip(0, 5) * (1 - pl.col("truncating"))
_SURPLUS = (pl.col("suspects") - 2.0).clip(1).log()
_RAREST = math.log10(UNSEEN)


def _rarity(name: str, group: pl.Expr, starts: tuple[float, ...]) -> dict[str, Feature]:
    bands = {"seen": (_RAREST, 1), "1e-5": (-5, 1), "1e-4": (-4, 1), "1e-3": (-3, 1), "1%": (-2, 2)}
    return {
        f"{name} {band}": Feature(group * _band(*span), start)
        for (band, span), start in zip(bands.items(), starts, strict=True)
    }


TERMS: dict[str, dict[str, Feature]] = {
    "prior": {
        "any": Feature(pl.lit(1.0), -12.0, "free"),
        "disease": Feature(pl.col("disease_prior"), 1.0),
        "known alleles": Feature(_KNOWN * pl.col("known_alleles"), 0.0, "free"),
        "doubted disease": Feature(pl.col("doubted"), -1.5, "fixed"),
        "new disease": Feature(_NEW, -2.0, "free"),
        "second disease": Feature(_NEW & pl.col("has_disease"), 0.0, "free"),
        "new, dominant, constrained": Feature((_NEW & _ONE) * _INTOLERANT, 1.0),
        "new, recessive, constrained": Feature((_NEW & ~_ONE) * _INTOLERANT, 0.0, "free"),
    },
    "phenotype": {
        "fit": Feature(pl.col("fit"), 1.0),
        "good fit": Feature(pl.col("fit").clip(0), 0.0, "free"),
        "indirect": Feature(_KNOWN * pl.col("indirect"), 0.2),
        "indirect, new": Feature(_NEW * pl.col("indirect"), 1.0),
    },
    "allele": {
        "one": Feature(_ONE * pl.col("damage"), 1.0),
        "homozygous": Feature(_HOM * pl.col("damage"), 1.0),
        "carried": Feature(_CARRIED * _total("damage"), 0.6),
        "weaker of a pair": Feature(_PAIR * pl.min_horizontal("damage", "damage_2"), 0.3),
        "silent": Feature(_summed(lambda allele: 1 - allele("altering")), 0.0, "free"),
        "truncating": Feature(_total("truncating"), 0.0, "free"),
        "mechanism, dominant": Feature((_KNOWN & _ONE) * _MECHANISM, 0.7),
        "mechanism, recessive": Feature((_KNOWN & ~_ONE) * _MECHANISM, 0.4),
        "decay in gain of function": Feature(
            pl.col("gain_of_function") * _total("decays"), -2.0, "fixed"
        ),
    },
    "clinvar": {"reported": Feature(_total("reported"), 1.0, "fixed")},
    "rarity": {
        **_rarity("one", _ONE, (-1.5, -1.5, -1.5, -1.5, -2.0)),
        **_rarity("homozygous", _HOM, (-0.1, -0.3, -1.0, -2.0, -3.0)),
        **_rarity("carried", _CARRIED, (-0.1, -0.2, -0.5, -1.5, -2.5)),
        "not covered": Feature(~_BLIND * _total("uncovered"), -0.3),
        "no data, one": Feature(_BLIND & _ONE, -1.0, "free"),
        "no data, homozygous": Feature(_BLIND & _HOM, -2.0, "free"),
        "no data, carried": Feature((_BLIND & _CARRIED) * _total("uncovered"), -1.0, "free"),
    },
    "inheritance": {
        "homozygous": Feature(_HOM, 2.0, "free"),
        "compound": Feature(_PAIR, 0.0, "free"),
        "lone": Feature(_LONE, -3.0, "free"),
        "hemizygous": Feature(_mode(Mode.X_LINKED), 1.0, "free"),
        "mitochondrial": Feature(_mode(Mode.MITOCHONDRIAL), -1.0, "fixed"),
        "not dominant": Feature(_STATED & _DOMINANT & ~pl.col("dominant"), -5.0),
        "not recessive": Feature(_STATED & (_HOM | _PAIR) & ~pl.col("recessive"), -2.0),
        "unstated": Feature(_KNOWN & pl.col("unstated"), -1.0),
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
        "rare, recessive": Feature(~_ONE * _load("rare"), -0.2),
        "any": Feature(~_BLIND * _load("het"), -0.05),
        "no data, heterozygous": Feature((_BLIND & ~_HOM) * _load("het"), -0.5),
        "no data, homozygous": Feature((_BLIND & _HOM) * _load("hom"), -0.5),
        "no data, crowded gene": Feature(_BLIND * _SURPLUS, -0.3),
        "artefacts": Feature(pl.col("artefacts"), -0.1),
        "intolerant of truncation": Feature(_ONE * _INTOLERANT * pl.col("truncating"), 0.5),
        "intolerant of missense": Feature(_ONE * _MISSENSE_Z, 0.1),
    },
}

FEATURES = {f"{term}: {name}": f for term, group in TERMS.items() for name, f in group.items()}


def feature_value(feature: Feature) -> pl.Expr:
    """Return a feature as a number. Missing evidence is 0, which is neutral."""
    return feature.value.cast(pl.Float32).fill_null(0)
