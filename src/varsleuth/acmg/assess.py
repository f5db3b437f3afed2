"""Judging every code, for alleles alone or as parts of a patient's candidates."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import polars as pl

from varsleuth.acmg import prediction
from varsleuth.acmg.facts import Allele, Context, Subject
from varsleuth.acmg.genes import describe_genes
from varsleuth.acmg.rules import CODES, Verdicts, conclude, judge
from varsleuth.acmg.scale import (
    label,
    points_of,
    posterior,
    strength_name,
)
from varsleuth.genome import Build
from varsleuth.inheritance.family import Family
from varsleuth.reference.clinvar import PATHOGENIC
from varsleuth.reference.pack import Data

_DETAIL = {
    "code": pl.String,
    "status": pl.String,
    "strength": pl.String,
    "points": pl.Int8,
    "reason": pl.String,
}
#: `acmg_codes` lists the codes that are met, and `acmg_detail` has the verdict on every one.
ASSESSMENT = pl.Schema(
    {
        "acmg_class": pl.String(),
        "acmg_points": pl.Int8(),
        "acmg_posterior": pl.Float32(),
        "acmg_codes": pl.String(),
        "acmg_detail": pl.List(pl.Struct(_DETAIL)),
    }
)


def assess_alone(scored: pl.DataFrame, data: Data, build: Build) -> pl.DataFrame:
    """Return `ASSESSMENT` for each row of `scored`, without a patient.

    A column `inheritance` may give the mode to assume; else the gene's diseases do.
    """
    subjects = _subjects(scored, data, build)
    return _tabulate(judge(subject, None) for subject in subjects)


def assess_candidates(
    candidates: pl.DataFrame,
    scored: pl.DataFrame,
    family: Family,
    data: Data,
    build: Build,
    *,
    limit: int = 100,
    phenotype: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """Return `candidate` (its row), `allele_id` and `ASSESSMENT` for the best ones' alleles.

    `phenotype` has each gene's `gene_id` and `score`, in log-odds from the phenotype alone.
    """
    chosen = candidates.head(limit)
    trans = _trans_partners(candidates, chosen)
    named = pl.concat([chosen["allele_id"], chosen["partner_id"], chosen["cis_id"], trans["other"]])
    rows = scored.filter(
        pl.col("allele_id").is_in(named.implode()),
        pl.col("gene_id").is_in(chosen["gene_id"].implode()),
    )
    subjects = dict(
        zip(rows.select("gene_id", "allele_id").rows(), _subjects(rows, data, build), strict=True)
    )
    in_patient = _PatientJudge(
        subjects, family, trans.rows_by_key(["gene_id", "allele_id"]), phenotype
    )
    places, verdicts = [], []
    for place, candidate in enumerate(chosen.iter_rows(named=True)):
        for own, other, origin in _ROLES:
            if candidate[own] is not None:
                places.append((place, candidate[own]))
                verdicts.append(
                    in_patient(candidate, candidate[own], candidate[other], candidate[origin])
                )
    schema = {"candidate": pl.UInt32, "allele_id": pl.UInt32}
    return pl.DataFrame(places, schema, orient="row").hstack(_tabulate(verdicts))


_ROLES = (("allele_id", "partner_id", "origin"), ("partner_id", "allele_id", "partner_origin"))


def _trans_partners(candidates: pl.DataFrame, chosen: pl.DataFrame) -> pl.DataFrame:
    pairs = candidates.filter(phase="trans")
    both = pl.concat(
        pairs.select("gene_id", allele_id=own, other=other) for own, other, _ in _ROLES
    )
    return both.join(chosen, on=["gene_id", "allele_id"], how="semi")


class _PatientJudge:
    def __init__(
        self,
        subjects: dict[tuple[int, int], Subject],
        family: Family,
        trans: dict[tuple[int, int], list[tuple[int]]],
        phenotype: pl.DataFrame | None,
    ) -> None:
        self.subjects, self.family, self.trans = subjects, family, trans
        self.shares: dict[int, float] = {}
        if phenotype is not None:
            odds = (pl.col("score") - pl.max("score")).exp()
            shares = phenotype.select("gene_id", odds / odds.sum())
            self.shares = dict(
                shares.filter(pl.col("gene_id").is_in([g for g, _ in subjects])).rows()
            )

    def __call__(
        self, candidate: dict[str, Any], own: int, partner: int | None, origin: str | None
    ) -> Verdicts:
        gene, mode = candidate["gene_id"], candidate["inheritance"]
        cis = candidate["cis_id"]
        context = Context(
            flags=candidate["flags"],
            phase=candidate["phase"],
            origin=origin,
            affected_carriers=candidate["affected_carriers"],
            affected_tested=any(m.affected and m.sequenced for m in self.family.relatives),
            parents_confirmed=self.family.parents_confirmed,
            phenotype_share=self.shares.get(gene),
            partner_class=None if partner is None else self._class(gene, partner, mode),
            trans_classes=[self._class(gene, other, mode) for (other,) in self.trans[gene, own]],
            cis_class=None if cis is None else self._class(gene, cis, mode),
        )
        return judge(replace(self.subjects[gene, own], inheritance=mode), context)

    def _class(self, gene: int, allele: int, mode: str) -> str:
        """Return another allele's class: ClinVar's if pathogenic, else by its codes alone."""
        subject = replace(self.subjects[gene, allele], inheritance=mode)
        if subject.allele.clinvar in PATHOGENIC and subject.allele.clinvar_stars:
            return subject.allele.clinvar
        return conclude(judge(subject, None))[0]


def _subjects(scored: pl.DataFrame, data: Data, build: Build) -> list[Subject]:
    predictor = prediction.choose_predictor(scored.columns, data)
    genes = describe_genes(scored["gene_id"].unique(), data, build)
    rows = scored.with_columns(missense_score=predictor.column)
    return [
        Subject(Allele.from_row(row), genes[row["gene_id"]], predictor, row.get("inheritance"))
        for row in rows.iter_rows(named=True)
    ]


def _tabulate(assessed: Iterable[Verdicts]) -> pl.DataFrame:
    summaries, details = [], []
    for verdicts in assessed:
        name, points = conclude(verdicts)
        ordered = [(code, verdicts[code]) for code in CODES]
        codes = ", ".join(label(code, v.strength) for code, v in ordered if v.strength)
        summaries.append((name, points, posterior(points), codes))
        details += [
            (
                code,
                v.status,
                v.strength and strength_name(code, v.strength),
                points_of(code, v),
                v.reason,
            )
            for code, v in ordered
        ]
    *columns, last = ASSESSMENT.items()
    detail = pl.DataFrame(details, _DETAIL, orient="row").to_struct(last[0])
    grouped = detail.reshape((len(summaries), len(CODES))).cast(last[1])
    return pl.DataFrame(summaries, dict(columns), orient="row").with_columns(grouped)
