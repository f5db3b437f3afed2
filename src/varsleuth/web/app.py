"""The application: its routes, its guard, and how errors are told."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Request, Security
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from varsleuth import __version__
from varsleuth.errors import VarSleuthError
from varsleuth.outputs.report.pages import STATIC
from varsleuth.reference.pack import Data
from varsleuth.web import clinvar, models, patient, terms, variant
from varsleuth.web.cases import Cases
from varsleuth.web.guard import Guard
from varsleuth.web.shared import status_of


def create_app(data: Data, token: str, runs: Sequence[Path] = ()) -> FastAPI:
    """Return the app, which answers only requests that carry `token`.

    `runs` are folders that `varsleuth train` wrote, for the Models page.
    """
    app = FastAPI(
        title="VarSleuth",
        version=__version__,
        # FastAPI's own pages of documentation load their scripts from another host.
        docs_url=None,
        redoc_url=None,
        lifespan=_holding_cases,
        # This only describes the token in the OpenAPI document. `Guard` checks it.
        dependencies=[Security(HTTPBearer(auto_error=False))],
        exception_handlers={VarSleuthError: _tell},
    )
    app.state.data, app.state.token, app.state.runs = data, token, models.read_runs(runs)
    for module in (patient, terms, variant, clinvar, models):
        app.include_router(module.router)
    app.mount("/static/report", StaticFiles(directory=STATIC))
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.add_middleware(Guard, token=token)
    return app


@asynccontextmanager
async def _holding_cases(app: FastAPI) -> AsyncIterator[None]:
    app.state.cases = Cases(app.state.data)
    try:
        yield
    finally:
        app.state.cases.close()


async def _tell(request: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, status_of(error))
