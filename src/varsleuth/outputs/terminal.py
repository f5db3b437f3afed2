"""A short table of the best candidates, for a terminal."""

import shutil
from typing import Any

import polars as pl

from varsleuth.outputs.ledger import describe_counts
from varsleuth.outputs.result import Result
from varsleuth.outputs.words import allele_name, frequency, percent, plain, verdict
from varsleuth.ranking.patient import EVIDENCE

_HEADINGS = ("#", "Gene", "Prob.", "Inheritance", "Variant", "Change", "Freq.", "Disease")
_MODES = {"compound_heterozygous": "compound het", "lone_recessive": "lone allele"}
_WIDEST_CELL, _NARROWEST_SCREEN = 26, 118


def best_candidates(result: Result, count: int) -> str:
    """Return the verdict, each of the best genes' best candidate, and the account of alleles."""
    rows: list[tuple[str, ...]] = [_HEADINGS]
    for gene in result.genes.head(count).iter_rows(named=True):
        alleles = result.variants.filter(pl.col("rank") == gene["candidate"]).to_dicts()
        rows += [_row(gene, allele, allele is alleles[0]) for allele in alleles]
    widths = [max(len(row[column]) for row in rows) for column in range(len(_HEADINGS))]
    screen = max(shutil.get_terminal_size().columns, _NARROWEST_SCREEN)
    lines = [_clip("  ".join(map(str.ljust, row, widths)).rstrip(), screen) for row in rows]
    return "\n".join([verdict(result), "", *lines, "", describe_counts(result.summary["counts"])])


def _row(gene: dict[str, Any], allele: dict[str, Any], first: bool) -> tuple[str, ...]:
    doubt = "?" if allele["alternatives"] else ""
    change = allele["hgvs_p"] or plain(allele["consequence"])
    variant = _clip(allele_name(allele), _WIDEST_CELL), _clip(change + doubt, _WIDEST_CELL)
    cells = (*variant, frequency(allele["frequency"]))
    if not first:
        return ("", "", "", "", *cells, "")
    mode = "de novo" if allele["de_novo"] else _MODES.get(gene["inheritance"], gene["inheritance"])
    name = gene["gene"] + ("*" if allele.get("highlighted") else "")
    weighed = f"{EVIDENCE}phenotype" in gene
    disease = gene["disease_name"] or ("no known one fits" if weighed else "")
    return (str(gene["rank"]), name, percent(gene["probability"]), plain(mode), *cells, disease)


def _clip(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."
