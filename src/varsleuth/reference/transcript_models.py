"""Transcripts one at a time, and how they are chosen and stored as a source.

A *coordinate* is a 1-based position times the strand, so it grows along the transcript. An
*offset* counts the bases of the spliced RNA from 0.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np
import polars as pl

from varsleuth.genome import MT
from varsleuth.reference.pack import Source, SourceWriter
from varsleuth.reference.ragged import Bytes, Ints

KIND = "transcripts"
#: Bases of an intron, at each end, that are the splice site and the splice region.
SPLICE_SITE, SPLICE_REGION = 2, 8
#: How far beyond its main transcript a gene always counts, even inside another gene.
FLANK = 100

Span = tuple[int, int]

_TRANSCRIPTS = {
    "name": pl.String,
    "ensembl": pl.String,
    "gene_id": pl.UInt32,
    "contig": pl.UInt8,
    "strand": pl.Int8,
    "cds_start": pl.Int32,
    "cds_length": pl.Int32,
    "has_start": pl.Boolean,
    "has_stop": pl.Boolean,
    "mane": pl.Boolean,
    "inexact": pl.Boolean,
}


class Block(NamedTuple):
    """A run of codons (from 0) that are the residues (from 1) of the protein of record."""

    codon: int
    residue: int
    length: int


@dataclass
class Model:
    """One transcript. `exons` are closed spans of coordinates, and the CDS includes its stop."""

    name: str
    ensembl: str | None
    gene_id: int
    contig: int
    strand: int
    exons: list[Span]
    cds_start: int = 0
    cds_length: int = 0
    has_start: bool = False
    has_stop: bool = False
    mane: bool = False
    blocks: list[Block] = field(default_factory=list)
    rna: Bytes | None = None
    #: The assembly breaks the frame somewhere, so no codon outside `blocks` can be read from it.
    inexact: bool = False

    @property
    def length(self) -> int:
        """The number of bases in the spliced RNA."""
        return sum(end - start + 1 for start, end in self.exons)

    @property
    def protein_length(self) -> int:
        """The number of residues. A mitochondrial stop codon may be partial."""
        return -(-self.cds_length // 3) - self.has_stop

    def coordinates(self) -> Ints:
        """Return the coordinate of every base of the RNA."""
        return np.concatenate([np.arange(start, end + 1) for start, end in self.exons])

    def codon_coordinates(self) -> Ints:
        """Return the coordinate of every base of every codon but the stop."""
        return self.coordinates()[self.cds_start :][: 3 * self.protein_length]

    def offset(self, coordinate: int) -> int:
        """Return the number of exonic bases before a coordinate."""
        return sum(max(0, min(end + 1, coordinate) - start) for start, end in self.exons)

    def set_cds(self, first: int, last: int) -> None:
        """Mark the bases from one coordinate to another as coding."""
        self.cds_start = self.offset(first)
        self.cds_length = self.offset(last + 1) - self.cds_start

    def trim_cds(self) -> None:
        """Drop a partial codon from the end of the CDS that lacks its start or stop."""
        extra = self.cds_length % 3
        self.cds_start += 0 if self.has_start else extra
        self.cds_length -= extra

    def coding_spans(self, margin: int = 0) -> list[Span]:
        """Return the coding part of each exon, with `margin` bases of each intron that it meets."""
        spans, offset = [], 0
        for number, (start, end) in enumerate(self.exons, 1):
            first = max(start, start + self.cds_start - offset)
            last = min(end, start + self.cds_start + self.cds_length - 1 - offset)
            if first <= last:
                before = margin * (first == start and number > 1)
                after = margin * (last == end and number < len(self.exons))
                spans.append((first - before, last + after))
            offset += end - start + 1
        return spans


def oriented(spans: Iterable[Span], strand: int) -> list[Span]:
    """Turn spans of positions into spans of coordinates, in order, or the other way."""
    return sorted((start, end) if strand > 0 else (-end, -start) for start, end in spans)


def by_locus(models: Iterable[Model]) -> Iterator[list[Model]]:
    """Group transcripts by gene and contig, keeping their order within each group."""

    def locus(model: Model) -> tuple[int, int]:
        return model.gene_id, model.contig

    return (list(group) for _, group in groupby(sorted(models, key=locus), locus))


def write_models(source: SourceWriter, models: Iterable[Model]) -> None:
    """Store each gene's first transcript as its main one, and those others that add to it.

    MANE transcripts count everywhere. Another one counts only in its *regions*: where it is coding,
    or has a splice site, outside the coding exons and splice regions of those before it.
    """
    loci = [list(_useful(group)) for group in by_locus(models)]
    loci.sort(key=lambda locus: (locus[0][0].contig, abs(locus[0][0].exons[0][0])))
    kept = [model for locus in loci for model, _ in locus]
    spans = [regions for locus in loci for _, regions in locus]
    rows = [[getattr(model, name) for name in _TRANSCRIPTS] for model in kept]
    source.table(
        "transcripts",
        pl.DataFrame(rows, _TRANSCRIPTS, orient="row").with_columns(
            first=pl.Series([rank == 0 for locus in loci for rank in range(len(locus))]),
            exon_count=pl.Series([len(model.exons) for model in kept], dtype=pl.Int32),
            has_rna=pl.Series([model.rna is not None for model in kept]),
        ),
    )
    edges = np.array([(start, end + 1) for model in kept for start, end in model.exons])
    steps = np.diff(edges.ravel(), prepend=0).reshape(-1, 2)
    source.table("exons", _integers(steps.tolist(), "gap", "length"))
    blocks = [(row, *block) for row, model in enumerate(kept) for block in model.blocks]
    source.table("blocks", _integers(blocks, "transcript", *Block._fields))
    regions = [
        (row, start, end - start + 1)
        for row, model in enumerate(kept)
        for start, end in oriented(spans[row], model.strand)
    ]
    source.table("regions", _integers(regions, "transcript", "start", "length"))
    if rna := [model.rna for model in kept if model.rna is not None]:
        source.array("rna", np.concatenate(rna))


def stored(models: Iterable[Model]) -> list[Model]:
    """Return the transcripts that `write_models` keeps."""
    return [model for group in by_locus(models) for model, _ in _useful(group)]


def _integers(rows: Iterable[Iterable[int]], *names: str) -> pl.DataFrame:
    return pl.DataFrame(list(rows), dict.fromkeys(names, pl.Int32), orient="row")


def _useful(models: list[Model]) -> Iterator[tuple[Model, list[Span]]]:
    covered: list[Span] = []
    names: set[str] = set()
    for model in models:
        if model.name in names or model.strand != models[0].strand:
            continue
        if model.mane or not names:
            flank = 0 if model.contig == MT else FLANK
            regions = [(model.exons[0][0] - flank, model.exons[-1][1] + flank)]
            covered += model.coding_spans(SPLICE_REGION)
        else:
            regions = _without(model.coding_spans(SPLICE_SITE), covered)
            covered += regions
        if regions:
            names.add(model.name)
            yield model, regions


def _without(spans: list[Span], holes: list[Span]) -> list[Span]:
    left = []
    holes.sort()
    for start, end in spans:
        for first, last in holes:
            if first <= end and last >= start:
                left.append((start, first - 1))
                start = last + 1
        left.append((start, end))
    return [(start, end) for start, end in left if start <= end]


def exon_spans(source: Source) -> tuple[Ints, Ints]:
    """Return the first and last coordinate of every exon, transcript after transcript."""
    steps = source.table("exons")
    lengths = steps["length"].to_numpy()
    ends = np.cumsum(steps["gap"].to_numpy() + lengths, dtype=np.int32) - 1
    return ends - lengths + 1, ends


def read_models(source: Source) -> list[Model]:
    """Return the stored transcripts, each gene's main one first."""
    exons = zip(*(edges.tolist() for edges in exon_spans(source)), strict=True)
    models, taken = [], 0
    for row in source.table("transcripts").iter_rows(named=True):
        fields = {name: row[name] for name in _TRANSCRIPTS}
        model = Model(exons=list(islice(exons, row["exon_count"])), **fields)
        if row["has_rna"]:
            model.rna = source.array("rna")[taken : taken + model.length]
            taken += model.length
        models.append(model)
    for transcript, *block in source.table("blocks").iter_rows():
        models[transcript].blocks.append(Block(*block))
    return models
