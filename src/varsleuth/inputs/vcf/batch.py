"""The full parse of a batch of scans, for any number of groups of samples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from varsleuth.inputs.vcf.alleles import ALLELE_CELLS, parse_alleles, reason, screened_out
from varsleuth.inputs.vcf.genotypes import parse_genotypes
from varsleuth.inputs.vcf.header import Header
from varsleuth.inputs.vcf.records import read_wanted, sample_cells
from varsleuth.inputs.vcf.scan import Scan
from varsleuth.inputs.vcf.schema import ALLELES, GENOTYPES, SET_ASIDE

Groups = Sequence[Sequence[str]]

_REFERENCE_CALL = r"^0([/|]0)?(:|$)"


@dataclass(frozen=True)
class Batch:
    """Alleles that some group may carry, and those that are set aside for all.

    `genotypes` has a `group` column, and no rows for an allele that a whole group plainly lacks.
    `ids_used` counts the allele ids that the batch took.
    """

    alleles: pl.DataFrame
    genotypes: pl.DataFrame
    set_aside: pl.DataFrame
    records: int
    reference_rows: int
    unterminated: bool
    ids_used: int


def parse_batch(scans: Sequence[Scan], header: Header, groups: Groups, first_id: int) -> Batch:
    """Parse the wanted records. With no groups, genotypes are not looked at."""
    samples = list(dict.fromkeys(sample for group in groups for sample in group))
    records = read_wanted(scans, header, ALLELE_CELLS, samples)
    alleles = parse_alleles(records, header).with_row_index("allele_id", first_id)
    usable = pl.col("reason").is_null()
    genotypes = pl.DataFrame(schema={**GENOTYPES, "group": pl.Int32})
    if groups:
        cells = _informative_cells(records, samples, groups)
        genotypes = parse_genotypes(alleles.filter(usable), cells)
        lacked = ~pl.col("allele_id").is_in(genotypes["allele_id"].implode())
        alleles = alleles.with_columns(
            reason=pl.coalesce("reason", pl.when(lacked).then(reason("not_carried")))
        )
    total = sum(part.record_count for part in scans)
    return Batch(
        alleles=alleles.select(*ALLELES, "reason").filter(usable).drop("reason"),
        genotypes=genotypes,
        set_aside=pl.concat([screened_out(scans), alleles.select(*SET_ASIDE).filter(~usable)]),
        records=total,
        reference_rows=total - sum(len(p.wanted) + len(p.snvs) + len(p.others) for p in scans),
        unterminated=scans[-1].unterminated,
        ids_used=len(alleles),
    )


def join_batches(batches: Sequence[Batch]) -> Batch:
    """Join the batches of one file."""
    return Batch(
        alleles=pl.concat([batch.alleles for batch in batches], rechunk=True),
        genotypes=pl.concat([batch.genotypes for batch in batches], rechunk=True),
        set_aside=pl.concat([batch.set_aside for batch in batches], rechunk=False),
        records=sum(batch.records for batch in batches),
        reference_rows=sum(batch.reference_rows for batch in batches),
        unterminated=batches[-1].unterminated,
        ids_used=sum(batch.ids_used for batch in batches),
    )


def _informative_cells(records: pl.DataFrame, samples: list[str], groups: Groups) -> pl.DataFrame:
    """Return each group's cells, but for the records in which all of its members are 0/0.

    In a joint VCF those are nearly all cells, and this is the only work that they get.
    """
    cells, height = sample_cells(records, samples), len(records)
    reference = cells.str.contains(_REFERENCE_CALL).fill_null(False).to_numpy()
    starts_with_gt = records["format"].str.contains("^GT(:|$)").fill_null(False).to_numpy()
    informative = ~(reference.reshape(len(samples), height) & starts_with_gt)
    places = {sample: place for place, sample in enumerate(samples)}
    spots = []
    for group in groups:
        members = np.array([places[sample] for sample in dict.fromkeys(group)])
        rows = np.flatnonzero(informative[members].any(axis=0))
        spots.append((members[:, None] * height + rows).ravel())
    spot = np.concatenate(spots)
    member, record = np.divmod(spot, max(height, 1))
    return pl.DataFrame(
        {
            "group": np.repeat(np.arange(len(groups), dtype=np.int32), list(map(len, spots))),
            "record": record.astype(np.uint32),
            "sample": pl.Series(samples).gather(member),
            "format": records["format"].gather(record),
            "cell": cells.gather(spot),
        }
    )
