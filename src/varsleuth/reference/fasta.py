"""Reading FASTA files: streamed, or in place."""

import mmap
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from varsleuth.errors import InputError

_CHUNK_BYTES = 2**22
_BOM = b"\xef\xbb\xbf"
_SPACE = b" \t\r\n"


class Layout(NamedTuple):
    """Where a record's bases lie in the file, as in a line of a `.fai` index."""

    length: int
    offset: int
    line_bases: int
    line_bytes: int


def stream_fasta(path: Path) -> Iterator[tuple[str | None, bytes]]:
    """Yield each record's title with no bases, then its bases in pieces with no title."""
    from xopen import xopen

    try:
        with xopen(path, "rb", threads=0) as file:
            chunk = (file.read(_CHUNK_BYTES) + file.readline()).removeprefix(_BOM).lstrip()
            if not chunk.startswith(b">"):
                raise InputError(f"{path} is not a FASTA file: it does not start with '>'.")
            while chunk:
                rest, *records = (b"\n" + chunk).split(b"\n>")
                if bases := rest.translate(None, _SPACE):
                    yield None, bases
                for record in records:
                    title, _, lines = record.partition(b"\n")
                    yield title.decode(errors="replace").strip(), b""
                    yield None, lines.translate(None, _SPACE)
                chunk = file.read(_CHUNK_BYTES) + file.readline()
    except (OSError, EOFError) as error:
        raise InputError(f"Cannot read {path} ({error}). Check the path and the file.") from error


def record_name(title: str) -> str:
    """Return the first word of a title."""
    return (title.split() or [""])[0]


def read_index(path: Path) -> dict[str, Layout] | None:
    """Return the `.fai` index beside a FASTA file, unless there is none that is as new."""
    index = path.with_name(path.name + ".fai")
    if not index.is_file() or index.stat().st_mtime < path.stat().st_mtime:
        return None
    rows = (line.split("\t") for line in index.read_text().splitlines())
    try:
        return {name: Layout(*map(int, numbers)) for name, *numbers in rows}
    except (TypeError, ValueError):
        return None


def scan_index(text: mmap.mmap) -> dict[str, Layout] | None:
    """Index a plain FASTA file, or return None if a record's lines differ in length."""
    index, start = {}, 0
    while start < len(text):
        offset = text.find(b"\n", start) + 1 or len(text)
        following = text.find(b">", offset)
        end = following = len(text) if following < 0 else following
        while end > offset and text[end - 1] in _SPACE:
            end -= 1
        line = text[offset : text.find(b"\n", offset, end) + 1] or text[offset:end] + b"\n"
        line_bases, (lines, rest) = len(line.rstrip()), divmod(end - offset, len(line))
        ends = np.frombuffer(text, np.uint8, end - offset, offset)[len(line) - 1 :: len(line)]
        if (ends != ord("\n")).any() or b"\n" in text[end - rest : end] or not line_bases:
            return None
        name = record_name(text[start + 1 : offset].decode(errors="replace"))
        index[name] = Layout(lines * line_bases + rest, offset, line_bases, len(line))
        start = following
    return index
