"""Ranking genes and diseases from the phenotype alone."""

from pathlib import Path

import polars as pl

from varsleuth.files import StrPath
from varsleuth.inputs.case import Case, Terms, read_case
from varsleuth.phenotype.model import score_phenotype
from varsleuth.phenotype.weights import Weights
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import Data, open_data


def rank_genes(
    hpo: Terms = (),
    excluded: Terms = (),
    *,
    case: StrPath | None = None,
    disease: str | None = None,
    weights: StrPath | None = None,
    data: Data | None = None,
) -> pl.DataFrame:
    """Rank every gene that codes for a protein or has a known disease, best first.

    The columns are rank, gene, gene_id, score (log-odds), and the disease and disease_name that
    fit best. A gene with no known disease has neither. `weights` is a file that
    `varsleuth train phenotype` wrote.
    """
    data = data or open_data()
    patient = read_case(data, hpo=hpo, excluded=excluded, case=case, disease=disease)
    return rank_genes_for(patient, data, weights)


def rank_genes_for(patient: Case, data: Data, weights: StrPath | None = None) -> pl.DataFrame:
    """Return `rank_genes` of a case that is already read."""
    fitted = Weights.read(Path(weights)) if weights else None
    scores = score_phenotype(data, patient.terms, patient.excluded, fitted).genes
    return (
        scores.join(data.view(_symbols), on="gene_id")
        .join(data.view(Diseases).table, on="disease", how="left")
        .sort("score", "gene", descending=[True, False])
        .with_row_index("rank", offset=1)
        .select("rank", "gene", "gene_id", "score", "disease", "disease_name")
    )


def _symbols(data: Data) -> pl.DataFrame:
    """Name each gene by its current symbol, else by HPO's, else by its id."""
    symbol = pl.when(pl.col("symbol") != "-").then("symbol")
    linked = data.view(Diseases).links.select("gene_id", gene=pl.coalesce(symbol, "gene_id"))
    current = data.view(Genes).table.select("gene_id", "gene")
    return pl.concat([current, linked]).unique("gene_id", keep="first")
