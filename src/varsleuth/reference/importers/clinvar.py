"""Importing ClinVar: classes keyed by allele, and the records as tables."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from varsleuth.genome import Build
from varsleuth.reference.allele_writer import AlleleWriter
from varsleuth.reference.alleles import KIND
from varsleuth.reference.clinvar import CLASSES, PATHOGENIC
from varsleuth.reference.importers.clinvar_file import ClinVarFile
from varsleuth.reference.importers.normal import Normaliser
from varsleuth.reference.notable import notable_sites, write_notable
from varsleuth.reference.pack import Manifest, SourceWriter, write_source

LICENCE = "Public domain; NCBI ClinVar"
_COLUMNS = ("clinvar", "clinvar_stars", "clinvar_id", "clinvar_pathogenic_share")


def import_clinvar(paths: Sequence[Path], pack: Path, build: Build | None = None) -> None:
    """Install `clinvar` from its VCF or variant_summary, for each build that the files hold."""
    files = [ClinVarFile(path, build) for path in paths]
    for chosen in sorted({chosen for file in files for chosen in file.builds}):
        own = [file for file in files if chosen in file.builds]
        batches = (batch for file in own for batch in file.batches(chosen))
        manifest = Manifest("clinvar", KIND, max(file.version for file in own), LICENCE, chosen)
        with write_source(pack, manifest) as source:
            write_records(source, map(Normaliser(pack, chosen), batches))


def write_records(source: SourceWriter, batches: Iterable[pl.DataFrame]) -> None:
    """Fill a source from `RECORDS`. Of an allele's several records, the best reviewed counts."""
    writer = AlleleWriter(source, _COLUMNS, best_by="standing")
    notable, missense = [], []
    for part, records in enumerate(batches):
        source.table(f"records-{part}", records)
        place = pl.col("clinvar").replace_strict(
            CLASSES, range(len(CLASSES)), return_dtype=pl.Int32
        )
        values = records.with_columns(
            clinvar=place,
            clinvar_stars="stars",
            clinvar_pathogenic_share=pl.col("pathogenic_share").round(2),
            standing=(pl.col("stars") * len(CLASSES) + place).fill_null(-1),
        )
        writer.add(values)
        notable.append(notable_sites(values))
        missense.append(_pathogenic_missense(records))
    writer.finish()
    write_notable(source, notable)
    source.table("pathogenic_missense", pl.concat(missense).sort("contig", "pos"))
    source.manifest.details["parts"] = len(missense)


def _pathogenic_missense(records: pl.DataFrame) -> pl.DataFrame:
    return records.filter(
        pl.col("clinvar").is_in(PATHOGENIC),
        pl.col("stars") > 0,
        pl.col("consequences").list.contains("missense_variant"),
    ).select("contig", "pos", "ref", "alt")
