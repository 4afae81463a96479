"""Whole random graphs: the tensor steps, and those that nest them in control flow and functions."""

import numpy as np
import onnx
import runtime_steps  # noqa: F401 (it registers its steps)
from graph_builder import GraphBuilder
from graph_steps import FLOAT, INT64, NO_LIMIT, STEPS, step, unary
from onnx import TensorProto

BOOL = TensorProto.BOOL
TENSOR_STEPS = tuple(STEPS)


def random_graph(seed, extra_steps=()):
    """A model, and input sizes at which it runs unless a runtime refuses one of its branches."""
    g = GraphBuilder(seed)
    steps = [*STEPS, *extra_steps]
    for _ in range(g.random.randint(3, 9)):
        g.attempt(g.random.choice(steps))
    g.attempt(unary)
    model = g.model()
    # As exporters leave it.
    return onnx.shape_inference.infer_shapes(model) if g.chance(0.2) else model, g.sizes


@step(2)
def sequence(g):
    x = g.tensor()
    if g.chance(0.5):
        split = g.pick(None, 1, 2, g.scalar(g.size(0)))
        parts = g.op("SplitToSequence", x, split, axis=g.axis(x), keepdims=g.pick(1, 1, 0))
    else:
        parts = g.op("SequenceConstruct", x, g.tensor())
    if g.chance(0.3):
        parts = g.op("SequenceInsert", parts, g.tensor(), g.pick(None, 0, -1))
    if g.chance(0.2):
        parts = g.op("SequenceErase", parts, g.pick(None, 0, 1))
    if g.chance(0.5):
        return g.op("SequenceAt", parts, g.pick(0, 1, -1))
    return g.op("ConcatFromSequence", parts, axis=g.axis(x), new_axis=g.pick(0, 1))


@step(2)
def branch(g):
    def body():
        inner = g.random.choice([*TENSOR_STEPS, guard, loop, scan])
        return g.subgraph([], lambda: [(inner(g), FLOAT)])

    test = g.op(g.pick("Less", "Equal", "Greater"), g.size(1), g.pick([1], [4], g.size(0)))
    if g.chance(0.3):
        test = g.op("Less", g.op("ReduceSum", g.tensor(), keepdims=0), 0.0)
    return g.op("If", test, then_branch=body(), else_branch=body())


@step(2)
def guard(g):
    """A branch that fits only the sizes at which it is taken, as PyTorch exports `squeeze`."""
    x = g.tensor()
    axis = g.axis(x)

    def squeezed():
        return [(g.op("Unsqueeze", g.op("Squeeze", x, [axis]), [axis]), FLOAT)]

    def multiplied():
        return [(g.op("MatMul", x, np.ones([4, 2])), FLOAT)]

    def stepped():
        return [(g.random.choice(TENSOR_STEPS)(g), FLOAT)]

    def indexed():
        return [(g.op("Gather", x, [4], axis=axis), FLOAT)]

    fits, at, size = g.pick(
        (squeezed, axis, 1), (multiplied, -1, 4), (indexed, axis, 5), (stepped, axis, 3)
    )
    test = g.op("Equal", g.dim(x, at), [size])
    if g.chance(0.3):
        test = g.op("And", test, g.op("Less", g.op("ReduceSum", x, keepdims=0), 0.0))
    otherwise = g.subgraph([], lambda: [(x, FLOAT)])
    return g.op("If", test, then_branch=g.subgraph([], fits), else_branch=otherwise)


@step(2)
def loop(g):
    x, count, going, carried = g.tensor(), g.name(), g.name(), g.name()

    def iteration():
        match g.pick("same", "grow", "shrink"):
            case "same":
                following = g.op("Add", carried, g.tensor())
            case "grow":
                following = g.op("Concat", carried, x, axis=g.axis(x))
            case "shrink":
                following = g.op("Slice", carried, [1], [NO_LIMIT], [g.axis(x)])
        again = g.op("Less", count, 2) if g.chance(0.2) else going
        match g.pick("fixed", "row", "step"):
            case "fixed":
                seen = x
            case "row":
                seen = g.op("Gather", x, count, axis=g.axis(x))
            case "step":
                seen = g.random.choice(TENSOR_STEPS)(g)
        return [(again, BOOL), (following, FLOAT), (seen, FLOAT)]

    body = g.subgraph([(count, INT64), (going, BOOL), (carried, FLOAT)], iteration)
    for scalar in body.input[:2]:
        scalar.type.tensor_type.shape.SetInParent()
    trips = g.pick(0, 1, 3, *[g.scalar(g.op("Min", g.size(1), [5]))] * 2)
    return g.pick(*g.op("Loop", trips, True, x, body=body, outputs=2))


@step(2)
def scan(g):
    x, carried, item = g.tensor(), g.name(), g.name()
    axis = g.axis(x)

    def iteration():
        seen = g.pick(item, g.op("Mul", item, g.tensor(lambda _: True)))
        return [(g.op("Add", carried, item), FLOAT), (seen, FLOAT)]

    results = g.op(
        "Scan",
        g.op("ReduceSum", g.pick(x, g.tensor()), [axis], keepdims=0),
        x,
        body=g.subgraph([(carried, FLOAT), (item, FLOAT)], iteration),
        num_scan_inputs=1,
        scan_input_axes=[axis],
        scan_output_axes=[g.pick(0, -1)],
        outputs=2,
    )
    return g.pick(*results)


@step(3)
def call(g):
    """The second call has other operands, and so another signature."""
    name, operands = g.function(
        g.random.choice([*TENSOR_STEPS, *[branch, guard, loop, scan, sequence] * 3])
    )
    first = g.op(name, *operands, domain="local")
    if g.chance(0.4):
        return first
    others = [g.tensor(lambda shape, x=x: len(shape) == g.rank(x)) for x in operands]
    return g.op(name, *others, domain="local")
