"""The ClinVar page: the installed release, and its uncertain variants scored."""

from typing import Annotated, Any

import polars as pl
import polars.selectors as cs
from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import HTMLResponse, Response
from pydantic import BaseModel

from varsleuth.api.reclassify import CAVEAT, HIGH_PROBABILITY
from varsleuth.errors import VarSleuthError
from varsleuth.genome import CONTIG_NAMES
from varsleuth.outputs.tsv import write_tsv
from varsleuth.reference.clinvar import CLASSES, ClinVar
from varsleuth.reference.pack import Data
from varsleuth.web.clinvar_tables import Filters, chosen_build, filtered_table
from varsleuth.web.shared import DataOf, ScratchOf, download, page, status_of

router = APIRouter(tags=["ClinVar"])

FiltersOf = Annotated[Filters, Query()]
_STILL_SCORING = 503


class Rows(BaseModel):
    """Some of the `total` rows that pass the filters."""

    version: str
    total: int
    rows: list[dict[str, Any]]


@router.get("/api/clinvar")
def browse(filters: FiltersOf, data: DataOf) -> Rows:
    """Return rows of the release, or of a table of `varsleuth reclassify`.

    The first call for one of the latter starts the scoring. Until that ends, the status is 503.
    """
    table = _rows(filters, data)
    version = data.view(ClinVar, chosen_build(filters, data)).version
    shown = table.slice(filters.offset, filters.limit)
    return Rows(version=version, total=len(table), rows=shown.to_dicts())


@router.get("/api/clinvar.tsv", response_class=Response)
def export(filters: FiltersOf, data: DataOf, scratch: ScratchOf) -> Response:
    """Download every row that passes the filters."""
    path = scratch / f"clinvar-{filters.view}.tsv"
    write_tsv(_rows(filters, data).cast({cs.categorical(): pl.String}), path)
    return download(path)


@router.get("/clinvar", include_in_schema=False)
def clinvar_page(request: Request, filters: FiltersOf, data: DataOf) -> HTMLResponse:
    """Show a table, or why there is none. While variants are scored, the page reloads itself."""
    filters.build = chosen_build(filters, data)
    found, error, scoring = None, None, False
    try:
        found = browse(filters, data)
    except VarSleuthError as problem:
        error = problem
    except HTTPException:
        scoring = True
    shown = {"filters": filters, "found": found, "error": error, "scoring": scoring}
    words = {"chroms": CONTIG_NAMES, "classes": CLASSES, "caveat": CAVEAT, "high": HIGH_PROBABILITY}
    response = page(request, "clinvar.html", status_of(error), **shown, **words)
    response.headers.update({"Refresh": "1"} if scoring else {})
    return response


def _rows(filters: Filters, data: Data) -> pl.DataFrame:
    try:
        return filtered_table(filters, data)
    except TimeoutError:
        raise HTTPException(
            _STILL_SCORING, "The variants are still being scored. Ask again.", {"Retry-After": "1"}
        ) from None
