"""Running the app on the loopback interface."""

import re
import secrets
import signal
import socket
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import urlencode

import uvicorn

from varsleuth.errors import InputError
from varsleuth.reference.pack import Data
from varsleuth.web.app import create_app

_LOOPBACK = "127.0.0.1"
_SHUTDOWN_SECONDS = 2


def serve(
    data: Data, port: int, token: str | None, runs: Sequence[Path], announce: Callable[[str], None]
) -> None:
    """Serve until interrupted. `announce` is given the address, once requests will be answered."""
    token = secrets.token_urlsafe(24) if token is None else token
    if not re.fullmatch(r"[!-~]+", token):
        raise InputError("The token must be ASCII with no spaces. Leave it out to have one made.")
    config = uvicorn.Config(
        create_app(data, token, runs),
        ws="none",
        access_log=False,  # An address holds the token, and may hold a patient's variant.
        log_level="warning",
        proxy_headers=False,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    server = uvicorn.Server(config)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        # A closed terminal must delete the uploads too.
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    with _listen(port) as listener:
        announce(f"http://{_LOOPBACK}:{listener.getsockname()[1]}/?{urlencode({'token': token})}")
        server.run([listener])


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise InputError(
            f"Port {port} cannot be used ({error}). Give another with --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
