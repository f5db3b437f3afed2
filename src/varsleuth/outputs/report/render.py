"""From a result to its report."""

import base64
import hashlib
from functools import cache
from pathlib import PurePath
from typing import Any

import polars as pl
from jinja2 import Environment

from varsleuth.outputs.ledger import REASONS
from varsleuth.outputs.report import drawings
from varsleuth.outputs.report.disclosure import nameable
from varsleuth.outputs.report.gaps import gaps
from varsleuth.outputs.report.links import gene_links
from varsleuth.outputs.report.pages import STATIC, template_engine
from varsleuth.outputs.result import Result
from varsleuth.outputs.words import verdict
from varsleuth.phenotype.matches import term_matches
from varsleuth.phenotype.terms import is_mouse
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.genes import Genes
from varsleuth.reference.ontology import Ontology
from varsleuth.reference.pack import Data

#: The tables go down to this gene, and this many candidates are described in full.
LISTED_GENES, DESCRIBED_GENES = 100, 5

_Row = dict[str, Any]


def render_report(result: Result, data: Data) -> str:
    """Return `report.html`, a whole page that loads nothing. `data` is what `result` came from."""
    style, script = ((STATIC / name).read_text("utf-8") for name in ("report.css", "tables.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = _engine().get_template("report.html")
    return page.render(_contents(result, data), style=style, script=script, digest=digest)


def render_findings(result: Result, data: Data) -> str:
    """Return the report's sections alone, for a page that has the files in `STATIC`."""
    return _engine().get_template("findings.html").render(_contents(result, data))


@cache
def _engine() -> Environment:
    return template_engine()


def _contents(result: Result, data: Data) -> dict[str, Any]:
    summary, best = result.summary, result.genes.head(LISTED_GENES)
    genes = _with_condition(nameable(best, result, data), data).to_dicts()
    ranks = pl.col("rank").is_in([gene["candidate"] for gene in genes])
    alleles = result.variants.filter(ranks).to_dicts()
    for gene in genes:
        gene["alleles"] = [allele for allele in alleles if allele["rank"] == gene["candidate"]]
    return {
        "summary": summary,
        **_verdict(result, genes),
        "files": [PurePath(path).name for path in summary["inputs"].get("vcf", ())],
        "terms": term_labels(data, summary["case"]["terms"]),
        "excluded": term_labels(data, summary["case"]["excluded"]),
        "gaps": gaps(result),
        "genes": genes,
        "considered": len(best),
        "described": [_describe(gene, result, data) for gene in genes[:DESCRIBED_GENES]],
        "pedigree": drawings.pedigree(summary["family"]),
        "reasons": REASONS,
    }


def _with_condition(genes: pl.DataFrame, data: Data) -> pl.DataFrame:
    """Add the name of each row's disease, or words for its having none."""
    diseases = data.view(Diseases)
    names = diseases.table.select("disease", named="disease_name")
    none = (
        pl.when(pl.col("gene_id").is_in(diseases.links["gene_id"].implode()))
        .then(pl.lit("None of its known diseases"))
        .otherwise(pl.lit("No known disease"))
    )
    joined = genes.join(names, on="disease", how="left", maintain_order="left")
    return joined.with_columns(condition=pl.coalesce("named", none))


def _verdict(result: Result, genes: list[_Row]) -> dict[str, Any]:
    """Give the verdict, and the best ranks that are passed over, without naming their genes."""
    ranks = {gene["rank"] for gene in genes}
    unnamed = [rank for rank in result.genes["rank"].head(DESCRIBED_GENES) if rank not in ranks]
    answer = (result.summary["verdict"] or {}).get("gene")
    found = any(gene["gene"] == answer for gene in genes)
    text = "Nothing that fits the phenotype is convincing." if answer and not found else None
    return {"verdict": text or verdict(result), "found": found, "unnamed": unnamed}


def term_labels(data: Data, terms: list[str]) -> dict[str, str]:
    """Return the label of each HP or MP id."""

    def label(term: str) -> str:
        return (data.view(Ontology, "mouse") if is_mouse(term) else data.view(Ontology)).label(term)

    return {term: label(term) for term in terms}


def _describe(gene: _Row, result: Result, data: Data) -> _Row:
    """Add to a gene's row all that is shown of its best candidate."""
    alleles = gene["alleles"]
    for allele in alleles:
        calls = result.genotypes.filter(allele_id=allele["allele_id"]).to_dicts()
        allele["calls"] = {call["sample"]: call for call in calls}
    about = data.view(Genes).table.filter(gene_id=gene["gene_id"]).row(0, named=True)
    return gene | {
        "about": about,
        "links": gene_links(about, gene["disease"]),
        "waterfall": drawings.waterfall(alleles[0]),
        "protein": drawings.protein(data, gene["gene_id"], alleles),
        "matches": _matches(gene["disease"], result, data),
    }


def _matches(disease: str | None, result: Result, data: Data) -> list[_Row]:
    if disease is None or disease not in data.view(Diseases):
        return []
    case = result.summary["case"]
    return term_matches(data, case["terms"], case["excluded"], disease).to_dicts()
