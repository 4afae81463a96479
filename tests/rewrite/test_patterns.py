"""Each rewrite of nodes, beside the near misses that it must leave."""

import numpy as np
import pytest
from simplifying import model_of, simplified_ops

CONSTANTS = """<int64[1] i0 = {0}, int64[1] i1 = {1}, int64[1] i2 = {2}, int64[1] minus = {-1},
    int64[1] end = {9223372036854775807}, int64 s0 = {0}, int64 s1 = {1}, int64[1] i3 = {3},
    float one = {1}, float zero = {0}, float[2, 1, 1, 1] ones = {1, 1}, bool yes = {1},
    bool no = {0}, int64[6] nothing = {0, 0, 0, 0, 0, 0}, int64[6] shift = {0, 0, 1, 0, 0, -1}>"""


def graph(nodes, **options):
    """The nodes make `r` of `x`. The Tanh keeps `r` from being an output, whose name must stay."""
    text = f"g (float[B, S, 6] x, float[B, S, 6] z) => (y) {CONSTANTS} {{ {nodes} y = Tanh(r) }}"
    return model_of(text, **options)


def check(cases):
    return pytest.mark.parametrize(("nodes", "left"), cases.values(), ids=cases.keys())


def ops_left(nodes, folder, *flags, **options):
    return simplified_ops(graph(nodes), folder, *flags, **options).removesuffix("Tanh").strip()


BATCH_AND_LENGTH = """s = Shape(x) b = Gather(s, s0) n = Gather(s, s1)
    bs = Unsqueeze(b, i0) ns = Unsqueeze(n, i0)"""
SIZES = {
    "a known size is a constant": (
        "s = Shape(x) w = Gather(s, i2) f = Cast<to = 1>(w) r = Mul(x, f)",
        "Mul",
    ),
    "a target copies with 0": (
        f"{BATCH_AND_LENGTH} t = Concat<axis = 0>(bs, ns, i2, i3) r = Reshape(x, t)",
        "Reshape",
    ),
    "a target infers with -1": (
        f"""{BATCH_AND_LENGTH} m = Mul(bs, ns) six = Mul(i2, i3) t = Concat<axis = 0>(m, six)
        r = Reshape<allowzero = 1>(x, t)""",
        "Reshape",
    ),
    "0 and -1 together fail on an empty batch": (
        f"""{BATCH_AND_LENGTH} six = Mul(i2, i3) m = Mul(ns, six) t = Concat<axis = 0>(bs, m)
        r = Reshape<allowzero = 1>(x, t)""",
        "Shape Shape Mul Concat Reshape",
    ),
    "an optimiser would write -1 for a lone size beside a 0": (
        """s = Shape(x) n = Gather(s, i1) w = Gather(s, i2) h = Div(w, i2) m = Mul(n, i2)
        t = Concat<axis = 0>(i0, m, h) r = Reshape(x, t)""",
        "Shape Mul Shape Concat Reshape",
    ),
    "a formula is built once": (
        """a = Relu(x) s = Shape(x) t = Shape(a) m = Gather(s, i1) n = Gather(t, i1)
        p = Add(m, i1) q = Add(i1, n) u = Concat<axis = 0>(p, q) r = Cast<to = 1>(u)""",
        "Shape Add Concat Cast",
    ),
    "Div truncates": (
        "s = Shape<end = 1>(x) d = Sub(s, i3) q = Div(d, i2) r = Cast<to = 1>(q)",
        "Shape Sub Div Cast",
    ),
    "a Slice ends at the end": (
        "s = Shape<start = 1, end = 2>(z) r = Slice(x, i1, s, i1)",
        "Slice",
    ),
    "an Expand keeps sizes by itself": (
        f"""{BATCH_AND_LENGTH} u = Unsqueeze(x, i2) t = Concat<axis = 0>(bs, ns, i2, i1)
        r = Expand(u, t)""",
        "Unsqueeze Expand",
    ),
}


@check(SIZES)
def test_sizes(tmp_path, nodes, left):
    assert ops_left(nodes, tmp_path) == left


@pytest.mark.parametrize("flags", [["--dim=B=1..9"], ["--dim=B=4", "--dim=S=4"]])
def test_bindings_rule_out_the_empty_batch(tmp_path, flags):
    nodes, _ = SIZES["0 and -1 together fail on an empty batch"]
    assert ops_left(nodes, tmp_path, *flags, sizes=[4]) == "Reshape"


@check(
    {
        "Identity": ("r = Identity(x)", ""),
        "Cast": ("r = Cast<to = 1>(x)", ""),
        "Dropout": ("r = Dropout(x)", ""),
        "Dropout with its mask": ("d, m = Dropout(x) r = Where(m, d, z)", "Dropout Where"),
        "Reshape": ("s = Shape(z) r = Reshape(x, s)", ""),
        "Expand": ("s = Shape(z) r = Expand(x, s)", ""),
        "Slice": ("r = Slice(x, i0, end, i1)", ""),
        "Slice that reverses": ("e = Neg(end) r = Slice(x, minus, e, i2, minus)", "Slice"),
        "Pad": ("r = Pad(x, nothing)", ""),
        "Pad that shifts": ("r = Pad(x, shift)", "Pad"),
        "Transpose": ("r = Transpose<perm = [0, 1, 2]>(x)", ""),
        "times one": ("r = Mul(one, x)", ""),
        "minus zero": ("r = Sub(x, zero)", ""),
        "plus zero changes -0": ("r = Add(x, zero)", "Add"),
        "zero minus": ("r = Sub(zero, x)", "Sub"),
        "ones that add an axis": ("r = Mul(x, ones)", "Mul"),
        "times zero": ("r = Mul(x, zero)", "Mul"),
        "a known choice": ("r = Where(no, x, z)", ""),
        "And with false": (
            "t = ReduceSum(x) u = Squeeze(t) c = Less(u, one) a = And(c, no) r = Where(a, x, z)",
            "",
        ),
    }
)
def test_no_ops(tmp_path, nodes, left):
    assert ops_left(nodes, tmp_path) == left


@check(
    {
        "Transposes": (
            "t = Transpose<perm = [1, 0, 2]>(x) r = Transpose<perm = [0, 2, 1]>(t)",
            "Transpose",
        ),
        "Transposes that cancel": ("t = Transpose(x) r = Transpose(t)", ""),
        "views": ("u = Unsqueeze(x, i0) r = Unsqueeze(u, i2)", "Unsqueeze"),
        "views that cancel": ("u = Unsqueeze(x, i1) r = Squeeze(u, i1)", ""),
        "a Transpose between views": (
            """u = Unsqueeze(x, i0) t = Transpose<perm = [0, 1, 3, 2]>(u) q = Relu(t)
            s = Shape(q) p = Shape<start = 2>(q) m = Concat<axis = 0>(minus, p)
            f = Reshape<allowzero = 1>(q, m) g = Transpose<perm = [0, 2, 1]>(f)
            w = Shape(u) r = Reshape<allowzero = 1>(g, w)""",
            "Unsqueeze Transpose Relu Transpose",
        ),
        "Casts that widen": ("d = Cast<to = 11>(x) r = Cast<to = 1>(d)", ""),
        "Casts that truncate": ("d = Cast<to = 6>(x) r = Cast<to = 1>(d)", "Cast Cast"),
        "Slices": ("t = Slice(x, i1, end, i0) r = Slice(t, i0, i3, i2)", "Slice"),
        "Slices of one axis": ("t = Slice(x, i1, end, i1) r = Slice(t, i0, i2, i1)", "Slice Slice"),
        "Concats": ("t = Concat<axis = 2>(x, z) r = Concat<axis = -1>(t, x)", "Concat"),
        "Concats of two axes": (
            "t = Concat<axis = 2>(x, z) r = Concat<axis = 0>(t, t)",
            "Concat Concat",
        ),
        "a negated choice": ("c = Less(x, z) n = Not(c) r = Where(n, x, z)", "Less Where"),
        "an Expand before a broadcast": (
            "m = ReduceSum(z, i2) s = Shape(x) e = Expand(m, s) r = Add(x, e)",
            "ReduceSum Add",
        ),
        "an Expand that gives the shape": (
            "m = ReduceSum(z, i2) s = Shape(x) e = Expand(m, s) r = Add(m, e)",
            "ReduceSum Expand Add",
        ),
    }
)
def test_chains(tmp_path, nodes, left):
    assert ops_left(nodes, tmp_path) == left


@check(
    {
        "unused": ("u = Exp(x) v = Log(u) r = Relu(x)", "Relu"),
        "repeated": ("a = Add(x, z) b = Add(z, x) r = Mul(a, b)", "Add Mul"),
        "in another order": ("a = Sub(x, z) b = Sub(z, x) r = Mul(a, b)", "Sub Sub Mul"),
        "with other attributes": (
            "a = Elu<alpha = 1.0>(x) b = Elu<alpha = 2.0>(x) r = Mul(a, b)",
            "Elu Elu Mul",
        ),
        "a known branch": (
            """s = Shape<start = 2>(x) c = Greater(s, i3)
            r = If(c) <then_branch = a () => (t) { t = Relu(x) },
                       else_branch = b () => (t) { t = Exp(x) }>""",
            "Relu",
        ),
        "inside branches": (
            """a = Relu(x) s = Shape<end = 1>(x) c = Greater(s, i3)
            r = If(c) <then_branch = p () => (t) { u = Relu(x) t = Add(u, a) },
                       else_branch = q () => (t) { u = Neg(z) t = Neg(u) }>""",
            "Relu Shape Greater If Add Identity",
        ),
        "a name of the branch that is used again": (
            """w = If(yes) <then_branch = a () => (t) { u = Relu(x) t = Exp(u) },
                            else_branch = b () => (t) { t = Exp(x) }>
            r = If(no) <then_branch = a () => (t) { t = Exp(x) },
                        else_branch = b () => (t) { u = Sin(z) t = Add(u, w) }>""",
            "Relu Exp Sin Add",
        ),
    }
)
def test_dead_and_repeated_nodes(tmp_path, nodes, left):
    assert ops_left(nodes, tmp_path) == left


def test_a_function_is_rewritten_for_all_of_its_calls(tmp_path):
    model = model_of("""g (float[N, 2] x, float[N, 3] z) => (a, b) { a = local.F(x) b = local.F(z) }
        <domain: "local", opset_import: ["": 21]>
        F (v) => (o) { i = Identity(v) s = Shape<start = 1>(i) f = Cast<to = 1>(s) o = Mul(i, f) }
        <domain: "local", opset_import: ["": 21]>
        Unused (v) => (o) { o = Exp(v) }""")
    assert simplified_ops(model, tmp_path) == "F F Shape Cast Mul"


@pytest.mark.parametrize(("opset", "ir_version"), [(7, 3), (9, 3), (11, 6), (13, 7)])
def test_older_opsets_get_their_own_forms(tmp_path, opset, ir_version):
    def unsqueezed(name):
        return f"Unsqueeze({name}, first)" if opset >= 13 else f"Unsqueeze<axes = [0]>({name})"

    first = "first = Constant<value = int64[1] {0}>()" if opset >= 13 else ""
    text = f"""g (float[N, 6] x) => (float[1, 1, N, 6] y) {{
        {first} a = {unsqueezed("x")} b = {unsqueezed("a")} y = Tanh(b) }}"""
    assert simplified_ops(model_of(text, opset, ir_version), tmp_path) == "Unsqueeze Tanh"


def layer(nodes, **weights):
    text = f"g (float[N, 4, 5, 5] x, float[N, 4] v) => (y) {{ {nodes} }}"
    statistics = {name: [6] for name in ("scale", "bias", "mean", "variance")}
    shapes = {"w": [6, 4, 3, 3], "c": [6, 1, 1], "m": [4, 6]}
    return model_of(text, **statistics | shapes | weights)


NORMALISED = "y = BatchNormalization(t, scale, bias, mean, variance)"
PADS = np.array([0, 0, 1, 2, 0, 0, 0, 1])


@pytest.mark.parametrize(
    ("nodes", "weights", "left"),
    [
        (f"t = Conv(x, w) {NORMALISED}", {}, "Conv"),
        (f"t = Conv<group = 2>(x, w, mean) {NORMALISED}", {"w": [6, 2, 3, 3]}, "Conv"),
        (f"t = ConvTranspose<group = 2>(x, w) {NORMALISED}", {"w": [4, 3, 2, 2]}, "ConvTranspose"),
        (f"t = Gemm<alpha = 0.5, beta = 2.0>(v, m, bias) {NORMALISED}", {}, "Gemm"),
        (f"t = Gemm<transB = 1>(v, m) {NORMALISED}", {"m": [6, 4]}, "Gemm"),
        ("t = Conv(x, w) u = Mul(c, t) y = Add(u, c)", {}, "Conv"),
        ("t = Conv(x, w) y = Sub(c, t)", {}, "Conv Sub"),
        ("t = Conv(x, w) y = Mul(t, c)", {"c": [3]}, "Conv Mul"),
        ("t = Conv(x, w) u = Mul(t, c) y = Add(u, t)", {}, "Conv Mul Add"),
        ("t = MatMul(v, m) y = Add(bias, t)", {}, "Gemm"),
        ("t = MatMul(v, m) y = Add(t, c)", {}, "MatMul Add"),
        ("t = MatMul(x, m) y = Add(t, bias)", {"m": [5, 6]}, "MatMul Add"),
        ("t = Transpose(v) y = Gemm(v, t)", {}, "Gemm"),
        ("t = Pad(x, p) y = Conv<pads = [1, 0, 0, 1]>(t, w)", {"p": PADS}, "Conv"),
        ('t = Pad<mode = "edge">(x, p) y = Conv(t, w)', {"p": PADS}, "Pad Conv"),
        ("t = Pad(x, p) y = Conv(t, w)", {"p": -PADS // 2}, "Pad Conv"),
        ("t = Pad(x, p) y = MaxPool<kernel_shape = [3, 3]>(t)", {"p": PADS}, "Pad MaxPool"),
    ],
)
def test_fusions(tmp_path, nodes, weights, left):
    assert simplified_ops(layer(nodes, **weights), tmp_path, exact=False) == left
