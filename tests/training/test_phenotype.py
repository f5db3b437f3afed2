import json

import numpy as np
import pytest

from varsleuth.errors import InputError
from varsleuth.phenotype.model import score_phenotype
from varsleuth.phenotype.weights import Weights, shipped_weights
from varsleuth.reference.diseases import Diseases
from varsleuth.training.folds import fold_of
from varsleuth.training.phenotype import fit
from varsleuth.training.phenotype.examples import CASES_A_GENE, Solved, capped, make_examples
from varsleuth.training.phenotype.solved import read_solved


@pytest.fixture(scope="module")
def cases(data):
    """Patients of 60 genes, with two of their disease's terms and a seizure."""
    diseases = data.view(Diseases)
    links = diseases.links.unique("gene_id", keep="first", maintain_order=True).head(60)
    return [
        Solved(gene, (*diseases.terms_of(disease)[:2], "HP:0001250"))
        for gene, disease in links.select("gene_id", "disease").iter_rows()
    ]


def packet(gene="HGNC:3689", paper="PMID:0"):
    variant = {"variationDescriptor": {"geneContext": {"valueId": gene}}}
    return {
        "phenotypicFeatures": [
            {"type": {"id": "HP:0001363"}},
            {"type": {"id": "HP:9999999"}},
            {"type": {"id": "HP:0001250"}, "excluded": True},
        ],
        "interpretations": [
            {"diagnosis": {"genomicInterpretations": [{"variantInterpretation": variant}]}}
        ],
        "metaData": {"externalReferences": [{"id": paper}]},
    }


def test_gradient_matches_differences(data, cases):
    batch = fit.Batch(make_examples(data, cases[:4]))
    at = fit.flatten(shipped_weights().fit)
    steps = np.eye(len(at)) * 0.01
    up, down = ([batch.loss(fit.unflatten(at + sign * s))[0] for s in steps] for sign in (1, -1))
    assert batch.loss(fit.unflatten(at))[1] == pytest.approx(np.subtract(up, down) / 0.02, abs=0.02)


def test_sampled_loss_estimates_the_products_own(data, cases):
    def exact(case):
        links = score_phenotype(data, case.terms).diseases.filter(gene_id=case.gene_id)
        chance = (links["fit"] + links["prior"]).exp().sum() / len(data.view(Diseases).links)
        return -np.log(chance + fit.BLIND_GUESS)

    sampled, _ = fit.Batch(make_examples(data, cases[:20])).loss(shipped_weights().fit)
    assert sampled / 20 == pytest.approx(np.mean(list(map(exact, cases[:20]))), abs=0.15)


def test_no_fold_trains_on_its_own_genes(data, cases, monkeypatch):
    monkeypatch.setattr(fit, "fit_weights", lambda seen: {fold_of(e.gene_id) for e in seen})
    seen = fit.fold_weights(make_examples(data, cases[:30]))
    assert seen == [set(range(5)) - {fold} for fold in range(5)]


def test_cap_is_by_gene_and_ignores_order():
    many = [Solved(1, (f"HP:{n}",)) for n in range(20)] + [
        Solved(2, ("a", "b")),
        Solved(2, ("b", "a")),
    ]
    assert capped(many) == capped(many[::-1])
    assert sorted(case.gene_id for case in capped(many)) == [1] * CASES_A_GENE + [2]


def test_phenopackets_in_a_folder_or_one_a_line(data, tmp_path):
    packets = [packet(), packet(paper="PMID:31675180"), packet(gene="nothing"), {"id": "unsolved"}]
    for number, each in enumerate(packets):
        (tmp_path / f"{number}.json").write_text(json.dumps(each, indent=1))
    (tmp_path / "all.jsonl").write_text("\r\n".join(map(json.dumps, packets)))
    expected = [Solved(2263, ("HP:0001363",))], 4
    assert read_solved(tmp_path, data) == read_solved(tmp_path / "all.jsonl", data) == expected


@pytest.mark.parametrize(("text", "message"), [("a,b\n1,2", "neither"), ("{}\n{}\n{", "line 3")])
def test_unreadable_cases(data, tmp_path, text, message):
    (tmp_path / "cases").write_text(text)
    with pytest.raises(InputError, match=message):
        read_solved(tmp_path / "cases", data)


def test_command_fits_weights_that_rank(cli, data, cases, tmp_path):
    table, out = tmp_path / "cases.csv", tmp_path / "weights.json"
    lines = ["Gene;HPO", *(f"{case.gene_id};{' '.join(case.terms)}" for case in cases)]
    table.write_text("\n".join(lines[:10]))
    assert "at least 50" in cli("train", "phenotype", table, "--out", out).stderr
    assert not out.exists()

    table.write_text("\n".join(lines))
    assert "60 used" in cli("train", "phenotype", table, "--out", out).stdout
    weights, batch = Weights.read(out), fit.Batch(make_examples(data, cases))
    assert batch.loss(weights.fit)[0] < 0.8 * batch.loss(fit.starting_weights())[0]
    assert weights.indirect["mouse"] == shipped_weights().indirect["mouse"]
    assert "FBN1" in cli("genes", "--disease", "OMIM:154700", "--top", 1, "--weights", out).stdout
