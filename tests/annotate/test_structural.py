import polars as pl
import pytest

from tests.builders import record, write_vcf
from varsleuth.annotate.structural import annotate_structural, with_direction
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.pathogenicity.structural import predict_structural
from varsleuth.reference import transcript_models, validity
from varsleuth.reference.pack import Manifest, open_data, write_source
from varsleuth.reference.transcript_models import Model, oriented, write_models

SCN1A, OR4F5, PMP22 = 6323, 79501, 5376
#: Five exons. Coding starts halfway through the second, and the third holds whole codons.
EXONS = [(1001, 1100), (2001, 2100), (3001, 3099), (4001, 4100), (5001, 5200)]
MIRROR = 10_000


def model(gene_id, contig, strand):
    spans = EXONS if strand > 0 else [(MIRROR - end, MIRROR - start) for start, end in EXONS]
    made = Model(f"T{gene_id}", None, gene_id, contig, strand, oriented(spans, strand))
    made.cds_start, made.cds_length, made.mane = 150, 300, True
    return made


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pack")
    manifest = Manifest("transcripts", transcript_models.KIND, "1", "", "GRCh38")
    with write_source(folder, manifest) as source:
        write_models(source, [model(SCN1A, 1, 1), model(OR4F5, 2, -1), model(PMP22, 3, 1)])
    with write_source(folder, Manifest("dosage", "dosage", "1", "")) as source:
        source.table("dosage", pl.DataFrame([(PMP22, 3, 3)], validity.DOSAGE, orient="row"))
    return open_data(folder)


def read(tmp_path, *records):
    return Vcf(write_vcf(tmp_path / "sv.vcf", records)).read(["patient"])


def span(kind, first, last, chrom="1", call="0/1", **more):
    return record(chrom, first - 1, "N", f"<{kind}>", call, info=f"END={last}", **more)


def hits(tmp_path, pack, *records):
    found = annotate_structural(read(tmp_path, *records).alleles, pack, "GRCh38")
    return predict_structural(found, pack)


@pytest.mark.parametrize(
    ("kind", "first", "last", "hit", "exons"),
    [
        ("DEL", 500, 6000, "whole_loss", (1, 5)),
        ("DEL", 3500, 4500, "exon_loss", (4, 4)),
        ("DEL", 2500, 3500, "in_frame_exon_loss", (3, 3)),
        ("DEL", 2500, 4500, "exon_loss", (3, 4)),
        ("DEL", 3010, 3070, "frameshift", (3, 3)),
        ("DEL", 3010, 3069, "in_frame_loss", (3, 3)),
        ("DEL", 3100, 3500, "donor_loss", (3, None)),
        ("DEL", 3200, 3999, "acceptor_loss", (4, None)),
        ("DEL", 3102, 3998, "intronic", None),
        ("DEL", 500, 1500, "promoter_loss", (1, 1)),
        ("DEL", 5150, 6000, "untranslated", (5, 5)),
        ("DUP", 500, 6000, "whole_gain", (1, 5)),
        ("DUP", 3500, 4500, "inner_gain", (4, 4)),
        ("DUP", 3500, 6000, "end_gain", (4, 5)),
        ("INV", 3500, 6000, "inverted", (4, 5)),
        ("INV", 3200, 3800, "intronic", None),
    ],
)
def test_hits_are_the_same_on_either_strand(tmp_path, pack, kind, first, last, hit, exons):
    mirrored = span(kind, MIRROR - last, MIRROR - first, chrom="2")
    found = hits(tmp_path, pack, span(kind, first, last), mirrored)
    assert found.select("gene_id", "hit").rows() == [(SCN1A, hit), (OR4F5, hit)]
    assert exons is None or found.select("exon", "last_exon").rows() == [exons] * 2


def test_what_changes_no_gene_has_no_row(tmp_path, pack):
    records = span("INV", 500, 6000), span("DEL", 7000, 8000), span("STR9", 3010, 3030)
    found = hits(tmp_path, pack, *records, record("1", 3010, "A", "G", "0/1"))
    assert found.is_empty() and found.schema == hits(tmp_path, pack, span("DEL", 2, 6000)).schema


def test_insertions_and_both_ends_of_a_breakend(tmp_path, pack):
    found = hits(
        tmp_path,
        pack,
        record("1", 3050, "N", "<INS>", "0/1"),
        record("1", 3500, "N", "<INS>", "0/1"),
        record("1", 3600, "N", "N[3:2500[", "0/1"),
        record("1", 4200, "N", "N[1:4800[", "0/1"),
    )
    assert found.select("gene_id", "hit").rows() == [
        (SCN1A, "coding_insertion"),
        (SCN1A, "intronic"),
        (PMP22, "broken"),
        (SCN1A, "broken"),
        (SCN1A, "intronic"),
    ]


@pytest.mark.parametrize("kind", ["DEL", "DUP"])
def test_curated_dosage_outweighs_constraint_which_outweighs_none(tmp_path, pack, kind):
    found = hits(tmp_path, pack, *(span(kind, 500, 9500, chrom) for chrom in "123"))
    assert found.sort("effect")["gene_id"].to_list() == [OR4F5, SCN1A, PMP22]


def test_a_copy_number_gives_a_cnv_its_direction(tmp_path):
    numbers = ["1", "3", "."]
    calls = read(
        tmp_path,
        *(
            span("CNV", 500, 6000, c, f"0/1:{n}", format="GT:CN")
            for c, n in zip("123", numbers, strict=True)
        ),
    )
    directed = with_direction(calls.alleles, calls.genotypes, "patient")
    assert directed["kind"].to_list() == ["DEL", "DUP", "CNV"]


@pytest.mark.parametrize(
    ("name", "sample", "build"),
    [
        ("manta_ceph_trio.vcf.gz", "NA12878", "GRCh38"),
        ("delly_NA12878.vcf.gz", "NA12878", "GRCh38"),
        ("dragen_sv_HG002.vcf", "NA24385_03", "GRCh38"),
        ("dragen_cnv_NA12878.vcf", "NA-12878WGSWGS", "GRCh37"),
    ],
)
def test_real_callers(shared, data, name, sample, build):
    alleles = Vcf(shared / "vcf-dialects" / name).read([sample]).alleles
    found = predict_structural(annotate_structural(alleles, data, build), data)
    assert len(found) and found["effect"].is_finite().all()
    assert not found.select("allele_id", "gene_id").is_duplicated().any()
