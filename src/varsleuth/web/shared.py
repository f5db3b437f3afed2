"""What the routes of every page use."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, cast
from urllib.parse import urlencode

from fastapi import Depends, Query, Request
from fastapi.responses import HTMLResponse, Response
from jinja2 import Environment

from varsleuth.errors import DataError
from varsleuth.outputs.report.links import clinvar_link
from varsleuth.outputs.report.pages import template_engine
from varsleuth.reference.pack import Data

_MEDIA_TYPES = {
    ".tsv": "text/tab-separated-values",
    ".json": "application/json",
    ".html": "text/html",
    ".vcf": "text/plain",
}


async def _data(request: Request) -> Data:
    return cast(Data, request.app.state.data)


def _scratch(request: Request) -> Iterator[Path]:
    with TemporaryDirectory(dir=request.app.state.cases.folder) as folder:
        yield Path(folder)


#: A private folder that lasts as long as the request.
ScratchOf = Annotated[Path, Depends(_scratch)]
DataOf = Annotated[Data, Depends(_data)]
Text = Annotated[str, Query(max_length=2000)]


def status_of(error: Exception | None) -> int:
    """Return the status of an answer, which tells data that is lacking from a bad request."""
    return 200 if error is None else 409 if isinstance(error, DataError) else 400


def page(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    """Render a page. In it, `link(path, **query)` is an address that carries the token."""
    token = request.app.state.token

    def link(path: str, **query: Any) -> str:
        return f"{path}?{urlencode({**query, 'token': token}, doseq=True)}"

    html = _engine().get_template(template).render(values, link=link, token=token)
    return HTMLResponse(html, status)


def download(path: Path) -> Response:
    """Send a file as an attachment. It is read at once, so its folder may then be deleted."""
    headers = {"Content-Disposition": f'attachment; filename="{path.name}"'}
    return Response(path.read_bytes(), headers=headers, media_type=_MEDIA_TYPES[path.suffix])


@cache
def _engine() -> Environment:
    engine = template_engine(Path(__file__).with_name("templates"))
    engine.filters["clinvar_link"] = clinvar_link
    return engine
