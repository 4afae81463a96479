"""Models that ONNX Runtime refuses although it has their kernels, and harmless neighbours."""

import numpy as np
import onnx
from loading_models import contrib, model, with_function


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


def unpool(shape, kernel):
    ports = f"float[{shape}] x, int64[{shape}] i"
    return model(f"({ports}) => (y) {{ y = MaxUnpool<kernel_shape=[{kernel}]>(x, i) }}")


def single(ports, node, opset=17, **weights):
    return model(f"({ports}) => (y) {{ y = {node} }}", opset, **weights)


def scaled(shape, mode, *scales):
    node = f'Resize<mode="{mode}">(x, "", s)'
    return single(f"float[{shape}] x", node, 18, s=np.array(scales, np.float32))


def sampled(shapes, mode, opset):
    ports = f"float[{shapes[0]}] x, float[{shapes[1]}] grid"
    return single(ports, f'GridSample<mode="{mode}">(x, grid)', opset)


def linear_op(op, shapes, operand=(), result=()):
    weights = {"w": np.ones(shapes[1], np.uint8)}
    for name, shape in {"x": operand, "w": (), "y": result}.items():
        weights[f"{name}s"] = np.ones(shape, np.float32)
        weights[f"{name}z"] = np.zeros(shape, np.uint8)
    return single(f"uint8[{shapes[0]}] x", f"{op}(x, xs, xz, w, ws, wz, ys, yz)", **weights)


def packed_matmul(bits):
    attributes = f"K=64, N=4, bits={bits}, block_size=32, accuracy_level=4"
    text = f"(float[2,64] x) => (y) {{ y = com.microsoft.MatMulNBits<{attributes}>(x, b, s) }}"
    return contrib(text, b=np.zeros((4, 2, 4 * bits), np.uint8), s=np.ones(8, np.float32))


def heads(ports, operands):
    node = f"com.microsoft.MultiHeadAttention<num_heads=2>({operands})"
    return contrib(f"({ports}) => (y) {{ y = {node} }}")


def as_constant(made):
    weight = made.graph.initializer.pop()
    made.graph.node.insert(0, onnx.helper.make_node("Constant", [], ["w"], value=weight))
    return made


SAME = 'auto_pad="SAME_UPPER"'
CROP = 'coordinate_transformation_mode="tf_crop_and_resize"'
CONV = ("1,1,4,4", "2,1,2,2")

VOLUME = ("1,1,2,2,2", "1,2,2,2,3")
SIX_AXES = "float[1,1,2,2,2,2] x"
ONE = np.array(1, np.float32)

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
    "external-constant": as_constant(external()),
    "external-constant-unknown-key": as_constant(external(colour="red")),
    "grid-sample-line": sampled(("1,1,2", "1,2,1"), "linear", 20),
    "grid-sample-volume": sampled(VOLUME, "linear", 20),
    "grid-sample-volume-cubic": sampled(VOLUME, "cubic", 20),
    "grid-sample-volume-16": sampled(VOLUME, "bilinear", 16),
    "resize-1d": scaled("4", "linear", 2),
    "resize-2d-cubic": scaled("2,2", "cubic", 2, 2),
    "resize-3d": scaled("2,2,2", "linear", 2, 2, 2),
    "resize-3d-cubic": scaled("1,2,4", "cubic", 1, 1, 2),
    "resize-channels-too": scaled("N,C,H,W", "linear", 1, 2, 2, 2),
    "resize-channels-last": scaled("N,H,W,2", "linear", 1, 2, 2, 1),
    "resize-channels-last-cubic": scaled("1,2,2,2", "cubic", 1, 2, 2, 1),
    "resize-5d": scaled("1,1,2,2,2", "linear", 1, 1, 2, 2, 2),
    "resize-5d-channels": scaled("1,2,2,2,2", "linear", 1, 2, 2, 2, 2),
    "resize-5d-cubic": scaled("1,1,2,2,2", "cubic", 1, 1, 2, 2, 2),
    "resize-6d": scaled("1,1,2,2,2,2", "linear", 1, 1, 2, 2, 2, 2),
    "div-nothing-by-zero": single("int32[0] x", "Div(x, d)", d=np.array(0, np.int32)),
    "mod-nothing-by-zero": single("int32[0] x", "Mod(x, d)", d=np.array(0, np.int32)),
    "fused-conv-dilated-same": contrib(f"""(float[1,1,8,8] x, float[2,1,3,3] w) => (y) {{
  y = com.microsoft.FusedConv<{SAME}, dilations=[2,2], activation="Relu">(x, w) }}"""),
    "linear-conv-dilated-same": linear_op(
        f"QLinearConv<{SAME}, dilations=[2,2]>", ("1,1,8,8", (2, 1, 3, 3))
    ),
    "linear-matmul": linear_op("QLinearMatMul", ("2,2", (2, 2))),
    "linear-matmul-per-row": linear_op("QLinearMatMul", ("2,2", (2, 2)), operand=2),
    "linear-matmul-per-result": linear_op("QLinearMatMul", ("2,2", (2, 2)), result=2),
    "lp-pool-4d": single(SIX_AXES, "LpPool<kernel_shape=[2,2,2,2]>(x)"),
    "global-average-pool-4d": single(SIX_AXES, "GlobalAveragePool(x)"),
    "global-lp-pool-4d": single(SIX_AXES, "GlobalLpPool(x)"),
    "global-max-pool-4d": single(SIX_AXES, "GlobalMaxPool(x)"),
    "average-pool-pads-past-kernel": single(
        "float[1,1,4] x", "AveragePool<kernel_shape=[2], pads=[2,0]>(x)"
    ),
    "scatter-bool-max": scatter("ScatterElements", "1", "max", 9),
    "scatter-nd-bool-min": scatter("ScatterND", "1,1", "min", 9),
    "scatter-nd-bool-add": scatter("ScatterND", "1,1", "add", 9),
    "max-of-no-bools": single("bool[2,0] x", "ReduceMax(x, a)", 20, a=np.array([1])),
    "min-of-no-bools": single("bool[2,0] x", "ReduceMin(x, a)", 20, a=np.array([1])),
    "no-max-of-bools": single("bool[2,0] x", "ReduceMax(x, a)", 20, a=np.array([0])),
    "gelu-f64": single("double[2] x", "Gelu(x)", 20),
    "gelu-f64-tanh": single("double[2] x", 'Gelu<approximate="tanh">(x)', 20),
    "clip-i16-below": single("int16[2] x, int16 b", "Clip(x, b)"),
    "clip-u16-above": single("uint16[2] x, uint16 b", 'Clip(x, "", b)'),
    "clip-i16-unbounded": single("int16[2] x", "Clip(x)"),
    "inverse-half-dft": single("float[1,5,2] x", "DFT<inverse=1, onesided=1, axis=1>(x)"),
    "layer-norm-by-row": single("float[2,3,4] x, float[2,1,4] s", "LayerNormalization(x, s)"),
    "layer-norm-of-two-axes": single(
        "float[2,3,4] x, float[3,4] s", "LayerNormalization<axis=1>(x, s)"
    ),
    "dequantize-i32-shifted": single(
        "int32[2] x", "DequantizeLinear(x, s, z)", s=ONE, z=np.array(1, np.int32)
    ),
    "dequantize-i32": single(
        "int32[2] x", "DequantizeLinear(x, s, z)", s=ONE, z=np.array(0, np.int32)
    ),
    "dequantize-to-f16": single("uint8[2] x", "DequantizeLinear<output_dtype=10>(x, s)", 23, s=ONE),
    "dequantize-to-f32": single(
        "uint8[2] x, float16 s", "DequantizeLinear<output_dtype=1>(x, s)", 23
    ),
    "quantize-f16-by-f32": single("float16[2] x", "QuantizeLinear(x, s)", 23, s=ONE),
    "quantize-f32-by-f16": single("float[2] x, float16 s", "QuantizeLinear(x, s)", 23),
    "quick-gelu-f64": contrib("(double[2] x) => (y) { y = com.microsoft.QuickGelu(x) }"),
    "fused-hard-swish": contrib(
        """(float[1,1,2,2] x, float[1,1,1,1] w) => (y) {
            y = com.microsoft.FusedConv<activation="HardSwish">(x, w)
        }"""
    ),
    "blocked-hard-swish": model(
        """(float[1,16,2,2] x, float[16,16,1,1] w) => (y) {
            y = com.microsoft.nchwc.Conv<activation="HardSwish">(x, w)
        }""",
        imports=', "com.microsoft.nchwc": 1',
    ),
    "matmul-2-bits": packed_matmul(2),
    "matmul-4-bits": packed_matmul(4),
    "matmul-8-bits": packed_matmul(8),
    "packed-qkv": heads("float[1,2,2,3,4] x", "x"),
    "packed-kv": heads("float[1,2,8] x, float[1,2,2,2,4] k", "x, k"),
    "unpacked-heads": heads("float[1,2,8] x", "x, x, x"),
}
