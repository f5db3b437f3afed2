"""Importing the published mappings between human, mouse and zebrafish phenotypes."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from varsleuth.errors import DataError
from varsleuth.genome import Build
from varsleuth.reference.importers.tabular import Table, fields, recognise
from varsleuth.reference.importers.text_table import file_date
from varsleuth.reference.pack import Manifest, write_source

LICENCE = "CC BY 4.0 (MGI) and CC0 (uPheno, IMPC, Pistoia Alliance)"
_FILES = {
    "an SSSOM table": r"^[^#]*(subject_id.*object_id|object_id.*subject_id)",
    "uPheno's best matches": r"^HP:\d+\t[^\t]*\t[MZ]P:\d+\t[^\t]*\t[\d.]+\t[\d.]+",
}
# What the object of each predicate is to its subject.
_RELATIONS = {
    "skos:exactMatch": "equal",
    "skos:closeMatch": "equal",
    "owl:equivalentClass": "equal",
    "semapv:crossSpeciesExactMatch": "equal",
    "skos:broadMatch": "broader",
    "skos:narrowMatch": "narrower",
}
_CLOSE_OVERLAP = 0.8
_INVERSE = {"broader": "narrower", "narrower": "broader"}


def import_mappings(paths: Sequence[Path], pack: Path, build: Build | None = None) -> None:
    """Install `mappings` from SSSOM tables and uPheno's best matches.

    It has a row for each `human` and `animal` term, with what the animal term is to the human one
    (`relation`: equal, broader, narrower or related) and a `confidence` up to 1.
    """
    tables, matches = recognise(paths, _FILES).values()
    pairs = (
        pl.concat([*map(_read_sssom, tables), *map(_read_best_matches, matches)])
        .filter(pl.col("human").str.starts_with("HP:"), pl.col("animal").str.contains("^[MZ]P:"))
        .group_by("human", "animal", "relation")
        .agg(pl.max("confidence"))
        .sort(pl.all())
    )
    if pairs.is_empty():
        raise DataError("These files map no HP term to an MP or ZP term.")
    manifest = Manifest("mappings", "mappings", file_date(paths[0]), LICENCE)
    with write_source(pack, manifest) as writer:
        writer.table("pairs", pairs)


def _read_sssom(file: Table) -> pl.DataFrame:
    table = file.columns()
    rows = table.select(
        human="subject_id",
        animal="object_id",
        relation=pl.col("predicate_id").replace_strict(_RELATIONS, default="related"),
        confidence=pl.coalesce(pl.col("^confidence$").cast(pl.Float32, strict=False), 1.0),
    ).cast({"confidence": pl.Float32})
    turned = rows.with_columns(pl.col("relation").replace(_INVERSE), human="animal", animal="human")
    members = rows.filter(pl.col("human").str.starts_with("UPHENO:"), relation="equal")
    through_class = members.join(members, on="human").select(
        human="animal", animal="animal_right", relation="relation", confidence="confidence"
    )
    return pl.concat([rows, turned, through_class])


def _read_best_matches(file: Table) -> pl.DataFrame:
    rows = fields(file.lines(), human=0, animal=2, overlap=4, subclass=5)
    overlap, subclass = (pl.col(n).cast(pl.Float32, strict=False) for n in ("overlap", "subclass"))
    relation = (
        pl.when(subclass == 1, overlap < 1)
        .then(pl.lit("broader"))
        .when(overlap >= _CLOSE_OVERLAP)
        .then(pl.lit("equal"))
        .otherwise(pl.lit("related"))
    )
    confidence = pl.when(subclass == 1).then(subclass).otherwise(overlap)
    return rows.select("human", "animal", relation=relation, confidence=confidence)
