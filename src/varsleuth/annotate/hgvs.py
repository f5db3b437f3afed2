"""Writing HGVS: the parts that all kinds of change share."""

import numpy as np
import polars as pl

from varsleuth.genome import MT
from varsleuth.proteins import AMINO_ACIDS
from varsleuth.reference.ragged import Ints
from varsleuth.reference.transcripts import Place, Transcripts

_NAMES = (
    "Ala Cys Asp Glu Phe Gly His Ile Lys Leu Met Asn Pro Gln Arg Ser Thr Val Trp Tyr Sec Ter Xaa"
)
THREE_LETTERS = dict(zip(AMINO_ACIDS + "U*X", _NAMES.split(), strict=True))


def three_letters(peptide: pl.Expr) -> pl.Expr:
    """Spell out one-letter residues."""
    return peptide.str.replace_many(THREE_LETTERS)


def prefixes(models: Transcripts, transcript: Ints) -> pl.Series:
    """Return c. for a coding transcript, n. for another, and m. on MT."""
    kinds = np.where(models.contig == MT, 2, models.cds_length > 0).astype(np.uint32)
    return pl.Series(["n.", "c.", "m."]).gather(kinds[transcript])


def positions(models: Transcripts, transcript: Ints, place: Place) -> pl.Series:
    """Return each place as HGVS numbers it, such as 88, 88+2, -14 or *6."""
    exon, offset, outside = place
    start = models.cds_start
    end = np.where(models.cds_length > 0, start + models.cds_length, models.length)
    beyond = np.flatnonzero(outside)
    edge = np.where(outside[beyond] < 0, *(e[transcript[beyond]] for e in _ends(models)))
    flank, intronic = beyond[exon[beyond] == edge], beyond[exon[beyond] != edge]

    number = offset - start[transcript]
    number[flank] += outside[flank]
    length = (end - start)[transcript]
    after = number >= length
    number += (number >= 0) - after * length
    rows = np.flatnonzero(models.contig[transcript] == MT)
    own = transcript[rows]
    number[rows] = np.abs(models.coordinates(own, offset[rows] + outside[rows]))
    after[rows] = False

    text = pl.Series(number).cast(pl.String)
    if len(rows := np.flatnonzero(after)):
        text.scatter(rows, "*" + text.gather(rows))
    if len(intronic):
        sign = pl.Series(["", "+"]).gather((outside[intronic] > 0).astype(np.uint32))
        step = pl.Series(outside[intronic]).cast(pl.String)
        text.scatter(intronic, text.gather(intronic) + sign + step)
    return text


def _ends(models: Transcripts) -> tuple[Ints, Ints]:
    return models.first_exon, models.last_exon
