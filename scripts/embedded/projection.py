"""Placing GRCh38 transcripts on GRCh37, through the exons that Ensembl gives on both."""

from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from embedded.ensembl import Entry
from varsleuth.reference.transcript_models import Model, Span, oriented

#: How far from the nearest shared exon a place may be, with or without a second one beyond it.
_REACH, _REACH_BETWEEN = 2_000, 500_000
#: How much the moves of a gene's exons may differ when they are fitted by their edges.
_DRIFT = 20


class _Move(NamedTuple):
    """A GRCh37 position is `shift` plus `direction` times the GRCh38 one."""

    contig: int
    direction: int
    shift: int


class Projection:
    """The moves of all exons whose transcript has the same id and exon lengths in both builds."""

    def __init__(self, new: dict[str, Entry], old: dict[str, Entry]) -> None:
        anchors = defaultdict(set)
        for name in new.keys() & old.keys():
            here, there = new[name].model, old[name].model
            if here.contig != there.contig or _lengths(here) != _lengths(there):
                continue
            for (start, end), (target, _) in zip(here.exons, there.exons, strict=True):
                move = _Move(
                    there.contig, here.strand * there.strand, there.strand * (target - start)
                )
                anchors[here.contig] |= {(abs(start), move), (abs(end), move)}
        self._anchors = {contig: sorted(found) for contig, found in anchors.items()}

    def project(self, model: Model) -> Model | None:
        """Return the transcript on GRCh37, or None unless every coding exon has one sure place."""
        coding = model.coding_spans() or model.exons
        moves = [self._move(model.contig, span) for span in oriented(coding, model.strand)]
        if None in moves or len({move[:2] for move in moves}) > 1:
            return None
        placed = dict(zip(coding, moves[:: model.strand], strict=True))
        strand, exons = model.strand * moves[0].direction, []
        for start, end in model.exons:
            inner = [move for span, move in placed.items() if start <= span[0] <= end]
            (span,) = oriented([(start, end)], model.strand)
            move = inner[0] if inner else self._move(model.contig, span)
            if move is None or move[:2] != moves[0][:2]:
                return None
            exons.append((start + strand * move.shift, end + strand * move.shift))
        if not _is_sound(exons, strand):
            return None
        return replace(model, strand=strand, exons=exons, blocks=list(model.blocks))

    def _move(self, contig: int, span: Span) -> _Move | None:
        """Return the one move of the anchors in a span, or else of those on both sides."""
        anchors = self._anchors.get(contig, [])
        first = bisect_right(anchors, span[0] - 1, key=lambda anchor: anchor[0])
        last = bisect_right(anchors, span[1], key=lambda anchor: anchor[0])
        around = anchors[max(first - 1, 0) : last + 1]
        distances = [max(span[0] - pos, pos - span[1]) for pos, _ in around]
        if len({move for _, move in around}) == 1 and max(distances) <= _REACH_BETWEEN:
            return around[0][1]
        reach = 0 if last > first else _REACH
        moves = {move for (_, move), gap in zip(around, distances, strict=True) if gap <= reach}
        return moves.pop() if len(moves) == 1 else None


def fit_exons(model: Model, natives: list[Model]) -> Model | None:
    """Lay a transcript over the exon edges of a gene whose frame is broken in GRCh37.

    The exon that holds the assembly's error is right on one side of it only.
    """
    edges = {edge for native in natives for exon in native.exons for edge in enumerate(exon)}
    shifts = [[there - exon[side] for side, there in sorted(edges)] for exon in model.exons]
    votes = Counter(shift for found in shifts for shift in found)
    usual, count = votes.most_common(1)[0]
    if count < 2:
        return None
    exons = []
    for (start, end), found in zip(model.exons, shifts, strict=True):
        near = [s for s in found if abs(s - usual) <= _DRIFT or votes[s] > 2]
        usual = max(near, key=lambda s: (found.count(s), votes[s]), default=usual)
        exons.append((start + usual, end + usual))
    if not _is_sound(exons, natives[0].strand):
        return None
    return replace(model, strand=natives[0].strand, exons=exons)


def broken_exons(model: Model, natives: list[Model], fitted: bool) -> list[Span]:
    """Return the coding spans of a placed transcript in which GRCh37 seems to break the frame.

    Ensembl works around such an error with a tiny intron, or ends the exon out of frame.
    """
    exons = {exon for native in natives for exon in native.exons}
    coding = {span for native in natives for span in native.coding_spans()}
    tiny = [
        left[1]
        for native in natives
        for left, right in pairwise(native.exons)
        if right[0] - left[1] <= _DRIFT
    ]

    def displaced(edge: int, side: int) -> bool:
        gaps = {exon[side] - edge for exon in exons}
        return 0 not in gaps and any(gap % 3 and abs(gap) <= _DRIFT for gap in gaps)

    starts, ends = {exon[0] for exon in model.exons[1:]}, {exon[1] for exon in model.exons[:-1]}
    return [
        (start, end)
        for start, end in model.coding_spans()
        if (start, end) not in exons | coding
        if fitted
        or any(start <= place < end for place in tiny)
        or (start in starts and displaced(start, 0))
        or (end in ends and displaced(end, 1))
    ]


def _is_sound(exons: list[Span], strand: int) -> bool:
    """Whether exons are in order, and none has moved off the start of the contig."""
    ordered = all(left[1] < right[0] for left, right in pairwise(exons))
    return ordered and oriented(exons, strand)[0][0] > 0


def _lengths(model: Model) -> list[int]:
    return [end - start for start, end in model.exons]
