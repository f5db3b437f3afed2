"""The list of a cohort's cases: a table, or a folder of phenopackets."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

from varsleuth.cohort.folder import RECORD
from varsleuth.errors import InputError
from varsleuth.files import StrPath
from varsleuth.inputs.case import terms_or_file
from varsleuth.inputs.documents import Node, parse_document
from varsleuth.inputs.limits import MAX_DOCUMENT_BYTES
from varsleuth.inputs.tables import headed_table
from varsleuth.inputs.text import quoted, read_text, refuse

_COLUMNS = {
    "id": ("case id", "patient id", "proband id", "sample id", "patient", "name"),
    "vcf": ("vcfs", "vcf path", "vcf file"),
    "hpo": ("hpos", "hpo ids", "hpo id", "hpo terms", "terms", "phenotype", "phenotypes"),
    "excluded": ("exclude hpo", "excluded hpo", "excluded hpo ids", "excluded terms"),
    "case": ("case file", "phenopacket"),
    "disease": (),
    "sex": ("gender",),
    "sample": ("sample name", "vcf sample", "sample id", "proband"),
    "ped": ("pedigree", "ped file"),
    "family": ("family id",),
}
_EMPTY = re.compile(r"(?i)n/?a|#n/a|nan|none|null|[-.]")
_DOCUMENTS = (".json", ".yaml", ".yml")
_VCFS = (".vcf.gz", ".vcf", ".bcf")


@dataclass(frozen=True)
class Entry:
    """What the manifest says of a case. `problem` is why its phenopacket could not be read."""

    id: str
    vcfs: tuple[Path, ...] = ()
    hpo: tuple[StrPath, ...] = ()
    excluded: tuple[StrPath, ...] = ()
    case: Path | None = None
    disease: str | None = None
    sex: str | None = None
    sample: str | None = None
    ped: Path | None = None
    family: str | None = None
    problem: str | None = None


def read_manifest(path: Path, vcf: Path | None = None) -> tuple[list[Entry], list[str]]:
    """Return the cases, with absolute paths, and notes. `vcf` serves those that name none."""
    entries, notes = _read_folder(path) if path.is_dir() else _read_table(path, vcf is None)
    if not entries:
        raise InputError(f"{path} holds no case. Give a table, or a folder of phenopackets.")
    usual = (_absolute(vcf),) if vcf else ()
    return [replace(entry, vcfs=entry.vcfs or usual) for entry in entries], notes


def _read_table(path: Path, needs_vcf: bool) -> tuple[list[Entry], list[str]]:
    text, required = read_text(path), ["id", "vcf"] if needs_vcf else ["id"]
    table = headed_table(path, text, _COLUMNS, required)
    if table is None:
        raise InputError(f"{path} needs a header row with the columns {', '.join(required)}, hpo.")
    rows = table.to_dicts()
    problems = []
    first_lines: dict[str, int] = {}
    for row in rows:
        if row["id"] is None:
            problems.append(f"{path}, line {row['line']}, has no id. Give every case one.")
        elif (first := first_lines.setdefault(row["id"], row["line"])) != row["line"]:
            problems.append(
                f"{path}, lines {first} and {row['line']}, both have the id {quoted(row['id'])}. "
                "Give each case one row and an id of its own."
            )
    refuse(problems)
    return [_entry(row, path.parent) for row in rows], _skipped(path, text)


def _skipped(path: Path, text: str) -> list[str]:
    """Name the comments that look like rows, since a case's id may start with #."""
    commented = re.compile(r'(?i)[ "]*#.*(HP[:_]\d|\.[bv]cf)')
    lines = [str(n) for n, line in enumerate(text.split("\n"), 1) if commented.match(line)]
    return [f"{path}: lines that start with # were skipped ({', '.join(lines)})."] if lines else []


def _entry(row: dict[str, str | None], folder: Path) -> Entry:
    cells = {name: cell for name in _COLUMNS if (cell := row[name]) and not _EMPTY.fullmatch(cell)}
    case, ped = (_found(cells[name], folder) if name in cells else None for name in ("case", "ped"))
    return Entry(
        id=str(row["id"]),
        vcfs=_vcfs(cells.get("vcf", ""), folder),
        hpo=_terms(cells.get("hpo"), folder),
        excluded=_terms(cells.get("excluded"), folder),
        case=case,
        disease=cells.get("disease"),
        sex=cells.get("sex"),
        sample=cells.get("sample"),
        ped=ped,
        family=cells.get("family"),
    )


def _vcfs(cell: str, folder: Path) -> tuple[Path, ...]:
    names = re.split(r"(?i)(?<=\.[bv]cf|\.bgz|.\.gz)\s*[;,]\s*", cell)
    return tuple(_found(name, folder) for name in names if name)


def _terms(cell: str | None, folder: Path) -> tuple[StrPath, ...]:
    if cell is None:
        return ()
    path = terms_or_file(str(_found(cell, folder)))
    return (path if isinstance(path, Path) else cell,)


def _found(name: str, folder: Path) -> Path:
    """Look beside the manifest, then in the working folder."""
    places = [os.path.join(home, os.path.expanduser(name)) for home in (folder, ".")]  # noqa: PTH111, PTH118
    return _absolute(next(filter(os.path.exists, places), places[0]))


def _absolute(path: StrPath) -> Path:
    return Path(path).absolute()


def _read_folder(folder: Path) -> tuple[list[Entry], list[str]]:
    """A case has its phenopacket's id, or its file's name where that id is missing or shared."""
    files = [
        path
        for path in sorted(_absolute(folder).iterdir())
        if path.suffix.lower() in _DOCUMENTS and not path.name.startswith((".", RECORD))
    ]
    entries = list(map(_phenopacket, files))
    for spare in ([path.stem for path in files], [path.name for path in files]):
        uses = Counter(entry.id for entry in entries)
        entries = [
            entry if entry.id and uses[entry.id] == 1 else replace(entry, id=name)
            for entry, name in zip(entries, spare, strict=True)
        ]
    return entries, []


def _phenopacket(path: Path) -> Entry:
    try:
        document = parse_document(path, read_text(path, MAX_DOCUMENT_BYTES))
        if document is None or not isinstance(document.value, dict):
            raise InputError(f"{path} is not a phenopacket.")
        patient = document["proband"] or document
        files = [*_vcf_records(document), *_vcf_records(document["proband"])]
        named = (_found(_local(file["uri"]), path.parent) for file in files)
        beside = (path.with_suffix(suffix) for suffix in _VCFS)
        vcfs = tuple(dict.fromkeys(named)) or tuple(filter(Path.exists, beside))[:1]
        sample = next(_samples(files, patient["subject"]["id"].text()), None)
        return Entry(document["id"].text(), vcfs, case=path, sample=sample)
    except InputError as error:
        return Entry("", problem=str(error))


def _vcf_records(document: Node) -> Iterator[Node]:
    for file in (document["files"] or document["htsFiles"]).items():
        kind = (file["fileAttributes"]["fileFormat"] or file["htsFormat"]).text().lower()
        if kind in ("vcf", "gvcf", "bcf") or file["uri"].text().lower().endswith(_VCFS):
            yield file


def _local(uri: Node) -> str:
    if found := re.fullmatch(r"(?i)file:(?://(?:localhost)?)?(.*)", uri.text()):
        return unquote(found[1])
    if "://" in uri.text():
        raise uri.error("is not a local file. Download it, and give its path")
    return uri.text()


def _samples(files: list[Node], subject: str) -> Iterator[str]:
    for file in files:
        names = (file["individualToFileIdentifiers"] or file["individualToSampleIdentifiers"]).value
        if isinstance(names, dict) and subject in names:
            yield str(names[subject])
