"""The Variant page: one variant by its name, or by AmazonForest's eight calls."""

from typing import Any

import polars as pl
from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse
from pydantic import BaseModel

from varsleuth.api.score import Scorer
from varsleuth.errors import VarSleuthError
from varsleuth.genome import Build, contig_codes
from varsleuth.pathogenicity.amazonforest import PREDICTORS, score_calls
from varsleuth.web.shared import DataOf, Text, page, status_of

router = APIRouter(tags=["Variant"])

_POLYPHEN = {"B": "benign", "P": "possibly damaging", "D": "probably damaging"}
#: Each predictor's name, and what its letters mean.
_CALLS = {
    "fathmm": ("FATHMM", {"T": "tolerated", "D": "damaging"}),
    "lrt": ("LRT", {"N": "neutral", "U": "unknown", "D": "deleterious"}),
    "mutationassessor": (
        "MutationAssessor",
        {"N": "neutral", "L": "low", "M": "medium", "H": "high"},
    ),
    "mutationtaster": (
        "MutationTaster",
        {"P": "known harmless", "N": "polymorphism", "D": "disease causing", "A": "known cause"},
    ),
    "provean": ("PROVEAN", {"N": "neutral", "D": "damaging"}),
    "polyphen2_hdiv": ("PolyPhen-2 HDIV", _POLYPHEN),
    "polyphen2_hvar": ("PolyPhen-2 HVAR", _POLYPHEN),
    "sift": ("SIFT", {"T": "tolerated", "D": "damaging"}),
}


class Forest(BaseModel):
    """AmazonForest's answer. Both are null where a call is missing."""

    probability: float | None
    verdict: str | None


@router.get("/api/variant")
def look_up(q: Text, data: DataOf, build: Build = "GRCh38") -> list[dict[str, Any]]:
    """Score a position, an rsID, HGVS or a protein change: a row for each allele and gene.

    A row has the columns of `varsleuth score`, and the installed sources' evidence.
    """
    rows = Scorer(data).queries([q], build, with_evidence=True)
    end = pl.col("pos") + pl.col("ref").str.len_bytes() - 1
    return rows.with_columns(contig_codes(rows["chrom"]), end=end, kind=pl.lit("small")).to_dicts()


@router.post("/api/calls")
def judge_calls(calls: dict[str, str]) -> Forest:
    """Return AmazonForest's probability, for letters by the names that `score_calls` takes."""
    probability = score_calls({name: [letter] for name, letter in calls.items()}).item()
    if probability is None:
        return Forest(probability=None, verdict=None)
    return Forest(probability=probability, verdict="pathogenic" if probability > 0.5 else "benign")


@router.get("/variant", include_in_schema=False)
def variant_page(
    request: Request, data: DataOf, q: Text = "", build: Build = "GRCh38"
) -> HTMLResponse:
    """Show the two forms, and the answer to the one that was sent."""
    given = request.query_params
    calls = {p.column: given[p.column] for p in PREDICTORS if p.column in given}
    rows, forest, error = [], None, None
    try:
        rows = look_up(q, data, build) if q.strip() else []
        forest = judge_calls(calls) if calls else None
    except VarSleuthError as problem:
        error = problem
    predictors = {p.column: _CALLS[p.name] for p in PREDICTORS}
    shown: dict[str, Any] = {
        "q": q,
        "build": build,
        "rows": rows,
        "calls": calls,
        "forest": forest,
        "error": error,
    }
    shown["has_clinvar"] = data.find("clinvar", build) is not None
    return page(request, "variant.html", status_of(error), predictors=predictors, **shown)
