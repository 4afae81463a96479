"""What ONNX and each release of ONNX Runtime say of their ops, as plain data."""

from dataclasses import dataclass, field
from typing import Any

Record = dict[str, Any]  # In the form that in_runtime.py gives.

OLDEST_IR_VERSION = 8  # That every release reads.


@dataclass
class Source:
    name: str  # "onnx", or the minor version of a release.
    schemas: list[Record]
    ir_version: int
    opsets: dict[str, int]
    kernels: list[Record] = field(default_factory=list)
    # Nodes that have a function in place of a kernel, and still do not load.
    refused_functions: list[Record] = field(default_factory=list)


def key_of(schema: Record) -> tuple[str, str, int]:
    return schema["domain"], schema["name"], schema["since"]
