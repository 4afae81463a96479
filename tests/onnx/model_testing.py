"""Builds small models, and shows them to bbc and to ONNX Runtime."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import onnxruntime
from onnx import numpy_helper

ROOT = Path(__file__).resolve().parents[2]
BBC = Path(os.environ.get("BBC", ROOT / "build/bin/bbc")).resolve()
HEADER = '<ir_version: 10, opset_import: ["": 21, "local": 1]>'
FUNCTION = '<domain: "local", opset_import: ["": 21, "local": 1]>'
ADD = "g (float[N, 3] x) => (float[N, 3] y) <float[3] w = {1, 2, 3}> { y = Add(x, w) }"


def parse(text=ADD, header=HEADER):
    return onnx.parser.parse_model(header + text)


def save(model, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(model if isinstance(model, bytes) else model.SerializeToString())
    return path


def field(number, payload):
    """A protobuf field of bytes."""
    return varint(number << 3 | 2) + varint(len(payload)) + payload


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def make_external(tensor, location, **entries):
    """Takes the data out of the tensor, and returns it."""
    data = numpy_helper.to_array(tensor).tobytes()
    for name in ("raw_data", "float_data", "int64_data"):
        tensor.ClearField(name)
    tensor.data_location = onnx.TensorProto.EXTERNAL
    for key, value in {"location": location, **entries}.items():
        tensor.external_data.add(key=key, value=str(value))
    return data


def bbc(*arguments, **options):
    """The exit code and the diagnostics."""
    command = [BBC, *arguments, "--format", "json"]
    done = subprocess.run(command, capture_output=True, check=False, timeout=120, **options)
    assert done.returncode in (0, 1, 2), done.stderr
    return done.returncode, json.loads(done.stdout)["diagnostics"]


def names(diagnostics):
    return [diagnostic["name"] for diagnostic in diagnostics]


def compiled(model, artifact):
    status, diagnostics = bbc("compile", model, "-o", artifact)
    assert status == 0, diagnostics
    return artifact


def session(path):
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options)


def run(path):
    """The model's outputs, as lists, for inputs of ones with 2 for each named size."""
    loaded = session(path)
    types = {"tensor(float)": np.float32, "tensor(bool)": np.bool_, "tensor(int64)": np.int64}
    feeds = {
        value.name: np.ones(
            [d if isinstance(d, int) else 2 for d in value.shape], types[value.type]
        )
        for value in loaded.get_inputs()
    }
    return [np.asarray(output).tolist() for output in loaded.run(None, feeds)]
