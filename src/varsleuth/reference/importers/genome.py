"""Importing the reference genome, at two bits a base."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from varsleuth.errors import DataError
from varsleuth.genome import Build, contig_code
from varsleuth.reference.fasta import record_name, stream_fasta
from varsleuth.reference.growing import growing_array
from varsleuth.reference.importers.text_table import file_date
from varsleuth.reference.pack import Manifest, write_source
from varsleuth.reference.sequence import builds_with_lengths, check_lengths, pack_fasta


def import_genome(paths: Sequence[Path], pack: Path, build: Build | None = None) -> None:
    """Install the main contigs of FASTA files. A whole contig tells the build by its length."""
    build = build or _build_of(paths)
    manifest = Manifest("genome", "genome", file_date(paths[0]), "no restriction on use", build)
    with write_source(pack, manifest) as source:
        with growing_array(source.folder / "bases.npy", "u1") as file:
            packing = pack_fasta(paths, file)
        check_lengths(packing.lengths, build, paths[0])
        for name, values in packing._asdict().items():
            source.array(name, values)


def _build_of(paths: Sequence[Path]) -> Build:
    """Read on only until the first contig that has the length of one build."""
    for path in paths:
        for contig, length in _contig_lengths(path):
            if found := builds_with_lengths([(contig, length)]):
                return found[0]
    raise DataError(
        f"{paths[0]} has no whole contig of GRCh37 or GRCh38 to tell its build by. Give --build."
    )


def _contig_lengths(path: Path) -> Iterator[tuple[int, int]]:
    contig = length = 0
    for title, bases in stream_fasta(path):
        if title is not None:
            yield contig, length
            contig, length = contig_code(record_name(title)), 0
        length += len(bases)
    yield contig, length
