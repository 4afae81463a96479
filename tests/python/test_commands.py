import json
from pathlib import Path

import numpy as np
import onnx
import pytest

import bbc

CLEAN = "g (float[N, 4] x) => (y) { y = Relu(x) }"
BROKEN = "g (float[2] x, float[3] w) => (y) { y = Add(x, w) }"


def test_compile_writes_what_the_command_writes(encoder, command):
    printed = command("compile", encoder, "-o", "out.onnx", "--dim", "batch=8")
    expected = Path("out.onnx").read_bytes()
    Path("out.onnx").unlink()
    assert f"{bbc.compile(encoder, 'out.onnx', dims={'batch': 8})}\n" == printed
    assert Path("out.onnx").read_bytes() == expected
    assert bbc.compile_to_bytes(encoder, dims={"batch": 8}) == expected
    assert bbc.check(expected).stored_bindings == ["dims.batch = 8"]


def test_compile_raises_and_writes_nothing(encoder, write):
    with pytest.raises(bbc.Error, match="requirement-violated"):
        bbc.compile(encoder, "out.onnx", dims={"sequence": 513})
    with pytest.raises(bbc.Error, match="requirement-violated"):
        bbc.compile_to_bytes(encoder, dims={"sequence": 513})
    warned = write("m.onnxtxt", "g (float[N] x, float mask) => (y) { y = Relu(x) }")
    with pytest.raises(bbc.Error, match="unused-input"):
        bbc.compile(warned, "out.onnx", deny_warnings=True)
    assert not Path("out.onnx").exists()
    with pytest.raises(bbc.Error, match="its folder does not exist"):
        bbc.compile(encoder, "missing/out.onnx")


def test_compile_replaces_neither_its_model_nor_its_spec(proto):
    onnx.save(proto, "model.onnx")
    Path("spec.json").write_text("{}")
    with pytest.raises(bbc.Error, match="it is the model that is being compiled"):
        bbc.compile("model.onnx", "./model.onnx")
    with pytest.raises(ValueError, match="which is the spec"):
        bbc.compile("model.onnx", "spec.json", bindings="spec.json")
    with pytest.raises(ValueError, match="names a text file"):
        bbc.compile("model.onnx", "encoder.onnxtxt")
    assert Path("model.onnx").read_bytes() == proto.SerializeToString()


def test_a_name_says_where_external_weights_are(write):
    text = write("m.onnxtxt", "g (float[N, 4] x) => (y) { y = MatMul(x, w) }")
    model = onnx.parser.parse_model(Path(text).read_text())
    weight = np.arange(8, dtype=np.float32).reshape(4, 2)
    model.graph.initializer.append(onnx.numpy_helper.from_array(weight, "w"))
    Path("export").mkdir()
    onnx.save(model, "export/m.onnx", save_as_external_data=True, size_threshold=0)
    assert [each.name for each in bbc.check(model).diagnostics] == ["external-data"]
    bbc.compile(model, "out.onnx", name="export/m.onnx")
    assert onnx.load("out.onnx").graph.initializer[0].raw_data == weight.tobytes()


def test_simplify(proto, command):
    onnx.save(proto, "m.onnx")
    options = {"dims": {"sequence": 8}, "simplify": True}
    printed = command("compile", "m.onnx", "-o", "out.onnx", "--dim", "sequence=8", "--simplify")
    report = bbc.compile("m.onnx", "out.onnx", **options)
    assert f"{report}\n" == printed
    nodes = onnx.load_from_string(bbc.compile_to_bytes(proto, **options)).graph.node
    assert report.simplified.nodes == bbc.BeforeAndAfter(before=9, after=len(nodes))
    assert report.simplified.ops["Shape"] == bbc.BeforeAndAfter(before=1, after=0)
    assert bbc.check(proto).simplified is None


def test_check_all_is_the_command(write, command):
    for name, graph in {"a": CLEAN, "b": BROKEN, "old/c": BROKEN}.items():
        write(f"models/{name}.onnxtxt", graph)
    settings = {"exclude": ["models/old"], "models": {"**/a.*": {"dims": {"N": 5}}, "none": {}}}
    Path("bbc.json").write_text(json.dumps(settings))
    run = bbc.check_all("models")
    assert not run.ok
    assert f"{run}\n" == command("check", "models")
    assert run.render("json") == command("check", "models", "--format", "json")
    assert [(each.path, each.ok) for each in run.models] == [
        ("models/a.onnxtxt", True),
        ("models/b.onnxtxt", False),
    ]
    assert run.models[0].outputs[0].shape == [5, 4]
    assert run.diagnostics[0].name == "unused-glob"
    assert bbc.check_all(["models/old/c.onnxtxt"], force_exclude=True).models == []


def test_baselines(write):
    write("a.onnxtxt", BROKEN)
    assert not bbc.check_all(".", baseline="known.json").ok
    assert bbc.check_all(".", write_baseline="known.json").ok
    assert [each.verdict for each in bbc.check_all(".", baseline="known.json").models] == ["known"]
    write("a.onnxtxt", CLEAN)
    write("b.onnxtxt", BROKEN)
    run = bbc.check_all(".", baseline="known.json")
    assert [each.verdict for each in run.models] == ["ok", "failed"]
    assert run.diagnostics[0].name == "finding-gone"


def test_a_baseline_holds_whether_or_not_keywords_are_given(write):
    write("a.onnxtxt", BROKEN)
    assert bbc.check_all(".", write_baseline="known.json", rules={"unused-input": "off"}).ok
    assert [each.verdict for each in bbc.check_all(".", baseline="known.json").models] == ["known"]


def test_diff(encoder, command):
    Path("new.onnxtxt").write_text(Path(encoder).read_text().replace("{512,", "{256,"))
    difference = bbc.diff(encoder, "new.onnxtxt")
    assert not difference.compatible
    assert f"{difference}\n" == command("diff", encoder, "new.onnxtxt")
    (change,) = [each for each in difference.changes if each.breaking]
    assert change.subject == "requirement"
    assert 256 < change.sizes["sequence"] <= 512
    assert bbc.diff(bbc.check(encoder), bbc.check("new.onnxtxt")).changes == difference.changes
    assert bbc.diff("new.onnxtxt", encoder).compatible
    assert bbc.diff(encoder, "new.onnxtxt", dims={"sequence": "1..256"}).compatible
