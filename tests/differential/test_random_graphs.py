"""Random graphs against ONNX Runtime and ONNX's checker.

BBC_SEEDS=FIRST..END tries other seeds, and BBC_FLAGS adds flags to `bbc compile`.
"""

import os
import random
import shlex

import onnx
import pytest
from comparison import compare
from random_graphs import random_graph

from tools.compare.isolation import map_isolated

SEEDS = range(*map(int, os.environ.get("BBC_SEEDS", "0..300").split("..")))
FLAGS = shlex.split(os.environ.get("BBC_FLAGS", ""))
BATCH = 50


def tried(seed, folder, flags):
    """One graph in four has some of its dims fixed."""
    model, example = random_graph(seed)
    draw = random.Random(seed)
    names = sorted({d.dim_param for v in model.graph.input for d in v.type.tensor_type.shape.dim})
    fixes = draw.random() < 0.25
    fixed = {name: example[name] for name in names if name and fixes and draw.random() < 0.7}
    others = [dict(zip(example, draw.sample([2, 3, 5, 7, 11], len(example)), strict=True))]
    others += [{**example, name: edge} for name in example for edge in (0, 1)]
    others += [
        {name: draw.choice([0, 1, 2, size, size, size + 1]) for name, size in example.items()}
        for _ in range(6)
    ]
    distinct = {tuple((sizes | fixed).items()): sizes | fixed for sizes in (example, *others)}
    flags = [*flags, *(f"--dim={name}={size}" for name, size in fixed.items())]
    outcome = compare(model, list(distinct.values()), folder, flags)
    if outcome.faults:
        outcome.faults.append(f"{shlex.join(flags)}\n{onnx.printer.to_text(model)}")
    return outcome


@pytest.mark.parametrize("first", SEEDS[::BATCH])
def test_artifacts_are_true_and_behave_as_their_models(first, tmp_path):
    seeds = range(first, min(first + BATCH, SEEDS.stop))
    # ONNX Runtime itself crashes on a few.
    outcomes = map_isolated(lambda seed: tried(seed, tmp_path, FLAGS), seeds, seconds=20)
    faults = [
        f"seed {seed}: {fault}"
        for seed, outcome in zip(seeds, outcomes, strict=True)
        for fault in (outcome.faults if outcome else [])
    ]
    assert not faults, "\n".join(faults)
    assert sum(bool(outcome and outcome.runs) for outcome in outcomes) >= 0.8 * len(seeds)
