import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from varsleuth.inheritance.noise import Noise, describe_calls

COMMON = {"frequency": 0.3, "effect": -2.0}
RARE = {"frequency": 0.0, "effect": 2.0}


def calls(count, share=0.5, qual_per_read=30, reads=None, **columns):
    """Heterozygous coding calls, with `share` of their reads on the allele."""
    random = np.random.default_rng(count)
    depth = random.integers(40, 120, count) if reads is None else np.full(count, reads[1])
    support = random.binomial(depth, share) if reads is None else np.full(count, reads[0])
    usual = {
        "ref": "C", "alt": "T", "kind": "small", "contig": 1, "cds_pos": 5, "copies": 1,
        "ploidy": 2, "quality": 0.0, "artefact": False, "passed": True, "sample_passed": True,
    }  # fmt: skip
    table = pl.DataFrame({"depth": depth, "alt_depth": support, "fraction": support / depth})
    return table.with_columns(
        qual=pl.col("alt_depth") * float(qual_per_read),
        **{name: pl.lit(value) for name, value in (usual | RARE | columns).items()},
    )


def described(*parts):
    table = pl.concat(parts).with_row_index("allele_id")
    own = "copies", "ploidy", "depth", "alt_depth", "fraction", "sample_passed"
    return describe_calls(table.drop(own), table.select("allele_id", *own))


def quality(noise, **call):
    return noise.quality(described(calls(1, **call))).item()


@pytest.fixture(scope="module")
def clean():
    return Noise.learn(described(calls(3000, **COMMON), calls(150)))


@pytest.fixture(scope="module")
def noisy():
    """A library that miscalls T as G in a third of the reads."""
    false = calls(60, share=0.33, ref="T", alt="G")
    real = calls(300, ref="T", alt="G", **COMMON), calls(3000, **COMMON)
    return Noise.learn(described(*real, calls(90), false))


def test_a_call_is_doubted_where_its_like_gather_among_the_suspects(clean, noisy):
    lopsided = {"reads": (33, 100), "ref": "A", "alt": "C"}
    assert quality(noisy, **lopsided) < quality(clean, **lopsided) - 2


def test_the_miscalled_base_change_is_doubted_most(noisy):
    assert quality(noisy, reads=(40, 100), ref="T", alt="G") < quality(noisy, reads=(40, 100))


def test_sound_reads_cost_nothing(noisy):
    assert quality(noisy, reads=(50, 100), ref="T", alt="G") == 0


def test_joint_calling_does_not_make_a_private_allele_look_weak():
    noise = Noise.learn(described(calls(3000, qual_per_read=9000, **COMMON), calls(150)))
    assert quality(noise, reads=(50, 100)) == 0


def test_a_failed_filter_always_costs_something():
    failed = {"passed": False, "quality": -2.0}
    noise = Noise.learn(
        described(calls(2000, **COMMON), calls(900, **COMMON, **failed), calls(150))
    )
    assert quality(noise, reads=(50, 100), **failed) == -0.5


def test_heteroplasmy_is_not_taken_for_noise(noisy):
    assert quality(noisy, reads=(20, 100), contig=25) == 0


def test_a_small_file_keeps_the_fixed_costs():
    noise = Noise.learn(described(calls(500, **COMMON), calls(60, share=0.2)))
    assert quality(noise, reads=(20, 100), quality=-1.25) == -1.25


def test_calls_without_reads_cost_nothing():
    bare = described(calls(3000, **COMMON), calls(150)).with_columns(
        pl.col("balance", "support", "qual per read") * None
    )
    assert Noise.learn(bare).quality(bare).unique().to_list() == [0]


@given(st.integers(1, 49), st.integers(1, 50))
def test_more_support_never_lowers_a_call(noisy, fewer, added):
    assert (
        -4 <= quality(noisy, reads=(fewer, 100)) <= quality(noisy, reads=(fewer + added, 100)) <= 0
    )
