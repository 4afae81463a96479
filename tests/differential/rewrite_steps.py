"""Steps that hold what `--simplify` looks for, each also in forms that it must leave alone."""

import numpy as np
from graph_steps import FLOAT, INT64, NO_LIMIT
from onnx import TensorProto, numpy_helper

BOOL, INT32 = TensorProto.BOOL, TensorProto.INT32
NUMBER_TYPES = (FLOAT, INT64, INT32, BOOL, TensorProto.DOUBLE, TensorProto.INT8, TensorProto.INT16)


def numbers(g, *shape):
    return np.random.default_rng(g.random.getrandbits(32)).standard_normal(shape)


def permutation(g, rank):
    return g.random.sample(range(rank), rank)


def no_op(g):
    x = g.tensor()
    axis, rank = g.axis(x), g.rank(x)
    match g.random.randrange(9):
        case 0:
            return g.op(g.pick("Identity", "Dropout", "Sum", "Max"), x)
        case 1:
            return g.op(g.pick("Reshape", "Expand"), x, g.op("Shape", g.pick(x, x, g.tensor())))
        case 2:
            end = g.pick([NO_LIMIT], g.dim(x, axis), [g.shape(x)[axis]], g.size(1))
            return g.op("Slice", x, g.pick([0], [-NO_LIMIT], [1]), end, [axis], [g.pick(1, 1, 2)])
        case 3:
            return g.op("Pad", x, [g.pick(0, 0, 0, 0, 1, -1) for _ in range(2 * rank)])
        case 4:
            return g.op("Tile", x, [g.pick(1, 1, 1, 2) for _ in range(rank)])
        case 5:
            count = g.shape(x)[axis]
            return g.op("Gather", x, g.pick(list(range(count)), permutation(g, count)), axis=axis)
        case 6:
            return g.op("Concat", x, g.op("Slice", x, [0], [g.pick(0, 0, 1)], [axis]), axis=axis)
        case 7:
            return g.op("CastLike" if g.opset >= 15 else "Max", x, g.tensor())
        case _:
            return g.op("Neg", g.op("Neg", x))


def neutral(g):
    x = g.tensor()
    value = g.pick(0.0, -0.0, 1.0)
    shape = [g.pick(1, 1, size) for size in (2, *g.shape(x))][g.random.randint(0, g.rank(x) + 1) :]
    filled = numpy_helper.from_array(np.array([value], np.float32))
    other = np.full(shape, value)
    if g.chance(0.3):
        other = g.op("ConstantOfShape", g.op("Shape", g.tensor()), value=filled)
    if g.chance(0.25):
        test = g.pick(np.full(shape, g.chance(0.5)), g.op("Not", g.op("Less", x, 0.0)))
        return g.op("Where", test, x, g.pick(x, other, g.tensor()))
    if g.chance(0.2):
        return g.op(g.pick("Div", "Pow"), x, np.ones(shape))
    return g.op(g.pick("Add", "Sub", "Mul"), *g.pick((x, other), (other, x)))


def views(g):
    x = result = g.tensor()
    for _ in range(g.pick(2, 2, 3)):
        match g.pick("Unsqueeze", "Squeeze", "Flatten", "Reshape", "back", "Transpose"):
            case "Flatten":
                result = g.op("Flatten", result, axis=g.pick(0, 1, -1))
            case "Reshape":
                target = g.pick([-1], [0, -1], [1, -1], [-1, 2], [0, 1, -1], [-1, g.shape(x)[-1]])
                result = g.op("Reshape", result, target)
            case "back":
                result = g.op("Reshape", result, g.op("Shape", x))
            case "Transpose":
                result = g.op("Transpose", result)
            case kind:
                result = g.op(kind, result, [g.pick(0, 1, -1)])
    return result


def transposes(g):
    x = g.tensor(lambda shape: len(shape) >= 2)
    rank = g.rank(x)
    if g.chance(0.5):
        first = g.op("Transpose", x, perm=permutation(g, rank))
        return g.op("Transpose", first, perm=permutation(g, rank))
    sizes = [g.dim(x, axis) for axis in range(rank)]
    merged = g.op("Reshape", x, g.vector([[-1], *g.pick(sizes[-2:], sizes[-2:], sizes[:2])]))
    swapped = g.op("Transpose", merged, perm=g.pick([0, 2, 1], permutation(g, 3)))
    after = g.pick([*sizes[:-2], sizes[-1], sizes[-2]], g.random.sample(sizes, rank))
    return g.op("Reshape", swapped, g.vector(after))


def casts(g):
    result = g.op("Mul", g.op("Tanh", g.tensor()), 100.0)
    if g.chance(0.5):
        result = g.op("Cast", g.op("Shape", g.tensor()), to=g.pick(*NUMBER_TYPES))
    for _ in range(g.pick(1, 2)):
        result = g.op("Cast", result, to=g.pick(*NUMBER_TYPES))
    return g.op("Cast", result, to=FLOAT)


def slices_and_joins(g):
    x = result = g.tensor()
    if g.chance(0.4):
        inner = g.op("Concat", x, g.pick(x, g.tensor()), axis=g.axis(x))
        return g.op("Concat", *g.pick((inner, inner), (inner, x), (x, inner)), axis=g.axis(x))
    for _ in range(2):
        axis = g.axis(x)
        end = g.pick([NO_LIMIT], [-1], [2], g.op("Sub", g.dim(x, axis), [g.pick(0, 1, 3, -1)]))
        result = g.op("Slice", result, [g.pick(0, 1, -2)], end, [axis], [g.pick(1, 1, 2, -1)])
    return result


def expanded(g):
    a, b = g.tensor(), g.tensor()
    small = g.pick(a, numbers(g, 1), g.op("ReduceSum", a, [g.axis(a)]))
    wide = g.op("Expand", small, g.op("Shape", g.pick(a, b)))
    return g.op(g.pick("Add", "Mul", "Sub"), wide, g.pick(a, b, 2.0))


def repeated(g):
    x, y = g.tensor(), g.tensor()
    kind = g.pick("Add", "Sub", "Softmax")
    if kind == "Softmax":
        return g.op("Sub", g.op(kind, x, axis=g.axis(x)), g.op(kind, x, axis=g.axis(x)))
    return g.op("Mul", g.op(kind, x, y), g.op(kind, *g.pick((x, y), (y, x))))


def sizes_as_data(g):
    """Every formula that the rewrites build anew shows in the result."""
    x = g.tensor()
    parts = [g.pick(g.size(3), g.size(1), g.op("Shape", x), [2]) for _ in range(g.pick(1, 2, 4))]
    return g.op("Cast", g.vector(parts), to=FLOAT)


def heads(g):
    x = g.tensor(lambda shape: len(shape) >= 2)
    sizes = [g.scalar(g.dim(g.pick(x, g.op("Relu", x)), axis)) for axis in range(g.rank(x) - 1)]
    target = [*(g.op("Unsqueeze", size, [0]) for size in sizes), [-1], [g.pick(1, 2)]]
    allows_zero = {"allowzero": 1} if g.opset >= 14 and g.chance(0.3) else {}
    return g.op("Reshape", x, g.vector(target), **allows_zero)


def of_constants(g):
    value = g.op("Identity", np.round(3 * numbers(g, g.pick(1, 2, 3), g.pick(2, 4))))
    makers = [
        lambda: g.op("Transpose", value),
        lambda: g.op(g.pick("Abs", "Neg", "Relu", "Sign", "Floor", "Trilu"), value),
        lambda: g.op(g.pick("Add", "Sub", "Mul", "Min"), value, numbers(g, 1)),
        lambda: g.op("Slice", value, [g.pick(0, 1, -1)], [g.pick(9, -9)], [1], [g.pick(1, 2, -1)]),
        lambda: g.op("Gather", value, [-1, 0], axis=g.pick(0, 1)),
        lambda: g.op("Concat", value, value, axis=g.pick(0, -1)),
        lambda: g.op("Tile", value, [2, g.pick(1, 3)]),
        lambda: g.op("Pad", value, [g.pick(0, 1, 2) for _ in range(4)], g.pick(None, 7.0)),
        lambda: g.op("CumSum", value, g.pick(0, 1), reverse=g.pick(0, 1), exclusive=g.pick(0, 1)),
        lambda: g.op("ReduceSum", value, [g.pick(0, -1)]),
        lambda: g.op("Where", g.op("Greater", value, 0.0), value, 5.0),
    ]
    for _ in range(g.pick(1, 2, 4)):
        value = g.pick(*makers)()
    return g.op("Add", value, g.op("ReduceSum", g.tensor(), keepdims=0))


def scaled(g, layer, channels, rank):
    for _ in range(g.pick(1, 1, 2, 3)):
        kind = g.pick("BatchNormalization", "Add", "Mul", "Sub", "Div")
        if kind == "BatchNormalization":
            statistics = [numbers(g, channels) for _ in range(3)]
            layer = g.op(kind, layer, *statistics, 1 + numbers(g, channels) ** 2, epsilon=0.25)
            continue
        shape = g.pick([channels] + [1] * (rank - 2), [channels], [], [1] * (rank + 1))
        constant = 2 + numbers(g, *shape) ** 2
        flipped = kind != "Div" and g.chance(0.3)
        layer = g.op(kind, *((constant, layer) if flipped else (layer, constant)))
    return layer


def convolution(g):
    x = padded = g.tensor(lambda shape: 3 <= len(shape) <= 4)
    rank, channels = g.rank(x), g.shape(x)[1]
    if g.chance(0.5):
        pads = [g.pick(0, 1, 1, 2, -1) * (i % rank > 1) for i in range(2 * rank)]
        mode = g.pick("constant", "constant", "constant", "edge")
        padded = g.op("Pad", x, pads, g.pick(None, 0.0, 1.0), mode=mode)
    groups, kernel = g.pick(1, channels), [g.pick(1, 2, 3) for _ in range(rank - 2)]
    window = g.pick({}, {"pads": [g.pick(0, 1) for _ in 2 * kernel]}, {"auto_pad": "SAME_UPPER"})
    bias = g.pick(None, numbers(g, 2 * groups))
    if g.chance(0.3):
        weights = numbers(g, channels, 2, *kernel)
        layer = g.op("ConvTranspose", padded, weights, bias, group=groups)
    else:
        weights = numbers(g, 2 * groups, channels // groups, *kernel)
        layer = g.op("Conv", padded, weights, bias, group=groups, **window)
    result = scaled(g, layer, 2 * groups, rank)
    return g.op("Add", result, layer) if g.chance(0.2) else result


def product(g):
    x = g.tensor()
    rows, width = g.op("Flatten", x, axis=-1), g.shape(x)[-1]
    bias = g.pick(numbers(g, 3), numbers(g, 1, 1), numbers(g, 2, 1), numbers(g, 2, 1, 3), rows)
    if g.chance(0.5):
        right = g.pick(numbers(g, width, 3), g.op("Transpose", rows))
        layer = g.op("Add", g.op("MatMul", g.pick(rows, rows, x), right), bias)
    else:
        flipped = g.pick(0, 1)
        left = g.op("Transpose", rows) if flipped else rows
        attributes = {"transA": flipped, "transB": 1, "alpha": 0.5, "beta": g.pick(1.0, 0.0, 2.0)}
        layer = g.op("Gemm", left, numbers(g, 3, width), g.pick(None, bias), **attributes)
    return scaled(g, layer, 3, 2) if g.chance(0.6) else layer


PATTERNS = (
    *(no_op, neutral, views, transposes, sizes_as_data, convolution, product) * 2,
    *(casts, slices_and_joins, expanded, repeated, heads, of_constants),
)


def in_branches(g):
    def body():
        return g.subgraph([], lambda: [(g.pick(*PATTERNS)(g), FLOAT)])

    test = g.pick(True, False, g.op("Less", g.size(1), [g.pick(0, 2, 4)]))
    return g.op("If", test, then_branch=body(), else_branch=body())


def in_a_loop(g):
    count, going, carried = g.name(), g.name(), g.name()

    def iteration():
        total = g.op("ReduceSum", g.pick(*PATTERNS)(g), keepdims=0)
        return [(going, BOOL), (g.op("Add", carried, total), FLOAT)]

    body = g.subgraph([(count, INT64), (going, BOOL), (carried, FLOAT)], iteration)
    for scalar in body.input[:2]:
        scalar.type.tensor_type.shape.SetInParent()
    return g.op("Loop", g.pick(0, 2), True, g.tensor(), body=body)


def in_a_function(g):
    name, operands = g.function(g.pick(*PATTERNS, in_branches))
    first = g.op(name, *operands, domain="local")
    others = [g.tensor(lambda shape, x=x: len(shape) == g.rank(x)) for x in operands]
    second = g.op(name, *others, domain="local")
    return g.pick(first, g.op("Add", first, g.op("ReduceSum", second, keepdims=0)))


REWRITE_STEPS = (*PATTERNS, in_branches, in_branches, in_a_loop, in_a_function, in_a_function) * 3
