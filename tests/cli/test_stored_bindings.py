"""An artifact's own bindings apply where the command is silent, and the output says so."""

import json

import pytest

MODEL = """<ir_version: 10, opset_import: ["" : 21]>
g (float[batch, seq] x) => (y) { y = Relu(x) }"""


@pytest.fixture
def folder(bbc, tmp_path):
    (tmp_path / "m.onnxtxt").write_text(MODEL)
    dims = ["--dim", "batch=1..4", "--dim", "seq=1..128"]
    assert bbc("compile", "m.onnxtxt", *dims, "-o", "a.onnx", cwd=tmp_path).returncode == 0
    return tmp_path


def test_check_lists_those_that_no_flag_replaces(bbc, folder):
    said = bbc("check", "a.onnx", "--dim", "batch=2", cwd=folder).stdout
    assert said.splitlines()[1:] == ["  stored binding: dims.seq = 1..128"]


def test_inspect_lists_them(bbc, folder):
    assert "dims.batch = 1..4" in bbc("inspect", "a.onnx", cwd=folder).stdout
    page = json.loads(bbc("inspect", "a.onnx", "--format", "json", cwd=folder).stdout)
    assert page["stored_bindings"] == ["dims.batch = 1..4", "dims.seq = 1..128"]


def test_a_model_has_none(bbc, folder):
    assert "stored" not in bbc("check", "m.onnxtxt", cwd=folder).stdout


def test_a_runtime_joins_the_stored_target(bbc, folder):
    spec = {"target": {"ops": ["Abs"]}, "rules": {"target-op": "warn"}, "outputs": {"y": "f32"}}
    (folder / "spec.json").write_text(json.dumps(spec))
    bbc("compile", "m.onnxtxt", "--bindings=spec.json", "-o", "b.onnx")
    done = bbc("check", "b.onnx", "--target=onnxruntime@1.16")
    assert "stored binding: target" in done.stdout
    assert "stored binding: outputs.y = f32" in done.stdout
    assert "does not run `Relu`" in done.stderr
    assert "ONNX Runtime 1.16" in done.stderr
