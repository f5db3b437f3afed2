import pytest

from tests.builders import write_vcf
from varsleuth.inputs.vcf.reader import Vcf


@pytest.fixture
def read(tmp_path):
    """Write records to a VCF and read all of its samples."""

    def read(*records, samples=("patient",), screen=None, **header):
        path = write_vcf(tmp_path / "calls.vcf", records, samples, **header)
        return Vcf(path).read(samples, screen)

    return read


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes to a file, and return its path."""

    def saved(content, name="input.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return saved


@pytest.fixture
def small_chunks(monkeypatch):
    """Make a file of a few kilobytes cross chunks and batches, as a genome does."""
    monkeypatch.setattr("varsleuth.inputs.vcf.stream.CHUNK_BYTES", 1500)
    monkeypatch.setattr("varsleuth.inputs.vcf.scans.BATCH_RECORDS", 150)
