"""Random graphs against ONNX Runtime. Set BBC_SEEDS=FIRST..END to try other seeds."""

import os
import random

import onnx
import pytest
from random_graphs import random_graph

from tools.compare import analysers
from tools.compare.trial import PRIMES, Trial, choose_sizes

SEEDS = range(*map(int, os.environ.get("BBC_SEEDS", "0..300").split("..")))


def sizes_to_try(seed, model, example, claims):
    draw = random.Random(seed)
    yield example
    yield from choose_sizes(model, claims, {})
    yield dict(zip(example, draw.sample(PRIMES[:5], len(example)), strict=True))
    for _ in range(8):
        yield {name: draw.choice([0, 1, 2, size, size, size + 1]) for name, size in example.items()}


def tried(seed, tmp_path):
    model, example = random_graph(seed)
    onnx.save(model, tmp_path / "model.onnx")
    trial = Trial(model, analysers.bbc(tmp_path / "model.onnx"))
    trial.run(list(sizes_to_try(seed, model, example, trial.claims)))
    return model, trial


def test_random_graphs_do_run(tmp_path):
    assert all(tried(seed, tmp_path)[1].runs > 0 for seed in range(5))


@pytest.mark.parametrize("seed", SEEDS)
def test_all_claims_are_true(seed, tmp_path):
    model, trial = tried(seed, tmp_path)
    assert trial.claims.score.falsehoods + trial.differences == [], onnx.printer.to_text(model)
    if trial.runs == 0:
        pytest.skip("ONNX Runtime ran it at none of the sizes")
