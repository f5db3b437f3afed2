"""Pedigrees, panels, regions, and the table reader beneath them."""

import json

import pytest

from varsleuth.errors import InputError
from varsleuth.inputs.panels import read_panel, read_regions
from varsleuth.inputs.pedigree import Person, read_pedigree
from varsleuth.inputs.tables import read_table

PED = "F\tkid\tdad\tmum\t1\t2\nF\tdad\t0\t0\t1\t1\nF\tmum\t0\t0\t2\t-9\n"
HEADER = "Family ID\tIndividual ID\tPaternal ID\tMaternal ID\tSex\tPhenotype\n"
TRIO = [
    Person("F", "kid", "dad", "mum", "male", True),
    Person("F", "dad", None, None, "male", False),
    Person("F", "mum", None, None, "female", None),
]
FAMILY = {
    "id": "F",
    "pedigree": {
        "persons": [
            {
                "individualId": "kid",
                "paternalId": "dad",
                "maternalId": "mum",
                "sex": "MALE",
                "affectedStatus": "AFFECTED",
            },
            {"individualId": "dad", "paternalId": "0", "sex": 2, "affectedStatus": "UNAFFECTED"},
            {"individualId": "mum", "sex": "FEMALE", "affectedStatus": "MISSING"},
        ]
    },
}
SCN1A, KCNQ2, KMT2D = 6323, 3785, 8085


def test_a_table_is_read_by_its_headings(saved):
    text = '\ufeffMy cohort;;\r\n\r\nVCF ;Case-ID;Age\r\n"a;1.vcf"; one ;4\r\n;;\r\n;two\r\n'
    table = read_table(saved(text), {"id": ("case id",), "vcf": (), "sex": ()}, ["id", "vcf"])
    assert table.rows() == [(4, "one", "a;1.vcf", None), (6, "two", None, None)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,file\na,b", "columns id, vcf"),
        ("id,vcf\na,b,c", "line 2, has 3 cells"),
        ('id,vcf\na,"b\nc,d\n', "line 2, .*quote"),
    ],
)
def test_an_unclear_table_is_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(text), {"id": (), "vcf": ()}, ["id", "vcf"])


@pytest.mark.parametrize(
    "text",
    [
        PED,
        PED.replace("\t", "   "),
        PED.replace("\t", ",").replace("\n", "\r\n\r\n"),
        PED.replace("\t", " ", 5),
        PED.replace("\n", "\tA\tG\n"),
        PED + PED,
        PED.replace("F\tdad", "f\tdad").replace("\t0", "\t0.0"),
        "The family of my patient, seen in May\n" + PED,
        "#" + HEADER + PED,
        "#" + (HEADER + PED).replace("\t", " "),
        (HEADER + PED).replace("\t", ";"),
        "id,sex,mother,father,status,fam\nkid,M,mum,dad,Affected,F\ndad,male,,,no,F\nmum,F,.,.,,F",
        json.dumps(FAMILY),
    ],
    ids=range(13),
)
def test_pedigrees_as_people_write_them(saved, text):
    assert read_pedigree(saved(text)) == TRIO


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "lists nobody"),
        (PED + "F\tsib\tdad\tmum\n", "line 4, needs six columns"),
        ("F\tsib\tdad\t1\t2\n" + PED, "line 1, needs six columns"),
        (PED.replace("1\t2", "x\t2").replace("-9", "7"), "(?s)line 1: 'x' .*line 3: '7'"),
        (PED.replace("dad\tmum", "mum\tdad"), "'mum' is the father of 'kid', but is female"),
        (PED + "F\tkid\t0\t0\t1\t2\n", "two rows that differ"),
        (PED.replace("dad\t0", "dad\tkid"), "own ancestor"),
        (PED.replace("F\tdad", "G\tdad"), "'dad', the father of 'kid', is in another family"),
        ('{"id": "x"}', "pedigree.persons is missing"),
    ],
    ids=range(9),
)
def test_a_wrong_pedigree_is_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_pedigree(saved(text))


@pytest.mark.parametrize(
    "text",
    [
        "SCN1A\nKCNQ2\nKMT2D\n",
        "scn1a, Kcnq2; MLL2  # an old symbol\n",
        "Epilepsy panel v2\n\nHGNC:10585\nENSG00000075043.5\n8085",
        "Gene;Mode\nSCN1A;AD\nKCNQ2;AR\nKMT2D;AD\n",
        "Entity Name\tGene Symbol\tHGNC\nx\tSCN1A\t\ny\t9-Sep\tHGNC:6296\nz\tKMT2D\t\nISCA-1\t\t\n",
        "SCN1A, KCNQ2\n# genes\nKMT2D",
        "hgnc_id\n10585\n6296\nHGNC:7133\n",
    ],
    ids=range(7),
)
def test_panels_as_people_write_them(data, saved, text):
    assert read_panel(saved(text), data) == {SCN1A, KCNQ2, KMT2D}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SCN1AA\nKCNQ2\n9-Sep", "(?s)line 1: 'SCN1AA'.*line 3: '9-Sep' is a date"),
        ("SCN1A Dravet syndrome\nKCNQ2", "'Dravet' is not"),
        ("# nothing\n", "names no genes"),
    ],
)
def test_no_gene_leaves_a_panel_unseen(data, saved, text, message):
    with pytest.raises(InputError, match=message):
        read_panel(saved(text), data)


@pytest.mark.parametrize(
    "text",
    [
        "chr1\t999\t2000\tname\nX\t0\t5\nchrUn_x\t1\t2\n",
        "browser hide all\ntrack name=a b c\n#chrom\tchromStart\tchromEnd\n1\t999\t2000\nX\t0\t5",
        "1 999 2000\n\nchrx 0 5",
        "Chromosome;Start;End\n1;999;2.000\nX;0;5",
        "chr1:1,000-2,000\nX:1-5",
    ],
    ids=range(5),
)
def test_regions_are_one_based_and_closed(saved, text):
    assert read_regions(saved(text)).rows() == [(1, 1000, 2000), (23, 1, 5)]


@pytest.mark.parametrize("line", ["1\t9\t5", "1\t5", "1\t1.2E+08\t9", "ch1\t1\t5"])
def test_a_broken_region_is_named(saved, line):
    with pytest.raises(InputError, match="line 2: "):
        read_regions(saved(f"1\t1\t5\n{line}\n"))
