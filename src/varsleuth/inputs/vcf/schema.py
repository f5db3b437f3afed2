"""What reading a VCF yields."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

#: Given the contig codes, starts and ends of records, says which deserve a full parse.
#: It is called from another thread.
Screen = Callable[[NDArray[np.uint8], NDArray[np.int32], NDArray[np.int32]], NDArray[np.bool_]]

#: Why an allele is set aside while reading, and how to say so.
REASONS = {
    "screened_out": "lies outside the exons and splice regions of every gene",
    "not_carried": "is not in the genotype of any sample analysed",
    "no_call": "has no genotype in any sample analysed",
    "spanning_deletion": "is the * allele, which stands for a deletion in another record",
    "other_contig": "lies on an unplaced, alternate or decoy contig",
    "other_mitochondrion": "lies on a mitochondrial sequence other than the rCRS",
    "same_as_reference": "is the same as REF",
    "unknown_symbol": "is a symbolic or ambiguous allele of no kind that can be assessed",
    "duplicate": "repeats an allele of another record",
}
Reason = pl.Enum(list(REASONS))

SET_ASIDE = pl.Schema({"key": pl.UInt64(), "reason": Reason})

#: One row an ALT allele. `line` is the record's line, and `vcf_*` are as the file has them.
#: A structural allele keeps the file's POS, which is the base before the event.
ALLELES = pl.Schema(
    {
        "allele_id": pl.UInt32(),
        "key": pl.UInt64(),
        "line": pl.Int64(),
        "chrom": pl.String(),
        "contig": pl.UInt8(),
        "pos": pl.Int32(),
        "end": pl.Int32(),
        "ref": pl.String(),
        "alt": pl.String(),
        "kind": pl.String(),  # small, DEL, DUP, INS, INV, CNV, BND or STR
        "mate_contig": pl.UInt8(),
        "mate_pos": pl.Int32(),
        "sv_length": pl.Int32(),  # never negative
        "vcf_id": pl.String(),
        "qual": pl.Float32(),
        "filter": pl.String(),
        "passed": pl.Boolean(),
        "info": pl.String(),
        "alt_index": pl.Int32(),  # from 1
        "alt_count": pl.Int32(),  # with placeholders such as <NON_REF>, as INFO's lists have them
        "vcf_pos": pl.Int32(),
        "vcf_ref": pl.String(),
        "vcf_alt": pl.String(),
    }
)

#: One row an allele and sample.
GENOTYPES = pl.Schema(
    {
        "allele_id": pl.UInt32(),
        "sample": pl.String(),
        "genotype": pl.String(),
        "copies": pl.UInt8(),  # of this allele; null without a call
        "ploidy": pl.UInt8(),
        "partial": pl.Boolean(),  # some of the call is missing, but not all
        "depth": pl.Int32(),
        "alt_depth": pl.Int32(),
        "fraction": pl.Float32(),
        "gq": pl.Float32(),
        "phase_set": pl.String(),  # equal within a phased block of one contig; null if unphased
        "haplotype": pl.UInt8(),  # 0 or 1 for a phased heterozygote
        "sample_passed": pl.Boolean(),
        "copy_number": pl.Float32(),
    }
)


@dataclass(frozen=True)
class Calls:
    """Every ALT allele of a VCF, each either in `alleles` or in `set_aside`.

    `counts` has the numbers of `records`, `reference_rows` and `alleles`. Placeholders such as
    `<NON_REF>` are not alleles. `notes` are sentences that the user should read.
    """

    alleles: pl.DataFrame
    genotypes: pl.DataFrame
    set_aside: pl.DataFrame
    counts: dict[str, int]
    notes: tuple[str, ...] = ()


class BrokenLineError(Exception):
    """A record that cannot be read. The reader words it as an InputError that names the file."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(line, problem)
        self.line, self.problem = line, problem
