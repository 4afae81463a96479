"""The steps that random graphs are made of. Each adds some nodes and gives a float tensor."""

import numpy as np
from onnx import TensorProto

FLOAT, INT64 = TensorProto.FLOAT, TensorProto.INT64
NO_LIMIT = 2**63 - 1
STEPS = []


def step(weight=1):
    def register(function):
        STEPS.extend([function] * weight)
        return function

    return register


@step()
def unary(g):
    return g.op(g.pick("Relu", "Tanh", "Neg", "Softmax"), g.tensor())


@step(4)
def broadcast(g):
    a, b = g.tensor(), g.tensor(lambda _: True)
    if g.chance(0.2):
        b = np.ones([g.pick(1, size) for size in g.shape(a)])
    if g.chance(0.2):
        return g.op("Where", g.op("Less", a, b), a, g.tensor())
    return g.op(g.pick("Add", "Mul", "Max", "Sum"), a, b)


@step(4)
def slicing(g):
    def bound():
        return g.size() if g.chance(0.4) else [g.pick(0, 0, 1, 2, 5, -1, -2, NO_LIMIT, -NO_LIMIT)]

    x = g.tensor()
    return g.op("Slice", x, bound(), bound(), [g.axis(x)], [g.pick(1, 1, 1, 2, 3, -1, -2)])


@step(3)
def reshape(g):
    x = g.tensor()
    target = [g.pick(g.dim(x, axis), g.dim(x, axis), [0]) for axis in range(g.rank(x))]
    at = g.random.randrange(len(target))
    factor = [g.pick(1, 2, 3)]
    match g.pick("merge", "infer", "split", "halve", "free"):
        case "merge":
            target[at : at + 2] = [g.op("Mul", g.dim(x, at), g.dim(x, at + 1))]
        case "infer":
            target[at : at + 2] = [[-1]]
        case "split":
            target[at:] = [factor, [-1]]
        case "halve":
            target[at : at + 1] = [g.op("Div", g.dim(x, at), factor), factor]
        case "free":
            target = [g.size(), [-1]]
    attributes = {"allowzero": 1} if g.opset >= 14 and g.chance(0.2) else {}
    return g.op("Reshape", x, g.vector(target), **attributes)


@step(3)
def concat(g):
    a = g.tensor()
    others = [g.tensor(lambda shape: len(shape) == g.rank(a)) for _ in range(g.pick(1, 1, 2))]
    return g.op("Concat", a, *others, axis=g.axis(a))


@step(2)
def split(g):
    x = g.tensor()
    axis = g.axis(x)
    if g.chance(0.5):
        first = g.size(1) if g.chance(0.5) else [g.pick(1, 2)]
        lengths = g.vector([first, g.op("Sub", g.dim(x, axis), first)])
        return g.pick(*g.op("Split", x, lengths, axis=axis, outputs=2))
    count = g.pick(2, 3)
    attributes = {"num_outputs": count} if g.opset >= 18 else {}
    return g.pick(*g.op("Split", x, axis=axis, outputs=count, **attributes))


@step(3)
def layout(g):
    x = g.tensor()
    match g.pick("Transpose", "Unsqueeze", "Squeeze", "Flatten", "Tile", "Expand"):
        case "Transpose":
            return g.op("Transpose", x, perm=g.random.sample(range(g.rank(x)), g.rank(x)))
        case "Flatten":
            return g.op("Flatten", x, axis=g.axis(x))
        case "Tile":
            return g.op("Tile", x, g.vector([g.pick([1], [1], [2], g.size(1)) for _ in g.shape(x)]))
        case "Expand":
            return g.op("Expand", x, g.op("Shape", g.tensor()))
        case kind:
            return g.op(kind, x, None if kind == "Squeeze" and g.chance(0.3) else [g.axis(x)])


@step()
def blocks(g):
    x = g.tensor(lambda shape: len(shape) == 4)
    return g.op(g.pick("SpaceToDepth", "DepthToSpace"), x, blocksize=2)


@step(2)
def pad(g):
    x = g.tensor()
    pads = [g.size() if g.chance(0.15) else [g.pick(0, 0, 0, 1, 2, -1)] for _ in 2 * g.shape(x)]
    return g.op("Pad", x, g.vector(pads), mode=g.pick("constant", "constant", "edge", "reflect"))


def window(g, x):
    axes = range(g.rank(x) - 2)
    kernel = [g.pick(1, 2, 3) for _ in axes]
    attributes = {"kernel_shape": kernel, "strides": [g.pick(1, 2, 2, 3) for _ in axes]}
    if g.chance(0.3):
        return attributes | {"auto_pad": g.pick("SAME_UPPER", "SAME_LOWER", "VALID")}
    return attributes | {"pads": [g.random.randrange(size) for size in 2 * kernel]}


@step(3)
def convolution(g):
    x = g.tensor(lambda shape: 3 <= len(shape) <= 4)
    attributes = window(g, x)
    if "pads" in attributes and g.chance(0.3):
        attributes["dilations"] = [2] * (g.rank(x) - 2)
    channels, kernel = g.shape(x)[1], attributes["kernel_shape"]
    if g.chance(0.3):
        attributes["output_padding"] = [g.pick(0, 0, 1) for _ in kernel]
        return g.op("ConvTranspose", x, np.ones([channels, 2, *kernel]), **attributes)
    return g.op("Conv", x, np.ones([2, channels, *kernel]), **attributes)


@step(2)
def pool(g):
    x = g.tensor(lambda shape: 3 <= len(shape) <= 4)
    if g.chance(0.15):
        return g.op("GlobalAveragePool", x)
    return g.op(g.pick("MaxPool", "AveragePool"), x, ceil_mode=g.pick(0, 0, 1), **window(g, x))


@step(2)
def resize(g):
    x = g.tensor()
    if g.chance(0.5):
        scales = [g.pick(1.0, 1.0, 2.0, 0.5, 1.5, 0.7) for _ in g.shape(x)]
        return g.op("Resize", x, None, scales)
    sizes = [g.size() if g.chance(0.4) else g.dim(x, axis) for axis in range(g.rank(x))]
    return g.op("Resize", x, None, None, g.vector(sizes))


@step(2)
def contraction(g):
    a = g.tensor()
    b = np.ones([g.shape(a)[-1], 3]) if g.chance(0.4) else g.tensor()
    match g.pick("MatMul", "MatMul", "Gemm", "Einsum"):
        case "Gemm":
            return g.op("Gemm", g.op("Flatten", a, axis=-1), b, transB=g.pick(0, 1))
        case "Einsum":
            return g.op("Einsum", a, a, equation="...i,...j->...ij")
        case kind:
            return g.op(kind, a, b)


@step(2)
def reduction(g):
    x = g.tensor()
    axis, keepdims = g.axis(x), g.pick(0, 1)
    match g.pick("ReduceSum", "ArgMax", "TopK", "CumSum"):
        case "ReduceSum":
            return g.op("ReduceSum", x, [axis], keepdims=keepdims)
        case "ArgMax":
            return g.op("Cast", g.op("ArgMax", x, axis=axis, keepdims=keepdims), to=FLOAT)
        case "TopK":
            return g.op("TopK", x, g.pick([2], g.size(1)), axis=axis, outputs=2)[0]
        case kind:
            return g.op(kind, x, axis)


@step(2)
def gather(g):
    x = g.tensor()
    if g.chance(0.5):
        return g.op("Gather", x, g.pick(0, 1, -1, [0, 2], [[-2]]), axis=g.axis(x))
    indices = g.op("Range", g.pick(0, 0, 1), g.scalar(g.size(1)), g.pick(1, 1, 2))
    return g.op("Gather", g.pick(x, np.ones([8] * g.rank(x))), indices, axis=g.axis(x))


@step(2)
def from_sizes(g):
    if g.chance(0.5):
        return g.op("ConstantOfShape", g.vector([g.size(3) for _ in range(g.pick(1, 2))]))
    numbers = g.op("Range", g.scalar(g.size()), g.scalar(g.size()), g.pick(1, 2, -1, -3))
    return g.op("Cast", numbers, to=FLOAT)


@step()
def from_data(g):
    x = g.tensor()
    positive = g.op("Greater", x, 0.0)
    match g.pick("NonZero", "Compress", "Unique"):
        case "NonZero":
            return g.op("Cast", g.op("NonZero", positive), to=FLOAT)
        case "Compress":
            return g.op("Compress", x, g.op("Reshape", positive, [-1]))
        case kind:
            return g.op(kind, x)


@step(2)
def indexing(g):
    x = g.tensor()
    axis = g.axis(x)
    like = g.tensor(lambda shape: len(shape) == g.rank(x))
    indices = g.op("Cast", g.op("Less", like, like), to=INT64)
    match g.pick("GatherElements", "ScatterElements", "GatherND", "OneHot", "Trilu"):
        case "GatherElements":
            return g.op("GatherElements", x, indices, axis=axis)
        case "ScatterElements":
            return g.op("ScatterElements", x, indices, like, axis=axis)
        case "GatherND":
            return g.op("GatherND", x, g.op("Unsqueeze", indices, [-1]))
        case "OneHot":
            return g.op("OneHot", indices, g.size(1), [0.0, 1.0], axis=axis)
        case kind:
            return g.op(kind, x)


@step()
def layer(g):
    x = g.tensor(lambda shape: len(shape) >= 2)
    channels, width = np.ones(g.shape(x)[1]), g.shape(x)[-1]
    match g.pick("Layer", "Batch", "Instance", "PRelu", "GRU"):
        case "Layer":
            return g.op("LayerNormalization", x, np.ones(width))
        case "Batch":
            return g.op("BatchNormalization", x, *[channels] * 4)
        case "Instance":
            return g.op("InstanceNormalization", x, channels, channels)
        case "PRelu":
            return g.op("PRelu", x, np.ones(width))
        case kind:
            return g.op(kind, x, np.ones([1, 6, width]), np.ones([1, 6, 2]), hidden_size=2)
