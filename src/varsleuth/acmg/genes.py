"""Gathering what the reference data says of some genes."""

import polars as pl

from varsleuth.acmg.facts import Change, Gene
from varsleuth.annotate.known_changes import clinvar_changes
from varsleuth.genome import Build
from varsleuth.reference.clinvar import PATHOGENIC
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
    changes = _changes(gene_ids, data, build) if data.find("clinvar", build) else {}
    return {
        row["gene_id"]: Gene.from_row(
            row,
            second_start=_second_start(data.view(Proteins).sequence(row["gene_id"])),
            curations=curations[row["gene_id"]],
            changes=changes.get(row["gene_id"]),
        )
        for row in table.iter_rows(named=True)
    }


def _changes(gene_ids: pl.Series, data: Data, build: Build) -> dict[int, list[Change]]:
    rows = (
        clinvar_changes(data, build, gene_ids)
        .filter(pl.col("stars") > 0)
        .select(
            "gene_id",
            "key",
            pl.col("consequence") == "missense_variant",
            "residue",
            "aa_alt",
            pl.col("clinvar").is_in(PATHOGENIC),
        )
        .rows_by_key("gene_id")
    )
    return {gene: [Change(*row) for row in rows[gene]] for gene in gene_ids}


def _second_start(protein: str | None) -> int | None:
    return (protein.find("M", 1) + 1 or len(protein)) if protein else None
