"""ClinVar as of January 2022, from the labelled table under SHARED."""

from pathlib import Path

import polars as pl
from liftover import lift
from pathogenicity_sets import SITE, labels

from varsleuth.annotate.consequence import annotate
from varsleuth.genome import Build
from varsleuth.reference.alleles import KIND
from varsleuth.reference.clinvar import RECORDS
from varsleuth.reference.importers.clinvar import write_records
from varsleuth.reference.pack import Data, Manifest, write_source

NEARBY = 30


def leave_out(table: pl.DataFrame, alleles: pl.DataFrame) -> pl.DataFrame:
    """Drop some alleles. An indel has several spellings, so any of its length nearby goes too."""
    growth = pl.col("alt").str.len_bytes().cast(pl.Int32) - pl.col("ref").str.len_bytes()
    table = table.join(alleles, on=SITE, how="anti")
    indels, known = (t.select(*SITE, growth=growth).filter(growth != 0) for t in (table, alleles))
    near = indels.join(known, on=["contig", "growth"]).filter(
        (pl.col("pos") - pl.col("pos_right")).abs() <= NEARBY
    )
    return table.join(near, on=SITE, how="anti")


def install_clinvar(
    shared: Path, pack: Path, data: Data, build: Build, without: pl.DataFrame | None = None
) -> None:
    """Install the table as ClinVar. It lacks consequences, so they are ours.

    `without` has alleles on GRCh38 to leave out.
    """
    table = labels(shared, "capice_clinvar_vkgl_2022-01_grch37").filter(source="ClinVar")
    table = table if without is None else leave_out(table, without)
    table = (table if build == "GRCh38" else lift(table, shared, build)).with_row_index("allele_id")
    outcomes = annotate(table.select("allele_id", *SITE), data, build)
    outcomes = outcomes.join(table.select("allele_id", "label"), on="allele_id")
    # Of a stop and another change, a pathogenic allele is far likelier to be the stop.
    stop = (pl.col("consequence") == "stop_gained") & (pl.col("label") == 1)
    stated = outcomes.sort(stop, "outcome_p").unique(["allele_id", "gene_id"], keep="last")
    terms = stated.group_by("allele_id").agg(
        consequences=pl.col("consequence").replace("stop_gained", "nonsense")
    )
    records = table.join(terms, on="allele_id").select(
        *SITE,
        "stars",
        "consequences",
        clinvar=pl.col("label").replace_strict({0: "benign", 1: "pathogenic"}),
    )
    records = pl.concat([pl.DataFrame(schema=RECORDS), records], how="diagonal_relaxed")
    with write_source(pack, Manifest("clinvar", KIND, "2022-01", "", build)) as source:
        write_records(source, [records.cast(RECORDS)])
