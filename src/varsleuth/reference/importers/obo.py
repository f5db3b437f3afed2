"""Reading an ontology from an OBO file, and storing it as `reference.ontology` expects."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from varsleuth.errors import DataError
from varsleuth.reference.importers.tabular import Table
from varsleuth.reference.ontology import PHENOTYPE_ROOTS, name_key, term_index
from varsleuth.reference.pack import SourceWriter
from varsleuth.reference.sparse import Ragged, closure

OBO_HEADER = r"^format-version:"


@dataclass(frozen=True)
class Obo:
    """An ontology's current terms (id, label, phenotype), sorted by id, and what refers to them."""

    version: str
    terms: pl.DataFrame
    above: Ragged
    names: pl.DataFrame
    replacements: pl.DataFrame

    def index_of(self, ids: pl.Expr) -> pl.Expr:
        """Turn current or replaced ids into indices, and unknown ones into nulls."""
        return term_index(ids, self.terms, self.replacements)

    def write(self, writer: SourceWriter) -> None:
        """Add the ontology to a source."""
        writer.table("terms", self.terms)
        writer.table("names", self.names)
        writer.table("replacements", self.replacements)
        self.above.write(writer, "ancestors")


def read_obo(file: Table, prefix: str) -> Obo:
    """Read the terms whose ids start with `prefix`, such as "HP"."""
    lines = file.lines()
    tags = _read_tags(lines).filter(pl.col("id").str.starts_with(f"{prefix}:"))
    obsolete = _values(tags, "is_obsolete").filter(value="true")
    current = tags.join(obsolete, on="id", how="anti")
    terms = _values(current, "name").unique("id").sort("id").rename({"value": "label"})
    roots = terms["id"].is_in(PHENOTYPE_ROOTS).arg_true()
    if roots.is_empty():
        raise DataError(
            f"{file.path} is not the {prefix} ontology: it lacks the root of phenotypes."
        )
    replacements = _replacements(tags, terms)
    ends = term_index(pl.col("id", "value"), terms, replacements)
    edges = _targets(current, "is_a").select(ends).drop_nulls()
    above = closure(edges["id"], edges["value"], terms.height)
    terms = terms.with_columns(phenotype=above.reduce(np.logical_or, above.values == roots[0]))
    dated = re.search(r"data-version:.*?(\d{4}-\d\d-\d\d)", "\n".join(lines.head(20)))
    version = dated[1] if dated else "unknown"
    return Obo(version, terms, above, _names(current), replacements)


def _read_tags(lines: pl.Series) -> pl.DataFrame:
    """Split an OBO file's stanzas into rows of `id`, `tag` and `value`."""
    line = pl.col("line")
    return (
        lines.to_frame("line")
        .select(line.str.strip_chars().str.splitn(": ", 2).struct.rename_fields(["tag", "value"]))
        .unnest("line")
        .with_columns(id=pl.when(tag="id").then("value").forward_fill())
        .drop_nulls()
    )


def _values(tags: pl.DataFrame, tag: str) -> pl.DataFrame:
    return tags.filter(tag=tag).select("id", "value")


def _targets(tags: pl.DataFrame, tag: str) -> pl.DataFrame:
    return _values(tags, tag).with_columns(pl.col("value").str.extract(r"^(\S+)"))


def _names(tags: pl.DataFrame) -> pl.DataFrame:
    synonyms = _values(tags, "synonym").with_columns(pl.col("value").str.extract(r'^"(.*?)" EXACT'))
    labels = _values(tags, "name")
    return (
        pl.concat([labels.with_columns(is_label=True), synonyms.with_columns(is_label=False)])
        .drop_nulls()
        .select(name_key(pl.col("value")).alias("name"), "id", "is_label")
        .unique(["name", "id"], keep="first")
        .sort("name", "id")
    )


def _replacements(tags: pl.DataFrame, terms: pl.DataFrame) -> pl.DataFrame:
    """Map each obsolete or alternative id to a current one, through chains of replacements."""
    steps = pl.concat(
        [
            _targets(tags, "replaced_by").select(old="id", id="value"),
            _targets(tags, "alt_id").select(old="value", id="id"),
        ]
    ).join(terms, left_on="old", right_on="id", how="anti")
    found = steps.join(terms, on="id", how="semi", maintain_order="left").unique(
        "old", keep="first"
    )
    while True:
        onward = steps.join(found, on="old", how="anti").join(found, left_on="id", right_on="old")
        if onward.is_empty():
            return found.sort("old")
        found = pl.concat([found, onward.select("old", id="id_right").unique("old")])
