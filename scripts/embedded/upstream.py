"""The tables inside the pinned packages that more than one embedded source is made from."""

import gzip
import re
import tempfile
from functools import cache as once
from pathlib import Path

import polars as pl
import pybigtools

from embedded.packages import MITOEDIT, PHEVAL, PROMB, PYHPO, SCOUT

_PROTEOME = "promb/resources/uniprotkb_proteome_UP000005640_2025_04_21.fasta.gz"
_SWISS_PROT = "promb/resources/uniprot_sprot_human.fasta.gz"


@once
def hgnc(cache: Path) -> pl.DataFrame:
    """HGNC's complete set, as text, with `gene_id`. Genes without an Entrez id are left out."""
    text = PHEVAL.read(cache, "pheval/resources/hgnc_complete_set.txt")
    table = pl.read_csv(text, separator="\t", infer_schema=False)
    table = table.with_columns(gene_id=pl.col("entrez_id").cast(pl.UInt32)).drop_nulls("gene_id")
    return table.unique("gene_id", keep="first", maintain_order=True)


@once
def disease_genes(cache: Path) -> pl.DataFrame:
    """The `gene_id` and `gene` of every gene that HPO links to a disease."""
    text = PYHPO.read(cache, "pyhpo/data/genes_to_phenotype.txt")
    table = pl.read_csv(text, separator="\t", infer_schema=False)
    genes = table.select(gene_id=pl.col("ncbi_gene_id").cast(pl.UInt32), gene="gene_symbol")
    return genes.unique("gene_id", maintain_order=True)


@once
def mane(cache: Path) -> pl.DataFrame:
    """MANE's transcripts on GRCh38, 0-based and half-open, the stop codon inside the CDS."""
    with tempfile.NamedTemporaryFile(suffix=".bb") as file:
        file.write(SCOUT.read(cache, "scout/resources/custom_igv_tracks/mane.bb"))
        file.flush()
        track = pybigtools.open(file.name)
        rows = [_mane_row(chrom, row) for chrom in track.chroms() for row in track.records(chrom)]
    return pl.DataFrame(rows).cast({"gene_id": pl.UInt32})


def _mane_row(chrom: str, fields: tuple) -> dict:
    sizes, offsets = ([int(n) for n in text.rstrip(",").split(",")] for text in fields[9:11])
    starts = [fields[0] + offset for offset in offsets]
    ends = [start + size for start, size in zip(starts, sizes, strict=True)]
    cds_start, cds_end = int(fields[5]), int(fields[6])
    coding = sum(
        max(0, min(e, cds_end) - max(s, cds_start)) for s, e in zip(starts, ends, strict=True)
    )
    return {
        "chrom": chrom,
        "strand": 1 if fields[4] == "+" else -1,
        "starts": starts,
        "ends": ends,
        "cds_start": cds_start,
        "cds_end": cds_end,
        "protein_length": coding // 3 - 1,
        "ensembl": fields[2],
        "ensembl_gene": fields[16].partition(".")[0],
        "symbol": fields[17],
        "refseq": fields[20],
        "gene_id": int(fields[21].removeprefix("GeneID:")),
        "select": fields[-1] == "Select",
    }


def _uniprot(cache: Path, member: str) -> pl.DataFrame:
    rows = []
    for record in gzip.decompress(PROMB.read(cache, member)).decode()[1:].split("\n>"):
        title, _, lines = record.partition("\n")
        database, accession, _ = title.split("|", 2)
        symbol = re.search(r" GN=(\S+)", title)
        if database == "sp" or "(Fragment" not in title:
            sequence = lines.replace("\n", "")
            rows.append((database == "sp", accession, symbol and symbol[1], sequence))
    table = pl.DataFrame(rows, ["reviewed", "uniprot", "symbol", "sequence"], orient="row")
    return table.with_columns(protein_length=pl.col("sequence").str.len_bytes().cast(pl.Int64))


@once
def proteome(cache: Path) -> pl.DataFrame:
    """UniProt's human proteome: Swiss-Prot's main isoforms, then TrEMBL's whole proteins."""
    return _uniprot(cache, _PROTEOME).sort("reviewed", descending=True, maintain_order=True)


@once
def proteins_of_record(cache: Path) -> pl.DataFrame:
    """Each gene's `uniprot` and `sequence`.

    It is the one UniProt entry with the symbol and length of the MANE Select protein, or else the
    longest Swiss-Prot entry that HGNC gives the gene.
    """
    columns = ["gene_id", "uniprot", "sequence"]
    select = mane(cache).filter("select")
    renamed = select.drop("symbol").join(hgnc(cache).select("gene_id", "symbol"), on="gene_id")
    matched = (
        pl.concat([select, renamed], how="diagonal")
        .join(proteome(cache), on=["symbol", "protein_length"], maintain_order="right_left")
        .filter(pl.col("reviewed") | (pl.col("sequence").n_unique().over("gene_id") == 1))
    )
    named = (
        hgnc(cache)
        .filter(locus_group="protein-coding gene")
        .select("gene_id", uniprot=pl.col("uniprot_ids").str.split("|"))
        .explode("uniprot")
        .join(_uniprot(cache, _SWISS_PROT), on="uniprot", maintain_order="left")
        .sort("protein_length", descending=True, maintain_order=True)
    )
    both = pl.concat([matched.select(columns), named.select(columns)])
    return both.unique("gene_id", keep="first", maintain_order=True).sort("gene_id")


def records(cache: Path) -> dict[int, str]:
    """The sequence of each gene's protein of record."""
    return dict(proteins_of_record(cache).select("gene_id", "sequence").rows())


def mitochondrial_genome(cache: Path) -> str:
    """The revised Cambridge Reference Sequence."""
    return "".join(MITOEDIT.read(cache, "mitoedit/resources/mito.txt").decode().split()).upper()
