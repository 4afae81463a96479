"""`bbc check` and `bbc compile`: which files they take, what they say and how they exit."""

import json
import os
import pty
import re

import onnx
import pytest


def verdicts(result):
    return re.findall(r"^(ok|failed): (\S+)", result.stdout, re.MULTILINE)


def test_a_clean_run_is_a_summary_with_the_requirements(bbc, write, tmp_path):
    result = bbc("check", write("limited"))
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout == "ok: limited.onnxtxt\n  requires: S <= 4  (Add `add`)\n"
    assert [path.name for path in tmp_path.iterdir()] == ["limited.onnxtxt"]


def test_a_violation_shows_the_node_its_python_line_and_both_origins(bbc, write, tmp_path):
    model = onnx.parser.parse_model((tmp_path / write("limited")).read_text())
    trace = 'File "net.py", line 7, in forward\n    x += self.table[:n]'
    model.graph.node[2].metadata_props.add(key="pkg.torch.onnx.stack_trace", value=trace)
    onnx.save(model, tmp_path / "model.onnx")
    result = bbc("check", "model.onnx", "--dim", "S=5")
    assert (result.returncode, result.stdout) == (1, "failed: model.onnx (1 error)\n")
    for part in [
        "error[requirement-violated]: this model needs `S <= 4`, but `S` is 5\n",
        "--> model.onnx, node `add`\n",
        "y = Add(x: f32[5], rows: f32[4])\n",
        "from: net.py:7  x += self.table[:n]\n",
        "`x` is an input of shape [5]\n",
        "`rows` has the size 4 from the weight `table` of shape [4], through Slice `cut`\n",
        "help: bind `S` to 1..4",
    ]:
        assert part in result.stderr


def test_an_unnamed_node_is_found_by_its_function_index_and_output(bbc, write):
    graph = """g (float[2] x, float[3] w) => (y) { [call] y = local.Block(x, w) }
        <domain: "local", opset_import: ["" : 21]>
        Block (a, b) => (total) { c = Neg(a)  total = Add(c, b) }"""
    said = bbc("check", write("model", graph)).stderr
    assert "function `Block`, node #1 (the Add that makes `total`)" in said
    assert "inside: Block `call`" in said
    assert "from the input `x`" in said


def test_one_fault_in_32_layers_is_one_message(bbc, write):
    layers = " ".join(f"[layer_{i}] y{i} = Add(x, w)" for i in range(32))
    outputs = ", ".join(f"y{i}" for i in range(32))
    said = bbc("check", write("model", f"g (float[2] x, float[3] w) => ({outputs}) {{{layers}}}"))
    assert said.stderr.count("error[") == 1
    assert "node `layer_0`, and 31 more places" in said.stderr


def test_paths_keep_their_order_and_folders_are_sorted(bbc, write, tmp_path):
    for name in ["zoo/b/broken", "zoo/a/warned", "zoo/clean", "zoo/.cache/broken"]:
        write(name)
    (tmp_path / "zoo/clean.typed.onnx").write_text("an artifact")
    (tmp_path / "zoo/loop").symlink_to(tmp_path / "zoo")
    result = bbc("check", write("zz/clean"), "zoo", "./zoo/clean.onnxtxt")
    assert verdicts(result) == [
        ("ok", "zz/clean.onnxtxt"),
        ("ok", "zoo/a/warned.onnxtxt"),
        ("failed", "zoo/b/broken.onnxtxt"),
        ("ok", "zoo/clean.onnxtxt"),
    ]
    assert result.stdout.endswith("checked 4 models: 1 failed\n")
    assert result.returncode == 1


def test_a_slow_model_is_not_overtaken(bbc, write):
    chain = " ".join(f"v{i + 1} = Relu(v{i})" for i in range(3000))
    models = [write("slow", f"g (float[2] v0) => (v3000) {{{chain}}}")]
    models += [write(f"{i}/clean") for i in range(8)]
    assert verdicts(bbc("check", *models)) == [("ok", model) for model in models]


def test_a_missing_file_does_not_stop_the_others(bbc, write):
    result = bbc("check", "gone.onnx", write("broken"), write("clean"))
    assert result.returncode == 2
    assert "error[cannot-read]" in result.stderr
    assert [verdict for verdict, _ in verdicts(result)] == ["failed", "failed", "ok"]


def test_a_folder_without_models_does_not_pass(bbc):
    result = bbc("check", ".")
    assert result.returncode == 2
    assert "there is no .onnx or .onnxtxt file in `.`" in result.stderr


def test_a_fault_of_the_spec_is_told_once_for_many_models(bbc, write, tmp_path):
    (tmp_path / "spec.json").write_text('{"dimms": {}}')
    result = bbc("check", write("clean"), write("limited"), "--bindings", "spec.json")
    assert (result.returncode, result.stderr.count("error[unknown-key]")) == (1, 1)


@pytest.mark.parametrize(
    ("in_spec", "flags", "status", "shown"),
    [
        (None, [], 0, ["warning"]),
        (None, ["--deny-warnings"], 1, ["warning"]),
        (None, ["--level", "unused-input=error"], 1, ["error"]),
        (None, ["--level", "unused-input=off", "--deny-warnings"], 0, []),
        ("off", [], 0, []),
        ("error", [], 1, ["error"]),
        ("error", ["--level", "unused-input=warn"], 0, ["warning"]),
    ],
)
def test_levels(bbc, write, tmp_path, in_spec, flags, status, shown):
    spec = {"rules": {"unused-input": in_spec} if in_spec else {}}
    (tmp_path / "spec.json").write_text(json.dumps(spec))
    result = bbc("compile", write("warned"), "--bindings", "spec.json", *flags)
    assert result.returncode == status
    assert re.findall(r"(\w+)\[unused-input\]", result.stderr) == shown
    assert (tmp_path / "warned.typed.onnx").exists() == (status == 0)


def test_a_model_that_cannot_run_stays_an_error(bbc, write):
    result = bbc("check", write("broken"), "--level", "broadcast-mismatch=off")
    assert result.returncode == 1
    assert "cannot be lowered" in result.stderr


def test_an_error_leaves_the_older_artifact(bbc, write, tmp_path):
    result = bbc("compile", write("limited"))
    assert result.stdout.startswith("ok: limited.onnxtxt -> limited.typed.onnx\n")
    older = (tmp_path / "limited.typed.onnx").read_bytes()
    assert bbc("compile", "limited.onnxtxt", "--dim", "S=5").returncode == 1
    assert (tmp_path / "limited.typed.onnx").read_bytes() == older


def test_an_artifact_that_cannot_be_written(bbc, write):
    result = bbc("compile", write("clean"), "-o", "clean.onnxtxt/typed.onnx")
    assert result.returncode == 2
    assert "error[cannot-write]" in result.stderr


def test_the_artifact_never_replaces_the_spec(bbc, write, tmp_path):
    (tmp_path / "spec.json").write_text("{}")
    result = bbc("compile", write("clean"), "--bindings", "spec.json", "-o", "./spec.json")
    assert (result.returncode, (tmp_path / "spec.json").read_text()) == (2, "{}")


@pytest.mark.parametrize(
    ("environment", "coloured"),
    [({}, True), ({"NO_COLOR": ""}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)],
)
def test_colour_on_a_terminal(bbc, write, monkeypatch, environment, coloured):
    monkeypatch.delenv("NO_COLOR", raising=False)
    for name, value in ({"TERM": "xterm"} | environment).items():
        monkeypatch.setenv(name, value)
    assert "\x1b" not in bbc("check", write("broken")).stderr
    screen, terminal = pty.openpty()
    bbc("check", "broken.onnxtxt", stderr=terminal)
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"broadcast-mismatch" in shown
    assert (b"\x1b[" in shown) == coloured
