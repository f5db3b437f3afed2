"""Where a candidate's alleles came from, and who else has them, in words for a reviewer."""

import operator
from functools import reduce

import polars as pl

from varsleuth.inheritance.calls import CONFIDENT
from varsleuth.inheritance.family import Member
from varsleuth.inheritance.likelihood import Linkage, copies_held, donors
from varsleuth.inheritance.models import IMPRINTED, MALES_SPARED, in_genes
from varsleuth.inheritance.schema import Flag, Mode, flagged
from varsleuth.inheritance.segregation import Observed, as_called

#: The least `quality` of the patient's own call for a de novo allele to count as confirmed.
_DE_NOVO_QUALITY = -1.0


def with_origins(candidates: pl.DataFrame, observed: Observed) -> pl.DataFrame:
    """Add the relatives' flags to `bits`, and `affected_carriers`: ill relatives who share it."""
    parts = [candidates.clear().with_columns(affected_carriers=pl.lit(0, pl.UInt8))]
    for (name, linkage), rows in candidates.group_by("inheritance", "linkage"):
        mode = Mode(name)
        alleles = [rows[column] for column in ("allele_id", "partner_id")]
        alleles = alleles if mode == Mode.COMPOUND else alleles[:1]
        bits = [pl.col("bits"), flagged(Flag.IMPRINTED, IMPRINTED & pl.lit(mode == Mode.DOMINANT))]
        if mode != Mode.HOMOZYGOUS:
            bits += [_source(ids, mode, linkage, observed) for ids in alleles]
        sharing = [pl.lit(0)]
        for member in observed.family.relatives:
            if member.sequenced and member.affected is not None and copies_held(member, linkage):
                shares, lacks = _comparison(alleles, mode, member, observed)
                if member.affected:
                    bits.append(flagged(Flag.NOT_SEGREGATING, lacks))
                    sharing.append(shares)
                elif mode != Mode.LONE:
                    bits.append(flagged(Flag.HEALTHY_CARRIER, shares & ~_excused(mode, member)))
        carriers = pl.sum_horizontal(sharing).cast(pl.UInt8)
        parts.append(rows.with_columns(bits=reduce(operator.or_, bits), affected_carriers=carriers))
    return pl.concat(parts)


def _excused(mode: Mode, member: Member) -> pl.Expr:
    """Whether the gene explains why a relative with the patient's genotype is well."""
    spared = in_genes(MALES_SPARED) & pl.lit(member.sex == "male")
    return spared | (IMPRINTED & pl.lit(mode == Mode.DOMINANT))


def _comparison(
    alleles: list[pl.Series], mode: Mode, member: Member, observed: Observed
) -> tuple[pl.Expr, pl.Expr]:
    """Return whether a relative has the candidate's genotype, and whether they surely lack it."""
    least = 2 if mode in (Mode.HOMOZYGOUS, Mode.X_LINKED) else 1
    calls = [observed.at(ids, member) for ids in alleles]
    shares = pl.all_horizontal(pl.lit((c["dose"] >= least) & ~c["trace"]) for c in calls)
    if mode == Mode.X_LINKED:  # A heterozygous woman may be ill too.
        least = 1
    lacks = [pl.lit((c["dose"] < least) & (c["error"] < CONFIDENT) & ~c["trace"]) for c in calls]
    return shares.fill_null(False), pl.any_horizontal(lacks)


def _source(ids: pl.Series, mode: Mode, linkage: Linkage, observed: Observed) -> pl.Expr:
    """Return the flags that say which parent gave an allele, or that neither did."""
    patient = as_called(observed.family, mode).patient
    givers = [parent for parent, _ in donors(patient, linkage).values()]
    parents = [p for p in observed.family.parents if p.id in givers and p.sequenced]
    if not parents:
        return pl.lit(0, pl.UInt32)
    calls = {parent.id: observed.at(ids, parent) for parent in parents}
    carriers = pl.sum_horizontal(pl.lit(c["dose"] > 0) for c in calls.values())
    trace = pl.any_horizontal(pl.lit(c["trace"]) for c in calls.values())
    absent = pl.all_horizontal(pl.lit(c["dose"] == 0) for c in calls.values())
    absent &= pl.lit(len(parents) == len(givers))
    sure = pl.all_horizontal(pl.lit(c["error"] < CONFIDENT) for c in calls.values()) & ~trace
    sure &= pl.lit(observed.at(ids, patient)["quality"] >= _DE_NOVO_QUALITY)
    bits = [
        flagged(Flag.DE_NOVO, absent & sure),
        flagged(Flag.POSSIBLY_DE_NOVO, absent & ~sure),
        flagged(Flag.MOSAIC_PARENT, trace & pl.lit(linkage != "MT")),
    ]
    for parent, seen in calls.items():
        side = Flag.PATERNAL if parent == patient.father else Flag.MATERNAL
        bits.append(flagged(side, pl.lit(seen["dose"] > 0) & (carriers == 1)))
    return reduce(operator.or_, bits)
