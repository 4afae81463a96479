"""An ahead-of-time type compiler for ONNX.

report = bbc.check("model.onnx", dims={"sequence": "1..512"})
report.raise_for_errors()
print(report.value("logits").shape, report.requirements)
"""

from bbc import _core
from bbc._commands import check, check_all, compile, compile_to_bytes, diff
from bbc._data import (
    BeforeAndAfter,
    ChainLink,
    Change,
    Condition,
    Diagnostic,
    Explanation,
    ExportedFrom,
    InputDim,
    Inspection,
    Memory,
    PeakMemory,
    Place,
    RuntimeRange,
    Simplification,
    SlotUse,
    UnknownCause,
    Value,
    ValueCounts,
)
from bbc._findings import Difference, Error, Outcome, Run
from bbc._report import Report, Sized

__version__: str = _core.version
__all__ = [
    "BeforeAndAfter",
    "ChainLink",
    "Change",
    "Condition",
    "Diagnostic",
    "Difference",
    "Error",
    "Explanation",
    "ExportedFrom",
    "InputDim",
    "Inspection",
    "Memory",
    "Outcome",
    "PeakMemory",
    "Place",
    "Report",
    "Run",
    "RuntimeRange",
    "Simplification",
    "Sized",
    "SlotUse",
    "UnknownCause",
    "Value",
    "ValueCounts",
    "check",
    "check_all",
    "compile",
    "compile_to_bytes",
    "diff",
]

# So that a traceback says `bbc.Error`.
Error.__module__ = __name__
