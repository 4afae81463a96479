"""What simplifying keeps, whatever it rewrites."""

import subprocess

import numpy as np
import onnx
import pytest
from simplifying import assert_same_results, compile_file, model_of, simplified_ops, simplify

from tests.onnx.model_testing import BBC, save
from tools.compare.execution import Runner

FLATTEN = """g (float[N, 2, 3] x) => (y) <int64[1] six = {6}> {
    [measure] s = Shape<end = 1>(x)
    [join] t = Concat<axis = 0>(s, six)
    [flatten] r = Reshape(x, t)
    [squash] y = Tanh(r)
}"""
# Only the Reshape needs an even size, and only its shape is read.
MEASURED = """g (float[N] x) => (y) <int64[2] pairs = {-1, 2}> {
    [pair] p = Reshape(x, pairs)
    s = Shape<start = 1>(p)
    f = Cast<to = 1>(s)
    y = Mul(x, f)
}"""


def metadata_of(model):
    return {entry.key: entry.value for entry in model.metadata_props}


def test_inputs_outputs_and_metadata_stay(tmp_path):
    model = model_of("""g (float[N] x, float[N] unused, float gain) => (a, b, same, size, c)
        <float gain = {1}> {
        a = Relu(x) b = Relu(x) same = Identity(x) s = Shape(x) size = Shape(s)
        c = Mul(x, gain) }""")
    model.metadata_props.add(key="labels", value="cat,dog")
    assert simplified_ops(model, tmp_path) == "Relu Identity Identity Mul"
    artifact = onnx.load(tmp_path / "simple.onnx")
    for side in ("input", "output"):
        before, after = ([v.name for v in getattr(m.graph, side)] for m in (model, artifact))
        assert before == after
    assert metadata_of(artifact)["labels"] == "cat,dog"
    assert [(each.domain, each.version) for each in artifact.opset_import] == [("", 21)]


def test_draws_and_quantisation_pairs_stay(tmp_path):
    model = model_of("""g () => (y) <float[2] w = {1, 2}, float scale = {0.5}> {
        a = RandomUniformLike(w) b = RandomUniformLike(w)
        q = QuantizeLinear(w, scale) c = DequantizeLinear(q, scale) d = DequantizeLinear(q, scale)
        y = Sum(a, b, c, d) }""")
    assert simplify(model, tmp_path).summary["simplified"]["ops"] == {}


def test_nodes_keep_their_names_and_python_lines(tmp_path):
    model = model_of(FLATTEN)
    model.graph.node[2].metadata_props.add(key="pkg.torch.onnx.stack_trace", value="line 7")
    nodes = simplify(model, tmp_path).model.graph.node
    assert [node.name for node in nodes] == ["flatten", "squash"]
    assert metadata_of(nodes[0]) == {"pkg.torch.onnx.stack_trace": "line 7"}


def test_a_declared_shape_is_not_trusted(tmp_path):
    model = model_of("g (float[N] x) => (y) <float[3] u> { u = local.Unknown(x) y = Shape(u) }")
    assert simplify(model, tmp_path).ops == "Unknown Shape"


def test_a_default_has_its_own_sizes(tmp_path):
    text = """g (float[N] x, float[N] w) => (y) <float[3] w = {1, 2, 3}> {
        r = Relu(w) a = Shape(x) b = Shape(r) y = Concat<axis = 0>(a, b)
    }"""
    artifact = simplify(model_of(text), tmp_path).model
    assert Runner(artifact).run({"x": np.zeros(5, np.float32)})["y"].tolist() == [5, 3]


def test_one_value_serves_two_outputs(tmp_path):
    text = """g (float[N] x) => (a, b) <bool yes = {1}> {
        r = Relu(x)
        a, b = If(yes) <
            then_branch = t () => (p, q) { p = Identity(r) q = Identity(r) },
            else_branch = e () => (u, v) { u = Neg(r) v = Abs(r) }>
    }"""
    assert simplified_ops(model_of(text), tmp_path) == "Relu Identity"


def test_a_promise_stays_with_its_size(tmp_path):
    text = """g (float[N] x, float[N] w) => (y, z) {
        unread = NonZero(x) y = NonZero(w) n = Neg(x) z = NonZero(n)
    }"""
    done = simplify(model_of(text), tmp_path, "--dim=nonzero_2=0..4")
    shapes = [output["shape"][1] for output in done.summary["outputs"]]
    assert (done.errors, shapes) == ([], ["nonzero_2", "nonzero_3"])


def test_no_divisor_comes_to_an_empty_division(tmp_path):
    text = """g (int64[N] x) => (y) { s = Shape(x) e = Expand(s, s) y = Div(x, e) }"""
    assert "Expand" in simplified_ops(model_of(text), tmp_path)


@pytest.mark.parametrize("first", ["z", "n"])
def test_a_choice_keeps_the_runtimes_zero(tmp_path, first):
    text = f"""g (float[N] x) => (y) <bool yes = {{1}}, float z = {{-0.0}}, float one = {{1}}> {{
        n = Mul(x, z) w = Where(yes, {first}, one) y = Mul(w, x)
    }}"""
    assert "Where" in simplified_ops(model_of(text), tmp_path)


def test_a_range_that_may_be_negative_keeps_its_readers(tmp_path):
    text = """g (float[N] x) => (y) <int64 one = {1}, int64 three = {3}> {
        n = Size(x) end = Sub(n, three) r = Range(one, end, one)
        a = Gather(table, r) b = Gather(table, r) y = Add(a, b)
    }"""
    assert simplify(model_of(text, table=[8]), tmp_path).ops.count("Gather") == 2


def test_a_requirement_that_only_the_result_shows_is_no_change(tmp_path):
    text = """g (float[N, N] x) => (y, z) <int64[1] one = {1}> {
        s = ReduceSum<keepdims = 0>(x) c = Less(s, s) n = Shape<end = 1>(x) e = Equal(n, one)
        both = And(c, e)
        kept = If(both) <
            then_branch = t () => (p) { q = Squeeze(x, one) p = Unsqueeze(q, one) },
            else_branch = f () => (u) { u = Identity(x) }>
        y = MatMul(kept, w) z = Relu(x)
    }"""
    assert "MatMul" in simplified_ops(model_of(text, w=[4, 4]), tmp_path)


def test_no_weight_vanishes(tmp_path):
    text = "g (float[N, 1] x) => (y) { g = Gemm(x, w) y = Mul(g, s) }"
    tiny = np.full((1, 1), 1e-30, np.float32)
    assert simplified_ops(model_of(text, w=tiny, s=tiny), tmp_path) == "Gemm Mul"


def test_a_requirement_outlives_its_node(tmp_path):
    done = simplify(model_of(MEASURED), tmp_path)
    assert done.ops == "Mul"
    assert metadata_of(done.model)["bbc.requires"] == "N % 2 == 0"
    assert done.summary["requirements"][0]["place"]["node"] == "pair"
    assert compile_file(done.path, name="again.onnx").model == done.model
    assert compile_file(done.path, "--dim=N=4", name="even.onnx").status == 0
    for flag in ("--dim=N=3", "--dim=N=2..4", "--feed=x=f32[3]"):
        errors = compile_file(done.path, flag, name="odd.onnx").errors
        assert [error["name"] for error in errors] == ["requirement-violated"]


def test_a_range_cannot_be_widened_afterwards(tmp_path):
    done = simplify(model_of(FLATTEN), tmp_path, "--dim=N=1..8")
    assert compile_file(done.path, "--dim=N=2..4", name="narrow.onnx").status == 0
    [error] = compile_file(done.path, "--dim=N=0..8", name="wide.onnx").errors
    assert "1 <= N <= 8" in error["message"]


def test_the_target_is_checked_on_the_simplified_graph(tmp_path):
    spec = {"target": {"ops": ["Reshape", "Tanh"]}}
    assert simplify(model_of(FLATTEN), tmp_path, spec=spec).ops == "Reshape Tanh"
    plain = compile_file(tmp_path / "model.onnx", "--bindings", tmp_path / "spec.json")
    assert [error["name"] for error in plain.errors] == ["target-op"] * 2


def test_a_refusal_points_at_the_node_of_the_source(tmp_path):
    done = simplify(model_of(FLATTEN), tmp_path, spec={"target": {"ops": ["Reshape"]}})
    [error] = done.errors
    assert (error["place"]["node"], error["place"]["node_index"]) == ("squash", 3)
    assert not done.path.exists()


@pytest.mark.parametrize(
    ("element", "spec", "left"),
    [
        (np.float32, None, "Gemm"),
        (np.float32, {"target": {"ops": ["MatMul", "Add"]}}, "MatMul Add"),
        (np.int32, None, "MatMul Add"),
    ],
)
def test_no_op_comes_in_that_the_target_lacks(tmp_path, element, spec, left):
    kind = "float" if element == np.float32 else "int32"
    text = f"g ({kind}[N, 2] x) => (y) {{ t = MatMul(x, w) y = Add(t, b) }}"
    model = model_of(text, w=np.ones([2, 3], element), b=np.ones(3, element))
    assert simplify(model, tmp_path, spec=spec).ops == left


def test_a_guarded_branch_still_loads(tmp_path):
    """With a constant target, a runtime would see at load that the Squeeze does not fit."""
    model = model_of("""g (float[N, 4] x) => (y) <int64[1] zero = {0}, int64[1] three = {3}> {
        s = Shape(x) n = Gather(s, zero) d = Sub(n, n) rows = Add(d, three)
        t = Concat<axis = 0>(rows, rows) e = Expand(zero, t) f = Cast<to = 1>(e)
        total = ReduceSum<keepdims = 0>(x) big = Constant<value_float = 1000.0>()
        c = Greater(total, big) scaled = Mul(f, total)
        y = If(c) <then_branch = a () => (float[] p) { p = Squeeze(scaled, zero) },
                   else_branch = b () => (float[] q) { q = Identity(scaled) }> }""")
    assert "Expand" in simplified_ops(model, tmp_path)


def test_a_model_with_an_error_is_not_rewritten(tmp_path):
    done = simplify(model_of("g (float[2] x, float[3] z) => (y) { y = Add(x, z) }"), tmp_path)
    assert done.status == 1
    assert "simplified" not in done.summary


def test_a_model_that_trains_stays_as_it_is(tmp_path):
    model = model_of(FLATTEN)
    model.training_info.add().algorithm.name = "step"
    done = simplify(model, tmp_path)
    assert done.ops == "Shape Concat Reshape Tanh"
    assert done.summary["notes"] == [
        "the model is not simplified, since training changes its weights"
    ]


def test_the_summary_and_the_remarks_say_what_was_done(tmp_path):
    source = save(
        model_of(FLATTEN.replace("{6}", "{-1}").replace("Tanh", "Identity")), tmp_path / "m.onnx"
    )
    command = [BBC, "check", source.name, "--simplify", "--remarks=simplify"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "simplified: 4 -> 1 node, " in done.stdout
    assert "    Concat    1  -> 0\n" in done.stdout
    assert "rewritten]: m.onnx, node `flatten`: rewrite=`reshape-target`" in done.stderr


SIDE = 160  # A square weight is then too large to be copied into the rewritten model.
LAYERS = f"""g (float[N, {SIDE}] x) => (y) {{
    i = Identity(x) a = MatMul(i, kept) t = Transpose(changed) y = MatMul(a, t) }}"""


def with_weights():
    return model_of(LAYERS, **{name: [SIDE, SIDE] for name in ("kept", "changed", "unused")})


def test_large_weights_in_the_model_stay_there(tmp_path):
    assert simplified_ops(with_weights(), tmp_path, exact=False) == "MatMul MatMul"
    assert len(onnx.load(tmp_path / "simple.onnx").graph.initializer) == 2


@pytest.mark.parametrize(("flags", "own_weights"), [([], 2), (["--share-weights"], 1)])
def test_a_changed_external_weight_goes_to_the_artifacts_file(tmp_path, flags, own_weights):
    source = tmp_path / "model.onnx"
    onnx.save(with_weights(), source, save_as_external_data=True, location="weights")
    before = (tmp_path / "weights").read_bytes()
    done = compile_file(source, "--simplify", *flags)
    assert done.path.stat().st_size < 2000
    assert (tmp_path / "simple.onnx.data").stat().st_size == own_weights * 4 * SIDE**2
    assert (tmp_path / "weights").read_bytes() == before
    assert_same_results(with_weights(), done.model, exact=False)


def test_a_weight_that_stays_is_never_read(tmp_path):
    """The file of 64 GiB is a hole, and would not fit in memory."""
    model = model_of("g (int64[N] x) => (y) { i = Identity(x) y = Gather(table, i) }")
    table = model.graph.initializer.add(name="table", data_type=1, dims=[2**17, 2**17])
    table.data_location = onnx.TensorProto.EXTERNAL
    table.external_data.add(key="location", value="table")
    with (tmp_path / "table").open("wb") as file:
        file.truncate(2**36)
    done = simplify(model, tmp_path, "--share-weights")
    assert done.summary["simplified"]["nodes"] == {"before": 2, "after": 1}
