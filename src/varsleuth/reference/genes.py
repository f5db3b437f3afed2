"""Genes: their ids, symbols and constraint."""

from functools import cached_property

import polars as pl

from varsleuth.reference.pack import Data


class Genes:
    """Every gene with an Entrez id.

    `table` has one row a gene, sorted by `gene_id`: `gene`, `name`, `hgnc_id`, `ensembl_id`,
    `contig`, `coding`, `locus_type`; `uniprot`, `protein_length` and `protein_hash` of the protein
    of record; and gnomAD's `pli`, `p_recessive`, `loeuf`, `lof_oe`, `lof_observed`, `lof_expected`,
    `missense_z`, `missense_oe`, `missense_observed` and `synonymous_z`, null where unknown.
    """

    def __init__(self, data: Data) -> None:
        self._source = data.require("genes")
        self._constraint = data.find("constraint")

    @cached_property
    def table(self) -> pl.DataFrame:
        """All columns. An installed `constraint` source replaces the values that it has."""
        table = self._source.table("genes")
        if self._constraint:
            table = table.update(self._constraint.table("constraint"), on="gene_id")
        return table

    def symbols(self, gene_ids: pl.Series) -> pl.Series:
        """Return the current symbol of each gene, as a column named `gene`."""
        symbols = self._source.table("genes", ["gene_id", "gene"])
        wanted = gene_ids.to_frame("gene_id")
        return wanted.join(symbols, "gene_id", "left", maintain_order="left")["gene"]

    def resolve(self, name: str | int) -> int | None:
        """Return the gene of a symbol (current, former or alias), or an Entrez, HGNC or Ensembl id.

        Letter case does not count. A name that several genes share gives None.
        """
        found: int | None = self.resolve_all(pl.Series([str(name)])).item()
        return found

    def resolve_all(self, names: pl.Series) -> pl.Series:
        """Return `resolve` of each name, as a column named `gene_id`."""
        keys = names.cast(pl.String).str.strip_chars().str.to_uppercase()
        keys = keys.str.replace(r"^(?:NCBIGENE:|GENEID:|ENTREZ:)|^(ENSG\d+)\.\d+$", "${1}")
        known = self._names.filter(pl.col("name").is_in(keys.implode()))
        known = known.unique("name", keep="first")
        return keys.to_frame("name").join(known, "name", "left", maintain_order="left")["gene_id"]

    @cached_property
    def _names(self) -> pl.DataFrame:
        columns = ("gene", "gene_id", "hgnc_id", "ensembl_id")
        table = self._source.table("genes", list(columns))
        names = [
            table.select("gene_id", name=pl.col(column).cast(pl.String).str.to_uppercase())
            for column in columns
        ]
        return pl.concat([*names, self._source.table("aliases")]).drop_nulls()
