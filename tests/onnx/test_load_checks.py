"""Fires each of the loader's checks on structure, with ONNX Runtime as the judge of its level."""

import numpy as np
import pytest
from model_testing import ADD, FUNCTION, HEADER, bbc, field, names, parse, run, save
from onnx import AttributeProto, TensorProto, helper, numpy_helper

PORTS = "g (float[N, 3] x) => (float[N, 3] y)"
BRANCH = "g (float[N, 3] x, bool c) => (float[N, 3] y)"
ELSE = "else_branch = b () => (float[N, 3] q) { q = Neg(x) }"
CALL = PORTS + "{ y = local.F(x) }"
SOFTMAX = PORTS + "{ y = Softmax<axis = 1>(x) }"
NAMESAKES = FUNCTION + "F (a) => (b) { [n] t = Neg(a) [n] b = Neg(t) }"
CONSTANT = PORTS + "{ w = Constant<value = float[1] {1}>() y = Add(x, w) }"


def edited(text, edit):
    model = parse(text)
    edit(model)
    return model


def with_weight(**fields):
    weight = TensorProto(**{"name": "w", "data_type": TensorProto.FLOAT, "dims": [3], **fields})
    return edited(ADD, lambda model: model.graph.initializer[0].CopyFrom(weight))


def with_attribute(text, edit):
    return edited(text, lambda model: edit(model.graph.node[0].attribute))


def with_sparse(indices, values=(2,), dtype=np.int64, in_constant=False):
    """`w`, of the dims [2, 3]; `values` is the shape of its values."""
    sparse = helper.make_sparse_tensor(
        numpy_helper.from_array(np.ones(values, np.float32), "w"),
        numpy_helper.from_array(np.array(indices or [], dtype)),
        [2, 3],
    )
    if indices is None:
        sparse.ClearField("indices")
    model = parse(PORTS + "{ y = Add(x, w) }")
    if in_constant:
        model.graph.node.insert(0, helper.make_node("Constant", [], ["w"], sparse_value=sparse))
    else:
        model.graph.sparse_initializer.append(sparse)
    return model


def nested_ifs(depth):
    """Encoded by hand, since protobuf's Python side refuses deep messages."""
    graph = parse("g () => (float[N, 3] r0) { r0 = Relu(x) }").graph.SerializeToString()
    for level in range(1, depth + 1):
        inputs = "float[N, 3] x, bool c" if level == depth else ""
        shell = parse(f"g ({inputs}) => (float[N, 3] r{level}) {{ r{level} = If(c) <{ELSE}> }}")
        then = AttributeProto(name="then_branch", type=AttributeProto.GRAPH).SerializeToString()
        node = shell.graph.node.pop().SerializeToString() + field(5, then + field(6, graph))
        graph = field(1, node) + shell.graph.SerializeToString()
    return edited(ADD, lambda model: model.ClearField("graph")).SerializeToString() + field(
        7, graph
    )


def call_chain(depth):
    links = [f"{FUNCTION} F{i} (a) => (b) {{ b = local.F{i + 1}(a) }}" for i in range(1, depth)]
    last = f"{FUNCTION} F{depth} (a) => (b) {{ b = Relu(a) }}"
    return parse(PORTS + "{ y = local.F1(x) }" + "".join(links) + last)


def add_twice(entries):
    for value in "12":
        entries.add(key="author", value=value)


# The diagnostic, words of its message, and the model. ONNX Runtime refuses each.
ERRORS = [
    ("corrupt-model", "no IR version", edited(ADD, lambda model: model.ClearField("ir_version"))),
    ("limit-exceeded", "nested more than 31", nested_ifs(32)),
    ("missing-opset", "`ai.onnx`", parse(header="<ir_version: 10>")),
    ("missing-opset", "`acme`", parse(PORTS + "{ y = acme.Op(x) }")),
    ("missing-opset", "no valid opset", parse(header='<ir_version: 10, opset_import: ["": 0]>')),
    (
        "missing-opset",
        "the function `F`",
        parse(CALL + '<domain: "local"> F (a) => (b) { b = Relu(a) }'),
    ),
    ("undefined-value", "`ghost`", parse(PORTS + "{ y = Add(x, ghost) }")),
    ("undefined-value", "the output `y`", parse(PORTS + "{ z = Relu(x) }")),
    (
        "undefined-value",
        "enclosing graph",
        parse(BRANCH + f"{{ y = If(c) <then_branch = a () => (float[N, 3] x) {{}}, {ELSE}> }}"),
    ),
    ("duplicate-value", "`y`", parse(PORTS + "{ y = Relu(x) y = Neg(x) }")),
    ("duplicate-value", "an input", parse(PORTS + "{ x = Relu(x) y = Neg(x) }")),
    ("duplicate-value", "`x`", parse("g (float[3] x, float[3] x) => (float[3] y) { y = Neg(x) }")),
    (
        "duplicate-value",
        "enclosing graph",
        parse(
            BRANCH + "{ t = Abs(x) y = If(c) <then_branch = a () => (t) { t = Neg(x) },"
            "else_branch = b () => (q) { q = Neg(t) }> }"
        ),
    ),
    ("duplicate-node-name", "`n`", parse(PORTS + "{ [n] t = Relu(x) [n] y = Neg(t) }")),
    ("duplicate-node-name", "`n`", parse(CALL + NAMESAKES)),
    ("malformed-node", "no op", edited(ADD, lambda m: m.graph.node[0].ClearField("op_type"))),
    ("malformed-node", "which type", with_attribute(SOFTMAX, lambda a: a[0].ClearField("type"))),
    ("malformed-node", "more than once", with_attribute(SOFTMAX, lambda a: a.append(a[0]))),
    ("malformed-node", "no value", with_attribute(CONSTANT, lambda a: a[0].ClearField("t"))),
    ("graph-cycle", "`a`", parse(PORTS + "{ a = Add(x, b) b = Relu(a) y = Relu(b) }")),
    ("graph-cycle", "`y` -> `y`", parse(PORTS + "{ y = Add(x, y) }")),
    (
        "graph-cycle",
        "`t`",
        parse(
            BRANCH + f"{{ y = If(c) <then_branch = a () => (p) {{ p = Neg(t) }}, {ELSE}>"
            "t = Neg(y) }"
        ),
    ),
    ("invalid-tensor", "12 bytes", with_weight(raw_data=bytes(8))),
    ("invalid-tensor", "12 bytes", with_weight(raw_data=bytes(16))),
    ("invalid-tensor", "3 values", with_weight(float_data=[1, 2])),
    ("invalid-tensor", "3 values", with_weight(int64_data=[1, 2, 3])),
    ("invalid-tensor", "3 values", with_weight()),
    ("invalid-tensor", "negative", with_weight(dims=[-1, -3], raw_data=bytes(12))),
    ("invalid-tensor", "overflows", with_weight(dims=[2**32, 2**32])),
    ("invalid-tensor", "2^63 bytes", with_weight(dims=[2**62])),
    ("invalid-tensor", "element type 99", with_weight(data_type=99, raw_data=bytes(12))),
    ("invalid-tensor", "raw", with_weight(data_type=TensorProto.STRING, raw_data=b"abc")),
    ("invalid-tensor", "`value`", with_attribute(CONSTANT, lambda a: a[0].t.dims.append(3))),
    (
        "invalid-tensor",
        "has 70000",
        with_weight(data_type=TensorProto.INT64, dims=[69_999], int64_data=[1] * 70_000),
    ),
    ("invalid-tensor", "index 6, but only 6", with_sparse([0, 6])),
    ("invalid-tensor", "index -1", with_sparse([-1, 2])),
    ("invalid-tensor", "index 6", with_sparse([0, 6], in_constant=True)),
    ("invalid-tensor", "index 6", with_sparse([0, 6], dtype=np.int8)),
    ("invalid-tensor", "index 3 on axis 1", with_sparse([[0, 3], [1, 0]])),
    ("invalid-tensor", "index 2 on axis 0", with_sparse([[0, 0], [2, 0]])),
    ("invalid-tensor", "must be [2] or [2, 2]", with_sparse([0])),
    ("invalid-tensor", "must be [2] or [2, 2]", with_sparse([[0], [1]])),
    ("invalid-tensor", "must be [2] or [2, 2]", with_sparse([[[0, 1]]])),
    ("invalid-tensor", "must be a list", with_sparse([0, 1], values=(2, 1))),
    ("invalid-tensor", "type u8", with_sparse([0, 1], dtype=np.uint8)),
    ("invalid-tensor", "type f32", with_sparse([0, 1], dtype=np.float32)),
    ("invalid-tensor", "no indices", with_sparse(None)),
    ("untyped-input", "`x`", parse("g (x) => (float[3] y) { y = Relu(x) }")),
]

# ONNX Runtime runs each.
WARNINGS = [
    (
        "implied-opset",
        "`ai.onnx.ml`",
        parse(PORTS + "{ y = ai.onnx.ml.Binarizer(x) }"),
    ),
    (
        "duplicate-weight",
        "`w`",
        edited(ADD, lambda model: model.graph.initializer.append(model.graph.initializer[0])),
    ),
    ("duplicate-metadata", "`author`", edited(ADD, lambda m: add_twice(m.metadata_props))),
    (
        "duplicate-metadata",
        "`author`",
        edited(ADD, lambda model: add_twice(model.graph.node[0].metadata_props)),
    ),
    ("unsorted-nodes", "`t`", parse(PORTS + "{ y = Neg(t) t = Relu(x) }")),
]

# ONNX Runtime is no judge of these: it has other limits, or does not know the format.
UNJUDGED = [
    # It inlines the function, and so finds the caller's value by chance.
    ("undefined-value", 1, "`x`", parse(CALL + FUNCTION + "F (a) => (b) { b = Add(a, x) }")),
    # 1.26 runs it, and 1.32 does not.
    ("duplicate-function", 0, "`F`", parse(CALL + 2 * (FUNCTION + "F (a) => (b) { b = Relu(a) }"))),
    ("version-too-new", 0, "opset 99", parse(header='<ir_version: 10, opset_import: ["": 99]>')),
    ("version-too-new", 0, "IR version 99", parse(header=HEADER.replace("10", "99"))),
    ("limit-exceeded", 1, "more than 200 deep", call_chain(201)),
    ("limit-exceeded", 1, "65 dims", with_weight(dims=[1] * 65, float_data=[1])),
    ("limit-exceeded", 1, "65 dims", parse(f"g (float{[1] * 65} x) => (y) {{ y = Neg(x) }}")),
    ("limit-exceeded", 1, "overflows", parse(f"g (float{[2**62, 5]} x) => (y) {{ y = Neg(x) }}")),
    ("recursive-function", 1, "itself", parse(CALL + FUNCTION + "F (a) => (b) { b = local.F(a) }")),
    (
        "recursive-function",
        1,
        "through `G`",
        parse(
            f"{CALL} {FUNCTION} F (a) => (b) {{ b = local.G(a) }}"
            f"{FUNCTION} G (a) => (b) {{ b = local.F(a) }}"
        ),
    ),
    (
        "missing-function",
        1,
        "`Gone`",
        edited(
            CALL + FUNCTION + "F (a) => (b) { b = ai.bytesandbrains.module.Gone(a) }",
            lambda model: model.ClearField("graph"),
        ),
    ),
]


def cases(table):
    return [pytest.param(*row, id=row[0]) for row in table]


def expect_only(path, name, status, words):
    found_status, diagnostics = bbc("check", path)
    diagnostics = [entry for entry in diagnostics if not entry["name"].startswith("unused-")]
    assert (found_status, names(diagnostics)) == (status, [name])
    assert words in diagnostics[0]["message"]
    assert diagnostics[0]["help"]


@pytest.mark.parametrize(("name", "words", "model"), cases(ERRORS))
def test_error(tmp_path, name, words, model):
    path = save(model, tmp_path / "model.onnx")
    expect_only(path, name, 1, words)
    with pytest.raises(Exception, match="ONNXRuntimeError"):
        run(path)


@pytest.mark.parametrize(("name", "words", "model"), cases(WARNINGS))
def test_warning(tmp_path, name, words, model):
    path = save(model, tmp_path / "model.onnx")
    expect_only(path, name, 0, words)
    assert run(path)


@pytest.mark.parametrize(("name", "status", "words", "model"), cases(UNJUDGED))
def test_own_limit(tmp_path, name, status, words, model):
    expect_only(save(model, tmp_path / "model.onnx"), name, status, words)


@pytest.mark.parametrize(
    "model",
    [nested_ifs(31), call_chain(200), parse(f"g (float{[1] * 64} x) => (y) {{ y = Neg(x) }}")],
    ids=["nesting", "calls", "rank"],
)
def test_a_model_at_a_limit_compiles(tmp_path, model):
    assert bbc("compile", save(model, tmp_path / "model.onnx")) == (0, [])


@pytest.mark.parametrize(
    "model",
    [
        with_sparse([0, 5]),
        with_sparse([[0, 2], [1, 0]]),
        with_sparse([3, 1], dtype=np.int32),
        with_sparse([], values=(0,)),
        parse(
            PORTS + "{ [n] a = Constant<value_float = 1.0>() [n] b = Constant<value_float = 2.0>()"
            "[n] y = Sum(x, a, b) }"
        ),
        parse(ADD + NAMESAKES),
    ],
    ids=["linear", "by-axis", "unsorted-i32", "no-values", "constants", "never-called"],
)
def test_what_onnx_runtime_runs_is_no_error(tmp_path, model):
    path = save(model, tmp_path / "model.onnx")
    assert bbc("compile", path)[0] == 0
    assert run(tmp_path / "model.typed.onnx") == run(path)


def test_what_only_training_uses_is_in_use(tmp_path):
    model = parse(
        "g (float[N, 3] x, float label) => (float[N, 3] y)"
        "<float rate = {1}, float inner = {1}, float step = {0}, float lost = {1}>"
        "{ y = Relu(x) hidden = Abs(x) }" + FUNCTION + "F (a) => (b) { b = Neg(a) }"
    )
    training = model.training_info.add()
    training.algorithm.CopyFrom(
        parse(
            "t (bool c) => (float next) { s = Sum(rate, label, hidden) u = local.F(s) "
            "next = If(c) <"
            "then_branch = a () => (p) { p = Neg(inner) }, else_branch = b () => (q) { q = Neg(u) }"
            "> }"
        ).graph
    )
    training.update_binding.add(key="step", value="next")
    _, diagnostics = bbc("check", save(model, tmp_path / "model.onnx"))
    assert [(entry["name"], entry["place"]["value"], entry["count"]) for entry in diagnostics] == [
        ("unused-weight", "lost", 1)
    ]


def test_one_run_reports_independent_faults(tmp_path):
    model = parse(PORTS + "{ a = Add(x, ghost) b = Neg(b) t = Abs(a) t = Abs(b) y = Neg(t) }")
    _, diagnostics = bbc("check", save(model, tmp_path / "model.onnx"))
    assert sorted(names(diagnostics)) == ["duplicate-value", "graph-cycle", "undefined-value"]


def test_a_fault_after_a_repeated_one_keeps_its_name_and_place(tmp_path):
    model = parse(PORTS + "{ a = Neg(x) b = Neg(x) b = Abs(x) y = Neg(ghost) b = Relu(x) }")
    _, diagnostics = bbc("check", save(model, tmp_path / "model.onnx"))
    assert [(entry["name"], entry["place"]["node_index"]) for entry in diagnostics] == [
        ("duplicate-value", 2),
        ("undefined-value", 3),
    ]


def test_a_flood_of_faults_collapses(tmp_path):
    model = parse()
    model.graph.node.extend(helper.make_node("Neg", [f"a{i}"], [f"b{i}"]) for i in range(500))
    _, diagnostics = bbc("check", save(model, tmp_path / "model.onnx"))
    counts = [entry["count"] for entry in diagnostics if entry["name"] == "undefined-value"]
    assert (len(counts), sum(counts)) == (51, 500)


def test_calls_with_ever_new_shapes_are_cut_short(tmp_path):
    functions = [
        FUNCTION
        + f"""F{depth} (a) => (b) {{
            twice = Concat<axis=0>(a, a)  first = Constant<value=float[1] {{0}}>()
            odd = Concat<axis=0>(twice, first)
            left = local.F{depth + 1}(twice)  b = local.F{depth + 1}(odd) }}"""
        for depth in range(30)
    ]
    last = FUNCTION + "F30 (a) => (b) { b = Relu(a) }"
    model = parse("g (float[1] x) => (y) { y = local.F0(x) }" + "".join(functions) + last)
    expect_only(save(model, tmp_path / "model.onnx"), "analysis-cut-short", 0, "not all is checked")


def test_a_weight_that_a_quantization_annotation_names_is_in_use(tmp_path):
    model = parse(PORTS + "<float scale = {0.5}, float lost = {1}> { y = Relu(x) }")
    parameters = model.graph.quantization_annotation.add(tensor_name="y")
    parameters.quant_parameter_tensor_names.add(key="SCALE_TENSOR", value="scale")
    parameters.quant_parameter_tensor_names.add(key="ZERO_POINT_TENSOR", value="absent")
    _, diagnostics = bbc("check", save(model, tmp_path / "model.onnx"))
    assert [(entry["name"], entry["place"]["value"], entry["count"]) for entry in diagnostics] == [
        ("unused-weight", "lost", 1)
    ]
