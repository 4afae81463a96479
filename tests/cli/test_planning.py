"""`bbc inspect --values`, `--cost` and `--plot`."""

import json
import re
import stat
from pathlib import Path
from xml.etree import ElementTree

import pytest
from onnx import TensorProto, helper

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests/fixtures/cost"
MANUAL = (ROOT / "docs/planning.md").read_text()
SVG = "{http://www.w3.org/2000/svg}"


def inspected(bbc, *arguments):
    result = bbc("inspect", *arguments, "--format", "json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


# tools/compare/flops.py wrote the models and the counts.
@pytest.mark.parametrize("case", json.loads((FIXTURES / "pytorch.json").read_text()))
def test_multiply_adds_are_those_that_pytorch_counts(bbc, case):
    dims = [f"--dim={name}={size}" for name, size in case["sizes"].items()]
    assert inspected(bbc, FIXTURES / case["model"], *dims)["cost"]["macs"] == case["macs"]
    formula = inspected(bbc, FIXTURES / case["model"])["cost"]["macs_formula"]
    assert eval(formula, {}, case["sizes"]) == case["macs"]


def test_values_have_their_bytes_and_places(bbc, write):
    page = inspected(bbc, write("limited"), "--dim", "S=1..4", "--values")
    values = {value["name"]: value for value in page["values"]["list"]}
    assert {name: value["home"] for name, value in values.items()} == {
        "x": "arena",
        "zero": "weight",
        "table": "weight",
        "length": "size-tensor",
        "rows": "arena",
        "y": "arena",
    }
    assert values["length"]["contents"] == [4]
    assert [values["rows"][key] for key in ("sizes", "bytes", "first_step")] == [[4], 16, 1]
    assert {values[name]["offset"] for name in ("x", "rows", "y")} == {0, 16, 32}
    assert (page["memory"]["arena"]["bytes"], page["memory"]["arena"]["covers_ranges"]) == (
        48,
        True,
    )


def test_a_plan_for_one_size_says_so(bbc, write):
    memory = inspected(bbc, write("clean"))["memory"]
    assert (memory["arena"]["covers_ranges"], memory["arena"]["sizes"]) == (False, {"N": 1})
    assert "needs a range for `N`" in memory["diagnostics"][0]["message"]


def test_sizes_that_overflow_are_named(bbc, write):
    result = bbc("inspect", write("clean"), "--dim", f"N=1..{2**62}")
    assert "does not fit in 64 bits" in result.stdout
    assert "bind the input dims" not in result.stdout


def test_a_broken_model_has_values_but_no_plan(bbc, write, tmp_path):
    result = bbc("inspect", write("broken"), "--values", "--cost", "--plot", "arena.svg")
    assert result.returncode == 1
    assert "all values" in result.stdout
    assert not (tmp_path / "arena.svg").exists()


def test_plot_has_a_box_for_each_buffer_and_marks_the_peak(bbc, write, tmp_path):
    (tmp_path / "arena.svg").write_text('<?xml version="1.0"?>\n<svg/>')
    assert bbc("inspect", write("limited"), "--dim", "S=4", "--plot", "arena.svg").returncode == 0
    picture = ElementTree.parse(tmp_path / "arena.svg")
    names = [title.text.split(":")[0] for title in picture.iter(f"{SVG}title")]
    assert sorted(names) == ["rows", "x", "y"]
    texts = [text.text for text in picture.iter(f"{SVG}text")]
    assert "peak: 48 bytes live at step 2, Add `add`" in texts


@pytest.mark.parametrize("graph", ["g (float[0] x) => (x) {}", "g (string[2] x) => (x) {}"])
def test_plot_of_an_empty_arena(bbc, write, tmp_path, graph):
    assert bbc("inspect", write("model", graph), "--plot", "arena.svg").returncode == 0
    assert "nan" not in (tmp_path / "arena.svg").read_text()
    assert ElementTree.parse(tmp_path / "arena.svg").getroot().tag == f"{SVG}svg"


def test_names_stay_text_in_the_plot(bbc, tmp_path):
    name = '</title><script>alert("&")</script>\x1b\ufffe]]>@@'
    ports = [helper.make_tensor_value_info(each, TensorProto.FLOAT, [8]) for each in (name, "y")]
    graph = helper.make_graph(
        [helper.make_node("Relu", [name], ["y"], name)], "g", ports[:1], ports[1:]
    )
    model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 21)])
    (tmp_path / "<b>.onnx").write_bytes(model.SerializeToString().replace(b"@@", b"\xff\xc0"))
    assert bbc("inspect", "<b>.onnx", "--plot", "arena.svg").returncode == 0
    picture = ElementTree.parse(tmp_path / "arena.svg")
    tags = {element.tag.removeprefix(SVG) for element in picture.iter()}
    assert tags == {"svg", "rect", "path", "text", "title"}
    assert any('<script>alert("&")' in title.text for title in picture.iter(f"{SVG}title"))


@pytest.mark.parametrize(
    ("target", "reason"),
    [
        ("clean.onnxtxt", "it is the model"),
        ("link.svg", "symbolic link"),
        ("spec.json", "no SVG file"),
        (".", "cannot write"),
        ("missing/arena.svg", "no such file"),
    ],
)
def test_plot_replaces_only_a_picture(bbc, write, tmp_path, target, reason):
    model = write("clean")
    (tmp_path / "spec.json").write_text("{}")
    (tmp_path / "other.svg").write_text("<svg/>")
    (tmp_path / "link.svg").symlink_to("other.svg")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = bbc("inspect", model, "--plot", target)
    assert result.returncode == 2
    assert reason in result.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_plot_is_no_more_readable_than_its_model(bbc, write, tmp_path):
    model = write("clean")
    (tmp_path / model).chmod(0o600)
    assert bbc("inspect", model, "--plot", "arena.svg").returncode == 0
    assert stat.S_IMODE((tmp_path / "arena.svg").stat().st_mode) == 0o600


@pytest.mark.parametrize("flag", ["--values", "--cost"])
def test_the_manual_shows_what_is_printed(bbc, flag):
    command, end = re.search(
        rf"\$ bbc ([^\n]*{flag})\n\.\.\.\n(.*?)```", MANUAL, re.DOTALL
    ).groups()
    assert bbc(*command.split(), cwd=ROOT / "examples/encoder").stdout.endswith(end)
