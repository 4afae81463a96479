"""These tests use only the installed package, the manual and the examples, so that they run on a
copy outside the checkout too."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import bbc

ROOT = Path(__file__).resolve().parents[2]
HEADER = '<ir_version: 10, opset_import: ["" : 21, "acme" : 1]>\n'


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def encoder():
    """Takes `tokens` of [batch, sequence] with sequence <= 512; gives `logits` of [batch, 2]."""
    return shutil.copy(ROOT / "examples/encoder/model.onnxtxt", "encoder.onnxtxt")


@pytest.fixture
def proto(encoder):
    import onnx

    model = onnx.parser.parse_model(Path(encoder).read_text())
    model.ir_version = 9
    return model


@pytest.fixture
def write():
    def write_model(name, graph):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(HEADER + graph)
        return name

    return write_model


@pytest.fixture
def python():
    """Runs another interpreter that finds the same package."""

    def run(*arguments):
        return subprocess.run(
            [sys.executable, *arguments],
            env=os.environ | {"PYTHONPATH": str(Path(bbc.__file__).parents[1])},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
            check=False,
        )

    return run


@pytest.fixture
def command(python):
    """What the package's own command prints."""
    return lambda *arguments: python("-m", "bbc", *arguments).stdout
