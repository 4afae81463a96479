"""The tools that are compared. Each takes the path of a model and gives it back typed."""

import importlib
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import onnx

# The environment may name another program than this checkout's.
BBC = os.environ.get("BBC", str(Path(__file__).parents[2] / "build/bin/bbc"))

Analyser = Callable[[Path], onnx.ModelProto]


class RefusedError(Exception):
    """bbc reported an error, or died."""


def bbc(path: Path) -> onnx.ModelProto:
    # Beside the model, external weights need not be copied.
    with tempfile.NamedTemporaryFile(dir=path.parent, suffix=".onnx") as artifact:
        command = [BBC, "compile", str(path), "-o", artifact.name, "--share-weights"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise RefusedError(f"exit status {done.returncode}: {done.stdout}{done.stderr}")
        return onnx.load(artifact.name, load_external_data=False)


def onnx_inference(path: Path) -> onnx.ModelProto:
    model = onnx.load(path, load_external_data=False)
    return onnx.shape_inference.infer_shapes(model, data_prop=True)


def symbolic_shape_infer(path: Path) -> onnx.ModelProto:
    tool = importlib.import_module("onnxruntime.tools.symbolic_shape_infer")
    typed: onnx.ModelProto = tool.SymbolicShapeInference.infer_shapes(
        onnx.load(path), auto_merge=True
    )
    return typed


def onnx_shape_inference(path: Path) -> onnx.ModelProto:
    ir = importlib.import_module("onnx_ir")
    tool = importlib.import_module("onnx_shape_inference")
    typed: onnx.ModelProto = ir.to_proto(tool.infer_symbolic_shapes(ir.load(path)))
    return typed


PEERS: dict[str, Analyser] = {
    "onnx.shape_inference": onnx_inference,
    "symbolic_shape_infer": symbolic_shape_infer,
    "onnx-shape-inference": onnx_shape_inference,
}
