"""Models that each take another way to a kernel of ONNX Runtime, or to none."""

import numpy as np
import onnx.parser
from onnx import numpy_helper


def model(text, opset=17, ir=8, imports="", **weights):
    header = f'<ir_version: {ir}, opset_import: ["": {opset}{imports}]> g '
    parsed = onnx.parser.parse_model(header + text)
    parsed.graph.initializer.extend(numpy_helper.from_array(a, n) for n, a in weights.items())
    return parsed


def contrib(text, **weights):
    return model(text, imports=', "com.microsoft": 1', **weights)


def branch(condition, node, inputs="bool[2] b"):
    return model(f"""({inputs}, bool c) => (y) {{ no = Constant<value=bool {{0}}>()
      y = If({condition}) <then_branch = t () => (bool[2] p) {{ p = {node} }},
                           else_branch = e () => (bool[2] q) {{ q = Not(b) }}> }}""")


def with_function(calls):
    return model(
        f"""(float[2] x, int16[2] i, bool[2] b) => (y, z) {{ {calls} }}
        <domain: "local", opset_import: ["": 17]> pick (c, v) => (r) {{ r = Where(c, v, v) }}""",
        imports=', "local": 1',
    )


def expand_bf16(size):
    nodes = "h = Cast<to=16>(x) e = Expand(h, s) y = Cast<to=1>(e)"
    return model(f"(float[{size}] x) => (y) {{ {nodes} }}", s=np.array([2]))


def importing_function(imports, body="r = Relu(v)", call="local.f"):
    return model(
        f"""(float[1,2] x) => (y) {{ y = {call}(x) }}
        <domain: "local", opset_import: [{imports}]> f (v) => (r) {{ {body} }}""",
        imports=', "local": 1',
    )


RELU = "(float[2] x) => (y) { y = Relu(x) }"

LOADING = {
    "ir-10": model(RELU, ir=10),
    "opset-22": model(RELU, 22),
    "opset-27": model(RELU, 27),
    "unused-import": model(RELU, imports=', "ai.onnx.ml": 5'),
    "unknown-import": model(RELU, imports=', "acme": 7'),
    "no-kernel": model("(bool[2] b) => (y) { y = Where(b, b, b) }"),
    "no-kernel-so-early": model("(float[2] x) => (y) { y = Add(x, x) }", 6),
    "later-kernel": model("(uint8[1,1,2,2] x, int8[1,1,1,1] w) => (y) { y = ConvInteger(x, w) }"),
    "one-row-for-all": model("(int64[2] i, int32 d, float16[2] v) => (y) { y = OneHot(i, d, v) }"),
    "f16-as-f32": model("(float16[2] x) => (y) { y = Sin(x) }"),
    "f16-result-alone": model("() => (y) { y = RandomNormal<shape=[2], dtype=10>() }"),
    "by-function": model("(float[2] x) => (y) { y = Mish(x) }", 18),
    "by-function-f64": model("(double[2] x) => (y) { y = HardSwish(x) }"),
    "f16-in-a-body": model("(float16[2] x) => (y) { y = SwiGLU(x, x) }", 28),
    "body-by-rank": model(
        "(float[1,2,4] x, float[2,1,2] w) => (y, z) { y, z = CausalConvWithState(x, w) }", 27
    ),
    "void-function": model("(double[2] x) => (y) { y = Elu(x) }", 19),
    "sound-function": model("(double[2] x) => (y) { y = Elu(x) }", 18),
    "deprecated": model("(float[2] x, int64[2] i) => (y) { y = Scatter(x, i, x) }"),
    "early-layer-norm": model("(float[2] x) => (y) { y = LayerNormalization(x, x) }", 13),
    "unknown-op": model("(float[2] x) => (float[2] y) { y = acme.Op(x) }", imports=', "acme": 1'),
    "contrib-function": contrib("(double[2] x) => (y) { y = com.microsoft.FastGelu(x) }"),
    "contrib-for-gpus": contrib(
        "(float[1,2,4] x, float[4] b) => (y) { y = com.microsoft.BiasAdd(x, b, x) }"
    ),
    "dead-node": model("(bool[2] b) => (y) { w = Where(b, b, b) y = Not(b) }"),
    "run-time-branch": branch("c", "Where(b, b, b)"),
    "constant-branch": branch("no", "Where(b, b, b)"),
    "only-measured": model("(bool[2] b) => (y) { w = Where(b, b, b) y = Shape(w) }"),
    "measured-at-run-time": model("(bool[N] b) => (y) { w = Where(b, b, b) y = Shape(w) }"),
    "idle-dropout": model(
        "(float[2] x) => (y) { h = Cast<to=16>(x) d = Dropout(h) y = Cast<to=1>(d) }"
    ),
    "idle-expand": expand_bf16(2),
    "busy-expand": expand_bf16(1),
    "function-at-two-types": with_function("y = local.pick(b, x) z = local.pick(b, i)"),
    "function-at-one-type": with_function("y = local.pick(b, x) z = Identity(i)"),
    "uncalled-function": with_function("y = Relu(x) z = Identity(i)"),
    "function-of-newer-opset": importing_function('"": 22'),
    "function-of-older-opset": importing_function('"": 6', "r = Add(v, v)"),
    "function-of-older-form": importing_function('"": 11', "r = Squeeze<axes=[0]>(v)"),
    "function-with-unused-import": importing_function('"": 17, "ai.onnx.ml": 5'),
    "function-with-contrib-import": importing_function('"": 17, "com.microsoft": 2'),
    "uncalled-function-of-newer-opset": importing_function('"": 22', call="Neg"),
    "contrib-import-too-new": model(RELU, imports=', "com.microsoft": 2'),
    "implied-import": model("(float[2] x) => (y) { y = com.microsoft.Gelu(x) }"),
    "extension": model(
        "(string[2] x) => (y) { y = ai.onnx.contrib.StringUpper(x) }",
        imports=', "ai.onnx.contrib": 1',
    ),
    "measured-far-off": model("""(bool[2] b) => (y) {
      w = Where(b, b, b)  c = Not(w)  d = Not(c)
      e = Not(d)  f = Not(e)  g = Not(f)  y = Shape(g) }"""),
    "only-counted": model("(bool[2] b) => (y) { w = Where(b, b, b) y = Size(w) }"),
    "all-constant": model("() => (y) <bool[2] b = {1, 0}> { y = Where(b, b, b) }"),
    "relu-as-bound": model('(int64[2] x, int64 high) => (y) { r = Relu(x) y = Clip(r, "", high) }'),
    "relu-beside-bound": model("(int64[2] x, int64 low) => (y) { r = Relu(x) y = Clip(r, low) }"),
    "deprecated-later": model(
        "(float[1,4,2] x, float[2] s) => (y) { y = GroupNormalization<num_groups=2>(x, s, s) }", 18
    ),
    "three-without-kernel": model(
        "(bool[2] b) => (y) { c = Where(b, b, b) d = Where(b, c, c) y = Where(b, d, d) }"
    ),
}
