"""Importing ClinVar: classes keyed by allele, and the records as tables."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from varsleuth.genome import Build
from varsleuth.reference.alignment import left_align
from varsleuth.reference.allele_writer import AlleleWriter
from varsleuth.reference.alleles import KIND
from varsleuth.reference.clinvar import ALTERING, CLASSES, PATHOGENIC
from varsleuth.reference.importers.clinvar_file import ClinVarFile
from varsleuth.reference.notable import notable_sites, write_notable
from varsleuth.reference.pack import EMBEDDED, Data, Manifest, SourceWriter, write_source

LICENCE = "Public domain; NCBI ClinVar"
_COLUMNS = ("clinvar", "clinvar_stars", "clinvar_id", "clinvar_pathogenic_share")
#: ClinVar's consequences that alter a protein, with their Sequence Ontology names.
_ALTERING = {"nonsense": "stop_gained", "initiator_codon_variant": "start_lost"} | {
    term: term for term in (*ALTERING, "inframe_indel")
}


def import_clinvar(paths: Sequence[Path], pack: Path, build: Build | None = None) -> None:
    """Install `clinvar` from its VCF or variant_summary, for each build that the files hold."""
    files = [ClinVarFile(path, build) for path in paths]
    data = Data(EMBEDDED, pack)
    for chosen in sorted({chosen for file in files for chosen in file.builds}):
        own = [file for file in files if chosen in file.builds]
        batches = (batch for file in own for batch in file.batches(chosen))
        manifest = Manifest("clinvar", KIND, max(file.version for file in own), LICENCE, chosen)
        with write_source(pack, manifest) as source:
            write_records(source, (left_align(batch, data, chosen) for batch in batches))


def write_records(source: SourceWriter, batches: Iterable[pl.DataFrame]) -> None:
    """Fill a source from `RECORDS`. Of an allele's several records, the best reviewed counts."""
    writer = AlleleWriter(source, _COLUMNS, best_by="standing")
    notable, changes = [], []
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
        changes.append(_protein_changes(records))
    writer.finish()
    write_notable(source, notable)
    source.manifest.details["parts"] = len(changes)
    table = pl.concat(changes).sort("contig", "pos")
    source.table("changes", table)
    harmful = pl.col("clinvar").is_in(PATHOGENIC)
    source.table("pathogenic_missense", table.filter(harmful, stated="missense_variant"))


def _protein_changes(records: pl.DataFrame) -> pl.DataFrame:
    """Return the reviewed pathogenic and benign alleles that alter a protein, and how."""
    terms = pl.col("consequences")
    stated = pl.coalesce(
        pl.when(terms.list.contains(term)).then(pl.lit(name)) for term, name in _ALTERING.items()
    )
    settled = ~pl.col("clinvar").is_in(["uncertain", "conflicting"]) & (pl.col("stars") > 0)
    kept = records.with_columns(stated=stated).filter(settled, pl.col("stated").is_not_null())
    return kept.select("contig", "pos", "ref", "alt", "stated", "clinvar", "stars")
