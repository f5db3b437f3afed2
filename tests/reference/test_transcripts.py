import gzip
from itertools import chain

import numpy as np
import polars as pl
import pytest

from tests.toy_genome import BUILD, UTR, make_toy
from varsleuth.annotate.consequence import annotate
from varsleuth.errors import DataError
from varsleuth.genome import BUILDS, CONTIG_LENGTHS, MT
from varsleuth.proteins import sequence_hash
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.dna import BASE_LETTERS
from varsleuth.reference.genes import Genes
from varsleuth.reference.importers.constraint import import_constraint
from varsleuth.reference.importers.gff import read_gff
from varsleuth.reference.importers.transcripts import import_mane, import_transcripts
from varsleuth.reference.pack import EMBEDDED, Data
from varsleuth.reference.proteins import Proteins
from varsleuth.reference.transcript_models import oriented
from varsleuth.reference.transcripts import Transcripts

#: The named disease genes that docs/consequences.md lists as having no model.
UNMODELLED = {"ATXN8", "FRA16E", "IGH", "IPW", "TRU-TCA1-1"}


@pytest.mark.parametrize(
    "name", ["KMT2A", " mll ", 4297, "NCBIGene:4297", "HGNC:7132", "ENSG00000118058.5"]
)
def test_a_gene_is_known_by_any_of_its_names(data, name):
    assert data.view(Genes).resolve(name) == 4297


def test_genes_have_constraint_and_proteins(data):
    genes, proteins = data.view(Genes), data.view(Proteins)
    assert genes.resolve("no such gene") is None
    row = genes.table.filter(gene="DMD").row(0, named=True)
    assert row["pli"] > 0.9
    assert sequence_hash(proteins.sequence(row["gene_id"])) == row["protein_hash"]
    assert proteins.letters([2263, 2263, 0], np.array([565, 9999, 1])).tobytes() == b"EXX"
    assert proteins.domains.filter(gene_id=2263, kind="membrane")["start"].to_list() == [378]


@pytest.mark.parametrize("build", BUILDS)
def test_no_disease_gene_is_lost(data, build):
    table = data.view(Transcripts, build).table
    linked = data.view(Genes).table.join(data.view(Diseases).links, "gene_id", "semi")
    absent = {"KCNJ18", "NOTCH2NLC"} if build == "GRCh37" else set()
    assert set(linked.join(table, "gene_id", "anti")["gene"]) == UNMODELLED | absent
    assert linked.filter("coding").join(table.filter("first", cds_length=0), "gene_id").is_empty()
    assert len(table.filter(contig=MT)) == 37


@pytest.mark.parametrize("build", BUILDS)
def test_every_exon_lies_on_its_contig(data, build):
    exons = data.view(Transcripts, build).exons
    lengths = np.array(CONTIG_LENGTHS[build])[exons["contig"].to_numpy() - 1]
    assert exons.filter((pl.col("start") < 1) | (pl.col("end") > lengths)).is_empty()


def annotation_of(toy, form):
    """Write the toy gene as FGFR2's MANE transcript. GTF leaves the stop out of the CDS."""
    model, sign = toy.model, "+" if toy.model.strand > 0 else "-"
    *coding, (start, end) = model.coding_spans()
    parts = [("exon", span) for span in model.exons] + [("CDS", span) for span in coding]
    if form == "gtf":
        parts += [("CDS", (start, end - 3)), ("stop_codon", (end - 2, end))]
        notes, tail = 'gene_name "FGFR2"; transcript_id "NM_1.1"; tag "MANE_Select";', []
    else:
        parts, notes = [*parts, ("CDS", (start, end))], "Parent=rna-NM_1.1"
        tail = ["chr1\t.\tmRNA\t1\t999\t.\t+\t.\tID=rna-NM_1.1;Dbxref=GeneID:2263;tag=MANE Select"]
    spans = ((kind, *oriented([span], model.strand)[0]) for kind, span in parts)
    return "\n".join(
        [*(f"chr1\t.\t{k}\t{a}\t{b}\t.\t{sign}\t0\t{notes}" for k, a, b in spans), *tail]
    )


@pytest.mark.parametrize(("form", "strand", "sequence"), [("gtf", -1, "genome"), ("gff", 1, "rna")])
def test_imported_transcripts_are_exact_and_lose_no_other_gene(tmp_path, form, strand, sequence):
    toy = make_toy(tmp_path / "toy", strand)
    (tmp_path / "genes").write_text(annotation_of(toy, form))
    (tmp_path / "rna.fa").write_text(f">NM_1.1 toy\n{toy.rna}AAAAAA\n")
    files = [tmp_path / "genes", toy.fasta if sequence == "genome" else tmp_path / "rna.fa"]
    import_transcripts(files, tmp_path / "pack", BUILD)
    alleles = [toy.edit(offset, 1, "A") for offset in range(UTR, UTR + 240)]
    expected = toy.annotate(*alleles).select("transcript", "hgvs_c", "hgvs_p", "outcome_p")
    toy.data = Data(EMBEDDED, tmp_path / "pack")
    assert toy.annotate(*alleles, exact=False).select(expected.columns).equals(expected)
    genes = (set(pack.view(Transcripts, BUILD).gene_id) for pack in (toy.data, Data(EMBEDDED)))
    assert next(genes) == next(genes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("gene\tscore\n", "nine columns"),
        ("1\t.\texon\t1\t9\t.\t+\t.\tParent=a\n1\t.\texon\t9\tx\t.\t+\t.\tParent=a\n", "Line 2"),
        ('1\t.\texon\t1\t9\t.\t+\t.\tgene_name "Xyz9"; transcript_id "a";\n', "no transcript"),
        ('1\t.\texon\t1\t9\t.\t+\t.\tgene_name "TERC"; transcript_id "a";\n', "Give --build"),
    ],
)
def test_a_bad_annotation_is_refused(tmp_path, content, message):
    (tmp_path / "a.gff").write_text(content)
    with pytest.raises(DataError, match=message):
        import_transcripts([tmp_path / "a.gff"], tmp_path)
    assert not list(tmp_path.glob("*.tar"))


NATIVE = [
    "ensembl.GRCh38.chr21.gff3.gz",
    "ensembl111.GRCh38.excerpt.gtf.gz",
    "ensembl87.GRCh37.excerpt.gtf.gz",
    "ensembl91.GRCh38.chr9.1-1Mb.gtf.gz",
    "refseq.NC_012920.1.gff3.gz",
    "refseq.RS_2023_03.GRCh38.excerpt.gff3.gz",
    "refseq105.GRCh37.LTBP4.gff3.gz",
]


@pytest.mark.parametrize("name", NATIVE)
def test_native_annotations_read_back(data, shared, name):
    path = shared / "genome/native" / name
    with gzip.open(path, "rt") as file:
        rows = [line.split("\t") for line in file if line.count("\t") == 8]

    def spans(*kinds):
        return {(int(row[3]), int(row[4])) for row in rows if row[2] in kinds}

    models = read_gff(path, data.view(Genes)).models
    exons = {span for model in models for span in oriented(model.exons, model.strand)}
    assert exons <= spans("exon", "CDS")
    assert len(exons) > len(spans("exon")) / 2
    edges = {abs(edge) for model in models for edge in chain(*model.coding_spans())}
    assert edges
    assert edges <= set(chain(*spans("CDS", "stop_codon")))


def test_a_file_of_the_other_build_is_refused(shared, tmp_path):
    with pytest.raises(DataError, match="is on GRCh37, not GRCh38"):
        import_transcripts([shared / "genome/native" / NATIVE[2]], tmp_path, "GRCh38")


def test_mane_rna_reads_back_and_ends_the_doubt_on_grch37(shared, tmp_path):
    path = shared / "genome/native/MANE.v1.4.refseq_rna.excerpt.fna"
    import_mane([path], tmp_path, "GRCh37")
    data = Data(EMBEDDED, tmp_path)
    models = data.view(Transcripts, "GRCh37")
    for title, *lines in (text.splitlines() for text in path.read_text()[1:].split("\n>")):
        row, rna = models.table["name"].index_of(title.split()[0]), "".join(lines)
        stored = models.rna(np.full(len(rna), row), np.arange(len(rna)))
        assert BASE_LETTERS[stored].tobytes().decode() == rna
    nat2 = pl.select(allele_id=0, contig=8, pos=18258103, ref=pl.lit("G"), alt=pl.lit("A"))
    assert annotate(nat2, data, "GRCh37")["hgvs_p"].to_list() == ["p.Arg197Gln"]


def test_constraint_takes_the_main_transcript_and_keeps_other_genes(data, tmp_path):
    rows = ["Gene,transcript,canonical,pLI,oe_lof_upper", "MLL,a,false,0.1,2", "MLL,b,true,0.25,NA"]
    (tmp_path / "a.csv").write_text("\n".join(rows) + "\n")
    import_constraint([tmp_path / "a.csv"], tmp_path)
    old, new = data.view(Genes).table, Genes(Data(EMBEDDED, tmp_path)).table
    assert new.equals(old.with_columns(pli=pl.when(gene="KMT2A").then(0.25).otherwise("pli")))
    (tmp_path / "a.csv").write_text("gene,pLI\nMLL,high\n")
    with pytest.raises(DataError, match=r"Line 2 .* 'high'"):
        import_constraint([tmp_path / "a.csv"], tmp_path)


def test_gnomad_4_constraint_reads_back(shared, tmp_path):
    path = shared / "phenotype/format_samples/gnomad.v4.1.1.constraint_metrics.sample.tsv.gz"
    import_constraint([path], tmp_path)
    file = pl.read_csv(path, separator="\t", null_values="NA", infer_schema_length=None)
    expected = file.filter("mane_select").unique("gene", keep="first").sort("gene")
    found = Genes(Data(EMBEDDED, tmp_path)).table.join(expected, "gene", "semi").sort("gene")
    assert len(found)
    assert found["loeuf"].to_list() == pytest.approx(expected["lof.oe_ci.upper"].to_list())
