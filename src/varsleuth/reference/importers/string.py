"""Importing STRING's network of interacting genes."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from varsleuth.errors import DataError
from varsleuth.genome import Build
from varsleuth.reference.genes import Genes
from varsleuth.reference.importers.tabular import Table, fields, line_batches, recognise
from varsleuth.reference.importers.text_table import file_date
from varsleuth.reference.pack import EMBEDDED, Data, Manifest, write_source

HIGH_CONFIDENCE = 700
_RESTART = 0.7
_NEAREST = 50
_FILES = {
    "protein.links.txt": r"^protein1 protein2 .*combined_score",
    "protein.info.txt": r"^#?(string_protein_id|protein_external_id)\tpreferred_name",
    "a table of entrez_a, entrez_b and combined_score": r"entrez_a\tentrez_b\tcombined_score",
}


def import_string(paths: Sequence[Path], pack: Path, build: Build | None = None) -> None:
    """Install `string` from protein.links.txt with protein.info.txt, or from a table of gene ids.

    Edges that score under 700 are left out.
    """
    links, names, tables = recognise(paths, _FILES).values()
    if bool(links) != bool(names):
        raise DataError("Give STRING's protein.links.txt and protein.info.txt together.")
    genes = Genes(Data(EMBEDDED, pack))
    parts = [_read_links(file, names[0], genes) for file in links] + list(map(_read_ids, tables))
    one_way = pl.concat(parts).drop_nulls().filter(pl.col("score") >= HIGH_CONFIDENCE)
    edges = (
        pl.concat([one_way, one_way.with_columns(gene_id="partner", partner="gene_id")])
        .filter(pl.col("gene_id") != pl.col("partner"))
        .group_by("gene_id", "partner")
        .agg(pl.max("score"))
        .sort("gene_id", "partner")
    )
    if edges.is_empty():
        raise DataError("These files join no two human genes. Give STRING's files for taxon 9606.")
    manifest = Manifest("string", "network", file_date(paths[0]), "CC BY 4.0; STRING Consortium")
    with write_source(pack, manifest) as writer:
        writer.table("edges", edges)
        writer.table("walks", _walks(edges))


def _read_ids(file: Table) -> pl.DataFrame:
    edges = file.columns().select(gene_id="entrez_a", partner="entrez_b", score="combined_score")
    return edges.cast(pl.UInt32, strict=False)


def _read_links(file: Table, names: Table, genes: Genes) -> pl.DataFrame:
    proteins = fields(names.lines(), protein=0, symbol=1)
    gene_ids = genes.resolve_all(proteins["symbol"])
    score = pl.col("score").cast(pl.UInt32, strict=False)
    confident = pl.concat(
        fields(lines, " ", gene_id=0, partner=1, score=-1).filter(score >= HIGH_CONFIDENCE)
        for lines in line_batches(file.path)
    )
    ends = pl.col("gene_id", "partner").replace_strict(proteins["protein"], gene_ids, default=None)
    return confident.select(ends, score)


def _walks(edges: pl.DataFrame) -> pl.DataFrame:
    """Return where a random walk with restart from each `seed` is likeliest to be, to two steps."""
    step = (1 - _RESTART) * pl.col("score") / pl.col("score").sum().over("gene_id")
    one = edges.lazy().select(seed="gene_id", gene_id="partner", proximity=step.cast(pl.Float32))
    two = one.join(one, left_on="gene_id", right_on="seed").select(
        "seed", gene_id="gene_id_right", proximity=pl.col("proximity") * pl.col("proximity_right")
    )
    return (
        pl.concat([one, two])
        .filter(pl.col("seed") != pl.col("gene_id"))
        .group_by("seed", "gene_id")
        .agg(pl.sum("proximity") * _RESTART)
        .filter(pl.col("proximity").rank("min", descending=True).over("gene_id") <= _NEAREST)
        .sort("gene_id", "seed")
        .collect()
    )
