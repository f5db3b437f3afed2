"""A mirror on loopback that serves a folder over HTTP, with faults on demand."""

import threading
import time
import zlib
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

CHUNK_BYTES = 2**14


class Mirror(ThreadingHTTPServer):
    """Serves `folder` at `url` inside a `with` block. It also answers as a proxy would.

    `faults[name]` lists what the next downloads of a file meet: an HTTP status, "cut" (half of the
    bytes), "flip" (a wrong byte) or "whole" (no resuming). `requests` logs method, path and range.
    """

    daemon_threads = True

    def __init__(self, folder: Path, seconds_a_chunk: float = 0) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder, self.seconds_a_chunk = folder, seconds_a_chunk
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.faults: dict[str, list[int | str]] = defaultdict(list)
        self.requests: list[tuple[str, str, str | None]] = []

    def __enter__(self) -> "Mirror":
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args) -> None:
        pass

    def do_HEAD(self) -> None:
        self._answer(body=False)

    def do_GET(self) -> None:
        self._answer(body=True)

    def _answer(self, body: bool) -> None:
        path = self.server.folder / urlsplit(self.path).path.strip("/")
        self.server.requests.append((self.command, self.path, self.headers["Range"]))
        faults = self.server.faults[path.name]
        fault = faults.pop(0) if body and faults else None
        if isinstance(fault, int) or not path.is_file():
            self.send_error(fault or 404)
            return
        content = path.read_bytes()
        tag = f'"{zlib.crc32(content)}"'
        resumes = self.headers["Range"] and self.headers["If-Range"] == tag and fault != "whole"
        start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-")) if resumes else 0
        self.send_response(206 if resumes else 200)
        if resumes:
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        self.send_header("Content-Length", str(len(content) - start))
        self.send_header("ETag", tag)
        self.end_headers()
        if body:
            self._send(content[start:], fault)

    def _send(self, content: bytes, fault: str | None) -> None:
        if fault == "cut":
            content = content[: len(content) // 2]
        elif fault == "flip":
            content = content[:-1] + bytes([content[-1] ^ 1])
        try:
            for start in range(0, len(content), CHUNK_BYTES):
                self.wfile.write(content[start : start + CHUNK_BYTES])
                time.sleep(self.server.seconds_a_chunk)
        except ConnectionError:
            pass
