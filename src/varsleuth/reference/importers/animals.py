"""Importing the phenotypes of mouse and zebrafish models, under their human orthologs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from varsleuth.errors import DataError
from varsleuth.genome import Build
from varsleuth.reference.importers.obo import OBO_HEADER, Obo, read_obo
from varsleuth.reference.importers.tabular import Table, fields, recognise
from varsleuth.reference.importers.text_table import file_date
from varsleuth.reference.pack import Manifest, SourceWriter, write_source
from varsleuth.reference.sparse import Ragged, closure

_MOUSE_FILES = {
    "mp.obo": OBO_HEADER,
    "HMD_HumanPhenotype.rpt": r"^[^\t]+\t\d+\t[^\t]+\t ?MGI:\d+",
    "MGI_GenePheno.rpt": r"^([^\t]*\t){4}MP:\d+\t[^\t]*\tMGI:",
    "MGI_PhenoGenoMP.rpt": r"^([^\t]*\t){3}MP:\d+\t[^\t]*\tMGI:",
    "IMPC's genotype-phenotype assertions": r"marker_accession_id.*mp_term_id",
    "a table of mgi_id, zygosity and mp_id": r"mgi_id\tzygosity\tmp_id",
    "a GMT file of MP terms": r"^[^\t]*MP:\d+\)?\t\t",
}
_FISH_FILES = {
    "phenoGeneCleanData_fish.txt": r"^\d+\t[^\t]*\tZDB-([^\t]*\t){7}PATO:",
    "id_map_zfin.tsv": r"^ZP:\d+\t",
    "human_orthos.txt": r"^ZDB-([^\t]*\t){6}\d+\t",
}
# The fields of a zebrafish phenotype that make up its key in the ZP id map.
_ENTITY_QUALITY_FIELDS = (3, 5, 7, 9, 12, 14, 16)
_ANY_QUALITY = "PATO:0000001"


def import_mouse(paths: Sequence[Path], pack: Path, build: Build | None = None) -> None:
    """Install `mouse` from mp.obo, HMD_HumanPhenotype.rpt and any reports of MGI and IMPC.

    A model is a genotype of one gene; those that alter several genes are left out.
    """
    ontology, orthology, genotypes, all_genotypes, impc, impc_tables, sets = recognise(
        paths, _MOUSE_FILES, [*_MOUSE_FILES][:2]
    ).values()
    obo = read_obo(ontology[0], "MP")
    orthologs = fields(orthology[0].lines(), symbol=0, gene_id=1, marker=3)
    rows = [
        *(_mgi_rows(file, background=3, id=4, marker=6) for file in genotypes),
        *(_mgi_rows(file, background=2, id=3, marker=5) for file in all_genotypes),
        *(_impc_rows(file.columns(","), "marker_accession_id", "mp_term_id") for file in impc),
        *(_impc_rows(file.columns(), "mgi_id", "mp_id") for file in impc_tables),
        *(_gene_set_rows(file, orthologs) for file in sets),
    ]
    if not rows:
        raise DataError("This source also needs phenotypes, such as MGI_GenePheno.rpt.")
    manifest = Manifest("mouse", "animal", obo.version, "CC BY 4.0; MGI and IMPC")
    with write_source(pack, manifest) as writer:
        _write_models(writer, obo, pl.concat(rows), orthologs)


def _mgi_rows(file: Table, **places: int) -> pl.DataFrame:
    rows = fields(file.lines(), "\t", genotype=0, **places)
    return rows.select("marker", "id", model=pl.concat_str("genotype", "background", separator=" "))


def _impc_rows(table: pl.DataFrame, marker: str, term: str) -> pl.DataFrame:
    model = pl.format("IMPC {} {}", marker, pl.col("zygosity").fill_null("knockout"))
    terms = pl.col(term).str.extract_all(r"MP:\d+")
    return table.select(marker=marker, id=terms, model=model).explode("id")


def _gene_set_rows(file: Table, orthologs: pl.DataFrame) -> pl.DataFrame:
    lines = file.lines()
    sets = pl.DataFrame({"id": lines.str.extract(r"(MP:\d+)"), "symbol": lines.str.split("\t")})
    symbols = orthologs.with_columns(pl.col("symbol").str.to_uppercase())
    rows = sets.explode("symbol").join(symbols, on="symbol")
    return rows.select("marker", "id", model=pl.format("{} mutants", "symbol"))


def import_zebrafish(paths: Sequence[Path], pack: Path, build: Build | None = None) -> None:
    """Install `zebrafish` from ZFIN's phenotypes and orthologs, and ZP's id map.

    A model is a fish. Each term is filed under the plain abnormality of the part that it affects.
    """
    phenotypes, id_map, orthology = (
        found[0].lines() for found in recognise(paths, _FISH_FILES, [*_FISH_FILES]).values()
    )
    keys = fields(id_map, id=0, key=1).drop_nulls()
    parts = fields(phenotypes, "\t", **{str(place): place for place in _ENTITY_QUALITY_FIELDS})
    key = parts.select(pl.concat_str(pl.all().fill_null("0"), separator="-")).to_series()
    rows = fields(phenotypes, marker=2, model=18).with_columns(key=key).join(keys, on="key")
    orthologs = fields(orthology, marker=0, gene_id=6)
    manifest = Manifest("zebrafish", "animal", file_date(paths[0]), "CC BY 4.0; ZFIN")
    with write_source(pack, manifest) as writer:
        _write_models(writer, _fish_ontology(keys), rows, orthologs)


def _fish_ontology(keys: pl.DataFrame) -> Obo:
    terms = keys.unique("id", keep="first").sort("id").with_row_index()
    part = pl.col("key").str.split("-").list.get
    edges = pl.concat(
        terms.with_columns(key=pl.format(f"0-0-{{}}-{_ANY_QUALITY}-0-0-0", part(place)))
        for place in (0, 2)
    ).join(terms, on="key")
    return Obo(
        version="",
        terms=terms.select("id", label="key", phenotype=True),
        above=closure(edges["index"], edges["index_right"], terms.height),
        names=terms.select(name="key", id="id", is_label=True).clear(),
        replacements=terms.select(old="id", id="id").clear(),
    )


def _write_models(
    writer: SourceWriter, obo: Obo, rows: pl.DataFrame, orthologs: pl.DataFrame
) -> None:
    human = orthologs.select("marker", pl.col("gene_id").cast(pl.UInt32, strict=False)).unique()
    rows = (
        rows.join(human, on="marker")
        .select("gene_id", pl.col("model").fill_null(""), term=obo.index_of(pl.col("id")))
        .drop_nulls()
    )
    if rows.is_empty():
        raise DataError("None of these phenotypes has a known term and a human ortholog.")
    models = rows.select("gene_id", "model").unique().sort("gene_id", "model")
    rows = rows.join(models.with_row_index(), on=["gene_id", "model"])
    obo.write(writer)
    writer.table("models", models)
    Ragged.from_pairs(rows["index"], rows["term"], models.height).write(writer, "described")
    gene = rows["gene_id"].rank("dense") - 1
    by_gene = Ragged.from_pairs(gene, rows["term"], gene.n_unique()).through(obo.above)
    by_gene.transposed(len(obo.above)).write(writer, "carriers")
    writer.array("term_counts", by_gene.lengths.astype(np.int32))
