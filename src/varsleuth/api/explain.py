"""Asking a result about a gene or a variant."""

import re

import polars as pl

from varsleuth.annotate.screen import MARGIN
from varsleuth.errors import InputError
from varsleuth.files import StrPath
from varsleuth.genome import Build, allele_keys, contig_code, key_span, trim_alleles
from varsleuth.inputs.loci import Locus, parse_locus
from varsleuth.inputs.text import quoted
from varsleuth.outputs.explanation import explain_alleles, explain_gene
from varsleuth.outputs.result import Result, read_result
from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import Data, open_data
from varsleuth.reference.transcripts import Transcripts

_RSID = re.compile(r"rs\d+", re.IGNORECASE)
_CHANGE = re.compile(r"(?P<name>[\w.-]+)[\s:]+(?P<change>[cnmp]\.\S+)")


def explain(result: Result | StrPath, query: str, data: Data | None = None) -> str:
    """Say why a gene, an allele or a region stands where it does in a result, or is absent.

    `result` is what `rank` returned, or the folder that it was written to.
    """
    result = result if isinstance(result, Result) else read_result(result)
    data, query = data or open_data(), query.strip()
    genes = data.view(Genes)
    if (gene_id := _gene(result, genes, query)) is not None:
        symbol = genes.symbols(pl.Series([gene_id], dtype=pl.UInt32))[0]
        return explain_gene(result, gene_id, symbol, _span(data, result.summary["build"], gene_id))
    if locus := parse_locus(query):
        return _explain_locus(result, query, locus)
    if _RSID.fullmatch(query):
        named = pl.col("vcf_id").str.to_lowercase().str.split(";").list.contains(query.lower())
    elif change := _CHANGE.fullmatch(query):
        named = _is_change(change["name"], change["change"], genes)
    else:
        raise InputError(
            f"{quoted(query)} is not a gene or a variant. Give a symbol such as FGFR2, a place "
            "such as 10:123256215, an allele such as 10-123256215-T-G, or an rsID."
        )
    if result.variants.filter(named).is_empty():
        return f"No ranked allele is named {query}. Ask by position, which also finds the rest."
    return explain_alleles(result, query, named, pl.lit(False))


def _gene(result: Result, genes: Genes, query: str) -> int | None:
    ranked = result.genes.filter(pl.col("gene").str.to_uppercase() == query.upper())
    return ranked["gene_id"][0] if len(ranked) else genes.resolve(query)


def _span(data: Data, build: Build, gene_id: int) -> tuple[int, int] | None:
    models = data.view(Transcripts, build).table.filter(gene_id=gene_id)
    if models.is_empty():
        return None
    contig = models.filter("first")["contig"][0]
    start, end = models.filter(contig=contig).select(pl.min("start"), pl.max("end")).row(0)
    return key_span(contig, max(start - MARGIN, 0), end + MARGIN)


def _explain_locus(result: Result, query: str, locus: Locus) -> str:
    contig = contig_code(locus.chrom)
    if locus.ref:
        site = pl.DataFrame(
            {"contig": contig, "pos": locus.pos, "ref": locus.ref, "alt": locus.alt}
        )
        exact = pl.col("key") == allele_keys(trim_alleles(site))[0]
        if any(len(frame.filter(exact)) for frame in (result.variants, result.set_aside)):
            return explain_alleles(result, query, exact, exact)
        query = f"{query} is not in the input as written. At {locus.chrom}:{locus.pos}"
    covers = (
        (pl.col("contig") == contig) & (pl.col("pos") <= locus.end) & (pl.col("end") >= locus.pos)
    )
    starts_within = pl.col("key").is_between(*key_span(contig, locus.pos, locus.end))
    return explain_alleles(result, query, covers, starts_within)


def _is_change(name: str, change: str, genes: Genes) -> pl.Expr:
    def bare(text: pl.Expr) -> pl.Expr:
        return text.str.replace_all(r"[()]", "").str.to_lowercase()

    transcript = pl.col("transcript").cast(pl.String).str.split(".").list.first()
    within = pl.col("gene_id").eq_missing(genes.resolve(name)) | (transcript == name.split(".")[0])
    wanted = bare(pl.lit(change))
    return within & ((bare(pl.col("hgvs_c")) == wanted) | (bare(pl.col("hgvs_p")) == wanted))
