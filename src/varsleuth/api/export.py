"""A result in the formats that other tools read."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from varsleuth.errors import InputError
from varsleuth.files import StrPath, staged_folder
from varsleuth.inputs.text import quoted
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.outputs.result import Result
from varsleuth.reference.pack import Data, open_data

FORMATS = ("exomiser", "vcf", "phenopacket")
_TABLES = ("exomiser/variants.tsv", "exomiser/genes.tsv")
_PHENOPACKET = "varsleuth.phenopacket.json"
_PATTERNS = (*_TABLES, _PHENOPACKET, "varsleuth.vcf.gz", "varsleuth.[0-9].vcf.gz")
#: What ties a ranked allele to its record.
_IDENTITY = ("key", "end", "ref", "alt")


def parse_formats(names: str | Sequence[str]) -> tuple[str, ...]:
    """Return the formats that the user named, one a value or several with commas."""
    text = names if isinstance(names, str) else ",".join(names)
    words = re.findall(r"[^\s,;]+", text.lower())
    if unknown := [word for word in words if word not in (*FORMATS, "all")]:
        raise InputError(
            f"Unknown format {quoted(unknown[0])}. Choose from: {', '.join(FORMATS)}, all."
        )
    return tuple(name for name in FORMATS if name in words or "all" in words)


def export(
    result: Result, folder: StrPath, formats: str | Sequence[str], data: Data | None = None
) -> None:
    """Add the named formats to a result's folder, and remove those of any earlier result there."""
    folder, formats = Path(folder), parse_formats(formats)
    inputs = {Path(path).resolve() for path in result.summary["inputs"].get("vcf", ())}
    with staged_folder(folder) as stage:
        if "exomiser" in formats:
            _write_tables(result, stage, data or open_data())
        if "vcf" in formats:
            _write_vcfs(result, stage)
        if "phenopacket" in formats:
            _write_phenopacket(result, stage, data or open_data())
        for stale in [path for pattern in _PATTERNS for path in folder.glob(pattern)]:
            if stale.resolve() not in inputs:
                stale.unlink()


def _write_tables(result: Result, folder: Path, data: Data) -> None:
    from varsleuth.outputs.exomiser import exomiser_tables
    from varsleuth.outputs.tsv import write_tsv

    for name, table in zip(_TABLES, exomiser_tables(result, data), strict=True):
        (folder / name).parent.mkdir(exist_ok=True)
        write_tsv(table, folder / name)


def _write_phenopacket(result: Result, folder: Path, data: Data) -> None:
    from varsleuth.outputs.phenopacket import phenopacket

    text = json.dumps(phenopacket(result, data), indent=1)
    (folder / _PHENOPACKET).write_text(text + "\n", encoding="utf-8")


def _write_vcfs(result: Result, folder: Path) -> None:
    """Copy each file that holds the patient, without the columns of other families."""
    from varsleuth.outputs.annotated_vcf import write_annotated_vcf

    summary = result.summary
    family = [member["id"] for member in summary["family"] if member["sequenced"]]
    own = [v for v in map(Vcf, summary["inputs"]["vcf"]) if summary["sample"] in v.header.samples]
    for number, vcf in enumerate(own, 1):
        name = "varsleuth.vcf.gz" if number == 1 else f"varsleuth.{number}.vcf.gz"
        write_annotated_vcf(vcf, _at_records(result.variants, vcf), folder / name, family)


def _at_records(variants: pl.DataFrame, vcf: Vcf) -> pl.DataFrame:
    best = variants.unique([*_IDENTITY, "gene_id"], keep="first", maintain_order=True)
    places = (*_IDENTITY, "line", "alt_index", "alt_count")
    return pl.concat(
        best.join(part.alleles.select(places), on=_IDENTITY, maintain_order="left")
        for part in vcf.batches()
    )
