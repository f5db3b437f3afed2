"""The Sequence Ontology terms that VarSleuth gives, and the frame of outcomes."""

from enum import IntEnum

import polars as pl


class Term(IntEnum):
    """A consequence, the most severe first. `TERMS` has their names."""

    ABLATION = 0
    ACCEPTOR = 1
    DONOR = 2
    STOP_GAINED = 3
    FRAMESHIFT = 4
    START_LOST = 5
    STOP_LOST = 6
    INSERTION = 7
    DELETION = 8
    MISSENSE = 9
    SPLICE_REGION = 10
    START_RETAINED = 11
    STOP_RETAINED = 12
    SYNONYMOUS = 13
    FIVE_PRIME = 14
    THREE_PRIME = 15
    NON_CODING = 16
    INTRON = 17
    UPSTREAM = 18
    DOWNSTREAM = 19


TERMS = (
    "transcript_ablation",
    "splice_acceptor_variant",
    "splice_donor_variant",
    "stop_gained",
    "frameshift_variant",
    "start_lost",
    "stop_lost",
    "inframe_insertion",
    "inframe_deletion",
    "missense_variant",
    "splice_region_variant",
    "start_retained_variant",
    "stop_retained_variant",
    "synonymous_variant",
    "5_prime_UTR_variant",
    "3_prime_UTR_variant",
    "non_coding_transcript_exon_variant",
    "intron_variant",
    "upstream_gene_variant",
    "downstream_gene_variant",
)

#: One row an allele, gene and possible outcome.
OUTCOMES = pl.Schema(
    {
        "allele_id": pl.UInt32,
        "gene_id": pl.UInt32,
        "gene": pl.String,
        "transcript": pl.String,
        "mane": pl.Boolean,
        # False for a minor transcript, which is named only where it alone is coding.
        "main": pl.Boolean,
        "consequence": pl.String,
        # Sums to 1 for an allele and gene.
        "outcome_p": pl.Float32,
        # Within 3 exonic or 8 intronic bases of a junction.
        "splice_region": pl.Boolean,
        # As in HGVS: +5 after an exon, -5 before one, and 0 in an exon or outside the transcript.
        "intron_offset": pl.Int32,
        # In an exon, the nearer junction: -1 is the base before a donor, +1 that after an acceptor.
        "exon_offset": pl.Int32,
        # In an intron, these and `cds_pos` are of the nearest exon and its nearest base.
        "exon": pl.Int32,
        "exon_count": pl.Int32,
        "exon_length": pl.Int32,
        "cds_pos": pl.Int32,
        "cds_length": pl.Int32,
        "protein_pos": pl.Int32,
        # The place in the protein of record.
        "residue": pl.Int32,
        # One-letter residues, * for a stop, empty for none, and null where unknown.
        "aa_ref": pl.String,
        "aa_alt": pl.String,
        "escapes_decay": pl.Boolean,
        "hgvs_c": pl.String,
        "hgvs_p": pl.String,
        "ref_conflict": pl.Boolean,
    }
)
