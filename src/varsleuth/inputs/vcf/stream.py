"""A VCF or BCF file as chunks of whole lines of UTF-8 text."""

import io
import os
from collections.abc import Callable, Generator, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from varsleuth.bgzf import is_cut_short
from varsleuth.errors import InputError
from varsleuth.inputs.limits import EXPANSION_GRACE_BYTES, MAX_EXPANSION, MAX_LINE_BYTES, MIB
from varsleuth.inputs.text import encoding_of, open_input

CHUNK_BYTES = 2 * MIB

_START_BYTES, _FIRST_CHUNK_BYTES = 4096, MIB // 4
_BCF_MAGIC = b"BCF"


def read_chunks(path: Path, samples: int = 0) -> Generator[bytes]:
    """Yield the text of a file. Only the last chunk can end without a newline.

    The more `samples` a file has, the better it may compress.
    """
    expansion = MAX_EXPANSION + samples
    with open_input(path) as (stream, file):
        _check_complete(path)
        start = stream.read(_START_BYTES)
        stream.seek(0)
        taken: Callable[[], int] = file.tell
        if start.startswith(_BCF_MAGIC):
            chunks, taken = _bcf_chunks(path), partial(os.path.getsize, path)
        elif encoding_of(start) != "utf-8-sig" or (b"\r" in start and b"\n" not in start):
            chunks = _recoded_chunks(stream, encoding_of(start))
        else:
            chunks = _plain_chunks(stream)
        size = 0
        for chunk in chunks:
            if len(chunk) >= MAX_LINE_BYTES and not chunk.endswith(b"\n"):
                raise InputError(
                    f"{path} has a line of over {MAX_LINE_BYTES // MIB} MiB, which is the limit. "
                    "Check that it is a VCF, or cut it to fewer samples with `bcftools view -s`."
                )
            size += len(chunk)
            if size > EXPANSION_GRACE_BYTES + expansion * taken():
                raise InputError(
                    f"{path} grows over {expansion} times when decompressed, which is the limit. "
                    "If it is a real VCF, decompress it first."
                )
            yield chunk


def _check_complete(path: Path) -> None:
    if is_cut_short(path):
        raise InputError(
            f"{path} is truncated: it ends at byte {path.stat().st_size:,}, without bgzip's "
            "end-of-file block. Copy or download it again."
        )


def _plain_chunks(stream: BinaryIO) -> Iterator[bytes]:
    """The first chunks are small, since the header and the build need no more."""
    size = min(_FIRST_CHUNK_BYTES, CHUNK_BYTES)
    while chunk := stream.read(size):
        yield chunk + stream.readline(MAX_LINE_BYTES)
        size = min(4 * size, CHUNK_BYTES)


def _recoded_chunks(stream: BinaryIO, encoding: str) -> Iterator[bytes]:
    with io.TextIOWrapper(stream, encoding, errors="replace") as text:
        while chunk := text.read(CHUNK_BYTES):
            yield (chunk + text.readline(MAX_LINE_BYTES)).encode()


def _bcf_chunks(path: Path) -> Iterator[bytes]:
    import pysam

    verbosity = pysam.set_verbosity(0)
    try:
        with pysam.VariantFile(str(path.absolute())) as records:
            yield str(records.header).encode()
            lines, count = map(str, records), 1
            while chunk := "".join(islice(lines, count)):
                count = min(2 * count, 1 + count * CHUNK_BYTES // len(chunk))
                yield chunk.encode()
    except (ValueError, NotImplementedError) as error:
        raise OSError(error) from error
    finally:
        pysam.set_verbosity(verbosity)
