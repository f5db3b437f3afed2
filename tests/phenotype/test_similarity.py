import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from varsleuth.errors import DataError
from varsleuth.phenotype import phenodigm, resnik
from varsleuth.phenotype.corpus import Corpus, information_content
from varsleuth.phenotype.cross_species import gene_similarity
from varsleuth.phenotype.joined import JoinedOntology
from varsleuth.reference.sparse import Ragged, closure

TERMS = 14
term_sets = st.sets(st.integers(0, TERMS - 1), min_size=1, max_size=5)


@st.composite
def worlds(draw):
    """A random ontology and models: as a corpus, and as plain sets of ancestors and of terms."""
    parents = [
        draw(st.sets(st.integers(0, n - 1), min_size=1, max_size=2)) for n in range(1, TERMS)
    ]
    ancestors = [{0}]
    for term, own in enumerate(parents, 1):
        ancestors.append({term}.union(*(ancestors[parent] for parent in own)))
    models = draw(st.lists(term_sets, min_size=8, max_size=20))
    above = closure(
        *zip(*((t, p) for t, own in enumerate(parents, 1) for p in own), strict=True), TERMS
    )
    pairs = [(model, term) for model, terms in enumerate(models) for term in terms]
    described = Ragged.from_pairs(*zip(*pairs, strict=True), len(models))
    carriers = described.through(above).transposed(TERMS)
    information = information_content(carriers.lengths, len(models))
    return (
        Corpus(above, above.transposed(TERMS), described, carriers, information),
        ancestors,
        models,
    )


def shared_bits(first, second, ancestors, models):
    def bits(term):
        count = sum(any(term in ancestors[own] for own in model) for model in models)
        return math.log2(len(models) / max(count, 1))

    return max(map(bits, ancestors[first] & ancestors[second]))


def scores(frame, column="score"):
    return dict(frame.select("gene_id", column).iter_rows())


@given(worlds(), term_sets)
def test_resnik_equals_brute_force(world, query):
    corpus, *plain = world

    def one_way(these, those):
        return np.mean([max(shared_bits(a, b, *plain) for b in those) for a in these])

    expected = [(one_way(query, model) + one_way(model, query)) / 2 for model in plain[1]]
    found = resnik.best_match_average(corpus, np.array(list(query)))
    assert found == pytest.approx(expected, abs=1e-5)


@given(worlds(), st.integers(0, TERMS - 1))
def test_phenodigm_term_scores_equal_brute_force(world, term):
    corpus, ancestors, models = world
    for other, found in enumerate(phenodigm.term_scores(corpus, term)):
        bits = shared_bits(term, other, ancestors, models)
        jaccard = len(ancestors[term] & ancestors[other]) / len(ancestors[term] | ancestors[other])
        assert found == pytest.approx(math.sqrt(jaccard * bits) if bits >= 2.5 else 0, abs=1e-5)


def test_phenodigm_gives_exomisers_check_value():
    own = np.array([2.779642, 2.433647, 1.93996, 2.748553], np.float32)
    models = Ragged.from_pairs([0, 0, 1, 1, 1, 1], [1, 2, 0, 1, 2, 3], 3)
    assert phenodigm.set_scores(np.diag(own), models, own) == pytest.approx([0.73222806, 1, 0])


def test_hiphive_takes_the_best_of_species_and_network(toy):
    genes = phenodigm.gene_scores(toy, ["HP:0000202", "HP:0000203"])
    assert scores(genes, "human")[1409] == pytest.approx(1)
    assert scores(genes, "mouse")[1] > scores(genes, "mouse")[2] + 0.1
    assert scores(genes, "fish")[10] > 0
    assert scores(genes)[13] == pytest.approx(0.5 + 0.7 * 0.3)
    assert scores(genes)[1674] == 0


def test_hiphive_with_embedded_data_is_phenodigm(data):
    genes = phenodigm.gene_scores(data, ["HP:0001156", "HP:0001363", "HP:0011304", "HP:0010055"])
    assert genes["score"].equals(genes["human"])
    assert scores(genes)[2263] > 0.8
    assert phenodigm.gene_scores(data, ["HP:0000707"])["score"].max() == 0


def test_terms_fall_under_classes_of_either_species(toy):
    under = toy.view(JoinedOntology).falls_under
    classes = ["HP:0000200", "MP:0000020", "MP:0000022", "HP:0000300", "MP:0000030", "MP:0000040"]
    assert under(["HP:0000202"], classes) == [True, True, False, False, False, False]
    assert under(["MP:0000030"], classes) == [False, False, False, True, True, False]
    assert under(["HP:0000301"], classes) == [False, False, False, True, False, False]


@pytest.mark.parametrize("term", ["HP:0000201", "MP:0000021"])
def test_species_modes(toy, term):
    human, animal, both = (
        scores(gene_similarity(toy, [term], s)) for s in ("human", "animal", "all")
    )
    assert human == {1409: 1, 1674: 0}
    assert (animal[1], animal[2], animal[9]) == (1, 0, 0)
    assert both.keys() == human.keys() | animal.keys()


@pytest.mark.parametrize(("term", "species"), [("MP:0000021", "all"), ("HP:0001250", "animal")])
def test_missing_sources_name_the_command(data, term, species):
    with pytest.raises(DataError, match="varsleuth data fetch"):
        gene_similarity(data, [term], species)
