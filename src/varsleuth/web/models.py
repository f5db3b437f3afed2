"""The Models page: training runs, side by side, and the versions of the data."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from varsleuth.errors import InputError
from varsleuth.pathogenicity.runs import SUFFIX, read_run, shipped_runs
from varsleuth.web.shared import DataOf, page

router = APIRouter(tags=["Models"])

Runs = dict[str, dict[str, Any]]


def read_runs(folders: Sequence[Path]) -> Runs:
    """Return the shipped runs, and those that `varsleuth train` wrote into `folders`, by name."""
    runs = {f"{run['model']} (shipped)": run for run in shipped_runs()}
    for folder in folders:
        if not (paths := sorted(folder.glob(f"*{SUFFIX}"))):
            raise InputError(f"{folder} has no {SUFFIX} file. Give the --out of `varsleuth train`.")
        runs |= {f"{run['model']} ({folder})": run for run in map(read_run, paths)}
    return runs


@router.get("/api/models")
def training_runs(request: Request) -> Runs:
    """Return each training run by name: its counts, held-out curves and feature importance."""
    return cast(Runs, request.app.state.runs)


@router.get("/api/data")
def data_versions(data: DataOf) -> list[dict[str, str]]:
    """Return the reference data in use."""
    return [
        {"source": label, "version": source.manifest.version, "licence": source.manifest.licence}
        for label, source in sorted(data.sources.items())
    ]


@router.get("/models", include_in_schema=False)
def models_page(request: Request, data: DataOf, run: str = "", against: str = "") -> HTMLResponse:
    """Show a run, and another one beside it."""
    runs = training_runs(request)
    run = run if run in runs else next(iter(runs), "")
    shown = {name: runs[name] for name in (run, against) if name in runs}
    return page(request, "models.html", names=list(runs), shown=shown, sources=data_versions(data))
