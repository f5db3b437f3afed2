import numpy as np
import pytest

import varsleuth
from varsleuth.phenotype.expected import Expected
from varsleuth.training.phenotype.expected import _left_out


def test_a_genes_own_phenotype_has_no_say_in_what_is_expected_of_it():
    random = np.random.default_rng(0)
    traits, targets = random.normal(size=(30, 5)), random.normal(size=(20, 3))
    kernel, taught = traits @ traits[10:].T, np.arange(10, 30)
    without_first = _left_out(kernel[:, 1:], taught[1:], targets[1:])
    assert _left_out(kernel, taught, targets)[10] == pytest.approx(without_first[10], abs=1e-5)


def test_a_gene_that_the_weights_lack_is_neutral():
    cftr, unknown = 1080, 999_999_999
    likeness = Expected(np.array([cftr, unknown]), np.array([cftr, unknown])).likeness(np.zeros(2))
    assert likeness[0] > 0
    assert likeness[1] == 0


@pytest.mark.parametrize(
    ("gene", "expected", "other"),
    [
        ("IFT46", "Polydactyly, Renal cyst, Rod-cone dystrophy", "Lactic acidosis, Cardiomyopathy"),
        (
            "TIMM44",
            "Lactic acidosis, Cardiomyopathy",
            "Polydactyly, Renal cyst, Rod-cone dystrophy",
        ),
    ],
)
def test_the_embedded_data_suit_a_gene_with_no_disease_to_its_pathway(data, gene, expected, other):
    fitting, unfitting = (
        varsleuth.rank_genes(terms.split(", "), data=data).filter(gene=gene)
        for terms in (expected, other)
    )
    assert fitting["disease"].item() is None
    assert fitting["score"].item() > unfitting["score"].item() + 2
