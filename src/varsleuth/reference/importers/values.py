"""Importing frequencies and predictor scores, from any file that `dialects` describes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from varsleuth.errors import DataError
from varsleuth.genome import Build
from varsleuth.reference import in_place
from varsleuth.reference.alignment import left_align
from varsleuth.reference.allele_writer import AlleleWriter
from varsleuth.reference.alleles import IN_PLACE, KIND
from varsleuth.reference.fields import columns_of, plain_name
from varsleuth.reference.importers.dialects import DIALECTS, Dialect
from varsleuth.reference.importers.sites import choose_builds
from varsleuth.reference.importers.text_table import archive_members, file_date
from varsleuth.reference.importers.thinning import Thinner
from varsleuth.reference.importers.value_table import ValueTable
from varsleuth.reference.notable import notable_sites, write_notable
from varsleuth.reference.pack import EMBEDDED, Data, Manifest, write_source

_STATED_VERSION = re.compile(r"(?:CADD \S*?|SpliceAI)v(\d+(?:\.\d+)+)")
_NAMED_VERSION = re.compile(r"(?:[._-][vr]|dbNSFP)(\d+(?:\.\d+)+[ac]?)")


def import_values(
    kind: str,
    paths: Sequence[Path],
    pack: Path,
    build: Build | None = None,
    *,
    name: str | None = None,
    fields: Mapping[str, str] | None = None,
) -> None:
    """Install files of one of the `DIALECTS` as one source for each build, called `name` or `kind`.

    `fields` maps `frequency`, `homozygotes` or a predictor to the field that holds it.
    """
    dialect = _with_fields(DIALECTS[kind], fields) if fields else DIALECTS[kind]
    tables = [
        ValueTable(path, dialect, member)
        for path in paths
        for member in archive_members(path, dialect.members)
    ]
    groups: dict[Build, list[ValueTable]] = {}
    for table in tables:
        for chosen in choose_builds(table.text, table.offered, build):
            groups.setdefault(chosen, []).append(table)
    indexed = [
        chosen
        for chosen, group in groups.items()
        if dialect.huge and not fields and all(in_place.is_indexed_on(t, chosen) for t in group)
    ]
    for chosen in indexed or groups:
        layout = IN_PLACE if indexed else KIND
        manifest = Manifest(
            name or kind, layout, _version(groups[chosen][0]), dialect.licence, chosen
        )
        if indexed:
            _link(groups[chosen], pack, manifest, kind, chosen)
        else:
            _copy(groups[chosen], pack, manifest, dialect, chosen)


def _with_fields(dialect: Dialect, fields: Mapping[str, str]) -> Dialect:
    """The named fields replace any others that would feed the same columns."""
    named = {}
    for value, field in fields.items():
        columns = ["frequency"] if value == "frequency" else columns_of(value)
        if not columns:
            raise DataError(
                f"--field takes frequency, homozygotes or a predictor such as revel, not {value!r}."
            )
        named[plain_name(field)] = columns[0]
    kept = {field: c for field, c in dialect.fields.items() if c not in named.values()}
    return replace(
        dialect,
        fields=kept | named,
        accepts=lambda column: dialect.accepts(column) and column not in named.values(),
    )


def _version(table: ValueTable) -> str:
    """Return the version in the header or the file's name, or else the file's date."""
    path = table.text.path
    found = _STATED_VERSION.search("\n".join(table.text.comments)) or _NAMED_VERSION.search(
        path.name
    )
    return found[1] if found else file_date(path)


def _copy(
    tables: Sequence[ValueTable], pack: Path, manifest: Manifest, dialect: Dialect, build: Build
) -> None:
    columns = sorted({column for table in tables for column in table.columns})
    data = Data(EMBEDDED, pack)
    thin = Thinner(data, build) if dialect.thinned else lambda alleles: alleles
    with write_source(pack, manifest) as source:
        writer, notable = AlleleWriter(source, columns), []
        for table in tables:
            for batch in table.batches(build):
                alleles = left_align(thin(batch), data, build)
                writer.add(alleles)
                if dialect.genome_wide:
                    notable.append(notable_sites(alleles))
        writer.finish()
        write_notable(source, notable)


def _link(
    tables: Sequence[ValueTable], pack: Path, manifest: Manifest, kind: str, build: Build
) -> None:
    manifest.details = {
        "dialect": kind,
        "files": [in_place.describe(t.text.path, pack) for t in tables],
    }
    with write_source(pack, manifest) as source:
        if DIALECTS[kind].genome_wide:
            write_notable(source, [notable_sites(a) for t in tables for a in t.batches(build)])
