import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from varsleuth.reference.dna import CODONS, TRANSLATION, N, codon_numbers
from varsleuth.training.ties import retie, uncontradicted

SENSE = [codon for codon, letter in zip(CODONS, TRANSLATION[0], strict=True) if letter != ord("*")]
BASES = np.array([["ACGT".index(base) for base in codon] for codon in SENSE if "N" not in codon])
EXON = 60
seeds = st.integers(0, 1000)


def exons(rng, count):
    return list(BASES[rng.integers(len(BASES), size=(count, EXON))].astype(np.uint8))


def protein(*parts):
    return TRANSLATION[0][codon_numbers(*np.concatenate(parts).T)].tobytes().decode()


def retied(rng, parts, record, before, known=0.3):
    bases = np.concatenate(parts)
    bases[rng.random(bases.shape) >= known] = N
    return retie(codon_numbers(*bases.T), np.arange(0, len(bases), EXON), record, before)


@given(seeds)
def test_an_isoform_of_the_same_length_is_tied_exon_by_exon(seed):
    rng = np.random.default_rng(seed)
    a, b, c, own, other = exons(rng, 5)
    found = retied(rng, [a, own, b, c], protein(a, b, other, c), np.arange(1, 4 * EXON + 1))
    right = np.concatenate([np.arange(1, 61), [0] * EXON, np.arange(61, 121), np.arange(181, 241)])
    assert ((found != right) & (found > 0)).sum() <= 2
    assert (found == right).mean() > 0.9


@given(seeds)
def test_a_transcript_that_was_not_tied_finds_its_residues(seed):
    rng = np.random.default_rng(seed)
    a, b, c = exons(rng, 3)
    found = retied(rng, [a, c], protein(a, b, c), np.zeros(2 * EXON, int))
    assert (found == np.append(np.arange(1, 61), np.arange(121, 181))).mean() > 0.9


def test_a_like_copy_of_an_exon_keeps_only_residues_that_its_bases_confirm():
    rng = np.random.default_rng(0)
    a, b, c, changes = exons(rng, 4)
    copy = np.where(np.arange(EXON)[:, None] % 3, b, changes)
    record, own = protein(a, b, c), protein(a, copy, c)
    found = retied(rng, [a, copy, c], record, np.arange(1, 3 * EXON + 1))
    assert found[:EXON].all() and found[-EXON:].all()
    assert found[EXON:-EXON].any()
    assert all(own[codon] == record[found[codon] - 1] for codon in np.flatnonzero(found))


def test_with_no_known_base_nothing_changes():
    rng = np.random.default_rng(0)
    a, b = exons(rng, 2)
    before = np.append(np.arange(1, 61), [0] * EXON)
    assert retied(rng, [a, b], protein(a, b), before, known=0).tolist() == before.tolist()


def test_a_contradicted_codon_alone_is_untied():
    codons = np.array([CODONS.index(codon) for codon in ("ATG", "NCN", "NNN", "TNN")])
    assert uncontradicted(codons, "MKKS", np.arange(1, 5)).tolist() == [1, 0, 3, 4]
