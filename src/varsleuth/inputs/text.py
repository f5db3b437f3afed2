"""Opening the user's files, compressed or not, and wording what is wrong with them."""

import codecs
import io
import lzma
import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from isal.igzip_lib import IsalError
from xopen import xopen

from varsleuth.errors import InputError
from varsleuth.inputs.limits import MAX_PROBLEMS, MAX_TEXT_BYTES, MIB

_QUOTED_CHARACTERS = 60
_DAMAGE = cast(
    tuple[type[Exception], ...], (OSError, EOFError, IsalError, zlib.error, lzma.LZMAError)
)
_ARCHIVES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@contextmanager
def open_input(path: Path) -> Iterator[tuple[BinaryIO, io.BufferedReader]]:
    """Yield a file's decompressed content, and the file itself. Any failure is an InputError."""
    if not path.is_file():
        cause = "is a folder or a pipe, not a file" if path.exists() else "does not exist"
        raise InputError(f"{path} {cause}. Give the path of a saved file.")
    if not os.access(path, os.R_OK):
        raise InputError(f"{path} cannot be read: permission denied.")
    # Opened by descriptor, so that the content names the compression and the suffix does not.
    with path.open("rb") as named, open(named.fileno(), "rb", closefd=False) as file:
        if file.peek().startswith(_ARCHIVES):
            raise InputError(
                f"{path} is a workbook or a zip archive. Unzip it, or save it as text."
            )
        try:
            with xopen(file, "rb", threads=0) as content:
                yield content, file
        except _DAMAGE as error:
            place = os.lseek(named.fileno(), 0, os.SEEK_CUR)
            raise InputError(
                f"{path} is truncated or damaged, by byte {place:,} ({error}). "
                "Copy or download it again."
            ) from error


def encoding_of(start: bytes) -> str:
    """Return the encoding that a file's byte-order mark declares, or else UTF-8."""
    return "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """Return the whole of a small text file, with every line ending as a newline."""
    with open_input(path) as (stream, _):
        content = stream.read(limit + 1)
    if len(content) > limit:
        raise InputError(
            f"{path} holds more than {limit // MIB} MiB, the limit for this kind of file. "
            "Check that it is the right one."
        )
    text = io.TextIOWrapper(io.BytesIO(content), encoding_of(content), errors="replace").read()
    if "\0" in text:
        raise InputError(f"{path} is not a text file. Save it as plain text (UTF-8).")
    return text


def quoted(text: object) -> str:
    """Return the user's text as a short quotation that is safe to print."""
    shown = text.decode(errors="replace") if isinstance(text, bytes) else str(text)
    return repr(shown if len(shown) <= _QUOTED_CHARACTERS else shown[:_QUOTED_CHARACTERS] + "...")


def refuse(problems: Sequence[str]) -> None:
    """Raise an InputError that lists the problems, if there are any."""
    if problems:
        more = len(problems) - MAX_PROBLEMS
        raise InputError(*problems[:MAX_PROBLEMS], *([f"And {more:,} more."] if more > 0 else []))
