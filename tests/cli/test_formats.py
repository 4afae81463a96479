"""Every format holds the same findings, and keeps a model's names as text."""

import json
import re
from urllib.parse import unquote

import onnx
import pytest
from onnx import TensorProto, helper

ODD_NAME = 'a\x1b[31m\n::error::"b"\u202e<i>%0A{0}##[group]'


def from_text(result):
    return re.findall(r"^(error|warning)\[(.*?)\]: (.*)", result.stderr, re.MULTILINE)


def from_json(result):
    found = json.loads(result.stdout)["diagnostics"]
    return [(each["level"], each["name"], each["message"]) for each in found]


def from_sarif(result):
    found = json.loads(result.stdout)["runs"][0]["results"]
    return [(r["level"], r["ruleId"], r["message"]["text"].splitlines()[0]) for r in found]


def from_github(result):
    lines = result.stdout.splitlines()
    return [re.match(r"::(\w+) title=([\w-]+).*?::(.*?)%0A", line).groups() for line in lines]


READERS = {"text": from_text, "json": from_json, "sarif": from_sarif, "github": from_github}


@pytest.fixture
def models(write, tmp_path):
    (tmp_path / "page.onnx").write_text("<!DOCTYPE html><html></html>")
    return [write("my models/broken"), write("clean"), write("warned"), "page.onnx"]


@pytest.mark.parametrize("form", READERS)
def test_the_findings_and_the_status_are_the_same(bbc, models, form):
    result = bbc("check", *models, "--format", form)
    found = READERS[form](result)
    assert result.returncode == 1
    assert found == from_text(bbc("check", *models))
    assert [name for _, name, _ in found] == ["broadcast-mismatch", "unused-input", "not-a-model"]


@pytest.mark.parametrize("form", READERS)
def test_a_clean_run_has_none(bbc, write, form):
    result = bbc("check", write("clean"), "--format", form)
    assert (result.returncode, READERS[form](result)) == (0, [])


def test_sarif_has_what_code_scanning_needs(bbc, models, tmp_path):
    log = json.loads(bbc("check", *(tmp_path / m for m in models), "--format", "sarif").stdout)
    assert log["version"] == "2.1.0"
    (run,) = log["runs"]
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    assert len(rules) == len(run["results"]) == 3
    for result in run["results"]:
        for key in ["shortDescription", "fullDescription", "help"]:
            assert rules[result["ruleId"]][key]["text"]
        place = result["locations"][0]["physicalLocation"]
        assert " " not in place["artifactLocation"]["uri"]
        assert unquote(place["artifactLocation"]["uri"]) in models
        assert place["region"] == {"byteOffset": 0}


def test_an_alert_keeps_its_fingerprint_while_sizes_change(bbc, write):
    def fingerprint(graph):
        log = json.loads(bbc("check", write("model", graph), "--format", "sarif").stdout)
        return log["runs"][0]["results"][0]["partialFingerprints"]

    first = fingerprint("g (float[2] x, float[3] w) => (y) { [a] y = Add(x, w) }")
    assert first == fingerprint("g (float[5] x, float[7] w) => (y) { [a] y = Add(x, w) }")
    assert first != fingerprint("g (float[2] x, float[3] w) => (y) { [b] y = Add(x, w) }")


@pytest.fixture
def odd_model(tmp_path):
    """Its file, an input, a dim and a node have ODD_NAME. It runs if the dim is 1 or 3."""
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.FLOAT, [size])
        for name, size in [(ODD_NAME, ODD_NAME), ("w", 3)]
    ]
    add = helper.make_node("Add", [ODD_NAME, "w"], ["y"], name=ODD_NAME)
    graph = helper.make_graph([add], "g", inputs, [onnx.ValueInfoProto(name="y")])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)
    onnx.save(model, tmp_path / f"{ODD_NAME}.onnx")
    return f"{ODD_NAME}.onnx"


@pytest.mark.parametrize(
    "command",
    [
        ["check", "--remarks", "--timings"],
        ["check", "--dim", f"{ODD_NAME}=2"],
        ["check", "--dim", "other=2"],
        ["check", "--format", "json"],
        ["check", "--format", "sarif"],
        ["compile"],
        ["init"],
        ["inspect"],
        ["inspect", "--format", "json"],
        ["explain", "y"],
        ["explain", "y", "--format", "json"],
        ["explain", "y", "--format", "mermaid"],
        ["explain", ODD_NAME[1:]],
    ],
    ids=lambda command: "-".join(word for word in command if word.isprintable()),
)
def test_names_stay_text(bbc, odd_model, command):
    result = bbc(command[0], odd_model, *command[1:])
    said = result.stdout + result.stderr
    assert "31m" in said
    for line in said.split("\n"):
        assert line.isprintable()
        assert not line.lstrip().startswith("::")
        assert "##[" not in line


def test_json_gives_names_back_unchanged(bbc, odd_model):
    (found,) = json.loads(bbc("check", odd_model, "--format", "json").stdout)["diagnostics"]
    assert (found["place"]["file"], found["place"]["node"]) == (odd_model, ODD_NAME)


def test_a_workflow_command_is_one_line_whatever_the_names(bbc, odd_model):
    (line,) = bbc("check", odd_model, "--format", "github").stdout.splitlines()
    assert line.isprintable()
    assert re.match(r"::warning title=dim-not-dynamic,file=[^:,]+\.onnx::", line)
    assert "<i>%250A" in line


def test_a_diagram_has_no_markup_but_its_own(bbc, odd_model):
    diagram = bbc("explain", odd_model, "y", "--format", "mermaid").stdout
    for line in re.sub("</?b>|<br>", "", diagram).splitlines()[1:]:
        assert re.fullmatch(r'  v\d+(\["[^"<>`%{}]*"\]| --> v\d+)', line)
