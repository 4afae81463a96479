"""Reads a JSON list of models' paths, and says how each fares in the ONNX Runtime on the path."""

import json
import sys

import numpy as np
import onnxruntime

from tools.generate_ops.in_runtime import map_past_crashes

DTYPES = {"float": "float32", "double": "float64"}


def attempt(path, level):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.graph_optimization_level = level
    stage = "load"
    try:
        session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        stage = "run"
        feeds = {}
        for value in session.get_inputs():
            element = value.type.removeprefix("tensor(").removesuffix(")")
            shape = [size if isinstance(size, int) else 2 for size in value.shape]
            feeds[value.name] = np.ones(shape, DTYPES.get(element, element))
        session.run(None, feeds)
    except Exception as error:
        return [stage, str(error)]
    return ["ok", ""]


def outcome(path):
    """ "ok", "load", "run", or "optimiser" if it works only without that; and the message."""
    levels = onnxruntime.GraphOptimizationLevel
    stage, message = attempt(path, levels.ORT_ENABLE_ALL)
    if stage != "ok" and attempt(path, levels.ORT_DISABLE_ALL)[0] == "ok":
        stage = "optimiser"
    return [stage, message]


if __name__ == "__main__":
    onnxruntime.set_default_logger_severity(4)
    json.dump(map_past_crashes(outcome, json.load(sys.stdin), ["run", "crashed"]), sys.stdout)
