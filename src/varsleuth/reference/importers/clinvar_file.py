"""Reading ClinVar's VCF, in the wording of 2017 on, or its variant_summary table."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from varsleuth.errors import DataError
from varsleuth.genome import BUILDS, Build
from varsleuth.reference.clinvar import RECORDS, classify, stars
from varsleuth.reference.fields import info_value
from varsleuth.reference.importers.sites import choose_builds, declared_builds, place_alleles
from varsleuth.reference.importers.text_table import TextTable, file_date

_FILE_DATE = re.compile(r"##fileDate=(\S+)")
_DISEASE_ID = r"(?:MONDO|OMIM|Orphanet|MedGen):(?:ORPHA)?[A-Z]*\d+"
_PROTEIN_CHANGES = {
    r"\(p\.\w+fs": "frameshift_variant",
    r"\(p\.[A-Za-z]{3}\d+Ter\)": "nonsense",
    r"\(p\.[A-Za-z]{3}\d+=\)": "synonymous_variant",
    r"\(p\.[A-Z][a-z]{2}\d+[A-Z][a-z]{2}\)": "missense_variant",
}
_VCF_COLUMNS = ("#CHROM", "POS", "ID", "REF", "ALT", "INFO")
#: Each column of variant_summary that is read, by its names from the newest to the oldest.
_SUMMARY_COLUMNS = {
    "chrom": ("Chromosome",),
    "pos": ("PositionVCF", "Start"),
    "ref": ("ReferenceAlleleVCF", "ReferenceAllele"),
    "alt": ("AlternateAlleleVCF", "AlternateAllele"),
    "significance": ("GermlineClassification", "ClinicalSignificance"),
    "review": ("GermlineReviewStatus", "ReviewStatus"),
    "assembly": ("Assembly",),
    "accession": ("ChromosomeAccession",),
    "name": ("Name",),
    "rsids": ("RS# (dbSNP)",),
    "genes": ("GeneSymbol",),
    "gene_ids": ("GeneID",),
    "diseases": ("PhenotypeList",),
    "disease_ids": ("PhenotypeIDS",),
}


def _header(cells: list[str]) -> list[str] | None:
    summary = all(set(names) & set(cells) for names in _SUMMARY_COLUMNS.values())
    return cells if summary or set(_VCF_COLUMNS) <= set(cells) else None


class ClinVarFile:
    """One file. `builds` are those asked for or, failing that, all that it holds."""

    def __init__(self, path: Path, build: Build | None = None) -> None:
        expected = "the header of ClinVar's VCF or of its variant_summary.txt"
        self._text = TextTable(path, _header, expected)
        self._vcf = "INFO" in self._text.columns
        header = "\n".join(self._text.comments)
        if self._vcf and ("ID=CLNSIG," not in header or "ID=CLNALLE," in header):
            raise DataError(
                f"{path} is not a ClinVar VCF of October 2017 or later, with classes in CLNSIG. "
                "Get the current one with `varsleuth data fetch clinvar`."
            )
        offered = declared_builds(self._text.comments) if self._vcf else set(BUILDS)
        self.builds = choose_builds(self._text, offered, build)
        dated = _FILE_DATE.search(header)
        self.version = dated[1] if dated else file_date(path)

    def batches(self, build: Build) -> Iterator[pl.DataFrame]:
        """Yield the small variants on `build` as `RECORDS`."""
        for rows in self._vcf_rows() if self._vcf else self._summary_rows(build):
            ids = pl.col("disease_ids").str.replace_all("Orphanet:(?:ORPHA)?", "Orphanet:")
            records = place_alleles(self._text, rows, build).with_columns(
                significance=pl.col("significance").str.replace_all("_", " ", literal=True),
                clinvar=classify(pl.col("significance")),
                stars=stars(pl.col("review")),
                disease_ids=ids.str.extract_all(_DISEASE_ID).list.eval(
                    pl.element().str.replace("Orphanet", "ORPHA")
                ),
            )
            yield records.select(pl.col(c).cast(kind, strict=False) for c, kind in RECORDS.items())

    def read(self, build: Build) -> pl.DataFrame:
        """Return all of `batches`."""
        return pl.concat([pl.DataFrame(schema=RECORDS), *self.batches(build)])

    def _vcf_rows(self) -> Iterator[pl.DataFrame]:
        genes, conflicts = info_value("GENEINFO").str.split("|"), info_value("CLNSIGCONF")
        for rows in self._text.batches(_VCF_COLUMNS):
            yield rows.rename({"INFO": "info"}).select(
                "line",
                chrom="#CHROM",
                pos="POS",
                ref="REF",
                alt="ALT",
                clinvar_id="ID",
                rsids=info_value("RS").str.extract_all(r"\d+"),
                significance=info_value("CLNSIG"),
                review=info_value("CLNREVSTAT"),
                pathogenic_share=_submissions(conflicts, r"(?i)pathogenic[a-z_,]*")
                / _submissions(conflicts, ""),
                genes=genes.list.eval(pl.element().str.replace(r":\d*$", "")),
                gene_ids=genes.list.eval(pl.element().str.extract(r":(\d+)$")),
                consequences=info_value("MC").str.replace_all(r"SO:\d+\|", "").str.split(","),
                diseases=info_value("CLNDN").str.replace_all("_", " ", literal=True).str.split("|"),
                disease_ids=info_value("CLNDISDB"),
            )

    def _summary_rows(self, build: Build) -> Iterator[pl.DataFrame]:
        present = self._text.columns
        names = {c: next(n for n in ns if n in present) for c, ns in _SUMMARY_COLUMNS.items()}
        ids = ["VariationID"] if "VariationID" in present else []
        consequence = pl.coalesce(
            pl.when(pl.col("name").str.contains(pattern)).then(pl.lit(term))
            for pattern, term in _PROTEIN_CHANGES.items()
        )
        for rows in self._text.batches([*names.values(), *ids]):
            yield (
                rows.select("line", clinvar_id=pl.coalesce(*ids, None), **names)
                .filter(pl.col("assembly") == build, pl.col("accession").str.starts_with("NC_"))
                .with_columns(
                    pl.col("rsids", "gene_ids").replace("-1", None).str.extract_all(r"\d+"),
                    pl.col("genes").replace("-", None).str.split(";"),
                    pl.col("diseases").str.extract_all(r"[^;|]+"),
                    consequences=consequence.str.split(","),
                    pathogenic_share=None,
                )
            )


def _submissions(conflicts: pl.Expr, of_class: str) -> pl.Expr:
    """Sum counts in text such as `Pathogenic(3)|Uncertain_significance(1)`."""
    counts = conflicts.str.extract_all(rf"{of_class}\(\d+\)")
    return counts.list.eval(pl.element().str.extract(r"(\d+)").cast(pl.Int64)).list.sum()
