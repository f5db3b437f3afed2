"""The source `proteins`: each gene's protein of record, with its domains."""

import gzip
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from embedded import upstream
from embedded.genes import symbol_ids
from embedded.packages import IDEOGRAM
from varsleuth.reference.pack import Manifest, write_source

_EXON = "1"
_TOPOLOGY = {"_H": "Helical", "_C": "Cytoplasmic", "_E": "Extracellular"}
_MEMBRANE = ("Helical", "Discontinuously helical", "Beta stranded")
_DOMAINS = {
    "gene_id": pl.UInt32,
    "start": pl.Int32,
    "end": pl.Int32,
    "id": pl.String,
    "name": pl.String,
    "kind": pl.String,
}


def build(pack: Path, cache: Path) -> None:
    """Write the source into `pack`."""
    proteins = upstream.proteins_of_record(cache)
    lengths = proteins["sequence"].str.len_bytes().cast(pl.Int32)
    features = _features(cache, dict(zip(proteins["gene_id"], lengths, strict=True)))
    domains = pl.DataFrame(list(features), _DOMAINS, orient="row").unique()
    version, licence = (
        "UniProt 2025-04-21, Ensembl 110",
        "CC BY 4.0 (UniProt); CC0 (InterPro, Pfam)",
    )
    with write_source(pack, Manifest("proteins", "proteins", version, licence)) as source:
        source.array("gene_ids", proteins["gene_id"].to_numpy())
        source.array("lengths", lengths.to_numpy())
        source.array("residues", np.frombuffer("".join(proteins["sequence"]).encode(), np.uint8))
        source.table("domains", domains.sort(domains.columns))


def _lines(cache: Path, name: str) -> list[str]:
    member = f"dist/data/cache/{name}/homo-sapiens-{name}.tsv.gz"
    return gzip.decompress(IDEOGRAM.read(cache, member)).decode().splitlines()


def _rows(lines: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Yield each transcript's name and fields. A bare number replaces the end of the last name."""
    stem = ""
    for name, *fields in (line.split("\t") for line in lines if not line.startswith("#")):
        stem = stem if name.isdigit() else name
        yield (stem[: -len(name)] + name if name.isdigit() else name), fields


def _protein_lengths(cache: Path) -> dict[str, int]:
    lengths = {}
    for name, fields in _rows(_lines(cache, "gene-structures")):
        bases = Counter()
        for part, _, length in (field.split(";") for field in fields[3:]):
            bases[part == _EXON] += int(length) + 1
        lengths[name] = (bases[True] - bases[False]) // 3 - 1
    return lengths


def _features(cache: Path, lengths: dict[int, int]) -> Iterator[tuple]:
    """Yield the features of each gene's first transcript that has its protein's length."""
    lines, genes, coded = _lines(cache, "proteins"), symbol_ids(cache), _protein_lengths(cache)
    keys = lines[1].removeprefix("## domain keys: ").split("; ")
    names = dict(key.split(" = ", 1) for key in keys if " = " in key)
    for transcript, fields in _rows(lines):
        gene = genes.get(transcript.rpartition("-")[0].upper())
        if gene not in lengths or coded.get(transcript) != lengths[gene]:
            continue
        length = lengths.pop(gene)
        for key, start, size in (field.rsplit(";", 2) for field in fields):
            if (end := int(start) + int(size)) <= length:
                yield gene, int(start), end, *_describe(key, names)


def _describe(key: str, names: dict[str, str]) -> tuple[str | None, str | None, str]:
    if key == "S":
        return None, "Signal peptide", "signal"
    if key.startswith("_"):
        name = _TOPOLOGY.get(key, key[1:]).partition(" --- ")[0]
        return None, name, "membrane" if name in _MEMBRANE else "topology"
    return f"IPR{int(key):06}" if key.isdigit() else key, names.get(key), "domain"
