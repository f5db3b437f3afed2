"""Putting the frame of outcomes together, and choosing one transcript for each gene."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from varsleuth.annotate.placement import Part
from varsleuth.annotate.terms import OUTCOMES, TERMS, Term
from varsleuth.reference.ragged import Bools, Bytes, Ints
from varsleuth.reference.transcripts import Transcripts

#: A stop this close before the last junction, or after it, escapes nonsense-mediated decay.
DECAY_REACH = 50

# Merit decides between the transcripts of a gene. Any coding or splice change of a main transcript
# comes first, then one of a minor transcript, and then the rest of a main one.
_MERITS = np.zeros((2, len(Term)), np.float32)
_MERITS[:, : Term.FIVE_PRIME] = [[3], [7]]
_MERITS[:, : Term.SPLICE_REGION + 1] += 1
_MERITS[:, : Term.SPLICE_REGION] += 1
_MERITS[:, : Term.STOP_LOST] += 1
_MERITS[1, Term.FIVE_PRIME :] = 1
_MERITS[1, Term.FIVE_PRIME : Term.UPSTREAM] = 2


class Change(NamedTuple):
    """What happens to the protein, one row an outcome. It counts only where `coding` holds."""

    coding: Bools
    term: Bytes
    probability: NDArray[np.float32]
    codon: Ints
    #: The codon at which translation now ends, or else `codon`.
    stop_codon: Ints
    aa_ref: pl.Series
    aa_alt: pl.Series
    hgvs_p: pl.Series


def describe(
    models: Transcripts,
    named: pl.DataFrame,
    transcript: Ints,
    part: Part,
    pairs: Ints,
    change: Change,
) -> pl.DataFrame:
    """Return the frame of outcomes, for one transcript of each allele and gene.

    `named` (`allele_id`, `hgvs_c`, `ref_conflict`), `transcript` and `part` have a row for each
    pair of an allele and a transcript. `pairs` gives the pair of each row of `change`.
    """
    term = np.where(change.coding, change.term, part.term[pairs])
    merit = _MERITS[models.main[transcript[pairs]].view(np.uint8), term] * change.probability
    kept = _best_pairs(
        models, named["allele_id"], transcript, np.bincount(pairs, merit, len(named))
    )

    cds, length = part.offset - models.cds_start[transcript], models.cds_length[transcript]
    in_cds = (cds >= 0) & (cds < length) & (part.intron_offset == part.outside)
    of_pairs = named.with_columns(
        splice_region=part.splice_region,
        intron_offset=part.intron_offset,
        exon_offset=_where(part.exon_offset != 0, part.exon_offset),
        exon=(part.exon - models.first_exon[transcript] + 1).astype(np.int32),
        exon_length=models.exon_length[part.exon],
        cds_pos=_where(in_cds, cds + 1),
    )
    transcript = transcript[pairs]
    residue = models.residues(transcript, change.codon)
    escapes = np.zeros(len(term), bool)
    rows = np.flatnonzero((term <= Term.FRAMESHIFT) & in_cds[pairs])
    stop = np.where(change.coding[rows], 3 * change.stop_codon[rows] + 2, cds[pairs[rows]])
    escapes[rows] = stop >= _decay_limits(models)[transcript[rows]]
    outcomes = (of_pairs if len(pairs) == len(named) else of_pairs[pairs]).with_columns(
        *_transcript_columns(models)[transcript],
        consequence=pl.Series(TERMS).gather(term),
        outcome_p=change.probability,
        protein_pos=_where(change.coding, change.codon + 1),
        residue=_where(change.coding & (residue > 0), residue),
        aa_ref=change.aa_ref,
        aa_alt=change.aa_alt,
        escapes_decay=escapes,
        hgvs_p=change.hgvs_p,
    )
    outcomes = outcomes.select(pl.col(name).cast(kind) for name, kind in OUTCOMES.items())
    return outcomes if kept.all() else outcomes.filter(kept[pairs])


def _where(known: Bools, values: Ints) -> pl.Expr:
    return pl.when(pl.Series(known)).then(pl.Series(values.astype(np.int32, copy=False)))


def _transcript_columns(models: Transcripts) -> pl.DataFrame:
    length = pl.col("cds_length")
    return models.table.select(
        "gene_id", "gene", "mane", "main", "exon_count", pl.when(length > 0).then(length),
        transcript="name",
    )  # fmt: skip


def _decay_limits(models: Transcripts) -> Ints:
    """Return the CDS offset from which a stop escapes decay, which is 0 with a single exon."""
    return models.exon_offset[models.last_exon] - DECAY_REACH - models.cds_start


def _best_pairs(
    models: Transcripts, allele_id: pl.Series, transcript: Ints, merit: NDArray[Any]
) -> Bools:
    """Mark the pair with most merit for each allele and gene. Ties go to the first transcript."""
    ids = allele_id.to_numpy()
    rows = np.flatnonzero(np.isin(ids, ids[~models.first[transcript]]))
    own = transcript[rows]
    group = (ids[rows].astype(np.int64) << 32) + models.gene_id[own]
    order = np.lexsort([own, -merit[rows].round(3), group])
    kept = np.ones(len(ids), bool)
    kept[rows[order[1:]]] = np.diff(group[order]) != 0
    return kept
