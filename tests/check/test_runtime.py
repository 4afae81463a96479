"""What `--target` says of a model is what each release of ONNX Runtime does with it."""

import functools
import json
import os
import re
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
from loading_models import LOADING
from quirk_models import QUIRKS

from tools.generate_ops import wheels

HERE = Path(__file__).parent
BBC = Path(os.environ.get("BBC", HERE.parents[1] / "build/bin/bbc")).resolve()
MODELS = QUIRKS | LOADING
VERDICTS = {"ok": "ok", "load": "error", "run": "error", "optimiser": "target-may-fail"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("models")
    (made / "weights.bin").write_bytes(bytes(8))
    for name, model in MODELS.items():
        (made / f"{name}.onnx").write_bytes(model.SerializeToString())
    return made


def bbc(*arguments):
    done = subprocess.run([BBC, *arguments], capture_output=True, text=True, check=False)
    return done.returncode, done.stdout + done.stderr


@functools.cache
def findings(path, *flags):
    done = subprocess.run(
        [BBC, "check", path, "--format=json", *flags], capture_output=True, check=False
    )
    return json.loads(done.stdout)["diagnostics"]


@pytest.mark.parametrize("release", wheels.releases(), ids=lambda each: f"1.{each.minor}")
def test_verdicts_are_those_of_the_release(release, folder):
    paths = [str(folder / f"{name}.onnx") for name in MODELS]
    outcomes = release.ask(HERE / "run_in_release.py", paths)
    said = defaultdict(set)
    for each in findings(folder, f"--target=onnxruntime@1.{release.minor}"):
        said[Path(each["place"]["file"]).stem] |= {each["level"], each["name"]}
    verdicts = {
        name: next((word for word in ("error", "target-may-fail") if word in said[name]), "ok")
        for name in MODELS
    }
    truth = dict(zip(MODELS, outcomes, strict=True))
    wrong = [(n, verdicts[n], truth[n]) for n in MODELS if verdicts[n] != VERDICTS[truth[n][0]]]
    assert not wrong, "\n".join(map(str, wrong))


def test_each_row_of_the_table_has_a_model(folder):
    table = (wheels.ROOT / "src/check/runtime/quirk_table.cc").read_text()
    rows = re.findall(r'\{" ([\w. ]+) ",\s+k\w+,\s+\w+,\s+"([^"]+)"', table)
    assert len(rows) == table.count('{" ')
    said = "\n".join(
        each["message"]
        for release in wheels.releases()
        for each in findings(folder, f"--target=onnxruntime@1.{release.minor}")
    )
    wanted = [f" {op.split('.')[-1]} {what}" for ops, what in rows for op in ops.split()]
    assert [each for each in wanted if each not in said] == []


@pytest.mark.parametrize(
    ("model", "release", "name", "words"),
    [
        ("ir-10", "1.17.3", "target-version", ["`ir_version=9`", "1.18, the first"]),
        ("opset-22", "1.20", "target-version", ["export at opset 21", "1.21, the first"]),
        ("unused-import", "1.17", "target-version", ["`ai.onnx.ml`", "drop the import"]),
        ("no-kernel", "1.32", "target-type", ["Where on bool", "Cast `b` to u8 and the result"]),
        ("no-kernel-so-early", "1.32", "target-op", ["at opset 6", "export at opset 7"]),
        ("later-kernel", "1.17", "target-type", ["u8 and i8", "`w` to u8", "1.24, the first"]),
        ("void-function", "1.20", "target-type", ["export at opset 18"]),
        ("deprecated", "1.20", "target-op", ["deprecated", "export at opset 10"]),
        ("unknown-op", "1.20", "target-op", ["`acme.Op`", "under `ops`"]),
        ("split-empty-last", "1.26", "target-refuses", ["1.32, the first"]),
        ("extension", "1.32", "target-op", ["`ai.onnx.contrib.StringUpper`", "under `ops`"]),
    ],
)
def test_an_error_says_what_to_do(model, release, name, words, folder):
    found = findings(folder / f"{model}.onnx", f"--target=onnxruntime@{release}")
    (error,) = [each for each in found if each["level"] == "error"]
    assert error["name"] == name
    for word in words:
        assert word in error["message"] + error["help"]


def test_a_release_is_advised_only_if_it_runs_the_node(folder):
    found = findings(folder / "dequantize-to-f16.onnx", "--target=onnxruntime@1.23")
    assert "1.31, the first" in found[0]["help"]
    (error,) = findings(folder / "gelu-f64.onnx", "--target=onnxruntime@1.20")
    assert "ONNX Runtime" not in error["help"]


def test_nodes_of_one_op_and_type_are_one_finding(folder):
    (error,) = findings(folder / "three-without-kernel.onnx", "--target=onnxruntime")
    assert error["count"] == 3


@pytest.mark.parametrize(
    ("model", "first", "text"),
    [
        ("lstm", "1.16", "ONNX Runtime 1.16 to 1."),
        ("ir-10", "1.18", " (IR version 10)"),
        ("later-kernel", "1.24", " (ConvInteger on u8 and i8)"),
        ("external-signed-offset", "1.16", "1.16 to 1.20 (the external offset `+0`)"),
        ("no-kernel", None, "no release of ONNX Runtime (Where on bool)"),
    ],
)
def test_inspect_shows_the_releases(model, first, text, folder):
    path = folder / f"{model}.onnx"
    assert text in bbc("inspect", path)[1]
    page = json.loads(bbc("inspect", path, "--format=json")[1])
    assert next(iter(page["onnxruntime"]["releases"]), None) == first
    assert (page["ir_version"], page["opsets"]) == (MODELS[model].ir_version, {"": 17})


@pytest.mark.parametrize(
    "runtime", ["onnxruntime@1.15", "onnxruntime@1", "onnxruntime@", "tvm", ""]
)
def test_an_unknown_runtime_is_wrong_usage(runtime, folder):
    status, output = bbc("check", folder / "lstm.onnx", "--target", runtime)
    assert status == 2
    assert "`onnxruntime@1.16` to" in output


def test_the_flag_keeps_the_rest_of_the_target(folder, tmp_path):
    spec = tmp_path / "spec.json"
    spec.write_text('{"target": {"runtime": "onnxruntime@1.17", "ops": ["Add"]}}')
    found = findings(folder / "ir-10.onnx", "--bindings", spec, "--target=onnxruntime@1.18")
    assert [each["name"] for each in found] == ["target-op"]
