import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
HEADER = '<ir_version: 10, opset_import: ["" : 21, "ai.onnx.ml" : 3, "local" : 1]>\n'
MODELS = {
    "clean": "g (float[N, 4] x) => (y) { y = Relu(x) }",
    "warned": "g (float[N, 4] x, float[N] mask) => (y) { y = Relu(x) }",
    "broken": "g (float[2] x, float[3] w) => (y) { [add] y = Add(x, w) }",
    "limited": """g (float[S] x) => (y) <int64[1] zero = {0}, float[4] table = {1, 2, 3, 4}> {
        length = Shape(x)
        [cut] rows = Slice(table, zero, length)
        [add] y = Add(x, rows)
    }""",
}


@pytest.fixture
def write(tmp_path):
    """Writes a model in text syntax: the given graph, or the one in MODELS with that name."""

    def write_model(name, graph=None):
        path = tmp_path / f"{name}.onnxtxt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(HEADER + (graph or MODELS[path.stem]))
        return f"{name}.onnxtxt"

    return write_model


@pytest.fixture
def bbc(tmp_path):
    """Runs the program in the test's own folder."""
    program = Path(os.environ.get("BBC", ROOT / "build/bin/bbc")).resolve()

    def run(*arguments, **options):
        defaults = {"cwd": tmp_path, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.run([program, *arguments], text=True, check=False, **defaults | options)

    return run
