"""An artifact is the same model, with types, whatever the model looks like."""

import onnx
import pytest
from model_testing import FUNCTION, bbc, compiled, field, parse, run, save
from onnx import TensorProto, helper

PORTS = "g (float[N, 3] x) => (float[N, 3] y)"
BRANCHES = """g (float[N, 3] x, bool c) => (float[?, 3] y) {
  y = If(c) <then_branch = a () => (float[?, 3] p) { t = Concat<axis = 0>(x, x) p = Neg(t) },
             else_branch = b () => (float[?, 3] q) { q = Neg(x) }>
}"""
DOUBLE = FUNCTION + "Double (a) => (b) { t = Concat<axis = 0>(a, a) b = Neg(t) }"
ONE_CALL = "g (float[N, 3] x) => (float[?, 3] y) { y = local.Double(x) }" + DOUBLE


def with_sparse_weight():
    model = parse(PORTS + "{ y = Add(x, w) }")
    values = helper.make_tensor("w", TensorProto.FLOAT, [1], [5])
    indices = helper.make_tensor("", TensorProto.INT64, [1], [2])
    model.graph.sparse_initializer.append(helper.make_sparse_tensor(values, indices, [3]))
    return model


def with_graph_in_two_parts():
    model = parse(PORTS + "{ t = Neg(x) y = Abs(t) }")
    last = model.graph.node.pop()
    return model.SerializeToString() + field(7, field(1, last.SerializeToString()))


MODELS = {
    "plain": parse(),
    "branches": parse(BRANCHES),
    "one-call": parse(ONE_CALL),
    "two-signatures": parse(
        "g (float[N, 3] x, int64[5] i) => (float[?, 3] y, int64[?] j)"
        "{ y = local.Double(x) j = local.Double(i) }" + DOUBLE
    ),
    "two-sizes": parse(
        "g (float[N, 3] x) => (float[?, 3] y) { t = local.Double(x) y = local.Double(t) }" + DOUBLE
    ),
    "graph-as-argument": parse(
        "g (float[N, 3] x, bool c) => (float[3] y) {"
        "  y = local.Pick<body = a () => (float[3] p) {"
        "    p = Constant<value = float[3] {1, 2, 3}>() }>(c)"
        "}" + FUNCTION + "Pick <body> (k) => (r) {"
        "  r = If(k) <then_branch: graph = @body, else_branch: graph = @body> }"
    ),
    "growing-loop": parse("""g (float[N] x, int64 n) => (float[?] y) {
      y = Loop(n, "", x) <body = b (int64 i, bool c, float[?] s) => (bool d, float[?] t) {
        d = Identity(c)
        t = Concat<axis = 0>(s, x)
      }>
    }"""),
    "sequence": parse(
        PORTS + "<int64 i = {0}> { s = SequenceConstruct(x, x) y = SequenceAt(s, i) }"
    ),
    "data-dependent": parse("g (float[N] x) => (int64[1, ?] y) { y = NonZero(x) }"),
    "input-is-output": parse("g (float[N] x) => (float[N] x, float[N] y) { y = Neg(x) }"),
    "weight-is-output": parse("g () => (float[2] w) <float[2] w = {1, 2}> {}"),
    "default-input": parse("g (float[N] x, float[1] w = {2}) => (float[N] y) { y = Mul(x, w) }"),
    "ir-3": parse(
        "g (float[N] x, float[1] w = {2}) => (float[N] y) { y = Mul(x, w) }",
        '<ir_version: 3, opset_import: ["": 8]>',
    ),
    "minus-one": parse("g (float[-1, 3] x) => (float[-1, 3] y) { y = Neg(x) }"),
    "unsorted": parse(PORTS + "{ y = Neg(t) t = Abs(x) }"),
    "unsorted-with-a-namesake": parse("""g (float[N] x, bool c) => (float[N] y, float[N] z) {
      y = Neg(t)
      z = If(c) <then_branch = a () => (float[N] t) { t = Abs(x) },
                 else_branch = b () => (float[N] q) { q = Neg(x) }>
      t = Relu(x)
    }"""),
    "stale-shape": parse(PORTS + "<float[7, 7] t> { t = Abs(x) y = Neg(t) }"),
    "squeeze-that-does-not-apply": parse("""g (float[N, 3] x) => (float[N, 3] y)
      <int64[1] one = {1}, int64[1] two = {2}, int64[1] zero = {0}> {
      sizes = Shape(x)  target = Slice(sizes, zero, two)  same = Reshape(x, target)
      width = Shape<start = 1>(same)  c = Equal(width, one)
      y = If(c) <then_branch = a () => (float[] p) { p = Squeeze(same, one) },
                 else_branch = b () => (float[] q) { q = Identity(same) }>
    }"""),
    "sparse-weight": with_sparse_weight(),
    "graph-in-two-parts": with_graph_in_two_parts(),
}


def passes_checker(path):
    try:
        onnx.checker.check_model(path, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
        return False
    return True


@pytest.mark.parametrize("name", MODELS)
def test_artifact_is_stable_and_runs_as_the_model_does(tmp_path, name):
    model = save(MODELS[name], tmp_path / "model.onnx")
    artifact = compiled(model, tmp_path / "a.onnx")
    assert compiled(model, tmp_path / "b.onnx").read_bytes() == artifact.read_bytes()
    assert compiled(artifact, tmp_path / "c.onnx").read_bytes() == artifact.read_bytes()
    if passes_checker(model) or name in ("unsorted", "stale-shape"):
        onnx.checker.check_model(artifact, full_check=True)
    assert run(artifact) == run(model)


def artifact_of(model, folder):
    return compiled(save(model, folder / "model.onnx"), folder / "a.onnx")


def shapes(*groups):
    return {
        value.name: [dim.dim_param or dim.dim_value for dim in value.type.tensor_type.shape.dim]
        for group in groups
        for value in group
    }


def test_values_of_subgraphs_are_typed(tmp_path):
    branch = onnx.load(artifact_of(parse(BRANCHES), tmp_path)).graph.node[0].attribute[0].g
    assert shapes(branch.value_info, branch.output) == {"t": ["2*N", 3], "p": ["2*N", 3]}


def test_values_of_functions_are_typed(tmp_path):
    function = onnx.load(artifact_of(parse(ONE_CALL), tmp_path)).functions[0]
    assert shapes(function.value_info) == {"a": ["N", 3], "t": ["2*N", 3], "b": ["2*N", 3]}


def test_entries_for_values_that_are_gone_are_dropped(tmp_path):
    model = parse(PORTS + "<float[7] gone> { y = Neg(x) }")
    assert not onnx.load(artifact_of(model, tmp_path)).graph.value_info


def test_the_last_of_two_entries_for_a_value_is_the_one_kept(tmp_path):
    model = parse(PORTS + "{ t = Neg(x) y = Abs(t) }")
    for note in ("first", "last"):
        model.graph.value_info.append(
            helper.make_tensor_value_info("t", TensorProto.FLOAT, None, doc_string=note)
        )
    graph = onnx.load(artifact_of(model, tmp_path)).graph
    assert [entry.doc_string for entry in graph.value_info] == ["last"]


def test_the_entry_of_an_output_that_stays_without_a_type_is_kept(tmp_path):
    model = parse("g (float[N, 3] x) => (y) { y = local.Unknown(x) }")
    entry = helper.make_tensor_value_info("y", TensorProto.UNDEFINED, ["N"])
    model.graph.value_info.append(entry)
    path = save(model, tmp_path / "model.onnx")
    status, _ = bbc("compile", path, "--permissive", "-o", tmp_path / "artifact.onnx")
    assert status == 0
    assert list(onnx.load(tmp_path / "artifact.onnx").graph.value_info) == [entry]


def messages_in(message):
    yield message
    for descriptor, value in message.ListFields():
        if descriptor.message_type is not None:
            for child in value if descriptor.is_repeated else [value]:
                yield from messages_in(child)


def test_unknown_fields_are_kept_in_every_message(tmp_path):
    model = parse(
        BRANCHES.replace("q = Neg(x)", "q = local.Double(x)").replace(
            "y) {", "y) <float[1] w = {1}, seq(float[N, 3]) s> { s = SequenceConstruct(x)"
        )
        + DOUBLE
    )
    marks = {}
    for number, message in enumerate(list(messages_in(model))):
        mark = field(1000, b"mark %d." % number)
        marks[mark] = message.DESCRIPTOR.full_name
        message.MergeFromString(mark)
    artifact = artifact_of(model, tmp_path)
    data = artifact.read_bytes()
    assert [kind for mark, kind in marks.items() if data.count(mark) != 1] == []
    assert compiled(artifact, tmp_path / "again.onnx").read_bytes() == data


def test_notes_on_a_value_are_kept(tmp_path):
    model = parse("g (float[N, 3] x) => (float[?, ?] y) { y = Neg(x) }")
    output = model.graph.output[0]
    output.doc_string = "the scores"
    output.type.denotation = "TENSOR"
    output.type.tensor_type.shape.dim[0].denotation = "DATA_BATCH"
    written = onnx.load(artifact_of(model, tmp_path)).graph.output[0]
    output.type.tensor_type.shape.dim[0].dim_param = "N"
    output.type.tensor_type.shape.dim[1].dim_value = 3
    assert written == output


def test_metadata_that_only_starts_as_bbcs_is_kept(tmp_path):
    model = parse()
    helper.set_model_props(model, {"bbc.requires_gpu": "no"})
    artifact = onnx.load(compiled(save(model, tmp_path / "model.onnx"), tmp_path / "a.onnx"))
    assert artifact.metadata_props[0].key == "bbc.requires_gpu"


def test_the_subgraph_of_another_domains_op_keeps_its_declared_ports(tmp_path):
    model = parse(
        PORTS
        + "{ y = local.Search<step = s (float[2, B] a) => (float[B, 7] b) { b = Neg(a) }>(x) }"
    )
    artifact = onnx.load(compiled(save(model, tmp_path / "model.onnx"), tmp_path / "a.onnx"))
    before, after = (each.graph.node[0].attribute[0].g for each in (model, artifact))
    assert (after.input, after.output) == (before.input, before.output)
