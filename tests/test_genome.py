import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from varsleuth.genome import allele_keys, contig_code, trim_allele, trim_alleles

bases = st.text("ACGT", min_size=1, max_size=6)


@pytest.mark.parametrize(
    ("name", "code"),
    [("1", 1), ("chrX", 23), ("Chry", 24), ("chrM", 25), ("NC_000020.10", 20), ("GL000192.1", 0)],
)
def test_contig_spellings(name, code):
    assert contig_code(name) == code


@given(bases, bases)
def test_trimming_keeps_the_haplotype(ref, alt):
    pos, short_ref, short_alt = trim_allele(0, ref, alt)
    assert short_ref and short_alt
    assert ref[:pos] + short_alt + ref[pos + len(short_ref) :] == alt


def test_keys_never_change():
    alleles = pl.DataFrame(
        {"contig": [1, 23], "pos": [9, 5], "ref": ["CA", "A"], "alt": ["CG", "AT"]}
    )
    assert allele_keys(trim_alleles(alleles)).to_list() == [
        576460773778259970,
        13258597314878753599,
    ]
