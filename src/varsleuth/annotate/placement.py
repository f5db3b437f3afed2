"""Which transcripts an allele touches, and in which part."""

from typing import NamedTuple

import numpy as np

from varsleuth.annotate.nearest import nearest_transcripts
from varsleuth.annotate.terms import Term
from varsleuth.reference.dna import sites
from varsleuth.reference.ragged import Bools, Bytes, Ints, overlaps
from varsleuth.reference.transcript_models import SPLICE_REGION, SPLICE_SITE
from varsleuth.reference.transcripts import Transcripts

#: An allele in no gene belongs to the nearest one within this many bases.
NEIGHBOURHOOD = 5000
#: Bases of an exon, at each junction, that are in the splice region.
EXONIC_SPLICE_REGION = 3
#: Stands for any change of the CDS until its effect on the protein is known.
CODING = Term.MISSENSE

_BY_DISTANCE = np.full(2 * SPLICE_REGION + 3, Term.SPLICE_REGION, np.uint8)
_BY_DISTANCE[[0, -1]] = Term.INTRON
_BY_DISTANCE[SPLICE_REGION + 1 :][: SPLICE_SITE + 1] = Term.DONOR
_BY_DISTANCE[SPLICE_REGION + 1 - SPLICE_SITE :][:SPLICE_SITE] = Term.ACCEPTOR


class Part(NamedTuple):
    """The part of a transcript that is changed, and the place that stands for the change."""

    term: Bytes
    splice_region: Bools
    exon: Ints
    offset: Ints
    outside: Ints
    intron_offset: Ints
    exon_offset: Ints


def pair_up(
    models: Transcripts, contig: Bytes, start: Ints, end: Ints, minor: bool
) -> tuple[Ints, Ints]:
    """Return the row and transcript of every pair to evaluate, perhaps with minor transcripts."""
    regions = models.regions
    rows, found = overlaps(sites(contig, start), sites(contig, end), regions.start, regions.end)
    transcript = regions.transcript[found]
    main = models.main[transcript]
    others = np.unique(np.stack([rows[~main], transcript[~main]]), axis=1)[
        :, : None if minor else 0
    ]
    rows, transcript = np.append(rows[main], others[0]), np.append(transcript[main], others[1])
    alone = np.ones(len(start), bool)
    alone[rows] = False
    lone = np.flatnonzero(alone)
    nearest, distance = nearest_transcripts(models, contig[lone], start[lone])
    near = distance <= NEIGHBOURHOOD
    return np.append(rows, lone[near]), np.append(transcript, nearest[near])


def point_parts(models: Transcripts, transcript: Ints, coordinate: Ints) -> Part:
    """Return the part in which each single base lies."""
    exon, offset, outside = models.locate(transcript, coordinate)
    first, last = exon == models.first_exon[transcript], exon == models.last_exon[transcript]
    term = _BY_DISTANCE.take(outside + (SPLICE_REGION + 1), mode="clip")
    upstream, downstream, exonic = first & (outside < 0), last & (outside > 0), outside == 0
    term[upstream], term[downstream] = Term.UPSTREAM, Term.DOWNSTREAM
    intron_offset = outside * ~(upstream | downstream)

    cds, length = offset - models.cds_start[transcript], models.cds_length[transcript]
    term[exonic] = CODING
    term[exonic & (cds < 0)] = Term.FIVE_PRIME
    term[exonic & (cds >= length)] = Term.THREE_PRIME
    term[exonic & (length == 0)] = Term.NON_CODING

    after = offset - models.exon_offset[exon] + 1
    before = after - models.exon_length[exon] - 1
    exon_offset = np.where(~last & (first | (-before <= after)), before, after * ~first) * exonic
    edge = (exon_offset != 0) & (np.abs(exon_offset) <= EXONIC_SPLICE_REGION)
    splice_region = edge | (~exonic & (term <= Term.SPLICE_REGION))
    return Part(term, splice_region, exon, offset, outside, intron_offset, exon_offset)


def span_parts(models: Transcripts, transcript: Ints, first: Ints, last: Ints) -> Part:
    """Return the most severe part in each closed span. An insertion has `last` before `first`."""
    insertion = last < first
    first, last = np.minimum(first, last), np.maximum(first, last)
    head, tail = (point_parts(models, transcript, end) for end in (first, last))
    inserted = _insertion_parts(models, transcript, head, tail)

    # Between the ends, the worst part is at a splice site or where the CDS starts.
    exon, final = head.exon, models.last_exon[transcript]
    following = np.minimum(exon + 1, final)
    marks = [
        *(models.exon_start[exon] - 1, models.exon_end[exon] + 1, models.exon_start[following] - 1),
        *(models.exon_start[exon], models.coordinates(transcript, models.cds_start[transcript])),
    ]
    worst = _worse(head, tail)
    long = np.flatnonzero(last - first > 1)
    for mark in marks:
        rows = long[(first[long] < mark[long]) & (mark[long] < last[long])]
        inner = point_parts(models, transcript[rows], mark[rows])
        put(worst, rows, _worse(take(worst, rows), inner))
    worst.term[(head.term == Term.UPSTREAM) & (tail.term == Term.DOWNSTREAM)] = Term.ABLATION
    return choose(insertion, inserted, worst)


def _insertion_parts(models: Transcripts, transcript: Ints, left: Part, right: Part) -> Part:
    """An insertion disturbs a splice site, the CDS or the transcript only from within it."""
    spliced = (left.term <= Term.DONOR) | (right.term <= Term.DONOR)
    milder = choose(left.term > right.term, left, right)
    part = choose(spliced | (milder.term > Term.SPLICE_REGION), milder, _worse(right, left))
    cds = part.offset - models.cds_start[transcript]
    before = (cds == 0) & (left.term == Term.ACCEPTOR) & (part.term == CODING)
    after = (cds + 1 == models.cds_length[transcript]) & (right.term == Term.DONOR)
    part.term[before], part.term[after & (part.term == CODING)] = Term.FIVE_PRIME, Term.THREE_PRIME
    return part._replace(splice_region=spliced | (left.splice_region & right.splice_region))


def _worse(one: Part, other: Part) -> Part:
    part = choose(other.term < one.term, other, one)
    return part._replace(splice_region=one.splice_region | other.splice_region)


def choose(condition: Bools, one: Part, other: Part) -> Part:
    """Take each row from `one` where the condition holds, and else from `other`."""
    return Part._make(np.where(condition, a, b) for a, b in zip(one, other, strict=True))


def take(part: Part, rows: Ints) -> Part:
    """Return some rows."""
    return Part._make(field[rows] for field in part)


def put(part: Part, rows: Ints, values: Part) -> None:
    """Overwrite some rows."""
    for field, value in zip(part, values, strict=True):
        np.put(field, rows, value)
