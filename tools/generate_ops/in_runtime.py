"""Runs under one release of ONNX Runtime, and answers a question about it in JSON."""

import base64
import json
import os
import sys
from collections.abc import Callable
from typing import Any

import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as state


def port(formal: Any) -> dict[str, Any]:
    return {
        "name": formal.name,
        "type": formal.typeStr,
        "option": formal.option.name,
        "homogeneous": formal.isHomogeneous,
    }


def schema(op: Any) -> dict[str, Any]:
    return {
        "domain": op.domain,
        "name": op.name,
        "since": op.since_version,
        "deprecated": op.deprecated,
        "counts": [op.min_input, op.max_input, op.min_output, op.max_output],
        "variables": {each.type_param_str: each.allowed_type_strs for each in op.type_constraints},
        "inputs": [port(each) for each in op.inputs],
        "outputs": [port(each) for each in op.outputs],
        "attributes": {name: [int(a.type), a.required] for name, a in op.attributes.items()},
    }


def kernel(row: Any) -> dict[str, Any]:
    return {
        "domain": row.domain,
        "name": row.op_name,
        "versions": row.version_range,
        "variables": row.type_constraints,
    }


def refusal(model: str) -> str:
    """Why the model does not load; empty if it does."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    try:
        onnxruntime.InferenceSession(base64.b64decode(model), options, ["CPUExecutionProvider"])
    except Exception as error:
        return str(error)
    return ""


def map_past_crashes(ask: Callable[[str], Any], models: list[str], crashed: Any) -> list[Any]:
    """A child does the work, since some ops crash on a node whose operands have no shapes."""
    found: list[Any] = []
    while len(found) < len(models):
        reader, writer = os.pipe()
        if os.fork() == 0:
            for model in models[len(found) :]:
                os.write(writer, json.dumps(ask(model)).encode() + b"\n")
            os._exit(0)
        os.close(writer)
        with os.fdopen(reader) as pipe:
            found += map(json.loads, pipe)
        if os.wait()[1] != 0:
            found.append(crashed)
    return found


def answer(question: Any) -> Any:
    if question != "tables":
        return map_past_crashes(refusal, question, "crashed")
    kernels = [k for k in state.get_all_opkernel_def() if k.provider == "CPUExecutionProvider"]
    return {
        "schemas": [schema(each) for each in state.get_all_operator_schema()],
        "kernels": [kernel(each) for each in kernels],
    }


if __name__ == "__main__":
    onnxruntime.set_default_logger_severity(4)
    json.dump(answer(json.load(sys.stdin)), sys.stdout)
