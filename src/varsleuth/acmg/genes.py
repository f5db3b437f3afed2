"""Gathering what the reference data says of some genes."""

import polars as pl

from varsleuth.acmg.facts import Gene
from varsleuth.acmg.known_changes import known_changes
from varsleuth.genome import Build
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import Data
from varsleuth.reference.proteins import Proteins
from varsleuth.reference.validity import dosage, gene_validity


def describe_genes(gene_ids: pl.Series, data: Data, build: Build) -> dict[int, Gene]:
    """Return the facts on each gene."""
    wanted = pl.col("gene_id").is_in(gene_ids.implode())
    links = data.view(Diseases).links.filter(wanted).group_by("gene_id")
    table = (
        data.view(Genes)
        .table.filter(wanted)
        .select("gene_id", "gene", "loeuf", "missense_z")
        .join(links.agg(pl.any("dominant", "recessive", "x_linked"), known=True), "gene_id", "left")
        .join(data.view(dosage), "gene_id", "left")
    )
    curations = (
        data.view(gene_validity)
        .filter(wanted)
        .select("gene_id", "mode", "validity", "mechanism")
        .rows_by_key("gene_id")
    )
    changes = known_changes(gene_ids, data, build) if data.find("clinvar", build) else {}
    return {
        row["gene_id"]: Gene.from_row(
            row,
            second_start=_second_start(data.view(Proteins).sequence(row["gene_id"])),
            curations=curations[row["gene_id"]],
            changes=changes.get(row["gene_id"]),
        )
        for row in table.iter_rows(named=True)
    }


def _second_start(protein: str | None) -> int | None:
    return (protein.find("M", 1) + 1 or len(protein)) if protein else None
