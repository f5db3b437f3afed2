import json

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import RandomForestClassifier

import varsleuth
from tests.builders import record, write_vcf
from tests.evidence import info_lines
from tests.ranking import patients as p
from varsleuth.api.demo import write_demo_vcf
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.ranking.deeppvp.classifiers import Network
from varsleuth.reference.diseases import Diseases
from varsleuth.training.deeppvp import learners, search
from varsleuth.training.deeppvp.examples import Examples
from varsleuth.training.deeppvp.learners import Shape
from varsleuth.training.deeppvp.triples import make_triples, scored_variants


@pytest.fixture
def both_needed():
    """Rows that are positive where two features are both high. The last feature never varies."""
    rng = np.random.default_rng(0)
    features = (rng.random((2000, 4)) * [40, 1, 1, 0]).astype(np.float32)
    labels = (features[:, 0] > 12) & (features[:, 1] > 0.3)
    return Examples(features, labels, rng.integers(60, size=2000))


def test_each_positive_has_a_negative_of_one_of_two_kinds():
    modes = {"A": "recessive", "B": "dominant", "C": "unknown"}
    rows = [(key, key % 3, "ABC"[key % 3], modes["ABC"[key % 3]]) for key in range(120)]
    rows += [(1000 + gene, gene, None, "unknown") for gene in (0, 1)]
    variants = pl.DataFrame(rows, ["key", "gene_id", "disease", "mode"], orient="row")
    variants = variants.with_columns(stand_in=1.0, cadd=None, gwava=None, dann=None)
    triples = make_triples(variants, np.random.default_rng(0))
    positives, benign, other = (
        triples.filter(kind=k) for k in ("causative", "benign", "other_disease")
    )
    own = pl.col("gene_id").replace_strict([0, 1, 2], list("ABC")) == pl.col("disease")
    assert len(positives) == 40 + 80 + 80 == len(benign) + len(other) == triples["label"].sum()
    assert positives.filter(disease="A")["homozygous"].all()
    assert 40 < len(benign) < 80
    assert benign.select((own & (pl.col("key") == 1000 + pl.col("gene_id"))).all()).item()
    assert other.select((~own & (pl.col("key") < 1000)).all()).item()
    assert (other["disease"].replace_strict(modes) == other["mode"]).all()


@pytest.mark.parametrize("dropout", [0, 0.2])
def test_the_gradients_are_the_slopes_of_the_loss(dropout):
    rng = np.random.default_rng(1)
    layers = [rng.normal(size=shape) for shape in ((4, 9), (10, 8), (9, 1))]
    inputs, labels = rng.normal(size=(1, 3)), np.array([True])
    slopes = learners.gradients(layers, inputs, labels, dropout, np.random.default_rng(2))
    masks = np.random.default_rng(2)
    kept = [masks.integers(256, size=n, dtype=np.uint8) >= 256 * dropout for n in (9, 8)]

    def loss():
        thinned = [w * keep / (1 - dropout) for w, keep in zip(layers, kept, strict=False)]
        return np.logaddexp(0, -Network((*thinned, layers[-1])).log_odds(inputs))[0]

    for layer, slope in zip(layers, slopes, strict=True):
        before, step = loss(), rng.normal(size=layer.shape) * 1e-7
        layer += step
        assert loss() - before == pytest.approx((slope * step).sum(), rel=1e-3, abs=0)


def test_the_network_learns_and_ignores_a_feature_that_it_never_saw_vary(both_needed):
    network = learners.fit_network(both_needed, Shape((32, 32), 100), 30, seed=0)
    odds = network.log_odds(both_needed.features)
    assert np.mean((odds > 0) == both_needed.labels) > 0.95
    assert network.log_odds(both_needed.features + np.float32([0, 0, 0, 9])) == pytest.approx(odds)


def test_the_forests_arrays_vote_as_scikit_learn_does(both_needed):
    noisy = both_needed.labels ^ (both_needed.diseases < 15)
    grown = RandomForestClassifier(7, max_leaf_nodes=40, random_state=0)
    grown.fit(both_needed.features[:1000], noisy[:1000])
    odds = learners.as_arrays(grown).log_odds(both_needed.features[1000:])
    expected = grown.predict_proba(both_needed.features[1000:])[:, 1]
    assert 1 / (1 + np.exp(-odds)) == pytest.approx(expected, abs=1e-5)


def test_no_disease_is_in_two_folds(both_needed):
    folds = list(search.disease_folds(both_needed, seed=0))
    assert (np.sum(folds, axis=0) == 1).all()
    assert sum(len(set(both_needed.diseases[fold])) for fold in folds) == 60


def test_the_shape_that_wins_most_splits_is_elected():
    one, other = Shape((32,), 1), Shape((64,), 1)
    assert search.elected([(one, 0.1), (other, 0.3), (other, 0.4)]) == other
    assert search.elected([(other, 0.3), (one, 0.1)]) == one


def test_training_from_clinvar_writes_weights_that_rank(cli, data, tmp_path, monkeypatch):
    monkeypatch.setitem(search.SEARCHES, "quick", search.Search(2, 1, 1.0))
    monkeypatch.setattr(learners, "TREES", 10)
    write_demo_vcf(tmp_path / "demo.vcf", data)
    alleles = scored_variants(Vcf(tmp_path / "demo.vcf").read().alleles, data, "GRCh38")
    links = data.view(Diseases).links.filter(pl.col("disease").str.starts_with("OMIM"))
    chosen = alleles.join(links.unique("gene_id", keep="first"), on="gene_id").sort("key").head(60)
    records = [
        record(*site, info=f"CLNSIG=Pathogenic;CLNDISDB={disease}", id=1)
        for *site, disease in chosen["chrom", "pos", "ref", "alt", "disease"].iter_rows()
    ]
    records += [
        record(c, pos + 300, "A", "C", info="CLNSIG=Benign")
        for c, pos in chosen["chrom", "pos"].rows()
    ]
    meta = ["##reference=GRCh38", *info_lines("CLNSIG")]
    clinvar = write_vcf(tmp_path / "clinvar.vcf", records, (), meta=meta)
    scored = alleles.select(
        "chrom", "pos", "ref", "alt", CADD_phred="stand_in", GWAVA=0.5, DANN=0.9
    )
    scored.with_columns(label=pl.col("CADD_phred") > 20).write_parquet(tmp_path / "scored.parquet")

    flags = ["--out", tmp_path / "out", "--epochs", 2, "--scored", tmp_path / "scored.parquet"]
    run = cli("train", "deeppvp", clinvar, *flags)
    summary = json.loads((tmp_path / "out/training.json").read_text())
    assert "Fold 5 of 5" in run.stderr
    assert 2 <= len(summary["shape"]["units"]) <= 4
    assert summary["cross_validation"]["deeppvp-rf"]["auc"] > 0.8
    patient = write_vcf(tmp_path / "in.vcf", [p.call(p.FGFR3), p.call(p.INTERGENIC)])
    for name in ("deeppvp", "deeppvp-rf"):
        own, shipped = (
            varsleuth.pvp(patient, p.DWARFISM, model=name, weights=weights, data=data).variants
            for weights in (tmp_path / f"out/{name}.npz", None)
        )
        assert len(own) == 2
        assert not own.equals(shipped)

    few = write_vcf(tmp_path / "few.vcf", records[:5], (), meta=meta)
    assert "at least 50 OMIM diseases" in cli("train", "deeppvp", few, *flags).stderr
