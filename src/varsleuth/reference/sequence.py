"""The bases of the genome, from a FASTA file or the source `genome`, wherever they are known."""

import mmap
import tempfile
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from varsleuth.errors import InputError
from varsleuth.genome import BUILDS, CONTIG_LENGTHS, MT, POSITION_BITS, Build, contig_code
from varsleuth.reference.dna import BASE_CODES, N, encode, sites
from varsleuth.reference.fasta import Layout, read_index, record_name, scan_index, stream_fasta
from varsleuth.reference.pack import Data
from varsleuth.reference.ragged import Bytes, Ints

#: Reads the bases at contigs and offsets (from 0) that exist.
_Fetch = Callable[[Bytes, Ints], Bytes]

_CONTIGS = MT + 1
_PER_BYTE = 4
_PAGE_BITS = 13


class Packing(NamedTuple):
    """Where each contig lies among bases packed four to a byte, and the edges of runs of N."""

    lengths: Ints
    starts: Ints
    gaps: Ints


class Genome:
    """A build's sequence. MT is always the embedded rCRS, and what is not known is N."""

    def __init__(self, data: Data, build: Build, fasta: Path | None = None) -> None:
        self._mitochondrion: Bytes = data.require("mitochondrion").array("bases")
        self._fetch: _Fetch | None = None
        lengths: Ints = np.zeros(_CONTIGS, np.int64)
        if fasta:
            lengths, self._fetch = data.view(_open_fasta, Path(fasta))
            check_lengths(lengths, build, Path(fasta))
        elif source := data.find("genome", build):
            packing = Packing(*map(source.array, Packing._fields))
            lengths, self._fetch = packing.lengths, _unpacker(source.array("bases"), packing)
        self._lengths = np.where(np.arange(_CONTIGS) == MT, 0, lengths)

    @property
    def nuclear(self) -> bool:
        """Whether there is any sequence besides MT."""
        return self._fetch is not None

    def bases(self, contig: Bytes, pos: Ints) -> Bytes:
        """Return the code of the base at each position (from 1)."""
        found = np.full(len(pos), N, np.uint8)
        if self._fetch:
            inside = (pos >= 1) & (pos <= self._lengths[contig])
            if inside.all():
                return self._fetch(contig, pos - 1)
            found[inside] = self._fetch(contig[inside], pos[inside] - 1)
        rows = np.flatnonzero(contig == MT)
        rows = rows[(pos[rows] >= 1) & (pos[rows] <= len(self._mitochondrion))]
        found[rows] = self._mitochondrion[pos[rows] - 1]
        return found


def builds_with_lengths(lengths: Iterable[tuple[int, int]]) -> list[Build]:
    """Return the builds in which any of these nuclear contigs has exactly that length."""
    nuclear = [(contig, length) for contig, length in lengths if 0 < contig < MT]
    return [b for b in BUILDS if any(CONTIG_LENGTHS[b][c - 1] == length for c, length in nuclear)]


def check_lengths(lengths: Ints, build: Build, path: Path) -> None:
    """Stop if a FASTA file has no nuclear contig, or has those of the other build."""
    if not lengths.any():
        raise InputError(f"{path} has no contig such as 1 or chr1. Give the genome's FASTA file.")
    found = builds_with_lengths(enumerate(lengths.tolist()))
    if found and build not in found:
        raise InputError(
            f"{path} is {found[0]}, but the variants or transcripts are {build}. "
            f"Give the FASTA file of {build}."
        )


def pack_fasta(paths: Iterable[Path], file: IO[bytes]) -> Packing:
    """Write the main contigs to `file`, four bases to a byte, holding little in memory."""
    lengths, starts = np.zeros((2, _CONTIGS), np.int64)
    gaps = [np.zeros(0, np.int64)]
    contig = total = 0
    carried, in_gap = np.zeros(0, np.uint8), False
    for title, text in (piece for path in paths for piece in stream_fasta(path)):
        if title is not None:
            contig = contig_code(record_name(title))
            lengths[contig], starts[contig] = 0, total
        elif contig and text:
            codes = encode(text)
            unknown = codes == N
            gaps.append(total + np.flatnonzero(np.diff(unknown, prepend=in_gap)))
            in_gap, total = bool(unknown[-1]), total + len(codes)
            lengths[contig] += len(codes)
            codes = np.concatenate([carried, codes & np.uint8(3)])
            whole = len(codes) // _PER_BYTE * _PER_BYTE
            file.write(_packed(codes[:whole]))
            carried = codes[whole:]
    file.write(_packed(np.pad(carried, (0, _PER_BYTE - len(carried)))))
    file.flush()
    return Packing(lengths, starts, np.concatenate(gaps))


def _packed(codes: Bytes) -> bytes:
    """Put each four codes into a byte, the first in its lowest bits."""
    words = codes.view("<u4")
    words = words | (words >> 6)
    return bytes((words | (words >> 12)).astype(np.uint8))


def _unpacker(packed: Bytes, packing: Packing) -> _Fetch:
    def fetch(contig: Bytes, offset: Ints) -> Bytes:
        place = packing.starts[contig] + offset
        codes: Bytes = (packed[place >> 2] >> ((place.astype(np.uint8) & 3) << 1)) & 3
        codes[packing.gaps.searchsorted(place, "right") & 1 == 1] = N
        return codes

    return fetch


def _open_fasta(_: Data, path: Path) -> tuple[Ints, _Fetch]:
    """Read in place where the file allows it. Nothing is ever written beside the file."""
    if not path.is_file() or not path.stat().st_size:
        raise InputError(f"There is no FASTA file at {path}. Check the path.")
    with path.open("rb") as file:
        text = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    index = read_index(path)
    if text[:1] == b">" and (index := index or scan_index(text)):
        return _mapped(text, index)
    if index and path.with_name(path.name + ".gzi").is_file():
        return _paged(path, index)
    with tempfile.TemporaryFile() as copy:
        packing = pack_fasta([path], copy)
        packed = mmap.mmap(copy.fileno(), 0, access=mmap.ACCESS_READ)
    return packing.lengths, _unpacker(np.frombuffer(packed, np.uint8), packing)


def _by_contig(index: dict[str, Layout]) -> Ints:
    """Return each field of `Layout` as an array by contig."""
    table = np.zeros((len(Layout._fields), _CONTIGS), np.int64)
    for name, layout in index.items():
        if contig := contig_code(name):
            table[:, contig] = layout
    return table


def _mapped(text: mmap.mmap, index: dict[str, Layout]) -> tuple[Ints, _Fetch]:
    lengths, offsets, line_bases, line_bytes = _by_contig(index)
    letters, breaks = np.frombuffer(text, np.uint8), line_bytes - line_bases
    codes = np.frombuffer(BASE_CODES, np.uint8)

    def fetch(contig: Bytes, offset: Ints) -> Bytes:
        rows = contig.astype(np.intp)
        place = offsets[rows] + offset + offset // line_bases[rows] * breaks[rows]
        found: Bytes = codes.take(letters.take(place, mode="clip"))
        return found

    return lengths, fetch


def _paged(path: Path, index: dict[str, Layout]) -> tuple[Ints, _Fetch]:
    """Read a bgzipped file through its indexes, keeping the pages that were needed."""
    import pysam

    file, names = pysam.FastaFile(str(path)), {contig_code(name): name for name in index}
    size, pages, lock = 2**_PAGE_BITS, bytearray(), threading.Lock()
    slots = np.full(_CONTIGS << (POSITION_BITS - _PAGE_BITS), -1, np.int64)

    def fetch(contig: Bytes, offset: Ints) -> Bytes:
        page = sites(contig, offset) >> _PAGE_BITS
        with lock:
            for number in np.unique(page[slots[page] < 0]).tolist():
                code, start = divmod(number << _PAGE_BITS, 2**POSITION_BITS)
                text = file.fetch(names[code], start, start + size).encode()
                slots[number] = len(pages)
                pages.extend(text.ljust(size).translate(BASE_CODES))
            found: Bytes = np.frombuffer(pages, np.uint8)[slots[page] + (offset & (size - 1))]
        return found

    return _by_contig(index)[0], fetch
