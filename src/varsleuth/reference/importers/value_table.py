"""Reading a VCF or table of frequencies or scores as alleles and evidence columns."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import polars as pl

from varsleuth.errors import DataError
from varsleuth.genome import BUILDS, Build
from varsleuth.reference.alleles import BASES
from varsleuth.reference.fields import (
    CALL_LETTERS,
    info_value,
    merged,
    own_share,
    plain_name,
    read_value,
    spliceai_scores,
)
from varsleuth.reference.importers.dialects import COUNT, FILTER, TOTAL, Dialect
from varsleuth.reference.importers.numbers import read_numbers
from varsleuth.reference.importers.sites import (
    SITE,
    declared_builds,
    named_builds,
    place_alleles,
)
from varsleuth.reference.importers.text_table import TextTable

#: A frequency that rests on fewer alleles than this is marked as `few_alleles`.
FEW_ALLELES = 5

_NAMES = {
    "chrom": ("chrom", "chr", "chromosome", "contig"),
    "pos": ("pos", "position", "pos1based", "start"),
    "ref": ("ref", "reference", "refallele", "referenceallele"),
    "alt": ("alt", "alternate", "altallele", "alternateallele", "alternative"),
}
#: The columns of files that give both builds. dbNSFP's plain ones are then GRCh38.
_BUILD_NAMES: dict[Build, dict[str, tuple[str, ...]]] = {
    "GRCh37": {"chrom": ("hg19chr",), "pos": ("hg19pos", "hg19pos1based", "grch37pos", "pos37")},
    "GRCh38": {"chrom": ("hg38chr",), "pos": ("hg38pos", "hg38pos1based", "grch38pos", "pos38")},
}
_POSITIONS = {*_NAMES["pos"], *(n for names in _BUILD_NAMES.values() for n in names["pos"])}
_INFO_KEY = re.compile(r"##INFO=<ID=([^,>]+)")
_PASSING = ("PASS", ".", "")


class ValueTable:
    """One file. `offered` has the builds that it says it is on, and `columns` what it yields."""

    def __init__(self, path: Path, dialect: Dialect, member: str | None = None) -> None:
        self._dialect = dialect
        expected = "columns for the chromosome, position, REF and ALT"
        if dialect.layout:
            expected = f"no header, and the columns {', '.join(dialect.layout)}"
        self.text = TextTable(path, self._find_columns, expected, member)
        self._names = {plain_name(name): name for name in reversed(self.text.columns)}
        self._vcf = {"chrom", "qual", "info"} <= self._names.keys()
        self._keys = [key[1] for key in map(_INFO_KEY.match, self.text.comments) if key]
        self._fields = self._find_fields()
        stored = {"artefact" if c == FILTER else c for c in self._fields} - {COUNT, TOTAL}
        if COUNT in self._fields:
            stored |= {"few_alleles", *(["frequency"] if TOTAL in self._fields else [])}
        self.columns = sorted(stored)
        if stored <= {"artefact", "few_alleles", "homozygotes"}:
            raise DataError(
                f"{path} has no field known to hold this source's values. Name one, as in "
                "`--field frequency=LAB_AF` or `--field revel=SCORE`. For a VCF of genotypes, "
                "first run `bcftools +fill-tags`."
            )
        self.offered = self._offered_builds()

    def _find_columns(self, cells: list[str]) -> Sequence[str] | None:
        if layout := self._dialect.layout:
            return layout if len(cells) == len(layout) and cells[1].isdigit() else None
        names = set(map(plain_name, cells))
        roles = (_NAMES["chrom"], _POSITIONS, _NAMES["ref"], _NAMES["alt"])
        return cells if all(names.intersection(role) for role in roles) else None

    def _find_fields(self) -> dict[str, list[str]]:
        fields: dict[str, list[str]] = {}
        for name in ["FILTER", *self._keys] if self._vcf else self.text.columns:
            for column in self._dialect.columns_of(name):
                fields.setdefault(column, []).append(name)
        return fields

    def _offered_builds(self) -> set[Build]:
        own = {b for b in BUILDS if self._names.keys() & _BUILD_NAMES[b]["pos"]}
        if own:
            return set(BUILDS) if self._names.keys() & _NAMES["pos"] else own
        if self._dialect.builds:
            return set(self._dialect.builds)
        if column := self._column(("genome", "build", "assembly")):
            with closing(self.text.batches([column])) as batches:
                first = next(batches, None)
            stated = named_builds([] if first is None else first[column].drop_nulls().unique())
        else:
            stated = declared_builds(self.text.comments)
        if len(stated) > 1:
            raise DataError(f"{self.text.path} mixes GRCh37 and GRCh38. Give one build a file.")
        return stated

    def _column(self, names: Sequence[str]) -> str | None:
        return next((self._names[name] for name in names if name in self._names), None)

    def site_columns(self, build: Build) -> dict[str, str]:
        """Return the file's name for `chrom`, `pos`, and `ref` and `alt` where it has them."""
        own = _BUILD_NAMES[build]
        found = {role: self._column((*own.get(role, ()), *n)) for role, n in _NAMES.items()}
        return {role: name for role, name in found.items() if name}

    def batches(self, build: Build) -> Iterator[pl.DataFrame]:
        """Yield trimmed alleles with `columns`."""
        for rows in self.text.batches(self._read_columns(build)):
            yield self._convert(rows, build)

    def parse(self, lines: bytes, build: Build) -> pl.DataFrame:
        """Return what `batches` would, of some lines of the file."""
        return self._convert(self.text.parse(lines, self._read_columns(build)), build)

    def _read_columns(self, build: Build) -> list[str]:
        fields = [name for names in self._fields.values() for name in names]
        values = [self._names["filter"], self._names["info"]] if self._vcf else fields
        return list(dict.fromkeys([*self.site_columns(build).values(), *values]))

    def _convert(self, rows: pl.DataFrame, build: Build) -> pl.DataFrame:
        site = self.site_columns(build)
        if self._vcf:
            rows = self._split_records(rows, site["alt"])
        values = {
            column: self._values(rows, column, names, site)
            for column, names in self._fields.items()
        }
        rows = rows.select("line", **{role: pl.col(name) for role, name in site.items()}, **values)
        if "alt" not in rows:
            rows = rows.join(pl.DataFrame({"ref": "N", "alt": list(BASES)}), how="cross")
        # A file that names its build came from a program, and a stray row must not stop it.
        alleles = place_alleles(self.text, self._derive(rows), build, strict=not self.offered)
        return alleles.select(*SITE, *self.columns)

    def _split_records(self, rows: pl.DataFrame, alt: str) -> pl.DataFrame:
        """Return a row for each ALT, with a column for each INFO key that is read."""
        keys = {name for names in self._fields.values() for name in names} - {"FILTER"}
        info = pl.col(self._names["info"])
        rows = rows.with_columns(
            pl.col(self._names["filter"]).alias("FILTER"),
            *(info_value(key, info).alias(key) for key in keys),
        ).drop(self._names["info"])
        if not rows[alt].str.contains(",", literal=True).any():
            return rows
        alts = pl.col(alt).str.split(",")
        count = alts.list.len()
        rows = rows.with_columns(alts, alt_count=count, alt_index=pl.int_ranges(1, count + 1))
        shared = (own_share(pl.col(key)).alias(key) for key in keys - {"SpliceAI"})
        return rows.explode(alt, "alt_index").with_columns(shared)

    def _values(
        self, rows: pl.DataFrame, column: str, names: list[str], site: dict[str, str]
    ) -> pl.Expr:
        if column == FILTER:
            return ~pl.col(names[0]).fill_null("").str.strip_chars().str.to_uppercase().is_in(
                _PASSING
            )
        if column in CALL_LETTERS:
            return merged(column, [read_value(column, pl.col(name)) for name in names])
        if self._vcf and names == ["SpliceAI"] and rows["SpliceAI"].str.contains(r"\|").any():
            return pl.lit(spliceai_scores(rows["SpliceAI"], rows[site["alt"]]))
        return merged(
            column,
            [pl.lit(read_numbers(self.text, rows, column, name, self._vcf)) for name in names],
        )

    def _derive(self, rows: pl.DataFrame) -> pl.DataFrame:
        if FILTER in rows:
            rows = rows.rename({FILTER: "artefact"})
        if COUNT in rows:
            rows = rows.with_columns(few_alleles=pl.col(COUNT) < FEW_ALLELES)
        if COUNT in rows and TOTAL in rows and "frequency" not in rows:
            share = pl.when(pl.col(TOTAL) > 0).then(pl.col(COUNT) / pl.col(TOTAL))
            rows = rows.with_columns(frequency=share)
        return rows
