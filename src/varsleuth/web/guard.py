"""What every request must pass before any of it is read.

The token travels in the address or a header, never in a cookie: a browser sends a cookie to every
port of a host, and so to any other user's server on the same machine.
"""

import re
from hmac import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from varsleuth.inputs.limits import MIB

MAX_UPLOAD_BYTES, MAX_BODY_BYTES = 4096 * MIB, MIB
UPLOAD_PATH = "/api/cases"

#: Any port is allowed, since a tunnel may forward another one.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}


class Guard:
    """Middleware that checks Host, Origin, the token and the size of the body."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request = HTTPConnection(scope)
        limit = MAX_UPLOAD_BYTES if scope["path"] == UPLOAD_PATH else MAX_BODY_BYTES
        try:
            self._admit(request)
            _check_size(int(request.headers.get("content-length", 0)), limit)
        except HTTPException as error:
            refusal = JSONResponse({"detail": error.detail}, error.status_code, error.headers)
            return await refusal(scope, receive, send_with_headers)
        return await self._app(scope, _limited(receive, limit), send_with_headers)

    def _admit(self, request: HTTPConnection) -> None:
        host = request.headers.get("host", "")
        if not _LOOPBACK.fullmatch(host):
            raise HTTPException(403, "This server answers only as 127.0.0.1 or localhost.")
        if request.headers.get("origin") not in (None, f"http://{host}"):
            raise HTTPException(403, "This server answers only its own pages.")
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        given = bearer if scheme.lower() == "bearer" else request.query_params.get("token", "")
        if not compare_digest(given.encode(), self._token):
            raise HTTPException(
                401,
                "The token is missing or wrong. Open the address that `varsleuth serve` printed, "
                "or send its token as a Bearer header.",
                {"WWW-Authenticate": "Bearer"},
            )


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPException(
            413, f"The request is over {limit / MIB:,.0f} MiB. Compress a VCF with bgzip."
        )


def _limited(receive: Receive, limit: int) -> Receive:
    """Count a body as it comes, since it may have declared no length."""
    size = 0

    async def receive_within_limit() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        _check_size(size, limit)
        return message

    return receive_within_limit
