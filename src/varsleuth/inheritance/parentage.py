"""Whether two samples can be parent and child, and where they cannot."""

from dataclasses import dataclass
from typing import Literal

import polars as pl

from varsleuth.genome import CONTIG_NAMES
from varsleuth.inheritance.sites import AUTOSOMAL

Verdict = Literal["consistent", "inconsistent", "same person", "other coverage", "too few sites"]

_LEAST_SITES = 100
#: Where one person is homozygous for an allele, an unrelated one lacks it one time in five, a
#: sibling one time in twenty, and a parent or child only by error.
_MOST_CONFLICTS, _MOST_SIBLING_CONFLICTS, _SIBLING_CONTIGS = 0.02, 0.09, 15
#: No two people differ this much, but two files may if they cover different regions.
_OTHER_COVERAGE = 0.35
#: A stranger in one parent's place leaves a fifth of the child's heterozygous alleles unexplained.
_MOST_UNEXPLAINED = 0.05
_SAME_PERSON = 0.95
#: A region is this many conflicts, each this near the last, over at least this length.
_REGION_CONFLICTS, _REGION_GAP, _REGION_LENGTH = 5, 10_000_000, 200_000
_REGION_DENSITY = 0.08
_MOST_HETEROZYGOUS, _DISOMY_LENGTH = 0.1, 10_000_000

_CONFLICT = (pl.col("dose") - pl.col("dose_parent")).abs() == 2
_INFORMATIVE = (pl.col("dose") == 2) | (pl.col("dose_parent") == 2)


@dataclass(frozen=True)
class Region:
    """A stretch in which the child has nothing from one parent."""

    chrom: str
    start: int
    end: int
    conflicts: int
    cause: Literal["a deletion or uniparental isodisomy", "uniparental heterodisomy"]


@dataclass(frozen=True)
class Link:
    """A parent against a child: the `sites` where one is homozygous, and those the other lacks."""

    child: str
    parent: str
    verdict: Verdict
    sites: int
    conflicts: int
    regions: tuple[Region, ...] = ()


def check_link(
    child: str, parent: str, markers: dict[str, pl.DataFrame], other: str | None
) -> Link:
    """Judge a parent. `other` is the second one, if sequenced.

    Conflicts on one chromosome alone are a deletion or a disomy, so the worst one is left out.
    """
    both = _side_by_side(markers[child], markers[parent])
    tested = both.filter(_INFORMATIVE).with_columns(conflict=_CONFLICT)
    counts = len(tested), int(tested["conflict"].sum())
    if len(tested) < _LEAST_SITES:
        return Link(child, parent, "too few sites", *counts)
    if same_person(markers[child], markers[parent]):
        return Link(child, parent, "same person", *counts)
    worst = tested.group_by("contig").agg(pl.col("conflict").sum()).sort("conflict", "contig")
    rest = tested.filter(pl.col("contig") != worst["contig"][-1])
    if len(rest) >= _LEAST_SITES:
        fits = rest["conflict"].sum() <= _MOST_CONFLICTS * len(rest)
    else:  # With one chromosome, only the other parent can tell a disomy from a stranger.
        fits = counts[1] <= _MOST_CONFLICTS * counts[0] or (
            other is not None and explained(*(markers[name] for name in (child, parent, other)))
        )
    if not fits:
        unlike = counts[1] > _OTHER_COVERAGE * counts[0]
        return Link(child, parent, "other coverage" if unlike else "inconsistent", *counts)
    return Link(child, parent, "consistent", *counts, _regions(both))


def could_be_siblings(first: pl.DataFrame, second: pl.DataFrame) -> bool:
    """Whether two samples may share both parents. On a few chromosomes, any two may."""
    tested = _side_by_side(first, second).filter(_INFORMATIVE)
    if tested["contig"].n_unique() < _SIBLING_CONTIGS or len(tested) < _LEAST_SITES:
        return True
    return tested.filter(_CONFLICT).height <= _MOST_SIBLING_CONFLICTS * len(tested)


def same_person(first: pl.DataFrame, second: pl.DataFrame) -> bool:
    """Whether two samples' markers agree as only one person's or twins' do."""
    both = _side_by_side(first, second).filter(pl.col("dose") + pl.col("dose_parent") > 0)
    agree = (both["dose"] == both["dose_parent"]).sum()
    return len(both) >= _LEAST_SITES and agree > _SAME_PERSON * len(both)


def explained(child: pl.DataFrame, father: pl.DataFrame, mother: pl.DataFrame) -> bool:
    """Whether nearly all of a child's heterozygous alleles are in one parent or the other."""
    trio = _side_by_side(child.filter(dose=1), father).join(
        mother.select("allele_id", dose_other="dose"), on="allele_id"
    )
    new = trio.filter(dose_parent=0, dose_other=0)
    return len(trio) < _LEAST_SITES or len(new) <= _MOST_UNEXPLAINED * len(trio)


def _side_by_side(child: pl.DataFrame, parent: pl.DataFrame) -> pl.DataFrame:
    doses = parent.select("allele_id", dose_parent="dose")
    return child.filter(AUTOSOMAL).join(doses, on="allele_id", maintain_order="left")


def _regions(both: pl.DataFrame) -> tuple[Region, ...]:
    apart = (pl.col("contig").diff() != 0) | (pl.col("pos").diff() > _REGION_GAP)
    clusters = (
        both.filter(_CONFLICT)
        .group_by(apart.fill_null(True).cum_sum().alias("cluster"), maintain_order=True)
        .agg(pl.first("contig"), start=pl.min("pos"), end=pl.max("pos"), conflicts=pl.len())
        .filter(
            pl.col("conflicts") >= _REGION_CONFLICTS,
            pl.col("end") - pl.col("start") >= _REGION_LENGTH,
        )
    )
    regions = []
    for _, contig, start, end, conflicts in clusters.iter_rows():
        inside = both.filter(pl.col("contig") == contig, pl.col("pos").is_between(start, end))
        if conflicts < _REGION_DENSITY * inside.filter(_INFORMATIVE).height:
            continue
        place = CONTIG_NAMES[contig - 1], start, end, conflicts
        heterozygous, homozygous = (inside.filter(dose=dose).height for dose in (1, 2))
        if heterozygous <= _MOST_HETEROZYGOUS * homozygous:
            regions.append(Region(*place, "a deletion or uniparental isodisomy"))
        elif end - start >= _DISOMY_LENGTH:
            regions.append(Region(*place, "uniparental heterodisomy"))
    return tuple(regions)
