"""Numbering the codons of embedded transcripts by the protein of record."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate

from varsleuth.reference.isoforms import align, share_blocks
from varsleuth.reference.transcript_models import Block, Model, Span

#: Two numberings of a transcript are at odds if more residues than this differ in place.
_MOVED_RESIDUES = 20


def tie_to_protein(
    models: list[Model], record: str, isoforms: list[str], guide: Model | None
) -> None:
    """Set the `blocks` of one gene's transcripts, through the codons that they share.

    With no DNA to translate, a transcript is taken to code the UniProt isoform of its length.
    `guide`, the gene's main transcript on the other build, lends those of its matching exons.
    """
    coding = [model for model in models if model.cds_length]
    whole = [Block(0, 1, len(record))]
    anchors = [replace(m, blocks=whole) for m in coding if m.protein_length == len(record)][:1]
    doubted = guide and guide.protein_length == len(record) and guide.blocks != whole
    if not anchors or doubted or _is_other_isoform(anchors[0], coding, record, isoforms):
        others = [isoform for isoform in isoforms if isoform != record]
        anchors = [anchor for isoform in others for anchor in _anchors(coding, isoform, record)]
    if guide and coding:
        anchors.append(replace(coding[0], blocks=list(_borrowed(coding[0], guide))))
    share_blocks(coding, anchors)


def _anchors(models: list[Model], isoform: str, record: str) -> list[Model]:
    fitting = [model for model in models if model.protein_length == len(isoform)]
    return [replace(model, blocks=align(isoform, record)) for model in fitting]


def _is_other_isoform(anchor: Model, models: list[Model], record: str, isoforms: list[str]) -> bool:
    """Whether Swiss-Prot's isoform shows that an unreviewed record has only the right length."""
    if not isoforms or isoforms[0] == record:
        return False
    verdicts = []
    for witness in _anchors(models, isoforms[0], record):
        copy = replace(anchor)
        share_blocks([copy], [witness])
        moved = sum(length for codon, residue, length in copy.blocks if residue != codon + 1)
        verdicts.append(moved > _MOVED_RESIDUES)
    return bool(verdicts) and all(verdicts)


def untie(model: Model, spans: list[Span]) -> None:
    """Take away the residues of some coding spans, whose frame cannot be trusted."""
    for start, end in spans:
        first, last = ((model.offset(edge) - model.cds_start) // 3 for edge in (start, end))
        model.blocks = [
            Block(left, residue + left - codon, right - left)
            for codon, residue, length in model.blocks
            for left, right in (
                (codon, min(codon + length, first)),
                (max(codon, last + 1), codon + length),
            )
            if left < right
        ]
        model.inexact = True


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
