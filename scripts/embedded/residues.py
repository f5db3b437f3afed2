"""Numbering the codons of embedded transcripts by the protein of record."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate

from varsleuth.reference.isoforms import align, share_blocks
from varsleuth.reference.transcript_models import Block, Model


def tie_to_protein(
    models: list[Model], record: str, isoforms: list[str], guide: Model | None
) -> None:
    """Set the `blocks` of one gene's transcripts, through the codons that they share.

    With no DNA to translate, a transcript is taken to code the UniProt isoform of its length.
    `guide`, the gene's main transcript on the other build, lends those of its matching exons.
    """
    coding = [model for model in models if model.cds_length]
    anchors = [(m, [Block(0, 1, len(record))]) for m in coding if m.protein_length == len(record)]
    anchors = anchors[:1] or [
        (model, align(isoform, record))
        for model in coding
        for isoform in isoforms
        if len(isoform) == model.protein_length
    ]
    if guide and coding:
        anchors.append((coding[0], list(_borrowed(coding[0], guide))))
    share_blocks(coding, [replace(model, blocks=blocks) for model, blocks in anchors])


def _borrowed(model: Model, guide: Model) -> Iterator[Block]:
    """Yield the guide's blocks where two or more exons in a row have its lengths and frame."""
    lengths = [[end - start + 1 for start, end in m.coding_spans()] for m in (model, guide)]
    ours, theirs = ([0, *accumulate(sizes)] for sizes in lengths)
    for here, there, count in SequenceMatcher(None, *lengths, False).get_matching_blocks():
        shift, phase = divmod(ours[here] - theirs[there], 3)
        for codon, residue, length in guide.blocks if count > 1 and not phase else ():
            first = max(codon, -(-theirs[there] // 3))
            end = min(codon + length, theirs[there + count] // 3, model.protein_length - shift)
            if first < end:
                yield Block(first + shift, residue + first - codon, end - first)
