"""A made-up gene on a made-up chromosome, small enough to reason about base by base."""

import random
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from varsleuth.annotate.consequence import annotate
from varsleuth.reference.dna import encode, translate
from varsleuth.reference.pack import EMBEDDED, Data, Manifest, write_source
from varsleuth.reference.transcript_models import KIND, Block, Model, oriented, write_models

BUILD, GENE = "GRCh38", 2263
FLANK, UTR, INTRON, CUTS = 300, 30, 60, (100, 190)


def reverse_complement(bases):
    return bases.translate(str.maketrans("ACGT", "TGCA"))[::-1]


def protein_of(bases):
    return translate(encode(bases.encode()))


@dataclass
class Toy:
    """Three exons, cut at `CUTS` of the RNA, with a CDS of 80 codons after `UTR` bases."""

    data: Data
    fasta: Path
    sequence: str
    rna: str
    model: Model

    def annotate(self, *alleles, exact=True):
        table = pl.DataFrame(alleles, {"pos": pl.Int32, "ref": str, "alt": str}, orient="row")
        table = table.with_row_index("allele_id").with_columns(contig=pl.lit(1, pl.UInt8))
        found = annotate(table, self.data, BUILD, self.fasta if exact else None)
        return found.sort("allele_id", maintain_order=True)

    def edit(self, offset, deleted, inserted, step=0):
        """Return the allele that edits the RNA from `offset` on, or `step` bases beyond there."""
        coordinate = int(self.model.coordinates()[offset]) + step
        pos = coordinate if coordinate > 0 else 1 - coordinate - deleted
        inserted = inserted if coordinate > 0 else reverse_complement(inserted)
        ref = self.sequence[pos - 1 :][:deleted]
        if deleted and inserted:
            return pos, ref, inserted
        return pos - 1, self.sequence[pos - 2] + ref, self.sequence[pos - 2] + inserted


def make_toy(folder, strand, extra=lambda model: [], **changes):
    """Write a pack whose only gene has the transcripts `model` and `extra(model)`."""
    rng = random.Random(7)

    def dna(size):
        return "".join(rng.choices("ACGT", k=size))

    codons = [codon for codon in (dna(3) for _ in range(120)) if protein_of(codon) != "*"]
    codons[10:14] = ["CAG"] * 4
    rna = dna(UTR) + "ATG" + "".join(codons[:78]) + "TGA" + dna(UTR + 30)
    pieces = rna[: CUTS[0]], rna[CUTS[0] : CUTS[1]], rna[CUTS[1] :]
    sequence, spans = dna(FLANK), []
    for piece in pieces:
        spans.append((len(sequence) + 1, len(sequence) + len(piece)))
        sequence += piece + "GT" + dna(INTRON - 4) + "AG"
    sequence += dna(FLANK)
    if strand < 0:
        sequence = reverse_complement(sequence)
        spans = [(len(sequence) + 1 - end, len(sequence) + 1 - start) for start, end in spans]
    model = Model(
        "NM_1.1", None, GENE, 1, strand, oriented(spans, strand), UTR, 240, True, True, True
    )
    model = replace(model, **({"blocks": [Block(0, 1, 79)]} | changes))
    with write_source(folder, Manifest(KIND, KIND, "1", "CC0", BUILD)) as source:
        write_models(source, [model, *extra(model)])
    with write_source(folder, Manifest("proteins", "proteins", "1", "CC0")) as source:
        source.array("gene_ids", pl.Series([GENE], dtype=pl.UInt32).to_numpy())
        source.array("lengths", pl.Series([79], dtype=pl.Int32).to_numpy())
        source.array(
            "residues",
            pl.Series(list(protein_of(rna[UTR:])[:79].encode()), dtype=pl.UInt8).to_numpy(),
        )
    (folder / "toy.fa").write_text(f">chr1\n{sequence}\n")
    return Toy(Data(EMBEDDED, folder), folder / "toy.fa", sequence, rna, model)
