"""--remarks, --remarks-file and --timings."""

import json
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EVENTFUL = """g (float[N] x, float[2, 3, T] z) => (picked, again, found, mapped, flat)
    <int64[1] rest = {-1}, bool yes = {1}, float[N] declared> {
    same = Identity(x)
    length = Shape<start = 2>(z)
    target = Concat<axis = 0>(rest, length)
    picked = If(yes) <then_branch = t () => (a) { a = Relu(x) },
                      else_branch = e () => (b) { b = Neg(x) }>
    once = local.Flip(x)
    again = local.Flip(once)
    declared = local.Mystery(x)
    w = local.Mystery(declared)
    mapped = ai.onnx.ml.CategoryMapper<cats_int64s = [1], cats_strings = ["a"]>(w)
    found = NonZero(same)
    flat = Reshape(z, target)
}
<domain: "local", opset_import: ["" : 21]>
Flip (a) => (b) { b = Neg(a) }"""
FOLDABLE = """g (float[N, 1] x) => (y) <int64[1] many = {1000000}> {
    same = Identity(x)
    zeros = ConstantOfShape(many)
    y = Max(same, zeros)
}"""


def shown(result):
    return set(re.findall(r"^remark\[(.*?),(.*?),(.*?)\]", result.stderr, re.MULTILINE))


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def vocabulary():
    """The keys of each remark in the manual's table, which a C++ test ties to the code."""
    row = r"^\| `([\w-]+)` \| (\w+) \| `([\w-]+)` \| (.*?) \|"
    rows = re.findall(row, (ROOT / "docs/remarks.md").read_text(), re.MULTILINE)
    return {tuple(words): re.findall("`(.*?)`", keys) for *words, keys in rows}


def test_remarks_keep_to_the_vocabulary(bbc, write, tmp_path):
    spec = json.loads((ROOT / "examples/slots/f32.json").read_text())
    del spec["slots"][1]["storage"]
    (tmp_path / "spec.json").write_text(json.dumps(spec))
    slots = [ROOT / "examples/slots/model.onnx", "--bindings", "spec.json"]
    bbc("check", *slots, "--remarks-file", "slots.jsonl")
    bbc("check", write("model", EVENTFUL), write("limited"), "--remarks-file", "graphs.jsonl")
    bbc("check", write("foldable", FOLDABLE), "--simplify", "--remarks-file", "rewrites.jsonl")

    remarks = [remark for path in tmp_path.glob("*.jsonl") for remark in lines_of(path)]
    known = vocabulary()
    for remark in remarks:
        assert list(remark["args"]) == known[remark["pass"], remark["kind"], remark["name"]]
        assert remark["place"]["file"]
    assert {remark["name"] for remark in remarks} == {name for _, _, name in known}


@pytest.mark.parametrize(
    ("words", "passes"),
    [
        ("propagate", lambda stage, kind, name: stage == "propagate"),
        ("analysis", lambda stage, kind, name: kind == "analysis"),
        ("solve,applied", lambda stage, kind, name: (stage, kind) == ("solve", "applied")),
        ("call-reused,assumption", lambda stage, kind, name: name in {"call-reused", "assumption"}),
    ],
)
def test_filters(bbc, write, words, passes):
    everything = shown(bbc("check", "--remarks", write("model", EVENTFUL)))
    chosen = shown(bbc("check", f"--remarks={words}", "model.onnxtxt"))
    assert chosen == {remark for remark in everything if passes(*remark)}
    assert set() < chosen < everything


def test_listening_changes_neither_the_artifact_nor_stdout(bbc, write, tmp_path):
    def run(*flags):
        result = bbc("compile", write("limited"), "--format", "json", *flags)
        return result.stdout, (tmp_path / "limited.typed.onnx").read_bytes()

    assert run() == run("--remarks", "--timings", "--remarks-file", "remarks.jsonl")


def test_the_file_replaces_earlier_remarks_and_nothing_else(bbc, write, tmp_path):
    for _ in range(2):
        bbc("check", write("limited"), "--remarks=requirement", "--remarks-file", "remarks.jsonl")
        assert [r["args"] for r in lines_of(tmp_path / "remarks.jsonl")] == [
            {"condition": "S <= 4"}
        ]
    model = (tmp_path / "limited.onnxtxt").read_text()
    assert bbc("check", write("clean"), "--remarks-file", "limited.onnxtxt").returncode == 2
    assert (tmp_path / "limited.onnxtxt").read_text() == model


def test_timings_name_each_pass(bbc, write):
    said = bbc("compile", write("clean"), "--timings").stderr
    passes = ["load", "refine-slots", "propagate", "solve", "validate", "emit", "total"]
    assert re.findall(r"^  (\S+) +[\d.]+ ms$", said, re.MULTILINE) == passes
