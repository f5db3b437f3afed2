import csv
import gzip
import zipfile

import polars as pl
import pysam
import pytest

import varsleuth
from tests.builders import record, write_vcf
from tests.evidence import evidence_of, info_lines
from varsleuth.annotate.evidence import evidence_screen
from varsleuth.api.data import import_source, verify
from varsleuth.errors import DataError
from varsleuth.genome import trim_allele

CADD = "##CADD GRCh38-v1.7\n#Chrom\tPos\tRef\tAlt\tRawScore\tPHRED\n"
CADD += "1\t100\tA\tC\t0.1\t3.5\n1\t100\tA\tG\t4\t27.1\n1\t9000\tAC\tA\t1\t11\nX\t7\tT\tG\t1\t12\n"


def install(tmp_path, source, text, build="GRCh38", **options):
    path = tmp_path / "table.txt"
    path.write_bytes(text.encode())
    return import_source(source, [path], tmp_path, build=build, **options)


@pytest.mark.parametrize(
    "text",
    [
        "chrom\tpos\tref\talt\taf\n1\t1200\tA\tG\t0.125\n",
        "\ufeffChr,Position,Ref,Alt,Frequency\r\n\r\nchr1,1200,a,g,1.25E-1\r\n,,,,\r\n",
        "Our samples\n\nCHROM;POS;REF;ALT;AF\n1;1200;A;G;0,125",
        '"chr","pos","ref","alt","af"\n"1","1,200"," A","G","12.5%"\n',
        "#chrom pos ref alt AC AN\n1 1200 AT GT 25 200\n",
        "chrom;pos;ref;alt;AC;AN\n  \n1;1200;A;G;250;2,000\n",
        "chrom\tpos\tref\talt\taf\taf\n1\t1200\tA\tG\t.\t0.125\nGL000191.1\t5\tA\tC\t0.3\tNA\n",
    ],
)
def test_a_frequency_table_as_people_save_it(tmp_path, text):
    assert install(tmp_path, "frequencies", text, name="lab") == ["lab.GRCh38"]
    found = evidence_of(tmp_path, "1-1200-A-G", "1-1200-A-C")
    assert found.select("frequency", "frequency_source").rows() == [(0.125, "lab"), (None, None)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1\t5\tA\tG\t0.1\n\n1\tsix\tA\tG\t0.1\n", "line 4: 'six' is not a position"),
        ("1\t5\tA\tG\t12\n", "line 2: '12' in af is not a frequency"),
        ("1\t5\tA\tG\trare\n", "'rare' in af is not a number"),
        ("1\t5\tA\tG\t#DIV/0!\n", "is not a number"),
        ("1\t5\t\tG\t0.1\n", "line 2: '' is not an allele"),
        ("21\t48000000\tA\tG\t0.1\n", "past the end of its chromosome on GRCh38"),
        ("1\t5\tA\tG\t0.1\n1\t6\tA", "truncated"),
        ("", "no value to import"),
    ],
)
def test_a_bad_table_is_named_and_leaves_the_old_source(tmp_path, rows, message):
    header = "chrom\tpos\tref\talt\taf\n"
    install(tmp_path, "frequencies", header + "1\t5\tA\tG\t0.5\n")
    with pytest.raises(DataError, match=message):
        install(tmp_path, "frequencies", header + rows)
    assert evidence_of(tmp_path, "1-5-A-G")["frequency"].item() == 0.5


def test_the_build_is_read_and_never_guessed(tmp_path):
    assert install(tmp_path, "cadd", CADD, build=None) == ["cadd.GRCh38"]
    with pytest.raises(DataError, match="is on GRCh38, and GRCh37 was asked for"):
        install(tmp_path, "cadd", CADD, build="hg19")
    with pytest.raises(DataError, match="Add --build"):
        install(tmp_path, "cadd", CADD.partition("\n")[2], build=None)


def test_an_unknown_field_can_be_named(tmp_path):
    text = "chrom,pos,ref,alt,ours,af\n1,5,A,G,0.25,0.5\n"
    with pytest.raises(DataError, match="--field"):
        install(tmp_path, "scores", text)
    install(tmp_path, "scores", text, fields={"REVEL": "ours"})
    install(tmp_path, "frequencies", text, fields={"frequency": "ours"})
    assert evidence_of(tmp_path, "1-5-A-G").select("frequency", "score_revel").row(0) == (0.25,) * 2


def test_a_vcf_gives_each_alt_its_own_values(tmp_path):
    rows = [
        record("1", 10, "CA", "TA,C", info="AC=60,30;AF=0.5,0.25;AF_grpmax=0.75,.;nhomalt=7,2"),
        record("1", 20, "G", "T", filter="RF", info="AC=9;AF=0.125;nhomalt=0"),
    ]
    meta = info_lines("AC", "AF", "AF_grpmax", "nhomalt")
    import_source("gnomad", [write_vcf(tmp_path / "g.vcf", rows, (), meta=meta)], tmp_path)
    found = evidence_of(tmp_path, "1-10-C-T", "1-10-CA-C", "1-20-G-T")
    assert found.select("frequency", "homozygotes", "artefact").rows() == [
        (0.75, 7, False),
        (0.25, 2, False),
        (0.125, 0, True),
    ]


def test_indels_written_with_a_dash_match_a_vcfs(tmp_path):
    install(tmp_path, "frequencies", "Chr,Start,Ref,Alt,AF\n1,11,TC,-,0.5\n1,20,-,GA,0.25\n")
    found = evidence_of(tmp_path, "1-10-GTC-G", "1-20-T-TGA", "1-20-T-TGC")
    assert found["frequency"].to_list() == [0.5, 0.25, None]


def test_revel_comes_zipped_and_for_both_builds(tmp_path):
    with zipfile.ZipFile(tmp_path / "revel-v1.3.zip", "w") as archive:
        rows = "1,10,90,G,A,T,M,0.25,T1\n1,10,90,G,A,T,I,0.5,T2\n1,11,.,G,A,T,M,0.75,T1\n"
        header = "chr,hg19_pos,grch38_pos,ref,alt,aaref,aaalt,REVEL,Ensembl_transcriptid\n"
        archive.writestr("revel_with_transcript_ids", header + rows)
    import_source("revel", [tmp_path / "revel-v1.3.zip"], tmp_path)
    asked = ("1-10-G-A", "1-11-G-A", "1-90-G-A")
    assert evidence_of(tmp_path, *asked)["score_revel"].to_list() == [None, None, 0.5]
    assert evidence_of(tmp_path, *asked, build="GRCh37")["score_revel"].to_list() == [
        0.5,
        0.75,
        None,
    ]


def test_dbnsfp_comes_as_a_zip_of_gzipped_chromosomes(tmp_path):
    header = "#chr\tpos(1-based)\tref\talt\thg19_chr\thg19_pos(1-based)\tSIFT_score\tLRT_pred\n"
    with zipfile.ZipFile(tmp_path / "dbNSFP4.9a.zip", "w") as archive:
        archive.writestr("dbNSFP4.9a.readme.txt", "Not a table")
        for chrom in "12":
            text = f"{header}{chrom}\t90\tG\tA\tX\t{chrom}0\t.;0.5;0.25\tN\n"
            archive.writestr(f"dbNSFP4.9a_variant.chr{chrom}.gz", gzip.compress(text.encode()))
    import_source("dbnsfp", [tmp_path / "dbNSFP4.9a.zip"], tmp_path)
    for build, allele in (("GRCh38", "2-90-G-A"), ("GRCh37", "X-20-G-A")):
        found = evidence_of(tmp_path, allele, build=build)
        assert found.select("score_sift", "call_lrt").row(0) == (0.25, "N")
    assert varsleuth.open_data(tmp_path).require("dbnsfp", "GRCh37").manifest.version == "4.9a"


def test_dann_and_gwava_have_no_header(tmp_path):
    install(tmp_path, "dann", "1\t10\tT\tA\t0.25\n1\t10\tT\tC\t0.5\n", build=None)
    install(tmp_path, "gwava", "chr1\t9\t10\trs1\t0.75\t0.5\t0.125\n", build=None)
    found = evidence_of(tmp_path, "1-10-T-A", "1-9-T-A", build="GRCh37")
    assert found.select("score_dann", "score_gwava").rows() == [(0.25, 0.75), (None, None)]


def test_mitochondrial_frequencies_serve_both_builds(tmp_path):
    rows = [record("chrM", 73, "A", "G", info="AF_het=0.125;AF_hom=0.75")]
    path = write_vcf(tmp_path / "m.vcf", rows, (), meta=info_lines("AF_hom", "AF_het"))
    import_source("gnomad-mito", [path], tmp_path)
    assert evidence_of(tmp_path, "MT-73-A-G", build="GRCh37")["frequency"].item() == 0.75


def test_the_light_source_keeps_rare_alleles_only_near_exons(tmp_path):
    fgfr2, desert = 121520163, 121_200_000
    sites = [(desert, 0.0001), (desert + 1, 0.25), (fgfr2, 0.0001)]
    rows = [record("10", pos, "G", "*,C", info=f"AC=1,9;AF=1E-5,{af}") for pos, af in sites]
    path = write_vcf(tmp_path / "g.vcf", rows, (), meta=info_lines("AC", "AF"))
    import_source("gnomad-light", [path], tmp_path)
    found = evidence_of(tmp_path, *(f"10-{pos}-G-C" for pos, _ in sites))
    assert found["frequency"].is_not_null().to_list() == [False, True, True]


@pytest.mark.parametrize("indexed", [False, True])
def test_an_indexed_file_is_read_in_place_with_the_same_result(tmp_path, indexed):
    path = tmp_path / "cadd.tsv"
    path.write_text(CADD)
    if indexed:
        path = pysam.tabix_index(str(path), seq_col=0, start_col=1, end_col=1)
    import_source("cadd", [path], tmp_path)
    data = varsleuth.open_data(tmp_path)
    assert ("snvs" in data.require("cadd", "GRCh38")) != indexed
    found = evidence_of(tmp_path, "X-7-T-G", "1-100-A-C", "1-100-A-T", "1-9000-AC-A", "2-7-T-G")
    assert found["score_cadd"].to_list() == [12, 3.5, None, 11, None]
    assert evidence_of(tmp_path, "3-7-T-G")["score_cadd"].to_list() == [None]
    spans = pl.DataFrame({"contig": [1, 1, 1, 2], "start": [98, 101, 9000, 100]})
    passed = evidence_screen(data, "GRCh38")(*spans.to_numpy().T, spans["start"].to_numpy() + 2)
    assert passed.tolist() == [True, False, False, False]


def test_a_file_read_in_place_that_goes_missing_stops_the_run(tmp_path):
    (tmp_path / "cadd.tsv").write_text(CADD)
    path = pysam.tabix_index(str(tmp_path / "cadd.tsv"), seq_col=0, start_col=1, end_col=1)
    import_source("cadd", [path], tmp_path / "pack")
    (tmp_path / "cadd.tsv.gz").unlink()
    assert "moved" in verify(tmp_path / "pack")[str(tmp_path / "pack" / "cadd.GRCh38.tar")]
    with pytest.raises(DataError, match="data import cadd"):
        evidence_of(tmp_path / "pack", "1-100-A-C")


def test_a_bgzipped_file_cut_between_blocks_is_refused(tmp_path):
    (tmp_path / "cadd.tsv").write_text(CADD)
    path = tmp_path / "cadd.tsv.gz"
    pysam.tabix_compress(str(tmp_path / "cadd.tsv"), str(path))
    path.write_bytes(path.read_bytes()[:-28])
    with pytest.raises(DataError, match="truncated"):
        import_source("cadd", [path], tmp_path)


def numbers(text):
    return [float(part) for part in text.split(";") if part not in (".", "-", "")]


def info_of(row):
    return dict(pair.partition("=")[::2] for pair in row["INFO"].split(";"))


def column(name):
    return lambda row: numbers(row[name])


def keys(*names):
    return lambda row: [n for name in names for n in numbers(info_of(row).get(name, ""))]


def deltas(row):
    entries = (entry.split("|") for entry in info_of(row).get("SpliceAI", "").split(","))
    return [n for e in entries if e[0] == row["ALT"] for n in numbers(";".join(e[2:6]))]


VCF, CADD_SITE = ("#CHROM", "POS", "REF", "ALT"), ("#Chrom", "Pos", "Ref", "Alt")
DBNSFP_38 = ("#chr", "pos(1-based)", "ref", "alt")
DBNSFP_37 = ("hg19_chr", "hg19_pos(1-based)", "ref", "alt")
GNOMAD = {"frequency": keys("AF", "AF_popmax", "AF_grpmax"), "homozygotes": keys("nhomalt")}
PHRED = {"score_cadd": column("PHRED")}
DBNSFP = {
    f"score_{name}": column(field)
    for name, field in {
        "sift": "SIFT_score",
        "polyphen2_hdiv": "Polyphen2_HDIV_score",
        "polyphen2_hvar": "Polyphen2_HVAR_score",
        "mutationtaster": "MutationTaster_score",
        "mutationassessor": "MutationAssessor_score",
        "fathmm": "FATHMM_score",
        "provean": "PROVEAN_score",
        "vest4": "VEST4_score",
        "revel": "REVEL_score",
        "mpc": "MPC_score",
        "primateai": "PrimateAI_score",
        "bayesdel_noaf": "BayesDel_noAF_score",
        "cadd": "CADD_phred",
        "dann": "DANN_score",
        "gerp": "GERP++_RS",
        "phylop": "phyloP100way_vertebrate",
    }.items()
}
DBNSFP_45 = DBNSFP | {"score_alphamissense": column("AlphaMissense_score")}
EXCERPTS = [
    ("alphamissense_hg38.tsv", 38, VCF, {"score_alphamissense": column("am_pathogenicity")}),
    ("cadd_v1.3_grch37.tsv", 37, CADD_SITE, PHRED),
    ("cadd_v1.7_grch37.tsv", 37, CADD_SITE, PHRED),
    ("cadd_v1.7_grch38.tsv", 38, CADD_SITE, PHRED),
    ("cadd_inclanno_grch38.tsv", 38, CADD_SITE, PHRED),
    ("revel.csv", 37, ("chr", "hg19_pos", "ref", "alt"), {"score_revel": column("REVEL")}),
    ("revel.csv", 38, ("chr", "grch38_pos", "ref", "alt"), {"score_revel": column("REVEL")}),
    ("spliceai_output_grch37.vcf", 37, VCF, {"score_spliceai": deltas}),
    ("gnomad_v2.1_exomes_grch37.vcf", 37, VCF, GNOMAD),
    ("gnomad_v4.0_exomes_grch38.vcf", 38, VCF, GNOMAD),
    ("dbnsfp4.4a_grch38.tsv", 38, DBNSFP_38, DBNSFP),
    ("dbnsfp4.4a_grch38.tsv", 37, DBNSFP_37, DBNSFP),
    ("dbnsfp4.5a_chrY_grch38.tsv", 38, DBNSFP_38, DBNSFP_45),
]


@pytest.mark.parametrize(("name", "build", "site", "readers"), EXCERPTS, ids=lambda v: str(v)[:30])
def test_every_value_of_a_native_excerpt_reads_back(shared, tmp_path, name, build, site, readers):
    path = shared / "variants" / "formats" / f"{name}.gz"
    source = name.replace(".", "_").split("_")[0].rstrip("4")
    import_source(source, [path], tmp_path)
    lines = gzip.decompress(path.read_bytes()).decode().splitlines()
    lines = [line for line in lines if not line.startswith(("##", "# ")) and line != "#"]
    expected = {}
    for row in csv.DictReader(lines, delimiter="," if "csv" in name else "\t"):
        chrom, pos, ref, alts = (row[field] for field in site)
        for alt in alts.split(",") if pos != "." else ():
            allele = "-".join(map(str, (chrom, *trim_allele(int(pos), ref, alt))))
            for stored, read in readers.items():
                expected.setdefault(stored, {}).setdefault(allele, []).extend(
                    read(row | {"ALT": alt})
                )
    for stored, values in expected.items():
        pick = min if stored in ("score_sift", "score_fathmm", "score_provean") else max
        wanted = pl.Series([pick(v, default=None) for v in values.values()], dtype=pl.Float32)
        evidence = evidence_of(tmp_path, *values, build=f"GRCh{build}")
        found = evidence.get_column(stored, default=wanted.clear(len(wanted))).cast(pl.Float32)
        if stored == "frequency":
            found = found.fill_null(0)
            wanted = wanted.fill_null(0)
        assert found.to_list() == wanted.to_list(), stored
