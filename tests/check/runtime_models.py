"""Models at the edges of what releases of ONNX Runtime take, and their harmless neighbours."""

import numpy as np
import onnx
import onnx.parser
from onnx import numpy_helper


def model(text, opset=17, ir=8, imports="", **weights):
    header = f'<ir_version: {ir}, opset_import: ["": {opset}{imports}]> g '
    parsed = onnx.parser.parse_model(header + text)
    parsed.graph.initializer.extend(numpy_helper.from_array(a, n) for n, a in weights.items())
    return parsed


def contrib(text, **weights):
    return model(text, imports=', "com.microsoft": 1', **weights)


def recurrent(op, gates, element="float", attributes=""):
    ports = f"{element}[2,2,3] x, {element}[1,{gates},3] w, {element}[1,{gates},1] r"
    return model(f"({ports}) => (y) {{ y = {op}<hidden_size=1{attributes}>(x, w, r) }}")


def window(op, attributes, element="float"):
    ports = f"{element}[1,1,8,8] x, {element}[2,1,3,3] w"
    return model(f"({ports}) => (y) {{ y = {op}<{attributes}>(x, w) }}")


def resize(element, attributes, roi=np.float32, scales=(1, 1, 2, 2)):
    text = f"({element}[1,1,4,4] x) => (y) {{ y = Resize<{attributes}>(x, roi, s) }}"
    box = np.array([0, 0, 0, 0, 1, 1, 1, 1], roi)
    return model(text, 19, roi=box, s=np.array(scales, np.float32))


def by_constant(op, element, dtype, divisor, opset=17):
    text = f"({element}[2] x) => (y) {{ y = {op}(x, d) }}"
    return model(text, opset, d=np.array(divisor, dtype))


def relu_clip(element, dtype, outputs="y"):
    text = f"({element}[2] x) => ({outputs}) {{ r = Relu(x) y = Clip(r, low, high) }}"
    return model(text, low=np.array(0, dtype), high=np.array(6, dtype))


def quantized_conv(channels):
    text = """(uint8[1,1,4,4] x) => (y) {
      a = DequantizeLinear(x, s, z)  b = DequantizeLinear(w, s, z)  c = Conv(a, b)
      y = QuantizeLinear<axis=1>(c, ys, yz) }"""
    unit = {"s": np.array(1, np.float32), "z": np.array(0, np.uint8)}
    result = {"ys": np.ones(channels, np.float32), "yz": np.zeros(channels, np.uint8)}
    return model(text, w=np.ones((2, 1, 1, 1), np.uint8), **unit, **result)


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


def external(**entries):
    made = model("(float[2] x) => (y) { y = Add(x, w) }", w=np.ones(2, np.float32))
    weight = made.graph.initializer[0]
    weight.ClearField("raw_data")
    weight.data_location = onnx.TensorProto.EXTERNAL
    for key, value in ({"location": "weights.bin"} | entries).items():
        weight.external_data.add(key=key, value=value)
    return made


def empty_raw_data():
    made = model("(float[2] x) => (y) <float[2] w = {1, 2}> { y = Add(x, w) }")
    made.graph.initializer[0].raw_data = b""
    return made


def repeated_function():
    made = with_function("y = local.pick(b, x) z = Identity(i)")
    made.functions.append(made.functions[0])
    return made


def grid_sample(opset, mode):
    ports = "float[1,1,2,2] x, float[1,2,2,2] grid"
    return model(f'({ports}) => (y) {{ y = GridSample<mode="{mode}">(x, grid) }}', opset)


def integer_op(op, shapes, zero_points, **weights):
    text = (
        f"(uint8[{shapes[0]}] x, uint8[{shapes[1]}] w) => (y) {{ y = {op}(x, w, {zero_points}) }}"
    )
    return model(text, **{name: np.zeros(shape, np.uint8) for name, shape in weights.items()})


def scatter(op, index_shape, reduction="add", code=10):
    text = f"""(float[2] x, int64[{index_shape}] i, float[1] u) => (y) {{
      a = Cast<to={code}>(x)  b = Cast<to={code}>(u)
      c = {op}<reduction="{reduction}">(a, i, b)  y = Cast<to=1>(c) }}"""
    return model(text, 18)


def expand_bf16(size):
    nodes = "h = Cast<to=16>(x) e = Expand(h, s) y = Cast<to=1>(e)"
    return model(f"(float[{size}] x) => (y) {{ {nodes} }}", s=np.array([2]))


def unpool(shape, kernel):
    ports = f"float[{shape}] x, int64[{shape}] i"
    return model(f"({ports}) => (y) {{ y = MaxUnpool<kernel_shape=[{kernel}]>(x, i) }}")


RELU = "(float[2] x) => (y) { y = Relu(x) }"
SAME = 'auto_pad="SAME_UPPER"'
CROP = 'coordinate_transformation_mode="tf_crop_and_resize"'
CONV = ("1,1,4,4", "2,1,2,2")

# Each is refused by a row of the table of refusals, or is a near miss.
QUIRKS = {
    "rnn-batch-first": recurrent("RNN", 1, attributes=", layout=1"),
    "gru-batch-first": recurrent("GRU", 3, attributes=", layout=1"),
    "lstm-batch-first": recurrent("LSTM", 4, attributes=", layout=1"),
    "lstm": recurrent("LSTM", 4),
    "gru-f64": recurrent("GRU", 3, "double"),
    "lstm-f64": recurrent("LSTM", 4, "double"),
    "castlike-saturate": model(
        "(float[2] x, double[1] t) => (y) { y = CastLike<saturate=0>(x, t) }", 19
    ),
    "castlike-saturate-1": model(
        "(float[2] x, double[1] t) => (y) { y = CastLike<saturate=1>(x, t) }", 19
    ),
    "cast-saturate": model("(float[2] x) => (y) { y = Cast<to=11, saturate=0>(x) }", 19),
    "grid-sample-16-cubic": grid_sample(16, "cubic"),
    "grid-sample-16-linear": grid_sample(16, "linear"),
    "grid-sample-16-bicubic": grid_sample(16, "bicubic"),
    "grid-sample-20-bicubic": grid_sample(20, "bicubic"),
    "grid-sample-20-bilinear": grid_sample(20, "bilinear"),
    "grid-sample-20-cubic": grid_sample(20, "cubic"),
    "resize-f16": resize("float16", 'mode="linear"'),
    "resize-f16-roi": resize("float", CROP, np.float16),
    "resize-f16-roi-unused": resize("float", 'mode="linear"', np.float16),
    "resize-f16-both": resize("float16", CROP, np.float16),
    "resize-f64-roi": resize("float", CROP, np.float64),
    "resize-f64-roi-unused": resize("float", 'mode="linear"', np.float64),
    "resize-i8-cubic": resize("int8", 'mode="cubic"'),
    "resize-u8-cubic": resize("uint8", 'mode="cubic"'),
    "resize-i32-cubic": resize("int32", 'mode="cubic"'),
    "resize-u8-cubic-antialias": resize("uint8", 'mode="cubic", antialias=1'),
    "resize-u8-linear": resize("uint8", 'mode="linear"'),
    "resize-linear-on-batch": resize("float", 'mode="linear"', scales=(2, 1, 2, 2)),
    "resize-nearest-antialias": resize("float", "antialias=1"),
    "mod-by-zero": by_constant("Mod", "int32", np.int32, [1, 0]),
    "div-by-zero": by_constant("Div", "int32", np.int32, [1, 0]),
    "div-float-by-zero": by_constant("Div", "float", np.float32, [1, 0]),
    "mod-float": by_constant("Mod", "float", np.float32, [1, 2]),
    "mod-float-28": by_constant("Mod", "float", np.float32, [1, 2], 28),
    "complex-input": model("(float[2] x, complex64[2] c) => (y) { y = Relu(x) }"),
    "conv-dilated-same": window("Conv", f"{SAME}, dilations=[2,2]"),
    "conv-same": window("Conv", f"{SAME}, dilations=[1,1]"),
    "conv-integer-dilated-same": window("ConvInteger", f"{SAME}, dilations=[2,2]", "uint8"),
    "conv-integer-per-channel": integer_op("ConvInteger", CONV, "a, b", a=(), b=2),
    "conv-integer": integer_op("ConvInteger", CONV, "a, b", a=(), b=1),
    "matmul-integer-per-row": integer_op("MatMulInteger", ("2,3", "3,2"), "a, b", a=2, b=()),
    "matmul-integer-per-column": integer_op("MatMulInteger", ("2,3", "3,2"), "a, b", a=(), b=2),
    "unpool-1d": unpool("1,1,2", "2"),
    "unpool-4d": unpool("1,1,2,2,2,2", "2,2,2,2"),
    "pool-4d": model("(float[1,1,2,2,2,2] x) => (y) { y = MaxPool<kernel_shape=[2,2,2,2]>(x) }"),
    "average-pool-4d": model(
        "(float[1,1,2,2,2,2] x) => (y) { y = AveragePool<kernel_shape=[2,2,2,2]>(x) }"
    ),
    "pool-pads-past-kernel": model(
        "(float[1,1,4] x) => (y) { y = MaxPool<kernel_shape=[2], pads=[2,0]>(x) }"
    ),
    "split-empty-last": model(
        "(float[4] x) => (a, b, c) { a, b, c = Split<num_outputs=3>(x) }", 18
    ),
    "split-short-last": model(
        "(float[5] x) => (a, b, c) { a, b, c = Split<num_outputs=3>(x) }", 18
    ),
    "lrn-even": model("(float[1,4,2,2] x) => (y) { y = LRN<size=2>(x) }"),
    "lrn-3d": model("(float[1,4,2] x) => (y) { y = LRN<size=3>(x) }"),
    "scatter-f16-add": scatter("ScatterElements", "1"),
    "scatter-nd-f16-add": scatter("ScatterND", "1,1"),
    "scatter-f16-mul": scatter("ScatterElements", "1", "mul"),
    "scatter-f16-max": scatter("ScatterElements", "1", "max"),
    "scatter-nd-f16-mul": scatter("ScatterND", "1,1", "mul"),
    "scatter-nd-f16-max": scatter("ScatterND", "1,1", "max"),
    "scatter-bf16-max": scatter("ScatterElements", "1", "max", 16),
    "scatter-nd-bf16-add": scatter("ScatterND", "1,1", "add", 16),
    "relu-clip-f64": relu_clip("double", np.float64),
    "relu-clip-i32": relu_clip("int32", np.int32),
    "relu-clip-i8": relu_clip("int8", np.int8),
    "relu-clip-f32": relu_clip("float", np.float32),
    "relu-clip-both-read": relu_clip("double", np.float64, "y, r"),
    "quantized-conv-per-channel": quantized_conv(2),
    "quantized-conv": quantized_conv(()),
    "external": external(offset="0", length="8", checksum="0"),
    "external-unknown-key": external(colour="red"),
    "external-basepath": external(basepath="."),
    "external-signed-offset": external(offset="+0"),
    "external-spaced-offset": external(offset=" 0 "),
    "external-empty-offset": external(offset=""),
    "external-signed-length": external(length="+8"),
    "external-empty-length": external(length=""),
    "repeated-function": repeated_function(),
    "empty-raw-data": empty_raw_data(),
}

# Each takes another way to a kernel, or to none.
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
}
