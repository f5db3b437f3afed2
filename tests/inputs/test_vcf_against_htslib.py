"""Real callers' files and the specification's own, read here and by htslib."""

import gzip
import re
import tarfile
from collections import Counter

import pysam
import pytest

from varsleuth.errors import InputError
from varsleuth.genome import contig_code
from varsleuth.inputs.vcf.reader import Vcf

NOT_ALLELES = {"<NON_REF>", "<*>", "<X>", "X", "."}
SET_ASIDE = re.compile(r"\*|^[RYSWKMBDHV]$")
WITHOUT_GENOTYPES = "bcftools_mpileup_1000g.vcf.gz"


def by_htslib(path):
    """Return the number of ALT alleles, and each sample's call of those that it carries."""
    count, calls = 0, Counter()
    with pysam.VariantFile(path) as records:
        for record in records:
            genotypes = [(name, call.allele_indices) for name, call in record.samples.items()]
            for index, alt in enumerate(record.alts or (), 1):
                count += alt not in NOT_ALLELES
                if (
                    alt not in NOT_ALLELES
                    and not SET_ASIDE.search(alt)
                    and contig_code(record.chrom)
                ):
                    ref = "N" if record.ref == "." else record.ref
                    calls.update(
                        (record.chrom, record.pos, ref, alt, name, gt.count(index), len(gt))
                        for name, gt in genotypes
                        if index in gt
                    )
    return count, calls


def by_us(path):
    vcf, count, calls = Vcf(path), 0, Counter()
    for batch in vcf.batches(vcf.header.samples):
        rows = batch.genotypes.join(batch.alleles, on="allele_id")
        rows = rows.filter(rows["copies"] > 0, rows["genotype"].str.contains("[1-9]"))
        columns = "chrom", "vcf_pos", "vcf_ref", "vcf_alt", "sample", "copies", "ploidy"
        calls.update(rows.select(columns).rows())
        count += batch.counts["alleles"]
    return count, calls


def uncompressed(path, folder):
    """htslib's Python binding cannot read plain gzip."""
    if path.suffix != ".gz":
        return path
    (folder / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
    return folder / path.stem


def test_every_callers_file_has_htslibs_alleles_and_genotypes(shared, tmp_path):
    folder = shared / "vcf-dialects"
    paths = [path for end in (".vcf", "vcf.gz", ".bcf") for path in folder.glob(f"*{end}")]
    assert len(paths) > 25
    for path in paths:
        assert by_us(path) == by_htslib(uncompressed(path, tmp_path)), path.name
    with pytest.raises(InputError, match="genotypes are missing"):
        Vcf(folder / WITHOUT_GENOTYPES).read(["HG00100"])


def test_the_conformance_set(shared, tmp_path):
    """Each valid file is read. An invalid one is refused, or read as htslib reads it."""
    with tarfile.open(shared / "vcf-dialects" / "hts-specs-vcf-conformance.tar.gz") as archive:
        files = {m.name: archive.extractfile(m).read() for m in archive if m.name.endswith(".vcf")}
    path, seen, compared = tmp_path / "a.vcf", set(), 0
    for name, content in sorted(files.items(), key=lambda item: "/failed/" in item[0]):
        path.write_bytes(content)
        try:
            header = Vcf(path).header
            declared = [*header.contig_lengths, *header.info, *header.formats]
            assert all(text.encode() in content for text in declared)
            if (body := content.partition(b"\n#CHROM")[2]) in seen:
                continue
            seen.add(body)
            ours = by_us(path)
        except InputError:
            assert "/failed/" in name
            continue
        try:
            theirs = by_htslib(path)
        except (OSError, ValueError):
            continue
        assert ours == theirs, name
        compared += 1
    assert compared > 100
