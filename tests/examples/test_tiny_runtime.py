"""examples/tiny-runtime runs a model out of one arena, and agrees with ONNX Runtime."""

import os
import subprocess
from pathlib import Path

import numpy as np
import onnx.parser
import onnxruntime
import pytest

ROOT = Path(__file__).resolve().parents[2]
BBC = Path(os.environ.get("BBC", ROOT / "build/bin/bbc")).resolve()
MODEL = ROOT / "examples/tiny-runtime/model.onnxtxt"
RANGES = ["--dim", "batch=1..3", "--dim", "sequence=1..8"]


def run(folder, flags, tokens):
    artifact = folder / "model.typed.onnx"
    subprocess.run([BBC, "compile", MODEL, "-o", artifact, *flags], check=True, capture_output=True)
    sizes = [f"batch={tokens.shape[0]}", f"sequence={tokens.shape[1]}"]
    command = [BBC.with_name("tiny_runtime"), artifact, *sizes]
    return subprocess.run(command, input=tokens.tobytes(), capture_output=True, check=False)


@pytest.mark.parametrize("flags", [[], ["--simplify"]])
@pytest.mark.parametrize(("batch", "sequence"), [(1, 1), (2, 5), (3, 8)])
def test_gives_the_results_of_onnx_runtime(tmp_path, flags, batch, sequence):
    tokens = np.random.default_rng(sequence).normal(size=(batch, sequence, 4)).astype(np.float32)
    source = onnx.parser.parse_model(MODEL.read_text()).SerializeToString()
    (expected,) = onnxruntime.InferenceSession(source).run(None, {"tokens": tokens})
    result = run(tmp_path, RANGES + flags, tokens)
    assert result.returncode == 0, result.stderr
    hidden = np.frombuffer(result.stdout, np.float32).reshape(expected.shape)
    np.testing.assert_allclose(hidden, expected, rtol=1e-5, atol=1e-6)


def test_refuses_a_size_that_it_did_not_plan_for(tmp_path):
    result = run(tmp_path, RANGES, np.zeros((4, 8, 4), np.float32))
    assert (result.returncode, result.stdout) == (1, b"")
    assert b"`batch`" in result.stderr


def test_needs_ranges_to_plan(tmp_path):
    result = run(tmp_path, [], np.zeros((1, 1, 4), np.float32))
    assert result.returncode == 1
    assert b"error[cannot-plan]" in result.stderr
