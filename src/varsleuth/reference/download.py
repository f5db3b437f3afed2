"""Downloading a file over HTTP so that it arrives whole, or not at all."""

import base64
import hashlib
import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import TypeVar

import httpx

from varsleuth import __version__
from varsleuth.errors import DataError
from varsleuth.reference.catalogue import Remote

#: Seconds to wait before each new attempt. An attempt that gets further starts the list again.
WAITS = (1, 3, 10, 30)
_TIMEOUT = httpx.Timeout(120, connect=20)
_PASSING_FAULTS = (408, 425, 429, 500, 502, 503, 504)
_MD5 = re.compile(r"\b[0-9a-fA-F]{32}\b")
_GOOGLE_MD5 = re.compile(r"md5=([\w+/]{22}==)")

_T = TypeVar("_T")
#: Is told a file's name, the bytes that have arrived, and its size if that is known.
Progress = Callable[[str, int, int | None], None]


class _PassingError(Exception):
    """A failure that another attempt may not meet."""


@dataclass(frozen=True)
class Offer:
    """What a server says of a file. `tag` changes when the file does, and is empty if unknown."""

    remote: Remote
    tag: str = ""
    size: int | None = None
    md5: str = ""
    modified: float | None = None


def new_client() -> httpx.Client:
    """Return a client that heeds HTTPS_PROXY, NO_PROXY and SSL_CERT_FILE."""
    headers = {"User-Agent": f"varsleuth/{__version__}", "Accept-Encoding": "identity"}
    return httpx.Client(headers=headers, timeout=_TIMEOUT, follow_redirects=True)


def _persist(url: str, attempt: Callable[[], _T], reached: Callable[[], int] = lambda: 0) -> _T:
    failures, furthest = 0, reached()
    while True:
        try:
            return attempt()
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.TooManyRedirects) as error:
            raise DataError(f"{url} is not a usable address ({error}).") from error
        except (httpx.RequestError, _PassingError) as error:
            if reached() > furthest:
                failures, furthest = 0, reached()
            if failures == len(WAITS):
                cause = str(error) or type(error).__name__
                raise DataError(f"{url} could not be downloaded ({cause}).") from error
            time.sleep(WAITS[failures])
            failures += 1


def _check_status(response: httpx.Response) -> httpx.Response:
    status = f"HTTP {response.status_code} {response.reason_phrase}"
    if response.status_code in _PASSING_FAULTS:
        raise _PassingError(status)
    if not response.is_success:
        raise DataError(f"{response.request.url} could not be downloaded ({status}).")
    return response


def inquire(client: httpx.Client, remote: Remote) -> Offer:
    """Ask for a file's size, version and checksum. A server may decline to tell."""

    def head() -> httpx.Headers:
        response = client.head(remote.url)
        declined = response.status_code in (400, 403, 405, 501)
        return httpx.Headers() if declined else _check_status(response).headers

    headers = _persist(remote.url, head)
    md5 = remote.md5
    if remote.md5_beside:
        md5 = _published_md5(client, f"{remote.url}.md5")
    elif not md5 and (google := _GOOGLE_MD5.search(headers.get("x-goog-hash", ""))):
        md5 = base64.b64decode(google[1]).hex()
    etag, length = headers.get("etag", ""), headers.get("content-length", "")
    tag = etag if etag.startswith('"') else headers.get("last-modified", "")
    size = int(length) if length.isdigit() and int(length) else None
    return Offer(remote, tag, size, md5.lower(), _timestamp(headers.get("last-modified", "")))


def _timestamp(text: str) -> float | None:
    try:
        return parsedate_to_datetime(text).timestamp()
    except ValueError:
        return None


def _published_md5(client: httpx.Client, url: str) -> str:
    found = _MD5.search(_persist(url, lambda: _check_status(client.get(url))).text)
    if not found:
        raise DataError(f"{url} holds no MD5 checksum.")
    return found[0]


def download(client: httpx.Client, offer: Offer, path: Path, progress: Progress) -> None:
    """Download to `path`, going on from what an earlier call for the same offer left."""
    if path.exists():
        return
    part = path.with_name(f"{path.name}.part")
    part.touch()

    def attempt() -> None:
        if offer.size is None or part.stat().st_size != offer.size:
            _receive(client, offer, part, progress)
        if offer.md5 and _md5(part) != offer.md5:
            part.write_bytes(b"")
            raise _PassingError("it does not match its published checksum")

    _persist(offer.remote.url, attempt, lambda: part.stat().st_size)
    if offer.modified:
        os.utime(part, (offer.modified, offer.modified))
    part.replace(path)


def _receive(client: httpx.Client, offer: Offer, part: Path, progress: Progress) -> None:
    have = part.stat().st_size
    resume = {"Range": f"bytes={have}-", "If-Range": offer.tag} if have and offer.tag else {}
    with client.stream("GET", offer.remote.url, headers=resume) as response:
        partial = response.status_code == httpx.codes.PARTIAL_CONTENT
        misplaced = partial and not response.headers.get("content-range", "").startswith(
            f"bytes {have}-"
        )
        if misplaced or response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
            part.write_bytes(b"")
            raise _PassingError("the server would not resume")
        _check_status(response)
        # Some servers call a .gz file an encoding, which must then not be undone.
        packed = offer.remote.filename.endswith(("gz", ".tbi"))
        with part.open("ab" if partial else "wb") as file:
            for chunk in response.iter_raw() if packed else response.iter_bytes():
                file.write(chunk)
                progress(offer.remote.filename, file.tell(), offer.size)
            file.flush()
            os.fsync(file.fileno())
        unmeasured = not {"content-length", "transfer-encoding"} & set(response.headers)
    if offer.size and (partial or unmeasured) and part.stat().st_size < offer.size:
        raise _PassingError("the connection closed early")


def _md5(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
