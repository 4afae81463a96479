"""Nothing that a caller passes, or does to a file, takes the interpreter down."""

import gc
import os
import random
from pathlib import Path

import onnx
import pytest

import bbc


@pytest.mark.parametrize(
    ("model", "error"),
    [
        (b"", "not-a-model"),
        (b"version https://git-lfs.github.com/spec/v1\n", "not-a-model"),
        ("missing.onnx", "cannot-read"),
        ("", "cannot-read"),
        (".", "cannot-read"),
    ],
)
def test_what_is_no_model_gives_a_report(model, error):
    report = bbc.check(model)
    assert [each.name for each in report.diagnostics] == [error]
    assert (report.inputs, report.requirements, report.values) == ([], [], [])
    assert not report.at_sizes().ok
    assert not bbc.diff(report, report).compatible
    for ask in (lambda: report.value("x"), lambda: report.explain("x"), report.inspect):
        with pytest.raises(bbc.Error, match=error):
            ask()


# For the last ones, ONNX's parser throws where it should return an error.
@pytest.mark.parametrize(
    "graph",
    [
        "g (float[N] x) => (y) { y = Relu(x }",
        "g (float[99999999999999999999999] x) => (y) { y = Relu(x) }",
        "g (float[N] x) => (y) { y = Elu<alpha = 1e99999>(x) }",
    ],
)
def test_faults_in_text_syntax(write, graph):
    (error,) = bbc.check(write("m.onnxtxt", graph)).diagnostics
    assert error.name == "model-syntax"


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda model: bbc.check(None), TypeError),
        (lambda model: bbc.check(model, name="other.onnx"), TypeError),
        (lambda model: bbc.check(model + "\0"), ValueError),
        (lambda model: bbc.check(model, dims={"batch": object()}), TypeError),
        (lambda model: bbc.check(model, bindings={"dims": {}}), TypeError),
        (lambda model: bbc.check(model, feeds={"tokens": [1, 2]}), TypeError),
        (lambda model: bbc.check(model).render("html"), ValueError),
        (lambda model: bbc.check(model).value(3), TypeError),
        (lambda model: bbc.check(model).at_sizes(batch=1.5), TypeError),
        (lambda model: bbc.check(model).at_sizes(batch=2**64), OverflowError),
        (lambda model: bbc.check_all([]), ValueError),
    ],
)
def test_wrong_arguments_raise(encoder, call, error):
    with pytest.raises(error):
        call(encoder)


@pytest.mark.parametrize("size", [-1, 2**70, 1.5, float("nan"), True, (1, 8), "\udc80", "8.."])
def test_a_wrong_size_is_an_error_of_the_bindings(encoder, size):
    assert not bbc.check(encoder, dims={"batch": size}).ok


def test_names_that_are_not_text(proto):
    data = proto.SerializeToString().replace(b"tokens", b"\xff\x1b[2Jx")
    path = Path(os.fsdecode(b"\xfe.onnx"))
    path.write_bytes(data)
    report = bbc.check(path, dims={"sequence": 600})
    assert report.inputs[0].name == "\ufffd\x1b[2Jx"
    with pytest.raises(KeyError) as missing:
        report.value("x")
    shown = [report, report.inputs[0], report.explain("words"), report.inspect(), missing.value]
    shown += [report.render("sarif"), report.render("github"), bbc.check_all(".")]
    assert b"\x1b" not in "".join(map(str, shown)).encode()


def test_a_report_outlives_its_file_and_its_bytes(proto):
    onnx.save(proto, "m.onnx")
    changing = bytearray(proto.SerializeToString())
    reports = [bbc.check("m.onnx"), bbc.check(proto), bbc.check(changing)]
    sized = bbc.check(proto).at_sizes(batch=1, sequence=2)
    Path("m.onnx").write_bytes(b"")
    changing[:] = bytes(len(changing))
    gc.collect()
    overwriting = [bytes(len(changing)) for _ in range(100)]
    assert [report.value("logits").shape for report in reports] == [["batch", 2]] * 3
    assert sized.shape("logits") == [1, 2]
    del overwriting


def test_reports_hold_no_file_open(proto):
    onnx.save(proto, "m.onnx")
    before = len(list(Path("/proc/self/fd").iterdir()))
    reports = [bbc.check("m.onnx") for _ in range(3)]
    assert len(list(Path("/proc/self/fd").iterdir())) == before
    assert all(reports)


def test_damaged_models(proto):
    chance = random.Random(13)
    whole = proto.SerializeToString()
    refused = 0
    for _ in range(300):
        data = bytearray(whole)
        for _ in range(chance.randint(1, 3)):
            data[chance.randrange(len(data))] = chance.randrange(256)
        report = bbc.check(data)
        assert "internal-error" not in str(report)
        refused += not report.ok
        for value in report.outputs:
            assert value in report.values
    assert 0 < refused < 300
