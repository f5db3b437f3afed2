"""Importing transcripts: MANE, or any GFF3 or GTF, with the FASTA of their RNA or the genome.

Imported transcripts are laid over the embedded ones, so a file of a few genes loses no other.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from varsleuth.errors import DataError, InputError
from varsleuth.genome import BUILDS, MT, Build, contig_code
from varsleuth.reference.dna import N, encode, on_strand, translate
from varsleuth.reference.fasta import record_name, stream_fasta
from varsleuth.reference.genes import Genes
from varsleuth.reference.importers.gff import Annotation, read_gff
from varsleuth.reference.importers.text_table import file_date
from varsleuth.reference.isoforms import align, share_blocks
from varsleuth.reference.pack import EMBEDDED, Data, Manifest, write_source
from varsleuth.reference.proteins import Proteins
from varsleuth.reference.ragged import Bytes
from varsleuth.reference.sequence import Genome
from varsleuth.reference.transcript_models import (
    KIND,
    Model,
    by_locus,
    read_models,
    write_models,
)
from varsleuth.reference.transcripts import Transcripts

#: One build's splice sites must be shared this many times as often as the other's to tell it.
_CLEAR_LEAD = 3
#: The most stops before the end of a sound CDS, in all and by its length: they are selenocysteine.
_INNER_STOPS, _CODONS_A_STOP = 10, 30


def import_mane(paths: Sequence[Path], pack: Path, build: Build | None = None) -> None:
    """Install a MANE release. On GRCh37, and without its GFF or GTF, only its RNA is taken."""
    if build == "GRCh37":
        paths = [path for path in paths if _is_fasta(path)] or paths
    release = re.search(r"v(\d+\.\d+)", paths[0].name)
    version = release[1] if release else file_date(paths[0])
    manifest = Manifest("mane", KIND, version, "no restriction on use", build or "GRCh38")
    _install(paths, pack, manifest, Data(EMBEDDED))


def import_transcripts(paths: Sequence[Path], pack: Path, build: Build | None = None) -> None:
    """Install any GFF3 or GTF, with a FASTA of the genome or of its transcripts, or that alone."""
    manifest = Manifest(KIND, KIND, file_date(paths[0]), "as the files' own", build)
    _install(paths, pack, manifest, Data(EMBEDDED, pack))


def _install(paths: Sequence[Path], pack: Path, manifest: Manifest, data: Data) -> None:
    fastas = [path for path in paths if _is_fasta(path)]
    files = {path: read_gff(path, data.view(Genes)) for path in paths if path not in fastas}
    for path, file in files.items():
        manifest.build = _checked_build(path, file, manifest.build, data)
    if manifest.build is None:
        raise DataError(
            f"{paths[0]} does not tell which build its transcripts are on. Give --build."
        )

    beneath = data.find("mane", manifest.build) or Data(EMBEDDED).require(KIND, manifest.build)
    known = read_models(beneath)
    partial = {name for file in files.values() for name in file.partial}
    # The mitochondrial genes never change, and files differ in how they write their stops.
    given = [model for file in files.values() for model in file.models if model.contig != MT]
    given = [model for model in given if model.name not in partial and not model.cds_length % 3]
    models = _merged(given, known)
    genomes = [
        path for path in fastas if contig_code(record_name(next(stream_fasta(path))[0] or ""))
    ]
    sequenced = sum(_add_rna(models, path) for path in fastas if path not in genomes)
    for path in genomes:
        sequenced += _add_spliced(given, Genome(data, manifest.build, path))
    if fastas and not sequenced:
        raise DataError(
            f"{fastas[0]} has the sequence of none of these transcripts. "
            "Give the FASTA file of the same release and build."
        )
    _number_residues(models, known, data.view(Proteins))
    with write_source(pack, manifest) as source:
        write_models(source, models)


def _is_fasta(path: Path) -> bool:
    try:
        return bool(next(stream_fasta(path)))
    except InputError:
        return False


def _checked_build(path: Path, file: Annotation, given: Build | None, data: Data) -> Build | None:
    """Return the build whose exons the file shares, or else the one given or named in the file."""
    if not file.models:
        raise DataError(f"{path} has no transcript of a known human gene on a main contig.")
    edges = [edge for model in file.models if model.contig != MT for edge in chain(*model.exons)]
    owners = [m.gene_id for m in file.models if m.contig != MT for _ in chain(*m.exons)]
    keys = (np.array(owners, np.int64) << 32) + np.array(edges, np.int64)
    shared = {}
    for build in BUILDS:
        models = data.view(Transcripts, build)
        genes = np.repeat(models.gene_id.astype(np.int64), models.exon_count) << 32
        shared[build] = np.isin(keys, [genes + models.exon_start, genes + models.exon_end]).sum()
    other, best = sorted(BUILDS, key=shared.__getitem__)
    found = best if shared[best] > _CLEAR_LEAD * shared[other] + 1 else file.build
    if found and given and found != given:
        raise DataError(f"{path} is on {found}, not {given}. Give the file of {given}, or --build.")
    return found or given


def _merged(given: list[Model], known: list[Model]) -> list[Model]:
    """Order each gene's transcripts: given MANE, known MANE, other given ones, other known ones.

    A given transcript with the coding exons of a known MANE one takes its place.
    """
    manes = [model for model in known if model.mane]
    places = {_coding(model): place for place, model in enumerate(manes) if model.cds_length}
    tagged = [model for model in given if model.mane]
    rest = sorted((model for model in given if not model.mane), key=lambda m: -m.cds_length)
    for model in rest:
        if (place := places.pop(_coding(model), None)) is not None:
            model.mane, manes[place] = True, model
    renewed = {model.gene_id for model in tagged}
    manes = [replace(model, mane=False) if model.gene_id in renewed else model for model in manes]
    coding = [model for model in rest if model.cds_length]
    others = [model for model in known if not model.mane]
    return [*tagged, *manes, *coding, *others, *(model for model in rest if not model.cds_length)]


def _coding(model: Model) -> tuple[object, ...]:
    return (model.gene_id, *model.coding_spans())


def _add_rna(models: list[Model], path: Path) -> int:
    """Give each transcript the record of its name, if that fits it. Returns how many did."""
    wanted: dict[str, list[Model]] = {}
    for model in models:
        for name in {model.name, model.ensembl or model.name}:
            wanted.setdefault(_accession(name), []).append(model)
    records: dict[str, list[bytes]] = {}
    pieces: list[bytes] = []
    for title, bases in stream_fasta(path):
        if title is not None:
            pieces = []
            if _accession(title) in wanted:
                records[_accession(title)] = pieces
        pieces.append(bases)
    rnas = ((name, encode(b"".join(records.pop(name)))) for name in list(records))
    return sum(_adopt(model, rna) for name, rna in rnas for model in wanted[name])


def _accession(title: str) -> str:
    """Return a transcript's id without its version, from a name or a FASTA title."""
    name = record_name(title)
    found = re.search(r"ENST\d+|[NX][MR]_\d+", name)
    return found[0] if found else name


def _add_spliced(models: list[Model], genome: Genome) -> int:
    added = 0
    for model in models:
        coordinates = model.coordinates()
        bases = genome.bases(np.full(model.length, model.contig, np.uint8), np.abs(coordinates))
        added += (bases != N).any() and _adopt(model, on_strand(bases, coordinates))
    return int(added)


def _adopt(model: Model, rna: Bytes) -> bool:
    """Keep an RNA of the transcript's length, less a poly-A tail, if its CDS is an open frame."""
    if len(rna) < model.length or rna[model.length :].any() or model.contig == MT or model.inexact:
        return False
    protein = translate(rna[model.cds_start :][: model.cds_length + 3])
    length = model.cds_length // 3
    if protein[: length - 1].count("*") > min(_INNER_STOPS, length // _CODONS_A_STOP) and length:
        return False
    if length and protein[length - 1] not in "*X":
        model.has_stop = protein[length:] == "*"
        model.cds_length += 3 * model.has_stop
    model.rna = rna[: model.length]
    return True


def _number_residues(models: list[Model], known: list[Model], proteins: Proteins) -> None:
    """Align by sequence, or else by the codons shared with known transcripts."""
    beneath = {(locus[0].gene_id, locus[0].contig): locus for locus in by_locus(known)}
    for locus in by_locus(model for model in models if model.cds_length):
        record = proteins.sequence(locus[0].gene_id) or ""
        for model in locus:
            if model.rna is not None and record:
                protein = translate(model.rna[model.cds_start :][: 3 * model.protein_length])
                model.blocks = align(protein.replace("*", "U"), record) or model.blocks
        if bare := [model for model in locus if not model.blocks]:
            share_blocks(bare, [*locus, *beneath.get((locus[0].gene_id, locus[0].contig), [])])
