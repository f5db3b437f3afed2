import polars as pl
import pytest

from tests.builders import record, write_vcf
from varsleuth.annotate.consequence import annotate
from varsleuth.annotate.resolve import as_written, resolve_change
from varsleuth.errors import InputError
from varsleuth.inputs.vcf.reader import Vcf


@pytest.mark.parametrize(
    "text",
    [
        "NM_000141.5:c.1694A>C",
        "NM_000141.4(FGFR2):c.1694A>C (p.Glu565Ala)",
        "ENST00000358487:c.1694A>C",
        " fgfr2  c.1694a > c ",
        "chr10:g.121496701T>G",
        "NC_000010.11:g.121496701T>G",
        "FGFR2 E565A",
        "FGFR2:p.(Glu565Ala)",
    ],
)
def test_spellings_of_one_variant(data, text):
    found = resolve_change(text, data, "GRCh38")
    assert found.select("contig", "pos", "ref", "alt").rows() == [(10, 121496701, "T", "G")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("FGFR2 K565A", "has Glu at 565"),
        ("FGFR2 E5650A", "has no residue 5650"),
        ("FGFR2:c.1694G>C", "the reference has A there"),
        ("FGFR2:c.9999A>C", "has no position 9999"),
        ("FGFR2:c.1694+1A>C", "has no intron"),
        ("FGFR2:c.20_10del", "must run forwards"),
        ("FGFR2:c.10_20insA", "two neighbouring bases"),
        ("NM_999999.1(FGFR2):c.1A>C", "Those of FGFR2 are NM_000141.5"),
        ("NC_000010.10:g.123256215T>G", "GRCh37 or GRCh38"),
        ("m.20000A>G", "from 1 to 16,569"),
        ("c.1694A>C", "Cannot read"),
    ],
)
def test_a_change_that_cannot_be_is_refused_with_its_cause(data, text, message):
    with pytest.raises(InputError, match=message):
        resolve_change(text, data, "GRCh38")


def test_a_protein_change_without_dna_gives_each_allele_that_makes_it(data):
    alleles = resolve_change("APP R328W", data, "GRCh38").with_row_index("allele_id")
    outcomes = as_written(annotate(alleles, data, "GRCh38"), alleles).sort("hgvs_c")
    assert outcomes.select("hgvs_c", "hgvs_p", "outcome_p").rows() == [
        ("c.982A>T", "p.Arg328Trp", 1),
        ("c.982C>T", "p.Arg328Trp", 1),
    ]


CSQ = "Format: Allele|Consequence|SYMBOL|Protein_position|Amino_acids"
ANN = "Functional annotations: 'Allele | Annotation | Gene_Name | HGVS.p'"
BCSQ = "Format: Consequence|gene|transcript|biotype|strand|amino_acid_change|dna_change"
IN_DOUBT = {"p.Arg328Ter", "p.Arg328Trp", "p.Arg328Cys"}


@pytest.mark.parametrize(
    ("key", "layout", "entry", "expected"),
    [
        ("CSQ", CSQ, "A|stop_gained|APP|328|R/*", {"p.Arg328Ter"}),
        ("ANN", ANN, "A|missense_variant|APP|p.Arg253Trp", {"p.Arg328Trp"}),
        ("BCSQ", BCSQ, "missense|APP|T|protein_coding|-|328R>328C|26000066G>A", {"p.Arg328Cys"}),
        ("BCSQ", BCSQ, "missense|APP|T|x|-|328R>328C|26000064C>A+26000066G>A", IN_DOUBT),
        ("CSQ", CSQ, "A|missense_variant|SOD1|328|R/W", IN_DOUBT),
        ("CSQ", CSQ, "A|missense_variant|APP|328|K/W", IN_DOUBT),
        ("CSQ", CSQ, "T|missense_variant|APP|328|R/W", IN_DOUBT),
    ],
)
def test_an_annotation_settles_only_its_own_allele_and_gene(
    data, tmp_path, key, layout, entry, expected
):
    meta = [f'##INFO=<ID={key},Number=.,Type=String,Description="{layout}">']
    row = record("21", 26000066, "G", "A", "0/1", info=f"{key}={entry}")
    vcf = Vcf(write_vcf(tmp_path / "a.vcf", [row], meta=meta))
    outcomes = annotate(vcf.read().alleles, data, "GRCh38", None, vcf.header)
    assert set(outcomes["hgvs_p"]) == expected
    assert outcomes.select(pl.sum("outcome_p")).item() == pytest.approx(1)
