"""Scanning a whole file: one thread decompresses while another scans and the caller parses."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import chain
from pathlib import Path

from varsleuth.inputs.limits import MIB
from varsleuth.inputs.vcf.header import Header, read_header
from varsleuth.inputs.vcf.scan import Scan
from varsleuth.inputs.vcf.schema import BrokenLineError
from varsleuth.inputs.vcf.stream import read_chunks

#: A batch closes at this much text to parse, or this many records.
BATCH_BYTES, BATCH_RECORDS = 32 * MIB, 1_000_000
#: How many chunks the threads may be ahead of the caller.
CHUNKS_AHEAD = 24


def scan_file(
    path: Path, header: Header, scan: Callable[[bytes], Scan], ahead: int = CHUNKS_AHEAD
) -> Generator[Scan]:
    """Yield at least one scan, in the file's order and with the file's line numbers."""

    def scan_when_read(chunk: Future[bytes | None]) -> Scan | None:
        text = chunk.result()
        return None if text is None else scan(text)

    chunks = _record_chunks(path, header)
    reading, scanning = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
    pending: deque[Future[Scan | None]] = deque()
    first_line = header.line_count + 1
    try:
        while True:
            while len(pending) <= ahead:
                chunk = reading.submit(lambda: next(chunks, None))
                pending.append(scanning.submit(scan_when_read, chunk))
            if (part := pending.popleft().result()) is None:
                return
            for sites in (part.wanted, part.others):
                sites.line += first_line
            first_line += part.line_count
            yield part
    except BrokenLineError as error:
        raise BrokenLineError(first_line + error.line, error.problem) from None
    finally:
        reading.shutdown(cancel_futures=True)
        scanning.shutdown(cancel_futures=True)
        chunks.close()


def batched(scans: Iterator[Scan]) -> Iterator[list[Scan]]:
    """Group scans, since a parse has a fixed cost that is better paid seldom."""
    batch: list[Scan] = []
    size = records = 0
    for part in scans:
        batch.append(part)
        size += len(part.wanted_text) + len(part.others_text)
        records += part.record_count
        if size >= BATCH_BYTES or records >= BATCH_RECORDS:
            yield batch
            batch, size, records = [], 0, 0
    if batch:
        yield batch


def _record_chunks(path: Path, header: Header) -> Generator[bytes]:
    with closing(read_chunks(path, len(header.samples))) as chunks:
        _, rest = read_header(path, chunks)
        yield from chain([rest], chunks)
