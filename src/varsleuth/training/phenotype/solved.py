"""Reading solved cases: phenopackets that have a diagnosis, or a table of genes and terms."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from varsleuth.errors import InputError
from varsleuth.inputs.documents import Node, parse_document
from varsleuth.inputs.tables import headed_table
from varsleuth.inputs.terms import TERM_ID
from varsleuth.inputs.text import read_text
from varsleuth.inputs.words import parse_answer
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.genes import Genes
from varsleuth.reference.ontology import Ontology
from varsleuth.reference.pack import Data
from varsleuth.training.phenotype.examples import Solved

_MOST_BYTES = 2**30
_SUFFIXES = (".json", ".yaml", ".yml")
_COLUMNS = {"gene": ("gene_symbol", "symbol"), "hpo": ("hpo_ids", "hpo_terms", "terms")}
_JSON_LINES = re.compile(r"\s*\{.*\}\s*\n\s*\{")
_CAUSAL = ("CAUSATIVE", "CONTRIBUTORY", "")

_Record = tuple[str, list[str]]


def read_solved(path: Path, data: Data) -> tuple[list[Solved], int]:
    """Return the usable cases of a file or folder, and how many it has in all.

    A case needs one causal gene and a term of this HPO release. One from a paper that HPO cites is
    left out, since matching it is a look-up that no new patient gets.
    """
    cited = set(data.view(Diseases).source.table("papers")["paper"])
    files = sorted(p for p in path.rglob("*") if p.suffix.lower() in _SUFFIXES) or [path]
    records = [record for file in files for record in _records(file, cited)]
    names = pl.Series([gene for gene, _ in records], dtype=pl.String)
    cases = [
        Solved(gene_id, terms)
        for gene_id, (_, ids) in zip(data.view(Genes).resolve_all(names), records, strict=True)
        if gene_id and (terms := data.view(Ontology).phenotypes(ids))
    ]
    return cases, len(records)


def _records(path: Path, cited: set[str]) -> Iterable[_Record]:
    text = read_text(path, _MOST_BYTES)
    if _JSON_LINES.match(text):
        return [_from_packet(packet, cited) for packet in _json_lines(path, text)]
    if (document := parse_document(path, text)) is not None:
        listed = document if isinstance(document.value, list) else document["members"]
        return [_from_packet(packet, cited) for packet in listed.items() or [document]]
    table = headed_table(path, text, _COLUMNS, [*_COLUMNS])
    if table is None:
        raise InputError(
            f"{path} holds neither phenopackets nor a table with gene and hpo columns."
        )
    return [(gene, _ids(ids)) for gene, ids in table.select(*_COLUMNS).fill_null("").iter_rows()]


def _json_lines(path: Path, text: str) -> Iterator[Node]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield Node(path, f"line {number}", json.loads(line))
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}, line {number}, is not valid JSON: {error}.") from None


def _from_packet(packet: Node, cited: set[str]) -> _Record:
    papers = {paper["id"].text() for paper in packet["metaData"]["externalReferences"].items()}
    genes = {
        context["valueId"].text() or context["symbol"].text()
        for interpretation in packet["interpretations"].items()
        for finding in interpretation["diagnosis"]["genomicInterpretations"].items()
        if finding["interpretationStatus"].text() in _CAUSAL
        for variant in [finding["variantInterpretation"]["variationDescriptor"]]
        if (context := finding["gene"] or variant["geneContext"])
    }
    present = [
        feature["type"]["id"].text()
        for feature in packet["phenotypicFeatures"].items()
        if not parse_answer(feature["excluded"].text())
    ]
    return genes.pop() if len(genes) == 1 and not papers & cited else "", _ids(" ".join(present))


def _ids(text: str) -> list[str]:
    return [f"{prefix.upper()}:{int(number):07}" for prefix, number in TERM_ID.findall(text)]
