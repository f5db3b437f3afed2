"""Where a candidate's alleles came from, and who else has them, in words for a reviewer."""

import operator
from functools import reduce

import polars as pl

from varsleuth.inheritance.calls import CONFIDENT
from varsleuth.inheritance.family import Family, Member
from varsleuth.inheritance.likelihood import Linkage, copies_held, donors
from varsleuth.inheritance.models import IMPRINTED, MALES_SPARED, in_genes
from varsleuth.inheritance.schema import Flag, Mode, Origin, flagged
from varsleuth.inheritance.segregation import SOUND_QUALITY, Observed, as_called

_FLAGS = {
    Origin.DE_NOVO: Flag.DE_NOVO,
    Origin.POSSIBLY_DE_NOVO: Flag.POSSIBLY_DE_NOVO,
    Origin.MATERNAL: Flag.MATERNAL,
    Origin.PATERNAL: Flag.PATERNAL,
}
_ORIGINS = {"allele_id": "origin", "partner_id": "partner_origin"}


def with_origins(candidates: pl.DataFrame, observed: Observed) -> pl.DataFrame:
    """Add the alleles' origins and `affected_carriers`, and put the relatives' flags in `bits`."""
    parts = [candidates.clear()]
    for (name, linkage), rows in candidates.group_by("inheritance", "linkage"):
        mode = Mode(name)
        columns = list(_ORIGINS)[: 2 if mode == Mode.COMPOUND else 1]
        for column in columns if mode != Mode.HOMOZYGOUS else ():
            rows = _with_origin(rows, column, as_called(observed.family, mode), linkage, observed)
        parts.append(_with_carriers(rows, [rows[column] for column in columns], linkage, observed))
    return pl.concat(parts, how="diagonal")


def _with_carriers(
    rows: pl.DataFrame, alleles: list[pl.Series], linkage: Linkage, observed: Observed
) -> pl.DataFrame:
    mode = Mode(rows["inheritance"][0])
    bits = [pl.col("bits"), flagged(Flag.IMPRINTED, IMPRINTED & pl.lit(mode == Mode.DOMINANT))]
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
    return rows.with_columns(bits=reduce(operator.or_, bits), affected_carriers=carriers)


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


def _with_origin(
    rows: pl.DataFrame, column: str, family: Family, linkage: Linkage, observed: Observed
) -> pl.DataFrame:
    """Say which parent gave the allele in `column`, or that neither did."""
    givers = [parent for parent, _ in donors(family.patient, linkage).values()]
    parents = [p for p in family.parents if p.id in givers and p.sequenced]
    if not parents:
        return rows
    calls = {parent.id: observed.at(rows[column], parent) for parent in parents}
    trace = pl.any_horizontal(pl.lit(c["trace"]) for c in calls.values())
    absent = pl.all_horizontal(pl.lit(c["dose"] == 0) for c in calls.values())
    absent &= pl.lit(len(parents) == len(givers))
    sure = pl.all_horizontal(pl.lit(c["error"] < CONFIDENT) for c in calls.values()) & ~trace
    sure &= pl.lit(observed.at(rows[column], family.patient)["quality"] >= SOUND_QUALITY)
    carries = {parent: pl.lit(seen["dose"] > 0) for parent, seen in calls.items()}
    cases = {
        Origin.DE_NOVO: absent & sure,
        Origin.POSSIBLY_DE_NOVO: absent,
        Origin.EITHER: pl.sum_horizontal(carries.values()) > 1,
        Origin.PATERNAL: carries.get(family.patient.father or "", pl.lit(False)),
        Origin.MATERNAL: carries.get(family.patient.mother or "", pl.lit(False)),
    }
    name = _ORIGINS[column]
    rows = rows.with_columns(
        pl.coalesce(pl.when(case).then(pl.lit(o.value)) for o, case in cases.items()).alias(name)
    )
    bits = [flagged(flag, pl.col(name) == origin) for origin, flag in _FLAGS.items()]
    bits.append(flagged(Flag.MOSAIC_PARENT, trace & pl.lit(linkage != "MT")))
    return rows.with_columns(bits=reduce(operator.or_, bits, pl.col("bits")))
