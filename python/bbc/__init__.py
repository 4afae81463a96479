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
    ElementBounds,
    Explanation,
    ExportedFrom,
    Place,
    Simplification,
    Value,
)
from bbc._findings import Difference, Error, Outcome, Run
from bbc._inspection import (
    DataDim,
    InputDim,
    Inspection,
    ListedValue,
    Memory,
    PeakMemory,
    ProfiledInput,
    RuntimeRange,
    ShapeProfile,
    SizeRange,
    SlotUse,
    UnknownCause,
    ValueCounts,
)
from bbc._planning import (
    Amounts,
    Arena,
    Cost,
    Node,
    OpCost,
    Placement,
    Plan,
    SizedValue,
    TypeCost,
    UncountedNodes,
)
from bbc._report import Report, Sized

__version__: str = _core.version
__all__ = [
    "Amounts",
    "Arena",
    "BeforeAndAfter",
    "ChainLink",
    "Change",
    "Condition",
    "Cost",
    "DataDim",
    "Diagnostic",
    "Difference",
    "ElementBounds",
    "Error",
    "Explanation",
    "ExportedFrom",
    "InputDim",
    "Inspection",
    "ListedValue",
    "Memory",
    "Node",
    "OpCost",
    "Outcome",
    "PeakMemory",
    "Place",
    "Placement",
    "Plan",
    "ProfiledInput",
    "Report",
    "Run",
    "RuntimeRange",
    "ShapeProfile",
    "Simplification",
    "SizeRange",
    "Sized",
    "SizedValue",
    "SlotUse",
    "TypeCost",
    "UncountedNodes",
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
