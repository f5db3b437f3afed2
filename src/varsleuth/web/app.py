"""The application: its routes, its guard, and how errors are told."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Request, Security
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from varsleuth import __version__
from varsleuth.errors import DataError, VarSleuthError
from varsleuth.outputs.report.pages import STATIC
from varsleuth.reference.pack import Data
from varsleuth.web import patient, terms
from varsleuth.web.cases import Cases
from varsleuth.web.guard import Guard


def create_app(data: Data, token: str) -> FastAPI:
    """Return the app, which answers only requests that carry `token`."""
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
    app.state.data, app.state.token = data, token
    for module in (patient, terms):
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
    return JSONResponse({"detail": str(error)}, 409 if isinstance(error, DataError) else 400)
