"""Steps that runtimes treat specially: ONNX Runtime's own ops, and ops whose inference is wrong."""

import numpy as np
from graph_steps import FLOAT, NO_LIMIT, step, window


def contrib(g, op_type, *inputs, **attributes):
    return g.op(op_type, *inputs, domain="com.microsoft", **attributes)


def ramp(*shape):
    return np.linspace(-1, 1, int(np.prod(shape))).reshape(shape)


@step(2)
def fused(g):
    x = g.tensor()
    width = g.shape(x)[-1]
    match g.pick("Gelu", "BiasGelu", "Skip", "FusedMatMul", "ExpandDims", "Simplified", "CDist"):
        case "BiasGelu":
            return contrib(g, g.pick("BiasGelu", "FastGelu"), x, ramp(width))
        case "Skip":
            return contrib(g, "SkipLayerNormalization", x, g.pick(x, g.tensor()), ramp(width))
        case "FusedMatMul":
            return contrib(g, "FusedMatMul", x, g.tensor(), transB=g.pick(0, 1))
        case "ExpandDims":
            return contrib(g, "ExpandDims", x, np.int32(g.axis(x)))
        case "Simplified":
            return g.op("SimplifiedLayerNormalization", x, ramp(width))
        case "CDist":
            return contrib(g, "CDist", g.op("Flatten", x, axis=-1), ramp(3, width))
        case _:
            return contrib(g, g.pick("Gelu", "QuickGelu"), x)


@step()
def attention(g):
    x = g.tensor(lambda shape: len(shape) == 3)
    width = g.shape(x)[-1]
    if g.chance(0.5):
        return contrib(g, "Attention", x, ramp(width, 12), ramp(12), num_heads=2)
    memory = g.pick(x, g.tensor(lambda shape: len(shape) == 3))
    return contrib(g, "MultiHeadAttention", x, memory, memory, num_heads=1)


@step()
def in_place(g):
    matrix = g.tensor(lambda shape: len(shape) == 2)
    x, width = g.op("Neg", matrix), g.shape(matrix)[-1]
    if g.chance(0.5):
        result = g.op("Normalizer", x, norm=g.pick("L1", "L2", "MAX"), domain="ai.onnx.ml")
    else:
        operands = g.op("MatMul", x, ramp(width, 2)), ramp(2, 4, width), None, ramp(2, width, 4)
        settings = {"activation_type": "relu", "k": 1, "normalize_routing_weights": g.pick(0, 1)}
        result = contrib(g, "MoE", x, *operands, **settings)
    return g.op("Neg", result)


@step(2)
def misinferred(g):
    x = g.tensor()
    other = g.tensor(lambda shape: len(shape) == g.rank(x))
    match g.pick("Einsum", "Ellipsis", "PRelu", "Slice", "Squeeze"):
        case "Einsum":
            labels = "abcde"[: g.rank(x)]
            return g.op("Einsum", x, other, equation=f"{labels},{labels}->{labels[:2]}")
        case "Ellipsis":
            return g.op("Einsum", x, g.tensor(), equation="...i,...i->...")
        case "PRelu":
            return g.op("PRelu", x, g.tensor())
        case "Slice":
            return g.op("Slice", x, [-1], [g.pick(NO_LIMIT, 2**31 - 1)], [g.axis(x)], [-1])
        case _:
            return g.op("Squeeze", x, np.zeros(0, np.int64))


@step(2)
def signal(g):
    x = g.tensor()
    match g.pick("DFT", "Det", "MaxUnpool", "LpPool", "CenterCropPad", "GridSample", "Statistics"):
        case "DFT":
            return g.op("DFT", g.op("Unsqueeze", x, [-1]), g.pick(None, 4), onesided=g.pick(0, 1))
        case "Det":
            return g.op("Det", x)
        case "MaxUnpool":
            settings = {"kernel_shape": [2] * max(g.rank(x) - 2, 1)}
            settings["strides"] = [g.pick(1, 2)] * len(settings["kernel_shape"])
            return g.op("MaxUnpool", *g.op("MaxPool", x, outputs=2, **settings), **settings)
        case "LpPool":
            x = g.tensor(lambda shape: 3 <= len(shape) <= 4)
            return g.op("LpPool", x, **window(g, x))
        case "CenterCropPad":
            return g.op("CenterCropPad", x, g.pick([3], g.size(1)), axes=[g.axis(x)])
        case "GridSample":
            return g.op("GridSample", x, g.op("Tanh", g.tensor()))
        case _:
            scale = np.ones(g.shape(x)[-1])
            return g.pick(*g.op("LayerNormalization", x, scale, axis=g.axis(x), outputs=3))


@step(2)
def sizes_as_data(g):
    """What a runtime folds shows in the results."""
    return g.op("Cast", g.op("Shape", g.tensor()), to=FLOAT)
