import json

import pytest

ENCODER = """g (int64[B, S] ids, int64[B, S] mask, int64[B, S] types, int64[2] scale) => (y)
    <int64[2] scale = {1, 1}, int64[1] zero = {0}, int64[4] table = {1, 2, 3, 4}> {
    length = Shape<start = 1>(ids)
    rows = Slice(table, zero, length)
    a = Add(ids, mask)
    b = Add(a, types)
    [add] c = Add(b, rows)
    factor = ReduceSum(scale)
    y = Mul(c, factor)
}"""
FITTING = {"ids": "i64[2, 3]", "mask": "i64[2, 3]", "types": "tensor.i64[2, 3]"}


def feed(**changes):
    feeds = {name: kind for name, kind in (FITTING | changes).items() if kind}
    return [f"--feed={name}={kind}" for name, kind in feeds.items()]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"mask": None}, "input `mask` is i64[B, S], but is not fed"),
        ({"extra": "f32[1]"}, "the model has no input `extra`"),
        ({"ids": "i32[2, 3]"}, "input `ids` is i64[B, S], but was given i32"),
        ({"ids": "i64[3]"}, "input `ids` is [B, S], but was given [3]"),
        ({"scale": "i64[3]"}, "input `scale` is [2], but was given [3]"),
        (
            {"ids": "i64[2, 4]"},
            "input `ids` is [B, S], but was given [2, 4], and `S` is 3 in `mask` and `types`",
        ),
        (
            {"types": "i64[5, 3]"},
            "input `types` is [B, S], but was given [5, 3], and `B` is 2 in `ids` and `mask`",
        ),
        (
            dict.fromkeys(FITTING, "i64[2, 5]"),
            "this model needs `S <= 4`, but `S` is 5 in `ids`, `mask` and `types`",
        ),
    ],
)
def test_one_error_names_the_input_that_is_wrong(bbc, write, changes, message):
    done = bbc("check", write("m", ENCODER), "--format=json", *feed(**changes))
    assert done.returncode == 1
    (error,) = json.loads(done.stdout)["diagnostics"]
    assert error["message"] == message
    assert error["name"] in {"feed-mismatch", "requirement-violated"}


def test_a_feed_narrows_nothing_and_is_not_stored(bbc, write, tmp_path):
    model = write("m", ENCODER)
    assert bbc("compile", model, "-o", "fed.onnx", *feed()).returncode == 0
    assert bbc("compile", model, "-o", "plain.onnx").returncode == 0
    assert (tmp_path / "fed.onnx").read_bytes() == (tmp_path / "plain.onnx").read_bytes()


def test_a_feed_may_break_an_assumption(bbc, write):
    graph = """g (float[B, N] x) => (y) <int64[2] swap = {1, 0}> {
        shape = Shape(x)
        swapped = Gather(shape, swap)
        y = Reshape(x, swapped) }"""
    done = bbc("check", write("m", graph), "--feed", "x=f32[0, 0]")
    assert done.returncode == 0
    assert "assumes" in done.stdout


@pytest.mark.parametrize("flag", ["ids", "ids=i64[B, 3]", "ids=i64[2, 3"])
def test_a_malformed_feed_is_wrong_usage(bbc, write, flag):
    assert bbc("check", write("m", ENCODER), "--feed", flag).returncode == 2
