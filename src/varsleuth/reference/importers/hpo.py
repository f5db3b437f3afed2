"""Importing a release of the Human Phenotype Ontology, in today's layout or that of 2020 on."""

import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from varsleuth.errors import DataError
from varsleuth.genome import Build
from varsleuth.reference.importers.disease_index import write_index
from varsleuth.reference.importers.disease_modes import with_modes
from varsleuth.reference.importers.obo import OBO_HEADER, Obo, read_obo
from varsleuth.reference.importers.tabular import fields, recognise
from varsleuth.reference.pack import Manifest, write_source

LICENCE = "HPO licence; Human Phenotype Ontology Consortium"
_FILES = {
    "hp.obo": OBO_HEADER,
    "phenotype.hpoa": r"(?i)^#?database_?id\t",
    "genes_to_disease.txt": r"(?i)(ncbi_gene_id|entrez-gene-id).*disease.id",
}
# The middle of the range that each frequency term stands for.
_FREQUENCIES = {
    "HP:0040280": 1.0,
    "HP:0040281": 0.895,
    "HP:0040282": 0.545,
    "HP:0040283": 0.17,
    "HP:0040284": 0.025,
    "HP:0040285": 0.0,
}


def import_hpo(paths: Sequence[Path], pack: Path, build: Build | None = None) -> None:
    """Install `hpo` from hp.obo, phenotype.hpoa and a file that links genes to diseases.

    The last is genes_to_disease.txt, genes_to_phenotype.txt or phenotype_to_genes.txt.
    """
    ontology, annotated, linked = (
        found[0] for found in recognise(paths, _FILES, [*_FILES]).values()
    )
    obo = read_obo(ontology, "HP")
    rows = _read_annotations(annotated.lines(), obo)
    links = _read_links(linked.lines())
    diseases = _diseases(rows, links)
    links = with_modes(links.join(diseases, on="disease"), rows)
    annotations = _merge(rows.join(diseases, on="disease"))
    if annotations.is_empty() or links.is_empty():
        raise DataError(
            f"{annotated.path} and {linked.path} must each have rows. Download them again."
        )
    with write_source(pack, Manifest("hpo", "hpo", obo.version, LICENCE)) as writer:
        obo.write(writer)
        writer.table("diseases", diseases.drop("disease_index"))
        writer.table("links", links.drop("disease", "disease_name"))
        writer.table("annotations", annotations)
        writer.table("papers", _papers(rows))
        write_index(writer, obo, annotations, diseases.height)


def _read_annotations(lines: pl.Series, obo: Obo) -> pl.DataFrame:
    rows = fields(lines[1:], disease=0, disease_name=1, qualifier=2, id=3, papers=4, frequency=7)
    text = pl.col("frequency")
    affected, cohort, percent = (
        text.str.extract(pattern).cast(pl.Float32)
        for pattern in (r"^(\d+)/\d+$", r"^\d+/(\d+)$", r"^(\d+\.?\d*) ?%$")
    )
    frequency = pl.coalesce(
        pl.when(qualifier="NOT").then(0.0),
        (affected / cohort).fill_nan(None),
        percent / 100,
        text.replace_strict(_FREQUENCIES, default=None),
    )
    return rows.with_columns(
        term=obo.index_of(pl.col("id")),
        frequency=frequency.clip(0, 1).cast(pl.Float32),
        cohort=cohort,
    ).drop_nulls(["disease", "term"])


def _read_links(lines: pl.Series) -> pl.DataFrame:
    header = re.split(r"\t|<tab>", lines[0].lower())
    patterns = {"gene_id": r"gene.id", "symbol": r"gene.symbol", "disease": r"disease.id"}
    places = {
        name: next((place for place, title in enumerate(header) if re.search(pattern, title)), 0)
        for name, pattern in patterns.items()
    }
    return (
        fields(lines[1:], "\t", **places)
        .with_columns(pl.col("gene_id").str.extract(r"(\d+)$").cast(pl.UInt32, strict=False))
        .drop_nulls(["gene_id", "disease"])
        .unique(["gene_id", "disease"])
    )


def _diseases(rows: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """List every disease that is annotated or linked. One with no name goes by its id."""
    named = rows.select("disease", "disease_name")
    return (
        pl.concat([named, links.select("disease", disease_name="disease")])
        .unique("disease", keep="first")
        .sort("disease")
        .with_row_index("disease_index")
    )


def _papers(rows: pl.DataFrame) -> pl.DataFrame:
    cited = rows["papers"].str.extract_all(r"PMID:\d+").explode().drop_nulls()
    return cited.unique().sort().to_frame("paper")


def _merge(rows: pl.DataFrame) -> pl.DataFrame:
    """Pool each disease's reports of a term. A frequency of 0 is absence; null is not stated."""
    frequency, cohort = pl.col("frequency"), pl.col("cohort")
    weight = pl.when(frequency.is_not_null()).then(cohort.fill_null(1))
    pooled = ((frequency * weight).sum() / weight.sum()).fill_nan(None)
    return (
        rows.group_by("disease_index", "term")
        .agg(
            frequency=pl.when((pooled > 0) | frequency.is_not_null().all()).then(pooled),
            cohort=cohort.sum().cast(pl.UInt32),
        )
        .sort("disease_index", "term")
    )
