"""Ensembl's transcripts of both builds, from the BED files of bed-annotation."""

import gzip
from dataclasses import dataclass
from functools import cache as once
from pathlib import Path

import polars as pl

from embedded.packages import BED_ANNOTATION
from varsleuth.genome import Build, contig_codes
from varsleuth.reference.transcript_models import Model, oriented

_FOLDERS = {"GRCh37": "bed_annotation/ensembl/hg19", "GRCh38": "bed_annotation/ensembl/hg38"}
_COLUMNS = ("chrom", "start", "end", "symbol", "exon", "strand", "feature", "biotype", "name")
_DEGRADED = ("nonsense_mediated_decay", "non_stop_decay")


@dataclass
class Entry:
    """A transcript whose gene is not yet known, and what Ensembl says of it."""

    model: Model
    symbol: str
    gene: str | None
    principal: bool
    degraded: bool
    support: int


@once
def entries(cache: Path, build: Build) -> dict[str, Entry]:
    """Return every transcript on a main contig, by its id."""
    appris = BED_ANNOTATION.read(cache, f"{_FOLDERS[build]}/appris_data.principal.txt").decode()
    labels = {fields[2]: fields for fields in (line.split("\t") for line in appris.splitlines())}
    found = {}
    for row in _transcripts(cache, build).iter_rows(named=True):
        label = labels.get(row["name"])
        found[row["name"]] = Entry(
            _model(row),
            row["symbol"].upper(),
            gene=label and label[1],
            principal=bool(label and label[4].startswith("PRINCIPAL")),
            degraded=row["biotype"] in _DEGRADED,
            support=row["support"],
        )
    return found


def _transcripts(cache: Path, build: Build) -> pl.DataFrame:
    text = gzip.decompress(BED_ANNOTATION.read(cache, f"{_FOLDERS[build]}/ensembl.bed.gz"))
    bed = pl.read_csv(
        text.partition(b"\n")[2],
        separator="\t",
        has_header=False,
        new_columns=[*_COLUMNS, "support", "hgnc_symbol"],
        infer_schema=False,
    )
    start, end, feature = pl.col("start"), pl.col("end"), pl.col("feature")
    coding = feature.is_in(["CDS", "stop_codon"])
    return (
        bed.with_columns(contig_codes(bed["chrom"]), start.cast(int) + 1, end.cast(int))
        .filter(pl.col("contig") > 0)
        .group_by("name", maintain_order=True)
        .agg(
            pl.col("contig", "strand", "symbol", "biotype").first(),
            support=pl.col("support").first().str.head(1).cast(int, strict=False).fill_null(6),
            starts=start.filter(feature == "exon"),
            ends=end.filter(feature == "exon"),
            cds_start=start.filter(coding).min(),
            cds_end=end.filter(coding).max(),
            has_start=(feature == "start_codon").any(),
            has_stop=(feature == "stop_codon").any(),
        )
    )


def _model(row: dict) -> Model:
    strand = 1 if row["strand"] == "+" else -1
    exons = oriented(zip(row["starts"], row["ends"], strict=True), strand)
    model = Model(row["name"], row["name"], 0, row["contig"], strand, exons)
    if row["cds_start"] and (row["has_start"] or row["has_stop"]):
        model.has_start, model.has_stop = row["has_start"], row["has_stop"]
        model.set_cds(*oriented([(row["cds_start"], row["cds_end"])], strand)[0])
        if not (model.has_start and model.has_stop):
            model.trim_cds()
    return model
