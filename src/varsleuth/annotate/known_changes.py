"""What ClinVar's classified alleles do to proteins."""

import numpy as np
import polars as pl

from varsleuth.annotate.consequence import annotate
from varsleuth.genome import Build, allele_keys
from varsleuth.reference.dna import sites
from varsleuth.reference.pack import Data
from varsleuth.reference.ragged import Ints, expand
from varsleuth.reference.transcripts import Transcripts

#: One row an allele and gene. `residue` is a place in the protein of record.
CHANGES: dict[str, pl.DataType] = {
    "gene_id": pl.UInt32(),
    "key": pl.UInt64(),
    "consequence": pl.String(),
    "residue": pl.Int32(),
    "aa_alt": pl.String(),
    "clinvar": pl.String(),
    "stars": pl.UInt8(),
}
#: Without the coding sequence, a new residue counts as known only when it is this sure.
_SURE = 0.9


def clinvar_changes(data: Data, build: Build, gene_ids: pl.Series) -> pl.DataFrame:
    """Return `CHANGES` for the genes' protein-altering alleles that are classed with a star."""
    if not data.find("clinvar", build):
        return pl.DataFrame(schema=CHANGES)
    own = pl.col("gene_id").is_in(pl.Series(gene_ids, dtype=pl.UInt32).implode())
    spans = data.view(Transcripts, build).table.filter(own, "main")
    first, last = (sites(spans["contig"].to_numpy(), spans[c].to_numpy()) for c in ("start", "end"))
    return describe(within(data.view(_records, build), first, last), data, build).filter(own)


def _records(data: Data, build: Build) -> pl.DataFrame:
    return data.require("clinvar", build).table("changes")


def within(records: pl.DataFrame, first: Ints, last: Ints) -> pl.DataFrame:
    """Return the sorted records that lie in any of some closed spans of `dna.sites`."""
    listed = sites(records["contig"].to_numpy(), records["pos"].to_numpy())
    spans = np.unique([listed.searchsorted(first), listed.searchsorted(last, "right")], axis=1)
    span, step = expand(spans[1] - spans[0])
    return records[np.unique(spans[0][span] + step)]


def describe(records: pl.DataFrame, data: Data, build: Build) -> pl.DataFrame:
    """Return `CHANGES` for stored records. Where in doubt, ClinVar's own consequence counts."""
    if records.is_empty():
        return pl.DataFrame(schema=CHANGES)
    alleles = records.with_columns(allele_keys(records)).with_row_index("allele_id")
    outcomes = annotate(alleles, data, build).join(alleles.drop("contig", "pos"), "allele_id")
    agrees = (pl.col("consequence") == pl.col("stated")).fill_null(False)
    chance, pair = pl.col("outcome_p"), ("allele_id", "gene_id")
    sure = chance >= _SURE * chance.sum().over(*pair, "consequence")
    shown = outcomes.with_columns(pl.when(sure).then("aa_alt")).sort(agrees, chance)
    return shown.unique(pair, keep="last").select(list(CHANGES)).cast(pl.Schema(CHANGES))
