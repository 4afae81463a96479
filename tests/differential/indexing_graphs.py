"""How often a random graph of indexing ops fails at a size that bbc's requirements allow.

PYTHONPATH=. python tests/differential/indexing_graphs.py [GRAPHS]
"""

import random
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from graph_builder import GraphBuilder
from graph_steps import FLOAT, INT64, NO_LIMIT, gather, indexing, slicing

from tools.compare import analysers
from tools.compare.claims import Claims
from tools.compare.execution import RunError, Runner, input_shapes, make_feeds, shapes_at, types_of
from tools.compare.isolation import map_isolated


def index_vector(g, depth=2):
    """Counted from a size and then rearranged, as exporters compute positions."""
    if depth == 0 or g.chance(0.25):
        return g.op("Range", g.pick(0, 0, 1), g.scalar(g.size(0)), g.pick(1, 1, 2))
    i = index_vector(g, depth - 1)
    kinds = "Concat Add Sub Mul Div Mod Min Neg Abs Tile Slice Flip Pad Cast"
    match g.pick(*kinds.split()):
        case "Concat":
            return g.op("Concat", g.pick([0], [-1, 2], index_vector(g, 0)), i, axis=0)
        case "Neg" | "Abs" as kind:
            return g.op(kind, i)
        case "Tile":
            return g.op("Tile", i, [2])
        case "Slice":
            return g.op("Slice", i, [g.pick(0, 1, -2)], [g.pick(-1, 3, NO_LIMIT)])
        case "Flip":
            return g.op("Slice", i, [-1], [-NO_LIMIT], [0], [-1])
        case "Pad":
            return g.op("Pad", i, [1, 0])
        case "Cast":
            return g.op("Cast", g.op("Cast", i, to=onnx.TensorProto.INT32), to=INT64)
        case "Add" | "Sub" | "Min" as kind:
            return g.op(kind, i, g.pick(1, 2, g.size(0)))
        case kind:
            return g.op(kind, i, g.pick(2, 3, -2))


def computed_indices(g):
    x, i = g.tensor(), index_vector(g)
    row = g.pick(g.op("Reshape", x, [-1]), np.ones(6))
    match g.pick("Gather", "Gather", "GatherElements", "GatherND", "ScatterElements", "ScatterND"):
        case "Gather":
            return g.op("Gather", x, i, axis=g.axis(x))
        case "GatherElements":
            return g.op("GatherElements", row, i)
        case "GatherND":
            return g.op("GatherND", x, g.op("Unsqueeze", i, [1]))
        case "ScatterElements":
            return g.op("ScatterElements", row, i, g.op("Cast", i, to=FLOAT))
        case kind:
            return g.op(kind, row, g.op("Unsqueeze", i, [1]), g.op("Cast", i, to=FLOAT))


def indexing_graph(seed):
    """A model, and input sizes at which it runs."""
    g = GraphBuilder(seed)
    for _ in range(g.random.randint(3, 6)):
        g.attempt(g.pick(gather, indexing, slicing, computed_indices, computed_indices))
    g.attempt(lambda g: g.op("Relu", g.tensor(lambda _: True)))
    return g.model(), g.sizes


def observe(seed):
    """The model, and pairs of input shapes and the outputs' types or the reason of a failure."""
    model, example = indexing_graph(seed)
    runner, draw = Runner(model), random.Random(seed)
    all_sizes = [example] + [
        {name: draw.choice([0, 1, 2, 3, size, size + 1, 13]) for name, size in example.items()}
        for _ in range(16)
    ]

    def run(sizes):
        try:
            return types_of(runner.run(make_feeds(model, sizes)))
        except RunError as error:
            return str(error)

    outcomes = map_isolated(run, all_sizes, seconds=1)
    inputs = [shapes_at(input_shapes(model), sizes) for sizes in all_sizes]
    return model, [run for run in zip(inputs, outcomes, strict=True) if run[1] is not None]


def judge(model, runs, folder):
    """The failures that no requirement foresaw, and the claims that were false."""
    onnx.save(model, folder / "model.onnx")
    claims = Claims(analysers.bbc(folder / "model.onnx"))
    unforeseen = []
    for inputs, outcome in runs:
        if not isinstance(outcome, str):
            claims.judge_run(inputs, outcome)
        elif not claims.unmet(claims.requires, inputs):
            unforeseen.append(f"{inputs}: {outcome}")
    return unforeseen, claims.score.falsehoods


def main(graphs=300):
    with tempfile.TemporaryDirectory() as folder:
        verdicts = [judge(*observe(seed), Path(folder)) for seed in range(graphs)]
    print(f"{sum(bool(each) for each, _ in verdicts)} of {graphs} graphs fail unforeseen")
    print(f"{sum(bool(each) for _, each in verdicts)} have a false claim")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
