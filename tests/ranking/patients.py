"""Well-known alleles on GRCh38, and phenotypes that go with them."""

from tests.builders import record

FREQUENCY_HEADER = '##INFO=<ID=gnomAD_AF,Number=A,Type=Float,Description="Frequency">'

FGFR3 = ("4", 1804392, "G", "A")
CFTR_DELETION = ("7", 117559590, "ATCT", "A")
CFTR_G551D = ("7", 117587806, "G", "A")
HFE = ("6", 26092913, "G", "A")
G6PD = ("X", 154536002, "C", "T")
MELAS = ("MT", 3243, "A", "G")
RNU4_2 = ("12", 120291839, "T", "TA")
INTERGENIC = ("13", 56000000, "G", "T")

DWARFISM = ["HP:0008905", "HP:0000256", "HP:0002007", "HP:0002938"]
CYSTIC_FIBROSIS = ["HP:0012236", "HP:0001738", "HP:0002110", "HP:0004401"]
IRON_OVERLOAD = ["HP:0003281", "HP:0001394", "HP:0000953", "HP:0003452"]
HAEMOLYSIS = ["HP:0001878", "HP:0006579", "HP:0001923"]
STROKE_LIKE = ["HP:0002401", "HP:0003128", "HP:0003200"]


def call(site, *genotypes, frequency=0, **fields):
    return record(*site, *(genotypes or ["0/1"]), info=f"gnomAD_AF={frequency}", **fields)


def mixed():
    """A patient who has several rival candidates."""
    return [
        call(FGFR3),
        call(HFE, "1/1", frequency=0.05),
        call(CFTR_DELETION, frequency=0.007),
        call(CFTR_G551D, frequency=0.0003),
        call(G6PD, "1/1", frequency=0.0005),
        call(RNU4_2),
        call(MELAS, "1"),
    ]
