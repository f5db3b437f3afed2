"""The source `genes`: symbols and ids from HGNC, and constraint from gnomAD."""

from pathlib import Path

import polars as pl

from embedded import upstream
from embedded.packages import MANTIS_ML
from varsleuth.genome import contig_codes
from varsleuth.proteins import sequence_hash
from varsleuth.reference.importers.constraint import COLUMNS
from varsleuth.reference.pack import Manifest, write_source

_CONSTRAINT = {ours: theirs for ours, (theirs, _) in COLUMNS.items()} | {
    "lof_expected": "exp_lof",
    "missense_observed": "obs_mis",
    "lof_observed": "obs_lof",
}


def build(pack: Path, cache: Path) -> None:
    """Write the source into `pack`."""
    genes = identities(cache)
    proteins = upstream.proteins_of_record(cache).select(
        "gene_id",
        "uniprot",
        protein_length=pl.col("sequence").str.len_bytes().cast(pl.Int32),
        protein_hash=pl.col("sequence").map_elements(sequence_hash, pl.String),
    )
    table = genes.join(proteins, "gene_id", "left").join(_constraint(cache), "gene_id", "left")
    manifest = Manifest("genes", "genes", "HGNC 2025-06-03, gnomAD 2.1", "CC0 (HGNC, gnomAD)")
    with write_source(pack, manifest) as source:
        source.table("genes", table.sort("gene_id"))
        source.table("aliases", _aliases(cache).sort("gene_id", "name"))


def identities(cache: Path) -> pl.DataFrame:
    """Every gene that HGNC, MANE or HPO knows."""
    hgnc, mane = upstream.hgnc(cache), upstream.mane(cache)
    location = hgnc["location"].str.replace("mitochondria", "MT").str.extract(r"^(\d+|X|Y|MT)")
    approved = hgnc.select(
        "gene_id",
        gene="symbol",
        name="name",
        hgnc_id="hgnc_id",
        ensembl_id="ensembl_gene_id",
        contig=contig_codes(location),
        coding=pl.col("locus_group") == "protein-coding gene",
        locus_type="locus_type",
    )
    unnamed = mane.select(
        "gene_id",
        gene="symbol",
        ensembl_id="ensembl_gene",
        contig=contig_codes(mane["chrom"]),
        coding=True,
    )
    linked = upstream.disease_genes(cache).filter(pl.col("gene") != "-")
    linked = linked.with_columns(contig=pl.lit(0, pl.UInt8), coding=False)
    genes = pl.concat([approved, unnamed, linked], how="diagonal")
    return genes.unique("gene_id", keep="first", maintain_order=True)


def _aliases(cache: Path) -> pl.DataFrame:
    """Other upper-case names of one gene each. A former symbol outranks an alias."""
    hgnc = upstream.hgnc(cache)
    names = [
        upstream.mane(cache).select("gene_id", name="symbol"),
        upstream.disease_genes(cache).select("gene_id", name="gene"),
        *(
            hgnc.select("gene_id", name=pl.col(column).str.split("|")).explode("name")
            for column in ("prev_symbol", "alias_symbol")
        ),
    ]
    return (
        pl.concat(table.with_columns(rank=rank) for rank, table in enumerate(names))
        .with_columns(pl.col("name").str.to_uppercase())
        .drop_nulls()
        .unique()
        .filter(~pl.col("name").is_in(identities(cache)["gene"].str.to_uppercase().to_list()))
        .filter(pl.col("rank") == pl.col("rank").min().over("name"))
        .filter(pl.len().over("name") == 1)
        .drop("rank")
    )


def symbol_ids(cache: Path) -> dict[str, int]:
    """The gene of each upper-case symbol, current or not."""
    current = identities(cache).select(pl.col("gene").str.to_uppercase(), "gene_id").reverse()
    return dict(_aliases(cache).select("name", "gene_id").rows() + current.rows())


def _constraint(cache: Path) -> pl.DataFrame:
    """gnomAD's canonical transcripts, joined by MANE's transcript id or else by symbol."""
    text = MANTIS_ML.read(cache, "mantis_ml/data/gnomad/constraint.txt")
    table = pl.read_csv(text, separator="\t", infer_schema=False, null_values=["NA", "NaN"])
    mane = upstream.mane(cache)
    by_id = dict(mane.select(pl.col("ensembl").str.head(15), "gene_id").rows())
    of_transcript = pl.col("transcript").replace_strict(by_id, default=None)
    of_symbol = pl.col("gene").str.to_uppercase().replace_strict(symbol_ids(cache), default=None)
    return (
        table.with_columns(gene_id=of_transcript.max().over("gene").fill_null(of_symbol))
        .filter(canonical="true")
        .select(
            pl.col("gene_id").cast(pl.UInt32),
            *(
                pl.col(theirs).cast(pl.Float64).round(3).cast(pl.Float32).alias(ours)
                for ours, theirs in _CONSTRAINT.items()
            ),
        )
        .sort("lof_expected", "missense_observed", descending=True, nulls_last=True)
        .unique("gene_id", keep="first", maintain_order=True)
    )
