"""What bbc says of data, held against ONNX Runtime."""

import json
import random

import numpy as np
import onnx.parser
import onnxruntime
import pytest

from tools.compare.formulas import evaluate


def table(rows):
    return f"float[{rows}] table = {{{', '.join(['1'] * rows)}}}"


def lookup(rows):
    return f"g (int64[T] ids) => (y) <{table(rows)}> {{ [embed] y = Gather(table, ids) }}"


@pytest.fixture
def runtime(tmp_path):
    """For a written model: a function that gives its first output, or None on failure."""

    def load(name):
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = 1
        model = onnx.parser.parse_model((tmp_path / name).read_text())
        session = onnxruntime.InferenceSession(model.SerializeToString(), options)

        def run(**feeds):
            try:
                return session.run(None, feeds)[0]
            except Exception:  # Its errors have no common base.
                return None

        return run

    return load


def inspect(bbc, *arguments):
    return json.loads(bbc("inspect", *arguments, "--format=json").stdout)


def test_the_signature_and_the_artifact_show_the_elements(bbc, write, tmp_path):
    model = write("m", lookup(5))
    assert "ids  i64[T] in -5..4  node `embed`" in bbc("inspect", model).stdout
    (tmp_path / "spec.json").write_text('{"inputs": {"ids": "i64[T] in 0..3"}}')
    assert bbc("compile", model, "--bindings=spec.json", "-o", "out.onnx").returncode == 0
    assert "in 0..3  promised; node `embed` takes -5..4" in bbc("inspect", "out.onnx").stdout
    (ids,) = inspect(bbc, "out.onnx")["inputs"]
    assert (ids["elements"]["min"], ids["elements"]["max"]) == (-5, 4)
    assert (ids["promised_elements"]["min"], ids["promised_elements"]["max"]) == (0, 3)


def test_a_smaller_table_breaks_callers(bbc, write):
    large, small = write("large", lookup(5)), write("small", lookup(4))
    assert bbc("diff", small, large).returncode == 0
    done = bbc("diff", large, small)
    assert done.returncode == 1
    assert "takes elements in -4..3, and no longer all of -5..4" in done.stdout


@pytest.mark.parametrize("seed", range(25))
def test_the_range_is_exactly_what_runs(bbc, write, runtime, seed):
    draw = random.Random(seed)
    steps = [
        "Add({}, {})",
        "Sub({}, {})",
        "Sub({1}, {0})",
        "Mul({1}, {0})",
        "Div({}, {})",
        "Neg({})",
    ]
    constants = [f"int64 c{i} = {{{draw.choice([-3, -2, 2, 3, 4])}}}" for i in range(2)]
    body = [f"v{i + 1} = {draw.choice(steps).format(f'v{i}', f'c{i}')}" for i in range(2)]
    weights = ", ".join([table(draw.randint(17, 30)), *constants])
    model = write(
        "m", f"g (int64[1] v0) => (y) <{weights}> {{ {' '.join(body)} y = Gather(table, v2) }}"
    )
    bounds = inspect(bbc, model)["inputs"][0]["elements"]
    run = runtime(model)
    tried = [bounds["min"] - 1, bounds["min"], bounds["max"], bounds["max"] + 1]
    assert [run(v0=np.array([each])) is not None for each in tried] == [False, True, True, False]


@pytest.mark.parametrize("seed", range(12))
def test_a_shifted_quotient_has_the_size_that_runs(bbc, write, runtime, seed):
    draw = random.Random(seed)
    scale = draw.choice(["Div(real, d)", "Mul(real, third)"])
    shift = draw.choice(["Add(q, k)", "Sub(q, k)"])
    weights = f"""float d = {{{draw.choice([3, 5, 7, 320])}}}, float third = {{0.33333334}},
        float k = {{{draw.choice([1, 0.5, -2])}}}, int64[1] none = {{0}}"""
    model = write(
        "m",
        f"""g (bool[T] x) => (y) <{weights}> {{
            n = Shape(x) real = Cast<to = 1>(n) q = {scale} moved = {shift}
            whole = {draw.choice(["Ceil", "Floor"])}(moved) count = Cast<to = 7>(whole)
            shape = Concat<axis = 0>(count, none) y = ConstantOfShape(shape) }}""",
    )
    page = inspect(bbc, model)
    (limit,) = (int(each["condition"].split("<=")[1]) for each in page["assumptions"])
    run = runtime(model)
    for size in [*range(640, 661), *range(limit - 20, limit + 1)]:
        claimed = evaluate(page["outputs"][0]["shape"][0], {"T": size})
        assert run(x=np.empty(size, bool)).shape[0] == claimed


def ones(*shape, dtype=np.float32):
    return np.ones(shape, dtype)


FAULTS = {
    "position-out-of-range": (
        f"""g (int64[6] x) => (y) <{table(4)}, int64 axis = {{0}}> {{
            at = CumSum(x, axis) y = Gather(table, at) }}""",
        lambda run: run(x=np.eye(6, dtype=np.int64)[0]) is not None,
        lambda run: run(x=ones(6, dtype=np.int64)) is None,
    ),
    "empty-selection-fails": (
        """g (float[4] x) => (y) <float zero = {0}, int64[2] s = {0, -1}> {
            hit = Greater(x, zero) kept = Compress(x, hit) y = Reshape(kept, s) }""",
        lambda run: run(x=ones(4)) is not None,
        lambda run: run(x=-ones(4)) is None,
    ),
    "count-baked-in": (
        """g (float[4] x) => (y) <float zero = {0}, int64[2] s = {1, 3}> {
            hit = Greater(x, zero) kept = Compress(x, hit) y = Reshape(kept, s) }""",
        lambda run: run(x=np.arange(4, dtype=np.float32)) is not None,
        lambda run: run(x=ones(4)) is None,
    ),
    "lossy-cast": (
        """g (float16[1] x) => (y) <float lowest = {-1e9}> {
            narrow = Cast<to = 10>(lowest) y = Mul(x, narrow) }""",
        lambda run: run(x=ones(1, dtype=np.float16)) < 0,
        lambda run: np.isnan(run(x=np.zeros(1, np.float16))),
    ),
    "length-baked-in": (
        "g (float[T, B, 4] x) => (y) <int64[3] s = {3, -1, 2}> { y = Reshape(x, s) }",
        lambda run: run(x=ones(3, 1, 4)).shape == (3, 2, 2),
        lambda run: run(x=ones(4, 1, 4)) is None,
    ),
    "batch-ignored": (
        """g (float[N] x) => (y) <int64 first = {0}> {
            row = Gather(x, first) n = Shape(x) y = Expand(row, n) }""",
        lambda run: list(run(x=np.float32([7]))) == [7],
        lambda run: list(run(x=np.float32([7, 8]))) == [7, 7],
    ),
    "squeeze-drops-dim": (
        "g (float[N, 3, 1] x) => (y) { y = Squeeze(x) }",
        lambda run: run(x=ones(2, 3, 1)).shape == (2, 3),
        lambda run: run(x=ones(1, 3, 1)).shape == (3,),
    ),
}


@pytest.mark.parametrize("name", FAULTS)
def test_each_warning_stands_for_a_run_that_goes_wrong(bbc, write, runtime, name):
    graph, works_as_traced, goes_wrong = FAULTS[name]
    model = write("m", graph)
    assert [each["name"] for each in inspect(bbc, model)["diagnostics"]] == [name]
    assert works_as_traced(runtime(model))
    assert goes_wrong(runtime(model))


def test_one_cast_is_one_error_in_all_layers(bbc, write):
    layer = "[widen{0}] m{0} = Cast<to = 1>(keep) a{0} = Mul(m{0}, x{0}) x{1} = Add(a{0}, m{0})"
    body = " ".join(layer.format(i, i + 1) for i in range(3))
    model = write("m", f"g (float16[4] x0, bool[4] keep) => (x3) {{ {body} }}")
    (error,) = inspect(bbc, model)["diagnostics"]
    assert error["help"] == "change `to` of Cast `widen0` to f16"
    assert error["count"] == 3
