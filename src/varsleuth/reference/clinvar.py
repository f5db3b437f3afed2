"""ClinVar: its classes and review stars, and the installed records."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import polars as pl

from varsleuth.genome import Build
from varsleuth.reference.pack import Data

#: A stored class is its place here. A record of two classes, such as P/LP, has the weaker.
CLASSES = ("benign", "likely_benign", "uncertain", "conflicting", "likely_pathogenic", "pathogenic")
PATHOGENIC = CLASSES[-2:]
#: The consequences that alter a protein.
ALTERING = (
    "missense_variant",
    "stop_gained",
    "stop_lost",
    "start_lost",
    "frameshift_variant",
    "inframe_insertion",
    "inframe_deletion",
    "splice_acceptor_variant",
    "splice_donor_variant",
)

#: One row a record. `clinvar` is null where no class is given, as for a drug response.
#: `pathogenic_share` is the share of a conflicting record's submissions that say pathogenic.
RECORDS: dict[str, pl.DataType] = {
    "contig": pl.UInt8(),
    "pos": pl.Int32(),
    "ref": pl.String(),
    "alt": pl.String(),
    "clinvar_id": pl.UInt32(),
    "rsids": pl.List(pl.UInt64),
    "clinvar": pl.String(),
    "significance": pl.String(),
    "stars": pl.UInt8(),
    "pathogenic_share": pl.Float32(),
    "genes": pl.List(pl.String),
    "gene_ids": pl.List(pl.UInt32),
    "consequences": pl.List(pl.String),
    "diseases": pl.List(pl.String),
    "disease_ids": pl.List(pl.String),
}


def _wording(text: pl.Expr) -> pl.Expr:
    return text.str.to_lowercase().str.replace_all("_", " ", literal=True)


def classify(significance: pl.Expr) -> pl.Expr:
    """Return the one of `CLASSES` that ClinVar's wording, old or new, stands for."""
    text = _wording(significance)
    harmful, harmless = text.str.contains(r"\bpathogenic\b"), text.str.contains(r"\bbenign\b")
    uncertain = text.str.contains(r"uncertain significance|\bvus\b")
    mixed = pl.sum_horizontal(harmful, harmless, uncertain) > 1
    return (
        pl.when(text.str.starts_with("conflicting") | mixed).then(pl.lit("conflicting"))
        .when(text.str.contains("likely pathogenic")).then(pl.lit("likely_pathogenic"))
        .when(harmful).then(pl.lit("pathogenic"))
        .when(text.str.contains("likely benign")).then(pl.lit("likely_benign"))
        .when(harmless).then(pl.lit("benign"))
        .when(uncertain).then(pl.lit("uncertain"))
    )  # fmt: skip


def stars(review: pl.Expr) -> pl.Expr:
    """Return the stars of a review status, from 0 to 4."""
    text = _wording(review)
    return (
        pl.when(text.str.contains("practice guideline")).then(4)
        .when(text.str.contains("expert panel")).then(3)
        .when(text.str.contains("multiple submitters, no conflicts")).then(2)
        .when(text.str.starts_with("criteria provided")).then(1)
        .otherwise(0)
    )  # fmt: skip


class ClinVar:
    """The installed source `clinvar`, as tables of `RECORDS`."""

    def __init__(self, data: Data, build: Build) -> None:
        self._source = data.require("clinvar", build)
        self.version = self._source.manifest.version

    def batches(self, columns: Sequence[str] = tuple(RECORDS)) -> Iterator[pl.DataFrame]:
        """Yield the records, some tens of thousands at a time."""
        for part in range(self._source.manifest.details["parts"]):
            yield self._source.table(f"records-{part}", list(columns))

    def table(self, columns: Sequence[str] = tuple(RECORDS), *where: pl.Expr) -> pl.DataFrame:
        """Return the records that meet every condition on `columns`."""
        return pl.concat(batch.filter(True, *where) for batch in self.batches(columns))

    def by_rsid(self, rsids: Sequence[int]) -> pl.DataFrame:
        """Return `rsid`, `contig`, `pos`, `ref` and `alt` of the alleles that have `rsids`."""
        return self._named.filter(pl.col("rsid").is_in(pl.Series(rsids, dtype=pl.UInt64).implode()))

    @cached_property
    def _named(self) -> pl.DataFrame:
        batches = self.batches(["rsids", "contig", "pos", "ref", "alt"])
        return pl.concat(batch.explode("rsids") for batch in batches).rename({"rsids": "rsid"})
