import json
import pickle
from pathlib import Path

import numpy as np
import onnx
import pytest

import bbc

WARNED = "g (float[N, 4] x, float[N] mask) => (y) { y = Relu(x) }"


def names(findings):
    return [diagnostic.name for diagnostic in findings.diagnostics]


@pytest.mark.parametrize("form", ["str", "path", "bytes", "bytearray", "memoryview", "proto"])
def test_every_form_of_a_model_gives_the_same_report(proto, form):
    onnx.save(proto, "m.onnx")
    data = proto.SerializeToString()
    forms = {"str": "m.onnx", "path": Path("m.onnx"), "bytes": data, "proto": proto}
    model = (forms | {"bytearray": bytearray(data), "memoryview": memoryview(data)})[form]
    report = bbc.check(model, dims={"sequence": "1..512"}, target="onnxruntime@1.20")
    assert report.ok
    assert report.diagnostics == []
    assert [str(value) for value in report.inputs] == ["tokens: i64[batch, sequence]"]
    assert report.outputs == [report.value("logits")]
    assert report.value("logits").shape == ["batch", 2]
    assert report.value("logits").type == "tensor.f32"
    assert report.requirements == ["sequence <= 512"]
    assert report.requirements[0].place.node == "add_positions"


def test_a_report_prints_and_raises_as_the_command_does(encoder, command):
    report = bbc.check(encoder, dims={"sequence": "1..1024"})
    arguments = ["check", encoder, "--dim", "sequence=1..1024"]
    assert f"{report}\n" == command(*arguments)
    for format in ("json", "sarif", "github"):
        assert report.render(format) == command(*arguments, "--format", format)
    assert not report
    (error,) = report.diagnostics
    assert (error.name, error.level, error.place.op) == ("requirement-violated", "error", "Add")
    with pytest.raises(bbc.Error) as raised:
        report.raise_for_errors()
    sent = pickle.loads(pickle.dumps(raised.value))
    assert (str(sent), sent.diagnostics) == (str(report), [error])


def test_keyword_arguments_are_the_keys_of_a_spec(write):
    model = write("m.onnxtxt", "g (float[N, 4] x, float unused) => (y) { y = acme.Twice(x) }")
    report = bbc.check(
        model,
        dims={"N": np.int64(3)},
        ops=[{"domain": "acme", "name": "Twice", "signature": "(T[n, k]) -> T[n, 2*k]"}],
        outputs={"y": "f32[3, 8]"},
        rules={"unused-input": "off"},
    )
    assert (report.diagnostics, report.value("y").shape) == ([], [3, 8])


def test_a_misspelt_keyword_or_dim_is_an_error(encoder):
    assert "did you mean `dims`?" in str(bbc.check(encoder, dimz={"batch": 1}))
    assert not bbc.check(encoder, dimz={"batch": 1}).ok
    assert names(bbc.check(encoder, dims={"bach": 1})) == ["unknown-dim"]


def test_a_mistake_in_an_argument_is_quoted(encoder):
    (error,) = bbc.check(encoder, dims={"batch": "8.."}).diagnostics
    assert (error.excerpt, error.place.line) == ('"batch": "8.."', None)


def test_arguments_win_over_the_spec_which_wins_over_the_repository(encoder):
    Path("bbc.json").write_text(json.dumps({"models": {"*": {"dims": {"batch": 2}}}}))
    Path("spec.json").write_text(json.dumps({"dims": {"batch": 3}}))

    def batch(model, **options):
        return bbc.check(model, **options).value("logits").shape[0]

    assert batch(encoder) == 2
    assert batch(Path(encoder).read_bytes(), name=encoder) == 2
    assert batch(encoder, bindings="spec.json") == 3
    assert batch(encoder, bindings="spec.json", dims={"batch": 4}) == 4


def test_feeds_are_text_or_arrays(encoder):
    assert bbc.check(encoder, feeds={"tokens": "i64[1, 128]"}).ok
    assert bbc.check(encoder, feeds={"tokens": np.zeros((1, 128), np.int64)}).ok
    for dtype, name in ((np.uint8, "u8"), (np.float16, "f16"), (bool, "bool"), (str, "string")):
        report = bbc.check(encoder, feeds={"tokens": np.zeros((1, 128), dtype)})
        assert f"but was given {name}\n" in str(report)


def test_warnings_fail_only_if_denied(write):
    model = write("m.onnxtxt", WARNED)
    bbc.check(model).raise_for_errors()
    with pytest.raises(bbc.Error, match="unused-input"):
        bbc.check(model, deny_warnings=True).raise_for_errors()


def test_values(write):
    model = write("m.onnxtxt", "g (float[N, 4] x) => (y, z) { y = NonZero(x) z = acme.Odd(x) }")
    report = bbc.check(model)
    assert [value.name for value in report.values] == ["x", "y", "z"]
    assert report.value("z").shape is None
    assert report.at_sizes(N=2).shape("y") is None


def test_an_unknown_name_is_a_key_error(encoder):
    report = bbc.check(encoder)
    for ask in (report.value, report.explain, report.at_sizes(batch=1, sequence=1).shape):
        with pytest.raises(KeyError, match="did you mean `logits`"):
            ask("logit")


def test_sizes(encoder):
    report = bbc.check(encoder)
    assert report.at_sizes(batch=2, sequence=7).shape("hidden") == [2, 7, 64]
    assert report.at_sizes({"batch": 2, "sequence": np.int32(7)}).shape("hidden") == [2, 7, 64]
    assert report.at_shapes(tokens=(3, 5)).shape("hidden") == [3, 5, 64]
    refused = report.at_sizes(batch=1, sequence=513)
    assert not refused.ok
    with pytest.raises(bbc.Error, match="needs `sequence <= 512`"):
        refused.shape("hidden")


def test_explain_and_inspect(encoder, command):
    report = bbc.check(encoder)
    explanation = report.explain("positions")
    assert f"{explanation}\n" == command("explain", encoder, "positions")
    assert explanation.mermaid.startswith("flowchart")
    first = explanation.chain[0]
    assert (first.shape, first.place.op) == (["sequence", 64], "Slice")
    assert explanation.chain[first.causes[0]].name == "position_table"

    inspection = report.inspect()
    assert f"{inspection}\n" == command("inspect", encoder)
    assert [(dim.name, dim.axis) for dim in inspection.dims] == [("batch", 0), ("sequence", 1)]
    assert (inspection.values.unknown, inspection.opsets) == (0, {"": 20})
    assert inspection.memory.weight_bytes == 64
