"""What relatives add to a candidate: a likelihood ratio, never a filter.

The ratio sets the chance of the relatives' genotypes and health, if the candidate is the cause,
against the chance of their genotypes if it is not. Both are given the patient's own genotype.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np
import polars as pl
from numpy.typing import NDArray

from varsleuth.inheritance.calls import CONFIDENT
from varsleuth.inheritance.family import Family, Member
from varsleuth.inheritance.likelihood import Floats, Linkage, copies_held, likelihood
from varsleuth.inheritance.models import IMPRINTED, MALES_SPARED, in_genes, model_of, penetrance
from varsleuth.inheritance.schema import Mode

#: The frequency of every allele among founders. It is high for a rare allele, so that a second
#: copy in a family is believed, and so that siblings may share a parent's germline mosaic.
_FREQUENCY = 0.02
#: The odds that a harmless allele is in neither parent: new, or a false call. They grow as the
#: call's quality falls, where a parent has stray reads of it, and for a heteroplasmy.
_NEW_ODDS, _PER_QUALITY, _STRAY_READS, _HETEROPLASMY, _MOST_ODDS = 0.007, -1.6, 4.0, 40.0, 1.5
#: The share of a child's sound calls that is usually in neither parent, and the weight of that
#: belief as a number of calls.
_USUALLY_NEW, _PRIOR_NEW = 0.0003, 5
#: The least `quality` of a sound call.
SOUND_QUALITY = -1.0
#: Relatives settle a pair's phase when its chance of being in trans is beyond these.
_TRANS, _CIS = 0.95, 0.002
#: A relative below this share of the patient's heteroplasmy is counted as free of it.
_LOWER_LOAD = 0.7
_LIMIT = 8.0

#: With two alleles, a haplotype's bits say which it holds.
_BOTH_IN_TRANS = np.array([[0, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 0]], float)
_BOTH_IN_CIS = np.array([[0, 0, 0, 1], [0, 0, 0, 0], [0, 0, 0, 0], [1, 0, 0, 0]], float)


@dataclass(frozen=True)
class Observed:
    """The patient's `own` calls with their `quality`, and `calls_of` each relative."""

    family: Family
    own: pl.DataFrame
    calls: dict[str, pl.DataFrame]

    @cached_property
    def excess(self) -> float:
        """How many times the usual number of sound calls both parents lack, and at least 1.

        A cell line or a noisy call set has many, and each then says less.
        """
        parents = [self.calls[parent.id] for parent in self.family.parents if parent.sequenced]
        if len(parents) < 2:
            return 1.0
        ids = self.own.filter(pl.col("quality") >= SOUND_QUALITY)["allele_id"]
        new = ids
        for calls in parents:
            lacked = calls.filter(pl.col("error") < CONFIDENT, dose=0, trace=False)["allele_id"]
            new = new.filter(new.is_in(lacked.implode()))
        return max(1.0, (len(new) + _PRIOR_NEW) / (_USUALLY_NEW * len(ids) + _PRIOR_NEW))

    def at(self, ids: pl.Series, member: Member) -> pl.DataFrame:
        """Return a member's row for each allele of `ids`: all null where there is none."""
        table = self.own if member.id == self.family.proband else self.calls[member.id]
        wanted = ids.alias("allele_id").to_frame()
        return wanted.join(table, on="allele_id", how="left", maintain_order="left")


def phase_by_relatives(pairs: pl.DataFrame, observed: Observed) -> pl.DataFrame:
    """Settle the `phase` of the pairs that the patient's reads left open."""
    parts = [pairs.filter(pl.col("phase").is_in(["trans", "cis"]))]
    undecided = pairs.filter(~pl.col("phase").is_in(["trans", "cis"]))
    for (linkage,), rows in undecided.group_by("linkage"):
        loci = _Loci(rows, Mode.COMPOUND, linkage, observed)
        trans, cis = (loci.harmless(phase[..., None]) for phase in (_BOTH_IN_TRANS, _BOTH_IN_CIS))
        chance = pl.Series(trans / (trans + cis))
        settled = pl.when(chance > _TRANS).then(pl.lit("trans")).when(chance < _CIS)
        parts.append(rows.with_columns(phase=settled.then(pl.lit("cis")).otherwise("phase")))
    return pl.concat(parts)


def with_segregation(candidates: pl.DataFrame, observed: Observed) -> pl.DataFrame:
    """Add `segregation`. The best-suited mode explains the family's health at no cost."""
    baseline = max(_chances_of_health(observed))
    parts = [candidates.clear().with_columns(segregation=pl.lit(None, pl.Float64))]
    for (mode, linkage), rows in candidates.group_by("inheritance", "linkage"):
        ratio = _Loci(rows, Mode(mode), linkage, observed).ratio() / baseline
        parts.append(rows.with_columns(segregation=np.log(ratio).clip(-_LIMIT, _LIMIT)))
    return pl.concat(parts)


def _chances_of_health(observed: Observed) -> Iterator[float]:
    """Yield the chance of who is ill and who is well under each mode, with no calls seen."""
    nowhere = pl.Series([None], dtype=pl.UInt32)
    blank = pl.DataFrame({"gene_id": [0], "allele_id": nowhere})
    modes: list[tuple[Mode, Linkage]] = [(Mode.DOMINANT, "autosome"), (Mode.HOMOZYGOUS, "autosome")]
    if observed.family.sex == "male":
        modes.append((Mode.X_LINKED, "X"))
    for mode, linkage in modes:
        yield _Loci(blank, mode, linkage, observed).ratio().item()


def as_called(family: Family, mode: Mode) -> Family:
    """Give the patient as many copies of X as the candidate's mode implies."""
    patient = replace(family.patient, sex="male" if mode == Mode.X_LINKED else "female")
    return replace(family, patient=patient)


class _Loci:
    """Candidates of one mode and linkage. A lone allele has an unseen partner, except on X."""

    def __init__(self, rows: pl.DataFrame, mode: Mode, linkage: Linkage, observed: Observed):
        self.rows, self.mode, self.linkage, self.observed = rows, mode, linkage, observed
        self.family = as_called(observed.family, mode)
        paired = mode == Mode.COMPOUND or (mode == Mode.LONE and linkage == "autosome")
        self.alleles = [rows[name] for name in ("allele_id", "partner_id")[: 1 + paired]]
        self.relatives = [m for m in self.family.relatives if copies_held(m, linkage)]
        self.calls = {
            member.id: _combine([self._seen(member, ids) for ids in self.alleles])
            for member in self.relatives
            if member.sequenced
        }
        self.new_odds = [self._odds_if_harmless(ids) for ids in self.alleles]

    def ratio(self) -> Floats:
        """Return the likelihood ratio of each row."""
        model = model_of(self.mode, self.linkage)
        genotype = self._patient_genotype()[..., None]
        haplotypes = len(genotype)
        patient = genotype * penetrance(
            model, self.family.patient, self.linkage, haplotypes, self.rows
        )
        evidence = dict(self.calls)
        for member in self.relatives:
            if member.affected is not None:
                ill = penetrance(model, member, self.linkage, haplotypes, self.rows)
                evidence[member.id] = evidence.get(member.id, 1) * (
                    ill if member.affected else 1 - ill
                )
        odds = [np.array([model.de_novo_odds])] * len(self.alleles)
        causal = self._chance(odds, patient, evidence) / self._chance(odds, patient, {})
        if self.mode == Mode.DOMINANT:
            # Where well parents often pass an allele on, it costs nothing that it is not new.
            silent = self.rows.select(IMPRINTED | in_genes(MALES_SPARED)).to_series()
            causal = causal * np.where(silent, 1 + model.de_novo_odds, 1)
        if self.mode == Mode.COMPOUND:
            genotype = genotype + _BOTH_IN_CIS[..., None] * (~self.rows["read_phased"]).to_numpy()
        harmless = self.harmless(genotype) / self._chance(self.new_odds, genotype, {})
        return np.asarray(causal / harmless)

    def harmless(self, genotype: Floats) -> Floats:
        """Return the chance of the patient's genotype and the relatives' calls, with no disease."""
        return self._chance(self.new_odds, genotype, self.calls)

    def _chance(self, odds: list[Floats], patient: Floats, others: dict[str, Floats]) -> Floats:
        founders = reduce(np.kron, [np.array([1 - _FREQUENCY, _FREQUENCY])] * len(odds))
        rates = [each * _FREQUENCY for each in odds]
        mutation = _combine([np.array([[1 - r, r], [0 * r, 1 + 0 * r]]) for r in rates])
        evidence = {**others, self.family.proband: patient}
        return likelihood(self.family, self.linkage, founders[:, None], mutation, evidence)

    def _patient_genotype(self) -> Floats:
        if len(self.alleles) == 2:
            return _BOTH_IN_TRANS
        dose = 1 if self.mode in (Mode.DOMINANT, Mode.LONE) else 2
        return np.where(_doses(self.family.patient, self.linkage) == dose, 1.0, 0.0)

    def _seen(self, member: Member, ids: pl.Series) -> Floats:
        """Return the chance of a relative's calls, by their two haplotypes and the row."""
        calls = self.observed.at(ids, member)
        dose = pl.col("dose")
        if self.linkage == "MT":
            load = self.observed.at(ids, self.family.patient)["fraction"]
            dose = (
                pl.when(pl.col("fraction") < _LOWER_LOAD * load).then(0).otherwise(2 * dose.sign())
            )
        elif self.mode == Mode.COMPOUND:
            dose = pl.when(self.rows["under_deletion"]).then(dose.sign()).otherwise(dose)
        chances = [(pl.col("error") ** (dose - true).abs()).fill_null(1.0) for true in range(3)]
        chances[0] = pl.when("trace").then(1.0).otherwise(chances[0])
        by_dose = calls.select(chance.alias(str(true)) for true, chance in enumerate(chances))
        seen: Floats = by_dose.to_numpy().T[_doses(member, self.linkage)]
        return seen

    def _odds_if_harmless(self, ids: pl.Series) -> Floats:
        own = self.observed.at(ids, self.family.patient)
        odds: Floats = _NEW_ODDS * np.exp(_PER_QUALITY * own["quality"].fill_null(0).to_numpy())
        odds = odds * self.observed.excess
        for parent in self.family.parents:
            if parent.sequenced and self.linkage != "MT":
                stray = self.observed.at(ids, parent)["trace"].fill_null(False)
                odds = odds * np.where(stray, _STRAY_READS, 1)
        odds = odds * np.where(own["heteroplasmic"].fill_null(False), _HETEROPLASMY, 1)
        return np.minimum(odds, _MOST_ODDS).astype(float)


def _doses(member: Member, linkage: Linkage) -> NDArray[np.int64]:
    """Return the `dose` of a person by their paternal and maternal haplotype."""
    return np.array([[0, 2], [0, 2]] if copies_held(member, linkage) == 1 else [[0, 1], [1, 2]])


def _combine(tables: list[Floats]) -> Floats:
    """Join the tables of one or two alleles into one over their haplotypes."""
    if len(tables) == 1:
        return tables[0]
    joint: Floats = np.einsum("ab...,cd...->acbd...", *tables)
    return joint.reshape(4, 4, -1)
