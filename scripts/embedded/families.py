"""The embedded `families` source: groups of genes that are named alike, or constrained alike."""

from pathlib import Path

import polars as pl

from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import Data, Manifest, write_source

LOEUF_BANDS, MISSENSE_BANDS = 6, 3
SHORTEST_STEM = 3


def build(pack: Path, cache: Path) -> None:
    """Group the coding genes and small nuclear RNAs of the `genes` source in `pack`."""
    data = Data(pack)
    genes = Genes(data).table.filter(
        pl.col("coding") | (pl.col("locus_type") == "RNA, small nuclear")
    )
    of_genes = data.require("genes").manifest
    manifest = Manifest("families", "families", of_genes.version, of_genes.licence)
    with write_source(pack, manifest) as writer:
        writer.table("names", _name_groups(genes))
        writer.table("constraint", _constraint_groups(genes))


def _name_groups(genes: pl.DataFrame) -> pl.DataFrame:
    """Group by the stem of the symbol, and by each word and pair of words of the name."""
    symbol, word = pl.col("gene"), pl.col("word")
    stems = [symbol.str.extract(r"^(\D*)"), symbol.str.extract(r"^(\D*\d*)"), symbol.str.head(-1)]
    words = genes.select(
        "gene_id", word=pl.col("name").str.to_lowercase().str.extract_all(r"[a-z][a-z0-9]+")
    ).explode("word")
    pair = pl.concat_str(word, word.shift(-1).over("gene_id"), separator=" ")
    keys = [genes.select("gene_id", key=stem) for stem in stems]
    keys += [words.select("gene_id", key=key) for key in (word, pair)]
    return (
        pl.concat(keys)
        .filter(pl.col("key").str.len_chars() >= SHORTEST_STEM)
        .unique()
        .filter(pl.len().over("key") > 1)
        .select("gene_id", group=pl.col("key").rank("dense"))
        .sort("group", "gene_id")
    )


def _constraint_groups(genes: pl.DataFrame) -> pl.DataFrame:
    def band(name: str, count: int) -> pl.Expr:
        return ((pl.col(name).rank("min") - 1) * count // pl.count(name)).fill_null(count)

    cell = band("loeuf", LOEUF_BANDS) * (MISSENSE_BANDS + 1) + band("missense_z", MISSENSE_BANDS)
    return genes.select("gene_id", group=cell)
