"""Where a true shape would hurt a runtime, the artifact keeps it in `bbc.shape`."""

import json
import subprocess

import numpy as np
import onnx
import onnxruntime
import pytest
from model_testing import BBC, FUNCTION, bbc, names, parse, save

from tools.compare.claims import derived_type

LEVELS = onnxruntime.GraphOptimizationLevel
HEADER = """<ir_version: 10,
  opset_import: ["": {}, "local": 1, "com.microsoft": 1, "ai.onnx.ml": 3]>"""
SQUEEZE_IF_ONE = """
  lead = Shape<end = 1>(v)  one = Constant<value_ints = [1]>()  single = Equal(lead, one)
  both = And(single, flag)
  o = If(both) <
    then_branch = a () => (p) {
      axes = Constant<value_ints = [0]>()  low = Squeeze(v, axes)  p = Unsqueeze(low, axes) },
    else_branch = b () => (q) { q = Neg(v) }>"""


def model(text, opset=21):
    return parse(text, HEADER.format(opset))


def misinferred(shape, nodes, weights="", opset=21):
    """`nodes` make `o` of `v`, whose shape only bbc can derive."""
    return model(
        f"""g (float[N] x) => (int64[?] y, float[?] apart)
        <int64[{len(shape)}] sizes = {{{", ".join(map(str, shape))}}}, int64[1] zero = {{0}}
         {weights and ","} {weights}> {{
          n = Shape(x)  nothing = Mul(n, zero)  target = Add(sizes, nothing)
          v = ConstantOfShape<value = float[1] {{1}}>(target)
          {nodes}
          after = Identity(o)  y = Shape(after)  apart = Neg(x) }}""",
        opset,
    )


def loop(trips, item):
    return model(f"""g (float[N, 3] x) => (int64[?] y) <int64 one = {{1}}, int64 zero = {{0}}> {{
      s = Shape(x)  n = Gather(s, zero)  trips = {trips}(n, one)
      o = Loop(trips, "") <body = b (int64 i, bool c) => (bool d, {item} row) {{
        d = Identity(c)  same = Reshape(x, s)  row = Gather(same, zero) }}>
      y = Shape(o) }}""")


GUARDED = model(f"""g (float[N, 4] x, bool flag) => (float[?, ?] o, float[?, ?] apart)
  <int64[1] three = {{3}}> {{
  n = Shape<end = 1>(x)  more = Add(n, three)  rows = Sub(more, n)
  target = Concat<axis = 0>(rows, n)
  v = ConstantOfShape(target)  apart = Neg(x) {SQUEEZE_IF_ONE} }}""")
KERNEL = "float[1, 1, 3] w = {1, 1, 1}"

# Each with a value that must be withheld.
HAZARDS = {
    "guarded-branch": (GUARDED, "v"),
    "guard-in-a-function": (
        model(
            """g (float[N, 4] x, bool flag) => (float[?, ?] y) <int64[1] three = {3}> {
              n = Shape<end = 1>(x)  more = Add(n, three)  rows = Sub(more, n)
              target = Concat<axis = 0>(rows, n)  made = ConstantOfShape(target)
              y = local.Guard(made, flag) }"""
            f"{FUNCTION} Guard (v, flag) => (o) {{ {SQUEEZE_IF_ONE} }}"
        ),
        "made",
    ),
    "guard-before-a-requirement": (
        model(f"""g (float[N, 1] x, bool flag) => (float[?, ?] o, float[?, ?] y)
          <float[1, 2] w = {{1, 2}}> {{ v = Neg(x) {SQUEEZE_IF_ONE}  y = MatMul(w, x) }}"""),
        "v",
    ),
    "twin-of-a-guarded-value": (
        model(f"""g (float[N, 4] x, bool flag) => (float[?, ?] o, float[?, ?] y)
          <int64[1] three = {{3}}> {{
          n = Shape<end = 1>(x)  more = Add(n, three)  rows = Sub(more, n)
          target = Concat<axis = 0>(rows, n)
          before = ConstantOfShape(target)  v = ConstantOfShape(target)
          after = ConstantOfShape(target)  y = Add(before, after) {SQUEEZE_IF_ONE} }}"""),
        "before",
    ),
    "one-call-of-two": (
        model(
            """g (float[N, 1] x) => (int64[?] y, float[?, ?] other)
              <int64[1] zero = {0}, int64[1] one = {1}> {
              n = Shape<end = 1>(x)  nothing = Mul(n, zero)  more = Add(nothing, one)
              v = ConstantOfShape(more)  o = local.Leak(v)  y = Shape(o)
              wide = Concat<axis = 1>(x, x)  other = local.Leak(wide) }"""
            f"{FUNCTION} Leak (a) => (b)"
            "{ slope = Constant<value_floats = [1.0, 2.0]>()  b = PRelu(a, slope) }"
        ),
        "v",
    ),
    "output-of-a-false-rank": (
        model("""g (float[N, 3] x) => (float[?, ?] y) <int64 two = {2}, int64 last = {-1}> {
          parts = SplitToSequence<keepdims = 0>(x, two)  y = SequenceAt(parts, last) }"""),
        "y",
    ),
    "loop-without-a-trip": (loop("Sub", "float[]"), "o"),
    "assumption": (
        model("""g (float[N, 4] x) => (int64[2] y) <int64[1] two = {2}, int64[1] four = {4}> {
          n = Shape<end = 1>(x)  rows = Sub(n, two)  target = Concat<axis = 0>(rows, four)
          o = Reshape(x, target)  y = Shape(o) }"""),
        "o",
    ),
    "in-place": (
        model("""g (float[N, 3] x) => (float[?, ?] y) {
          v = Neg(x)  o = ai.onnx.ml.Normalizer<norm = "L2">(v)  y = Neg(o) }"""),
        "o",
    ),
}
MISINFERRED = {
    "ceil-mode": misinferred(
        [1, 1, 5], "o = MaxPool<kernel_shape = [2], strides = [2], pads = [1, 1], ceil_mode = 1>(v)"
    ),
    "ceil-mode-same": misinferred(
        [1, 1, 4],
        'o = LpPool<kernel_shape = [1], strides = [4], auto_pad = "SAME_LOWER", ceil_mode = 1>(v)',
    ),
    "dilated-same-pool": misinferred(
        [1, 1, 6],
        'o = AveragePool<kernel_shape = [2], dilations = [2], auto_pad = "SAME_UPPER">(v)',
    ),
    "transpose-same": misinferred(
        [1, 1, 4],
        'o = ConvTranspose<auto_pad = "SAME_UPPER", strides = [2], output_padding = [1]>(v, w)',
        KERNEL,
    ),
    "transpose-shrinks": misinferred(
        [1, 1, 8], "o = ConvTranspose<output_shape = [5]>(v, w)", KERNEL
    ),
    "einsum-label": misinferred(
        [1], 'o = Einsum<equation = "i,i->i">(v, w)', "float[2] w = {1, 2}"
    ),
    "einsum-ellipsis": misinferred(
        [3, 2],
        'u = Squeeze(v)  o = Einsum<equation = "...i,...i->...">(u, w)',
        "float[2] w = {1, 2}",
    ),
    "prelu": misinferred([1], "o = PRelu(v, w)", "float[2] w = {1, 2}"),
    "slice-backward": misinferred(
        [4],
        "o = Slice(v, back, end, zero, back)",
        "int64[1] back = {-1}, int64[1] end = {2147483647}",
    ),
    "resize": misinferred([10], 'o = Resize(v, "", scales)', "float[1] scales = {0.7}"),
    "squeeze-nothing": misinferred([1, 3], "o = Squeeze(v, none)", "int64[0] none = {}"),
    "scalar": misinferred([1], "scalar = Squeeze(v, zero)  o = NonZero(scalar)"),
    "chunks-without-axis": misinferred(
        [2, 3],
        "parts = SplitToSequence<keepdims = 0>(v, one)  o = SequenceAt(parts, one)",
        "int64 one = {1}",
    ),
    "window-past-the-input": misinferred(
        [1, 1, 1], "o = AveragePool<kernel_shape = [3], strides = [2], ceil_mode = 1>(v)", opset=22
    ),
    "pads-in-two-ways": misinferred(
        [1, 1, 5], 'o = MaxPool<kernel_shape = [3], pads = [2, 2], auto_pad = "SAME_UPPER">(v)'
    ),
    "split-without-count": misinferred([6], "o, rest = Split(v)"),
    "range-of-lists": misinferred([3], "s = Shape(v)  k = Squeeze(s)  o = Range(zero, s, k)"),
    "empty-tuples": misinferred([2, 0], "i = Cast<to = 7>(v)  o = GatherND(x, i)"),
    "complex-frames": misinferred(
        [1, 8, 2], 'o = STFT(v, four, "", four)', "int64 four = {4}", opset=17
    ),
    "complex-spectrum": misinferred([1, 4, 2], "o = DFT<onesided = 1>(v)", opset=17),
    "concat-passes-over": misinferred(
        [0, 3], "o = Concat<axis = 0>(w, v)", "float[1, 2] w = {1, 2}"
    ),
    "odd-flag": misinferred([2, 3], "o = ReduceSum<noop_with_empty_axes = 2>(v)"),
    "cropping-pads": misinferred(
        [1, 1, 6, 2],
        "u = Squeeze(v)  l = Unsqueeze(u, zero)  o = Conv<pads = [-1, 0]>(l, w)",
        "float[1, 6, 1] w = {1, 1, 1, 1, 1, 1}",
    ),
    "top-zero": misinferred([3], "u = Squeeze(v)  o, places = TopK(u, zero)"),
    "statistics": misinferred(
        [2, 3, 1], "u, o = SimplifiedLayerNormalization<axis = 0>(v, w)", "float[1] w = {1}"
    ),
}
HAZARDS["fused-normalization"] = (
    model("""g (float[N] x) => (float[?, ?, ?] y, float[?] apart)
      <int64[3] sizes = {1, 2, 2}, int64[1] zero = {0}, float[2] w = {1, 1},
       float[1, 2, 2] steps = {1, 2, 4, 8}> {
        n = Shape(x)  nothing = Mul(n, zero)  target = Add(sizes, nothing)
        ones = ConstantOfShape<value = float[1] {1}>(target)
        v = Reshape(steps, target)  sum = Add(v, ones)
        y = LayerNormalization<axis = 1>(sum, w)  apart = Neg(x) }"""),
    "v",
)
HAZARDS["lost-to-a-folded-branch"] = (
    model("""g (float[N] x) => (float[?] y, float[?] apart)
      <int64[1] three = {3}, int64[1] zero = {0}, float[3] w = {1, 2, 3}> {
        n = Shape(x)  nothing = Mul(n, zero)  target = Add(three, nothing)
        u = Reshape(w, target)  v = Neg(u)  unread = Shape(v)
        length = Shape(u)  fits = Equal(length, three)
        r = If(fits) <then_branch = a () => (float[?] p) { p = Abs(v) },
                      else_branch = b () => (float[?] q) { q = Neg(v) }>
        y = Relu(r)  apart = Neg(x) }"""),
    "v",
)
HAZARDS |= {name: (graph, "v") for name, graph in MISINFERRED.items()}


def artifact_of(source, *flags):
    artifact = source.with_name(f"{source.stem}.typed.onnx")
    status, diagnostics = bbc("compile", source, "-o", artifact, *flags)
    assert status == 0, diagnostics
    return artifact


def withheld(artifact):
    graph = onnx.load(artifact).graph
    return {
        value.name: json.loads(entry.value)
        for value in (*graph.input, *graph.value_info, *graph.output)
        for entry in value.metadata_props
        if entry.key == "bbc.shape"
    }


def results(path, level, size):
    """None if it fails."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = level
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    feeds = {"flag": np.array(True)}
    try:
        session = onnxruntime.InferenceSession(path, options)
        shape = [d if isinstance(d, int) else size for d in session.get_inputs()[0].shape]
        feeds["x"] = np.arange(np.prod(shape), dtype=np.float32).reshape(shape)
        outputs = session.run(None, {v.name: feeds[v.name] for v in session.get_inputs()})
    except Exception:  # Its errors have no common base.
        return None
    return [(output.shape, output.tolist()) for output in outputs]


def nodes_of(graph):
    return [
        (node.op_type, [nodes_of(attribute.g) for attribute in node.attribute])
        for node in graph.node
    ]


def passes_checker(path):
    try:
        onnx.checker.check_model(path, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
        return False
    return True


def behaves_alike(artifact, source):
    expected = {
        (level, size): results(source, level, size)
        for level in (LEVELS.ORT_DISABLE_ALL, LEVELS.ORT_ENABLE_ALL)
        for size in (1, 2)
    }
    assert any(expected.values())
    return (passes_checker(artifact) or not passes_checker(source)) and all(
        outputs is None or results(artifact, *setting) == outputs
        for setting, outputs in expected.items()
    )


def with_all_published(artifact):
    typed = onnx.load(artifact)
    graphs = [typed.graph, *(each.g for node in typed.graph.node for each in node.attribute)]
    for graph in graphs:
        for value in (*graph.input, *graph.value_info, *graph.output):
            value.type.CopyFrom(derived_type(value))
    return save(typed, artifact.with_name("published.onnx"))


@pytest.mark.parametrize("name", HAZARDS)
def test_the_artifact_behaves_as_its_source(tmp_path, name):
    graph, hidden = HAZARDS[name]
    source = save(graph, tmp_path / "model.onnx")
    artifact = artifact_of(source)
    assert hidden in withheld(artifact)
    assert "apart" not in withheld(artifact)
    assert nodes_of(onnx.load(artifact).graph) == nodes_of(graph.graph)
    assert artifact_of(artifact).read_bytes() == artifact.read_bytes()
    assert behaves_alike(artifact, source)
    assert not behaves_alike(with_all_published(artifact), source)


HARMLESS = {
    "branch-that-fits": model(
        f"g (float[N, 4] x, bool flag) => (float[?, ?] o) {{ v = Neg(x) {SQUEEZE_IF_ONE} }}"
    ),
    "loop-with-a-trip": loop("Add", "float[]"),
    "loop-with-declared-sizes": loop("Sub", "float[3]"),
    "safe-in-place": model("""g (float[N, 3] x) => (float[?, ?] y) {
      v = Neg(x)  o = ai.onnx.ml.Normalizer<norm = "L1">(v)  y = Neg(o) }"""),
    "ceil-mode": misinferred(
        [1, 1, 5], "o = MaxPool<kernel_shape = [2], strides = [2], ceil_mode = 1>(v)"
    ),
    "ceil-mode-mended": misinferred(
        [1, 1, 5],
        "o = MaxPool<kernel_shape = [2], strides = [2], pads = [1, 1], ceil_mode = 1>(v)",
        opset=22,
    ),
    "resize": misinferred([10], 'o = Resize(v, "", scales)', "float[1] scales = {0.5}"),
}


@pytest.mark.parametrize("name", HARMLESS)
def test_nothing_is_withheld_without_need(tmp_path, name):
    assert withheld(artifact_of(save(HARMLESS[name], tmp_path / "model.onnx"))) == {}


def test_a_withheld_shape_is_the_derived_one(tmp_path):
    artifact = artifact_of(save(GUARDED, tmp_path / "model.onnx"))
    assert withheld(artifact)["v"] == [3, "N"]
    entry = next(value for value in onnx.load(artifact).graph.value_info if value.name == "v")
    assert entry.type == onnx.helper.make_tensor_type_proto(onnx.TensorProto.FLOAT, None)


def test_a_fixed_input_dim_stays_open_where_a_branch_would_not_fit_it(tmp_path):
    source = save(HARMLESS["branch-that-fits"], tmp_path / "model.onnx")
    artifact = artifact_of(source, "--dim", "N=3")
    assert withheld(artifact)["x"] == [3, 4]
    assert onnx.load(artifact).graph.input[0].type.tensor_type.shape.dim[0].dim_param == "N"
    assert results(artifact, LEVELS.ORT_ENABLE_ALL, 3) == results(source, LEVELS.ORT_ENABLE_ALL, 3)
    assert artifact_of(artifact).read_bytes() == artifact.read_bytes()


def test_an_input_that_stays_open_runs_at_other_sizes_as_before(tmp_path):
    graph = model(f"""g (float[N, 4] x, bool flag) => (float[?, ?] o, int64[2] y) {{
      v = Neg(x)  beside = Abs(x)  y = Shape(beside) {SQUEEZE_IF_ONE} }}""")
    source = save(graph, tmp_path / "model.onnx")
    assert behaves_alike(artifact_of(source, "--dim", "N=3"), source)


def test_nothing_is_withheld_before_a_value_whose_numbers_the_source_states(tmp_path):
    graph = model("""g (float[N, 3] x) => (int64[?] y) <float[?, 3] stated, int64 zero = {0}> {
      before = Neg(x)  stated = Abs(before)  n = Size(x)
      o = Loop(n, "") <body = b (int64 i, bool c) => (bool d, float[] row) {
        d = Identity(c)  row = Gather(stated, zero) }>
      y = Shape(o) }""")
    assert {"before", "stated"}.isdisjoint(withheld(artifact_of(save(graph, tmp_path / "m.onnx"))))


def test_no_result_offers_its_buffer_to_a_misinferred_one(tmp_path):
    graph = model("""g (float[N] x) => (int64[?] y, int64[?] z)
      <int64[0] none = {}, float[1, 2] w = {1, 2}> {
        low = Squeeze(w, none)  y = Shape(low)
        found = NonZero(x)  sizes = Shape(found)  z = Neg(sizes) }""")
    assert withheld(artifact_of(save(graph, tmp_path / "m.onnx")))["sizes"] == [2]


def test_inspect_and_explain_show_a_withheld_shape(tmp_path):
    artifact = artifact_of(save(GUARDED, tmp_path / "model.onnx"))
    for command in (["explain", artifact, "v"], ["inspect", artifact]):
        done = subprocess.run([BBC, *command], capture_output=True, text=True, check=True)
        assert "f32[3, N]" in done.stdout


@pytest.mark.parametrize("text", ["", "{}", "[-1]", "[1.5]", "[[1]]", "[9223372036854775808]"])
def test_a_damaged_shape_is_reported(tmp_path, text):
    artifact = onnx.load(artifact_of(save(GUARDED, tmp_path / "model.onnx")))
    entry = next(value for value in artifact.graph.value_info if value.name == "v")
    entry.metadata_props[0].value = text
    _, diagnostics = bbc("check", save(artifact, tmp_path / "damaged.onnx"))
    assert "damaged-artifact" in names(diagnostics)
