"""The first pass over a chunk: check the shape of every record, and pick those worth parsing.

Nearly all of a genome's time is spent here, so it works on bytes with NumPy and builds no strings.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from varsleuth.genome import POSITION_BITS, contig_code
from varsleuth.inputs.text import quoted
from varsleuth.inputs.vcf.bytewise import Flags, Offsets, Text
from varsleuth.inputs.vcf.header import SITE_COLUMNS, Header
from varsleuth.inputs.vcf.schema import BrokenLineError, Screen
from varsleuth.inputs.vcf.tidy import check_last_line, tidy

BASES = b"ACGT"
MAX_POSITION = 2**POSITION_BITS - 1

#: The ALTs by which a gVCF says "any other allele". Callers write them last.
PLACEHOLDERS = ("<NON_REF>", "<*>", "<X>")

_TAB, _NEWLINE, _RETURN, _SPACE = b"\t\n\r "
_CHROM, _POS, _ID, _REF, _ALT = range(5)
_NOT_A_BASE = len(BASES)
_BASE_INDEX = np.full(256, _NOT_A_BASE, np.uint8)
_BASE_INDEX[list(BASES + BASES.lower())] = [*range(len(BASES))] * 2
_UNUSUAL = np.ones(256, np.bool_)
_UNUSUAL[list(b"ACGTNacgtn,*\t")] = False


@dataclass
class Sites:
    """Records as arrays. `line` counts from 0 within the chunk, until the reader shifts it."""

    line: NDArray[np.int64]
    contig: NDArray[np.uint8]
    pos: NDArray[np.int32]

    def __getitem__(self, rows: Offsets) -> "Sites":
        return Sites(self.line.take(rows), self.contig.take(rows), self.pos.take(rows))

    def __len__(self) -> int:
        return len(self.line)


@dataclass
class Scan:
    """A chunk's records in three parts, besides its reference rows.

    `wanted` ones come with their whole lines. Of those that the screen passed over, `snvs` come
    with the index of ALT in `BASES`, and `others` with a line of REF and ALT alone.
    """

    line_count: int
    record_count: int
    wanted: Sites
    wanted_text: bytes
    snvs: Sites
    snv_bases: NDArray[np.uint8]
    others: Sites
    others_text: bytes
    unterminated: bool = False


def scan(chunk: bytes, header: Header, screen: Screen | None, reference_rows: bool) -> Scan:
    """Scan a chunk of whole lines, tidying it first if it is not plain VCF.

    With `reference_rows`, those may be wanted too, and count as reaching to the next record.
    """
    if b"\r" in chunk:
        chunk = chunk.replace(b"\r\n", b"\n")
    unterminated = bool(chunk) and not chunk.endswith(b"\n")
    if unterminated:
        check_last_line(chunk, header.separator)
        chunk += b"\n"
    scan_plain = partial(
        _scan_plain, width=len(header.columns), screen=screen, reference_rows=reference_rows
    )
    result = None
    if header.separator == "\t" and not _has_quoted_cell(chunk):
        with suppress(BrokenLineError):  # Tidying either mends the chunk or finds the fault.
            result = scan_plain(Text(chunk))
    result = result or _scan_tidied(chunk, header, scan_plain)
    result.unterminated = unterminated
    return result


def _has_quoted_cell(chunk: bytes) -> bool:
    return b'"' in chunk and (chunk.startswith(b'"') or b'\t"' in chunk)


def _scan_tidied(chunk: bytes, header: Header, scan_plain: Callable[[Text], Scan]) -> Scan:
    tidied, lines = tidy(chunk, header.separator, len(header.columns))
    try:
        result = scan_plain(Text(tidied))
    except BrokenLineError as error:
        raise BrokenLineError(int(lines[error.line]), error.problem) from None
    for sites in (result.wanted, result.snvs, result.others):
        sites.line = lines[sites.line]
    result.line_count = chunk.count(b"\n")
    return result


def _scan_plain(text: Text, width: int, screen: Screen | None, reference_rows: bool) -> Scan:
    marks = _cell_ends(text, width)
    ends = np.ascontiguousarray(marks[:, : _ALT + 1].T)
    line_ends = marks[:, -1] + 1
    line_starts = np.r_[0, line_ends][:-1]
    sites = _sites(text, line_starts, ends[_CHROM], ends[_POS])

    ref_starts, alt_starts = ends[_ID] + 1, ends[_REF] + 1
    ref_lengths = ends[_REF] - ref_starts
    _require(ends[_ALT] > alt_starts, lambda _: "has an empty ALT")
    alt_ends = _before_placeholder(text, alt_starts, ends[_ALT])
    alt_lengths = alt_ends - alt_starts
    first_of_alt = text.bytes.take(alt_starts)
    variant = (alt_lengths > 1) | ((alt_lengths == 1) & (first_of_alt != ord(".")))

    wanted = variant | reference_rows
    if screen and len(sites):
        last = np.minimum(sites.pos + np.maximum(ref_lengths - 1, 0), MAX_POSITION).astype(np.int32)
        if reference_rows:
            last = np.maximum(last, _before_next(sites))
        wanted &= screen(sites.contig, sites.pos, last) & (sites.contig > 0)
    bases = _BASE_INDEX.take(first_of_alt)
    snv = (ref_lengths == 1) & (alt_lengths == 1) & (bases != _NOT_A_BASE)
    snv &= _BASE_INDEX.take(text.bytes.take(ref_starts)) != _NOT_A_BASE
    others = np.flatnonzero(variant & ~wanted & ~snv)
    unusual = _unusual(text, ref_starts[others], alt_ends[others]) | (ref_lengths[others] == 0)
    wanted[others[unusual]] = True
    others, snvs, kept = others[~unusual], np.flatnonzero(snv & ~wanted), np.flatnonzero(wanted)
    return Scan(
        line_count=len(sites),
        record_count=len(sites),
        wanted=sites[kept],
        wanted_text=text.join(line_starts[kept], line_ends[kept]),
        snvs=sites[snvs],
        snv_bases=bases.take(snvs),
        others=sites[others],
        others_text=_as_lines(text, ref_starts[others], alt_ends[others]),
    )


def _cell_ends(text: Text, width: int) -> Offsets:
    """Return the offset of the tab or newline after each cell, one row a line."""
    marks = np.flatnonzero(text.bytes <= _RETURN)
    found = text.bytes.take(marks)
    lines = len(marks) // width
    tabs_in_place = np.count_nonzero(found == _TAB) == len(marks) - lines
    if len(marks) % width or not tabs_in_place or (found[width - 1 :: width] != _NEWLINE).any():
        stray = np.argmax((found != _TAB) & (found != _NEWLINE))
        raise BrokenLineError(
            int(np.count_nonzero(found[:stray] == _NEWLINE)),
            "holds a control character: the file is damaged",
        )
    if b" " in text.content:
        edges = text.bytes.take(marks - 1), text.bytes.take(marks + 1, mode="clip")
        _require((edges[0] != _SPACE) & (edges[1] != _SPACE), lambda _: "has stray spaces")
    return marks.reshape(lines, width)


def _sites(text: Text, starts: Offsets, chrom_ends: Offsets, pos_ends: Offsets) -> Sites:
    _require(chrom_ends > starts, lambda _: "has an empty CHROM")
    _require(text.bytes.take(starts) != ord("#"), lambda _: "is a header line among the records")
    runs = text.changes(starts, chrom_ends)
    names = map(slice, starts[runs].tolist(), chrom_ends[runs].tolist())
    codes = np.fromiter(map(_contig_of, map(text.content.__getitem__, names)), np.uint8)
    contig = np.repeat(codes, np.diff(np.r_[runs, len(starts)]))
    pos = text.integers(chrom_ends + 1, pos_ends)
    _require(
        (pos >= 0) & ((pos <= MAX_POSITION) | (contig == 0)),
        lambda row: (
            f"has {quoted(text.content[chrom_ends[row] + 1 : pos_ends[row]])} for "
            f"{SITE_COLUMNS[_POS]}, which must be a position on the chromosome, in plain digits"
        ),
    )
    return Sites(np.arange(len(starts)), contig, np.minimum(pos, MAX_POSITION).astype(np.int32))


@lru_cache(maxsize=2**16)
def _contig_of(name: bytes) -> int:
    return contig_code(name.decode(errors="replace"))


def _before_next(sites: Sites) -> NDArray[np.int32]:
    """Return the position before the next record, or the contig's end where that is unknown."""
    reach = np.full(len(sites), MAX_POSITION, np.int32)
    np.copyto(reach[:-1], sites.pos[1:] - 1, where=sites.contig[1:] == sites.contig[:-1])
    return reach


def _before_placeholder(text: Text, starts: Offsets, ends: Offsets) -> Offsets:
    """Return where each ALT ends once a closing placeholder and its comma are dropped."""
    rows = np.flatnonzero(text.bytes.take(ends - 1) == ord(">"))
    if not len(rows):
        return ends
    shortened = ends.copy()
    for placeholder in PLACEHOLDERS:
        found = rows[text.ends_with(starts[rows], ends[rows], placeholder.encode())]
        before = ends[found] - len(placeholder) - 1
        whole = np.isin(text.bytes[before], (ord(","), _TAB))
        shortened[found[whole]] = before[whole]
    return shortened


def _unusual(text: Text, starts: Offsets, ends: Offsets) -> Flags:
    """Say which spans hold more than bases: symbolic alleles, breakends and mistakes."""
    unusual = np.zeros(len(starts), np.bool_)
    places = np.flatnonzero(_UNUSUAL.take(text.gather(starts, ends)))
    unusual[np.searchsorted((ends - starts).cumsum(), places, side="right")] = True
    return unusual


def _as_lines(text: Text, starts: Offsets, ends: Offsets) -> bytes:
    lines = text.gather(starts, ends + 1)
    lines[(ends + 1 - starts).cumsum() - 1] = _NEWLINE
    return lines.tobytes()


def _require(valid: Flags, problem: Callable[[int], str]) -> None:
    if not valid.all():
        row = int(valid.argmin())
        raise BrokenLineError(row, problem(row))
