"""Judges the types and requirements in an analyser's output against real values."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

import onnx

from tools.compare.execution import Types, input_shapes
from tools.compare.formulas import evaluate

Shapes = Mapping[str, tuple[int, ...]]
_MOST_SIZES_SHOWN = 12


@dataclass
class Score:
    """Each value counts once, however many runs show it."""

    values: set[str] = field(default_factory=set)
    inexact: set[str] = field(default_factory=set)
    wrong: dict[str, str] = field(default_factory=dict)
    false_alarms: list[str] = field(default_factory=list)
    failing_sizes: int = 0
    caught: int = 0

    @property
    def exact(self) -> int:
        return len(self.values - self.inexact)

    @property
    def falsehoods(self) -> list[str]:
        return [*(f"{name}: {why}" for name, why in self.wrong.items()), *self.false_alarms]


def derived_type(entry: onnx.ValueInfoProto) -> onnx.TypeProto:
    """With the shape that an artifact withholds from runtimes, if there is one."""
    for note in entry.metadata_props:
        if note.key == "bbc.shape" and entry.type.HasField("tensor_type"):
            element = entry.type.tensor_type.elem_type
            return onnx.helper.make_tensor_type_proto(element, json.loads(note.value))
    return entry.type


class Claims:
    """What a typed model says about the values of its main graph, and how that has held up."""

    def __init__(self, typed: onnx.ModelProto) -> None:
        metadata = {entry.key: entry.value for entry in typed.metadata_props}
        self.requires = metadata.get("bbc.requires", "").splitlines()
        self.assumes = metadata.get("bbc.assumes", "").splitlines()
        self.score = Score()
        self._inputs = input_shapes(typed)
        entries = (*typed.graph.value_info, *typed.graph.output)
        self._types = {entry.name: derived_type(entry) for entry in entries}

    def _sizes(self, inputs: Shapes) -> dict[str, int]:
        """By this analyser's names for the input dims."""
        return {
            dim: size
            for name, shape in inputs.items()
            for dim, size in zip(self._inputs.get(name, ()), shape, strict=False)
            if isinstance(dim, str)
        }

    def unmet(self, conditions: list[str], inputs: Shapes) -> list[str]:
        sizes = self._sizes(inputs)
        return [condition for condition in conditions if not evaluate(condition, sizes)]

    def judge_failure(self, inputs: Shapes) -> None:
        self.score.failing_sizes += 1
        self.score.caught += bool(self.unmet(self.requires, inputs))

    def judge_run(self, inputs: Shapes, values: Types) -> None:
        """A run outside the stated assumptions proves nothing."""
        if self.unmet(self.assumes, inputs):
            return
        sizes = self._sizes(inputs)
        if unmet := self.unmet(self.requires, inputs):
            self.score.false_alarms += [f"requires {c}, yet runs at {_at(c, sizes)}" for c in unmet]
            return
        own_symbols: dict[str, int] = {}
        for name, (element_type, shape) in values.items():
            self.score.values.add(name)
            claim = self._types.get(name, onnx.TypeProto())
            try:
                exact = _is_exact(claim, element_type, shape, sizes, own_symbols)
            except _ContradictionError as error:
                why = f"{error}, but is {list(shape)} at {_at(str(error), sizes)}"
                self.score.wrong.setdefault(name, why)
                exact = False
            if not exact:
                self.score.inexact.add(name)


def _at(claim: str, sizes: dict[str, int]) -> dict[str, int]:
    """All sizes, or where there are too many to read, those that the claim names."""
    return {k: size for k, size in sizes.items() if len(sizes) <= _MOST_SIZES_SHOWN or k in claim}


class _ContradictionError(Exception):
    pass


def _is_exact(
    claim: onnx.TypeProto,
    element_type: int,
    shape: tuple[int, ...],
    sizes: dict[str, int],
    own_symbols: dict[str, int],
) -> bool:
    """A name that does not follow from `sizes` must at least keep one value throughout a run."""
    if claim.HasField("optional_type"):
        claim = claim.optional_type.elem_type
    tensor = claim.tensor_type
    if claim.WhichOneof("value") not in {"tensor_type", None}:
        raise _ContradictionError("said to be no tensor")
    if tensor.elem_type not in {onnx.TensorProto.UNDEFINED, element_type}:
        raise _ContradictionError(
            f"said to have element type {tensor.elem_type}, not {element_type}"
        )
    if not tensor.HasField("shape"):
        return False
    dims = [str(d.dim_value) if d.HasField("dim_value") else d.dim_param for d in tensor.shape.dim]
    said = f"said to be [{', '.join(dims)}]"
    if len(dims) != len(shape):
        raise _ContradictionError(said)
    derived = [evaluate(dim, sizes) for dim in dims]
    for dim, claimed, size in zip(dims, derived, shape, strict=True):
        if dim and size != (own_symbols.setdefault(dim, size) if claimed is None else claimed):
            raise _ContradictionError(said)
    return bool(tensor.elem_type) and None not in derived
