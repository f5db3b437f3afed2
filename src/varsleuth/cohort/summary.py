"""The tables that sum a cohort up: its cases, their best candidates, and the genes that recur."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from varsleuth.cohort.folder import TABLES, Outcome, write_record
from varsleuth.files import staged_folder
from varsleuth.outputs.tsv import write_tsv

#: Each case is summed up by the best candidates of this many genes, and named with a few of them.
BEST_GENES, _NAMED_GENES = 10, 5
#: An allele that was set aside for any other reason is still carried in the family.
_NOT_CARRIED = ("not_carried", "no_call", "screened_out")
_SHOWN = {
    **dict.fromkeys(("gene", "inheritance"), pl.String),
    "probability": pl.Float64,
    "score": pl.Float32,
    "chrom": pl.String,
    **dict.fromkeys(("pos", "end"), pl.Int32),
    **dict.fromkeys(("ref", "alt", "genotype", "consequence", "hgvs_p"), pl.String),
    "frequency": pl.Float32,
    **dict.fromkeys(("clinvar", "acmg_class", "disease", "disease_name"), pl.String),
    "gene_id": pl.UInt32,
    "key": pl.UInt64,
}
_CASE = dict.fromkeys(("id", "family", "build"), pl.String)
_ROW = pl.Schema(
    [
        *((name, pl.String()) for name in (*_CASE, "answer", "sample_checks")),
        ("notes", pl.List(pl.String)),
    ]
)
_ALLELE = ("build", "key")
#: The cases' alleles are counted this many cases at a time.
_CASES_AT_ONCE = 64


@dataclass(frozen=True)
class Cohort:
    """A cohort's results.

    `summary` has a row for each case, `candidates` one for each allele of its best genes' best
    candidates, and `recurrent_genes` one for each gene that is among the best in several families.
    `resumed` counts the cases that an earlier run had finished.
    """

    outcomes: tuple[Outcome, ...]
    summary: pl.DataFrame
    candidates: pl.DataFrame
    recurrent_genes: pl.DataFrame
    resumed: int = 0
    notes: tuple[str, ...] = ()

    @property
    def failed(self) -> list[Outcome]:
        """The cases that have no result."""
        return [outcome for outcome in self.outcomes if outcome.error]


def summarise_cohort(out: Path, outcomes: Sequence[Outcome], families: Mapping[str, str]) -> Cohort:
    """Read the finished cases' folders, and write the summary beside them."""
    folders = {each.id: out / each.folder for each in outcomes if not each.error}
    cases = pl.DataFrame([_case(case, families[case], at) for case, at in folders.items()], _ROW)
    best = [pl.DataFrame(schema={**_CASE, "rank": pl.UInt32, **_SHOWN})]
    for part in cases.iter_slices(_CASES_AT_ONCE):
        best += pl.collect_all(_best(folders[row["id"]], row) for row in part.to_dicts())
    candidates = _with_recurrence(pl.concat(best, how="vertical_relaxed"), cases, folders)
    summary, genes = _summary(outcomes, cases, candidates), _recurrent_genes(candidates)
    tables = summary, candidates.drop("key"), genes
    with staged_folder(out) as stage:
        for name, table in zip(TABLES, tables, strict=True):
            write_tsv(table, stage / name)
        write_record(outcomes, stage)
    return Cohort(tuple(outcomes), *tables)


def _case(case: str, family: str, folder: Path) -> dict[str, Any]:
    result, checks = json.loads((folder / "result.json").read_bytes()), folder / "quality.json"
    alarms = checks.exists() and json.loads(checks.read_bytes()).get("alarms")
    return {
        "id": case,
        "family": family,
        "build": result["build"],
        "answer": result["verdict"] and result["verdict"]["gene"],
        "sample_checks": "read quality.json" if alarms else None,
        "notes": result["notes"],
    }


def _stored(folder: Path, name: str) -> pl.LazyFrame:
    return pl.scan_parquet(folder / "store" / f"{name}.parquet", glob=False)


def _best(folder: Path, case: Mapping[str, Any]) -> pl.LazyFrame:
    genes = _stored(folder, "genes").head(BEST_GENES).select("rank", "probability", "candidate")
    alleles = _stored(folder, "variants").drop("probability").rename({"rank": "candidate"})
    return genes.join(alleles, on="candidate", maintain_order="right").select(
        *(pl.lit(case[name]).alias(name) for name in _CASE), "rank", *_SHOWN
    )


def _carried(folder: Path, case: Mapping[str, Any], wanted: pl.Series) -> pl.LazyFrame:
    aside = _stored(folder, "set_aside").filter(~pl.col("reason").is_in(_NOT_CARRIED))
    keys = pl.concat([_stored(folder, "variants").select("key"), aside.select("key")])
    return keys.filter(pl.col("key").is_in(wanted.implode())).with_columns(
        pl.lit(case[name]).alias(name) for name in ("build", "family")
    )


def _with_recurrence(
    best: pl.DataFrame, cases: pl.DataFrame, folders: Mapping[str, Path]
) -> pl.DataFrame:
    """Count the other families that carry each allele, and that have its gene among their best."""
    carriers = [best.select("key", "build", "family")]
    wanted = best["key"].unique()
    for part in cases.iter_slices(_CASES_AT_ONCE):
        found = [_carried(folders[row["id"]], row, wanted) for row in part.to_dicts()]
        carriers.append(pl.concat(found).collect())
    others = pl.col("family").n_unique() - 1
    by_allele = pl.concat(carriers).group_by(_ALLELE).agg(other_families_with_allele=others)
    return best.join(by_allele, on=_ALLELE, maintain_order="left").with_columns(
        other_families_with_gene=others.over("gene_id")
    )


def _summary(
    outcomes: Sequence[Outcome], cases: pl.DataFrame, candidates: pl.DataFrame
) -> pl.DataFrame:
    genes = candidates.unique(["id", "rank"], keep="first", maintain_order=True)
    first = pl.first("gene", "probability", "inheritance", "disease", "disease_name")
    best = genes.group_by("id").agg(first, next_genes=pl.col("gene").slice(1, _NAMED_GENES - 1))
    rows = [(o.id, o.folder, "failed" if o.error else "done", o.error) for o in outcomes]
    listed = dict.fromkeys(("id", "folder", "status", "error"), pl.String)
    return (
        pl.DataFrame(rows, listed, orient="row")
        .join(cases, on="id", how="left", maintain_order="left")
        .join(best, on="id", how="left", maintain_order="left")
        .select(
            *("id", "status", "answer", *best.columns[1:], "family", "folder", "sample_checks"),
            pl.col("notes").list.join(" ").replace("", None),
            pl.col("error").str.replace_all(r"\s*\n\s*", " "),
        )
    )


def _recurrent_genes(candidates: pl.DataFrame) -> pl.DataFrame:
    """Sort by the number of families that the gene is expected to explain."""
    by_family = candidates.group_by("gene_id", "gene", "family", maintain_order=True).agg(
        "id", "key", pl.max("probability"), best_rank=pl.min("rank")
    )
    return (
        by_family.group_by("gene_id", "gene", maintain_order=True)
        .agg(
            families=pl.len(),
            expected_diagnoses=pl.sum("probability"),
            best_rank=pl.min("best_rank"),
            alleles=pl.col("key").explode().n_unique(),
            cases=pl.col("id").explode().unique(maintain_order=True),
        )
        .filter(pl.col("families") > 1)
        .sort("expected_diagnoses", "gene", descending=[True, False])
        .select(pl.exclude("gene_id"), "gene_id")
    )
