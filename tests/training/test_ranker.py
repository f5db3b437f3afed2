import json

import numpy as np
import polars as pl
import pytest

import varsleuth
from tests.builders import write_vcf
from tests.ranking import patients as p
from varsleuth.api.demo import write_demo_vcf
from varsleuth.inputs.case import Case
from varsleuth.phenotype.model import score_phenotype
from varsleuth.ranking.default.model import WEIGHTS, read_weights, score, weigh
from varsleuth.ranking.patient import DEFAULT_PRIOR, Settings
from varsleuth.training.ranker.examples import Hosts, Solved
from varsleuth.training.ranker.fit import Loss
from varsleuth.training.ranker.spiking import Spike
from varsleuth.training.ranker.train import load_patient

CFTR = 1080
PAIR = tuple(Spike(*site, "heterozygous") for site in (p.CFTR_DELETION, p.CFTR_G551D))
CASE = Solved(0, CFTR, tuple(p.CYSTIC_FIBROSIS), (), {"GRCh38": PAIR})


@pytest.fixture(scope="module")
def background(tmp_path_factory, data):
    path = tmp_path_factory.mktemp("people") / "demo.vcf"
    write_demo_vcf(path, data)
    return path


@pytest.fixture(scope="module")
def hosts(background, data):
    return Hosts([load_patient(background, data)], [CASE])


@pytest.fixture(scope="module")
def example(hosts, data):
    return hosts.examples([CASE], lambda c: score_phenotype(data, c.terms), read_weights(WEIGHTS))


def test_an_example_scores_as_the_whole_spiked_patient_does(hosts, example):
    patient = hosts.spikers["GRCh38"].spiked(hosts.backgrounds[0], PAIR)
    whole = score(patient, Case(CASE.terms), Settings()).candidates.head(50)
    part = weigh(example, read_weights(WEIGHTS), DEFAULT_PRIOR).head(50)
    assert part["score"].to_list() == pytest.approx(whole["score"].to_list(), abs=1e-4)
    assert example.filter("whole")["inheritance"].unique().to_list() == ["compound_heterozygous"]


def test_the_gradient_is_that_of_the_loss(example):
    loss = Loss(example.sort("example", "candidate"))
    weights = np.array(list(read_weights(WEIGHTS).values())) / 2
    step = np.random.default_rng(0).normal(size=len(weights)) * 1e-3
    change = (loss(weights + step)[0] - loss(weights - step)[0]) / 2
    assert change == pytest.approx(loss(weights)[1] @ step, rel=0.05)


def test_refitting_raises_a_labs_own_answers(cli, tmp_path, background, data):
    vcf = write_vcf(tmp_path / "own.vcf", p.mixed(), meta=[p.FREQUENCY_HEADER])
    rows = [
        {"Gene": "hfe", "HPO": ";".join(p.IRON_OVERLOAD), "vcf": vcf.name},
        {"Gene": "CFTR", "HPO": "HP:0012236", "GRCh38": "7-117587806-G-A homozygous"},
    ]
    pl.DataFrame(rows).write_csv(tmp_path / "solved.csv")
    out = tmp_path / "weights.json"
    cli("train", "ranker", tmp_path / "solved.csv", "--background", background, "--out", out)
    assert json.loads(out.read_text())["format"] == 1
    before, after = (
        varsleuth.rank(vcf, p.IRON_OVERLOAD, weights=weights, data=data).genes.filter(gene="HFE")
        for weights in (None, out)
    )
    assert after["probability"][0] > before["probability"][0]


def test_every_bad_row_is_named(cli, tmp_path):
    (table := tmp_path / "solved.tsv").write_text("gene\thpo\nNOPE1\tSeizure\nCFTR\tSeizure\n")
    run = cli("train", "ranker", table, "--out", tmp_path / "weights.json")
    assert "line 2: 'NOPE1' is not a gene" in run.output
    assert "line 3: Give a vcf" in run.output
