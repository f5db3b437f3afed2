import gzip
import random

import numpy as np
import pysam
import pytest
from hypothesis import given
from hypothesis import strategies as st

from varsleuth.errors import DataError, InputError
from varsleuth.reference import fasta
from varsleuth.reference.dna import BASE_LETTERS
from varsleuth.reference.importers.genome import import_genome
from varsleuth.reference.isoforms import align
from varsleuth.reference.pack import EMBEDDED, Data
from varsleuth.reference.ragged import overlaps
from varsleuth.reference.sequence import Genome

RANDOM = random.Random(1)
ONE = "NNN" + "".join(RANDOM.choices("ACGTacgt", k=20_001)) + "NNRN"
TWO = "".join(RANDOM.choices("ACGTN", k=123))


def text(prefix="", width=60, newline="\n"):
    records = ((f"{prefix}2 second", TWO), ("GL000192.1", "ACGT"), (f"{prefix}1", ONE))
    lines = (
        line
        for name, bases in records
        for line in (f">{name}", *(bases[i : i + width] for i in range(0, len(bases), width)))
    )
    return newline.join(lines).encode()


def read(genome, contig, length):
    pos = np.arange(length + 2)
    return BASE_LETTERS[genome.bases(np.full(len(pos), contig, np.uint8), pos)].tobytes().decode()


def assert_reads_back(genome):
    for contig, bases in ((1, ONE), (2, TWO), (3, "NN")):
        assert read(genome, contig, len(bases)) == f"N{bases.upper().replace('R', 'N')}N"
    assert read(genome, 25, 8) == "NGATCACAGG"


SPELLINGS = {
    "plain": text(),
    "chr": text("chr") + b"\n\n",
    "one line": text(width=10**6),
    "windows": b"\xef\xbb\xbf" + text(newline="\r\n"),
    "crlf": text(newline="\r\n") + b"\r\n",
    "ragged": text().replace(
        ONE[100:110].encode(), ONE[100:105].encode() + b"\n" + ONE[105:110].encode()
    ),
    "gzip": gzip.compress(text()),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_fasta_reads_alike_however_it_is_saved(data, tmp_path, monkeypatch, spelling):
    monkeypatch.setattr(fasta, "_CHUNK_BYTES", 101)
    path = tmp_path / "genome.fa"
    path.write_bytes(SPELLINGS[spelling])
    assert_reads_back(Genome(data, "GRCh38", path))
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", ["genome.fa", "genome.fa.gz"])
def test_an_indexed_fasta(data, tmp_path, name):
    (tmp_path / "genome.fa").write_bytes(text() + b"\n")
    pysam.tabix_compress(str(tmp_path / "genome.fa"), str(tmp_path / "genome.fa.gz"))
    pysam.faidx(str(tmp_path / name))
    assert_reads_back(Genome(data, "GRCh38", tmp_path / name))


def test_an_imported_genome_reads_back(tmp_path):
    (tmp_path / "genome.fa").write_bytes(text())
    with pytest.raises(DataError, match="Give --build"):
        import_genome([tmp_path / "genome.fa"], tmp_path)
    import_genome([tmp_path / "genome.fa"], tmp_path, "GRCh37")
    assert_reads_back(Genome(Data(EMBEDDED, tmp_path), "GRCh37"))


def test_a_genome_tells_its_build(tmp_path, shared):
    path = shared / "genome/GRCh37.chr20.windows.fa.gz"
    with pytest.raises(InputError, match=r"is GRCh37, but .* GRCh38"):
        import_genome([path], tmp_path, "GRCh38")
    import_genome([path], tmp_path)
    assert [file.name for file in tmp_path.glob("*.tar")] == ["genome.GRCh37.tar"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"##fileformat=VCF", "not a FASTA"),
        (b">NM_1\nACGT", "no contig"),
        (b"", "no FASTA file"),
        (gzip.compress(text())[:-20], "Cannot read"),
    ],
)
def test_a_file_that_is_no_genome_is_refused(data, tmp_path, content, message):
    (tmp_path / "a.fa").write_bytes(content)
    with pytest.raises(InputError, match=message):
        Genome(data, "GRCh38", tmp_path / "a.fa")


spans = st.lists(st.tuples(st.integers(0, 50), st.integers(0, 9)), max_size=12)


@given(spans, spans)
def test_overlaps_are_all_found_once(some, regions):
    a, b = (np.array(rows, int).reshape(-1, 2).cumsum(axis=1) for rows in (some, sorted(regions)))
    expected = [
        (i, j) for i, x in enumerate(a) for j, y in enumerate(b) if x[0] <= y[1] and y[0] <= x[1]
    ]
    assert sorted(zip(*overlaps(*a.T, *b.T), strict=True)) == expected


@given(st.integers(20, 100), st.integers(0, 40), st.integers(0, 30))
def test_isoforms_align_around_a_changed_exon(start, skipped, added):
    record = "".join(random.Random(2).choices("ACDEFGHIKLMNPQRSTVY", k=200))
    protein = record[:start] + "W" * added + record[start + skipped :]
    residues = {c + i: r + i for c, r, length in align(protein, record) for i in range(length)}
    assert (residues[0], residues[len(protein) - 1]) == (1, len(record))
    assert len(residues) >= len(record) - skipped
    assert all(protein[c] in (record[r - 1], "W") for c, r in residues.items())
