import json

import pytest


def unary(inputs="float[B, 4] x", body="y = Relu(x)", outputs="y", weights=""):
    return f"g ({inputs}) => ({outputs}) <{weights}> {{ {body} }}".replace("<>", "")


def with_table(rows, dim="S"):
    weights = f"int64[1] zero = {{0}}, float[{rows}] table = {{{', '.join(['1'] * rows)}}}"
    body = "length = Shape(x) rows = Slice(table, zero, length) y = Add(x, rows)"
    return unary(f"float[{dim}] x", body, weights=weights)


TWO = "float[A] a, float[B] b"
JOINED = "y = Concat<axis = 0>(a, b)"
BOTH = "y = Relu(x) z = Shape(x)"


@pytest.fixture
def diff(bbc, write):
    def run(old, new, *flags):
        done = bbc("diff", write("old", old), write("new", new), "--format=json", *flags)
        report = json.loads(done.stdout)
        assert done.returncode == (0 if report["compatible"] else 1)
        return report

    return run


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (unary(), unary("float[batch, 4] x", "[renamed] t = Abs(x) y = Neg(t)")),
        (with_table(4), with_table(4, "length")),
        (unary(TWO, JOINED), unary("float[A] b, float[B] a", JOINED)),
        (unary(body="y = NonZero(x)"), unary(body="t = Abs(x) y = NonZero(t)")),
    ],
)
def test_names_and_inner_nodes_are_no_change(diff, old, new):
    assert diff(old, new)["changes"] == []


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (unary(), unary("float16[B, 4] x"), "input `x` has another type"),
        (unary(), unary("float[B, 4, 1] x"), "input `x` has another rank"),
        (unary(), unary("float[B, 5] x"), "other sizes on axis 1"),
        (unary(), unary("float[1, 4] x"), "it refuses B=2"),
        (unary(), unary("float[B, 4] x, float[B, 4] w", "y = Add(x, w)"), "input `w` is new"),
        (unary(TWO, JOINED), unary("float[A] a", "y = Relu(a)"), "input `b` is gone"),
        (unary(TWO, JOINED), unary("float[N] a, float[N] b", JOINED), "input `b` takes other"),
        (unary(), unary(body="y = Cast<to = 10>(x)"), "output `y` has another type"),
        (unary(), unary(body="y = Concat<axis = 0>(x, x)"), "has another size on axis 0"),
        (unary(body=BOTH, outputs="y, z"), unary(), "output `z` is gone"),
        (unary(body=BOTH, outputs="y, z"), unary(body=BOTH, outputs="z, y"), "by position"),
        (unary(), unary(body=BOTH, outputs="z, y"), "`z` is new, and comes before `y`"),
        (with_table(4), with_table(3, "T"), "needs `T <= 3`: it fails with S=4"),
    ],
)
def test_what_breaks_a_caller(diff, old, new, words):
    breaking = [change for change in diff(old, new)["changes"] if change["breaking"]]
    assert words in breaking[0]["message"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (unary("float[1, 4] x"), unary(), "takes more sizes"),
        (unary(), unary(body=BOTH, outputs="y, z"), "output `z` is new"),
        (with_table(3), with_table(4), "no longer finds that the model needs `S <= 3`"),
        (
            unary(),
            unary("float[B, 4] x, float[1] w", "y = Add(x, w)", weights="float[1] w = {1}"),
            "may be left out",
        ),
    ],
)
def test_what_breaks_no_caller(diff, old, new, words):
    report = diff(old, new)
    assert report["compatible"]
    assert words in report["changes"][0]["message"]


def test_only_the_sizes_that_are_bound_count(diff):
    assert diff(with_table(4), with_table(3), "--dim", "S=1..3")["compatible"]
    assert diff(with_table(4), with_table(3))["changes"][0]["sizes"] == {"S": 4}


def test_a_new_model_with_errors_is_not_compatible(bbc, write):
    assert bbc("diff", write("broken"), "broken.onnxtxt").returncode == 1
    assert bbc("diff", "missing.onnx", write("clean")).returncode == 2


def test_the_text_shows_both_sides(bbc, write):
    done = bbc("diff", write("old", unary()), write("new", unary(body="y = Cast<to = 10>(x)")))
    assert done.stdout == (
        "breaking: output `y` has another type\n  - f32[B, 4]\n  + f16[B, 4]\n\n"
        "incompatible: 1 breaking change\n"
    )


def test_newer_versions_break_callers_only_on_their_target(bbc, write, tmp_path):
    old = write("old", unary())
    header = '<ir_version: 11, opset_import: ["" : 23, "local" : 1]>'
    (tmp_path / "new.onnxtxt").write_text(header + unary())
    done = bbc("diff", old, "new.onnxtxt", "--format=json")
    changes = json.loads(done.stdout)["changes"]
    assert done.returncode == 0
    assert [
        (c["subject"], c.get("name"), c.get("before"), c.get("after")) for c in changes[:3]
    ] == [
        ("ir-version", None, "10", "11"),
        ("opset", "ai.onnx", "21", "23"),
        ("opset", "ai.onnx.ml", "3", None),
    ]
    assert changes[3]["before"].startswith("ONNX Runtime 1.18 to")
    assert changes[3]["after"].startswith("ONNX Runtime 1.23 to")
    assert bbc("diff", old, "new.onnxtxt", "--target=onnxruntime@1.20").returncode == 1
