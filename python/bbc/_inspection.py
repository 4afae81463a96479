"""What `bbc inspect` shows. The fields are those of its JSON, which docs/cli.md describes."""

import builtins
from dataclasses import dataclass, field

from bbc._data import Diagnostic, Place, Value
from bbc._planning import Arena, Cost, Home


@dataclass(frozen=True, kw_only=True)
class SizeRange:
    """The sizes `min`, `min + step` and so on up to `max`."""

    min: int
    max: int
    step: int


@dataclass(frozen=True, kw_only=True)
class InputDim:
    """A size that the model leaves open. Formulas call it `name`."""

    name: str
    declared_name: str | None = None
    input: str
    axis: int
    fixed: int | None = None
    range: SizeRange | None = None
    formula: str | None = None


@dataclass(frozen=True, kw_only=True)
class DataDim:
    """A size that only data decides. `range` and `formula` are what the bindings promise."""

    name: str
    min: str
    max: str | None = None
    value: str
    place: Place
    range: SizeRange | None = None
    formula: str | None = None


@dataclass(frozen=True, kw_only=True)
class ProfiledInput:
    name: str
    min: list[int]
    opt: list[int]
    max: list[int]


@dataclass(frozen=True, kw_only=True)
class ShapeProfile:
    """The least, a middling and the greatest call, as TensorRT asks for them."""

    inputs: list[ProfiledInput]
    open_dims: list[str]


@dataclass(frozen=True, kw_only=True)
class ListedValue(Value):
    """A value at the sizes of an inspection, and where the plan keeps it."""

    place: Place
    sizes: list[int] | None = None
    bytes: int | None = None
    contents: list[int] | None = None
    view_of: str | None = None
    first_step: int | None = None
    last_step: int | None = None
    home: Home | None = None
    offset: int | None = None
    reserved_bytes: int | None = None


@dataclass(frozen=True, kw_only=True)
class ValueCounts:
    exact: int
    data_dependent: int
    unknown: int
    list: builtins.list[ListedValue] | None = None


@dataclass(frozen=True, kw_only=True)
class UnknownCause:
    """Where a type or shape first became unknown, and how many values followed."""

    reason: str
    values: int
    place: Place


@dataclass(frozen=True, kw_only=True)
class PeakMemory:
    """The most that the activations need at once. It is a lower bound if any buffer is unsized."""

    bytes: int
    unsized_buffers: int
    sizes: dict[str, int] = field(default_factory=dict)
    place: Place


@dataclass(frozen=True, kw_only=True)
class Memory:
    weight_bytes: int
    peak: PeakMemory | None = None
    arena: Arena | None = None
    diagnostics: list[Diagnostic] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class RuntimeRange:
    """The releases that can run a model, oldest first, and what rules out the others."""

    releases: list[str]
    limits: list[str]


@dataclass(frozen=True, kw_only=True)
class SlotUse:
    name: str
    role: str
    component: str
    storage: dict[str, str]
    nodes: int


@dataclass(frozen=True, kw_only=True)
class Inspection:
    """What `bbc inspect` shows beyond a report's own fields. It prints as that command does."""

    dims: list[InputDim]
    data_dims: list[DataDim]
    profile: ShapeProfile | None = None
    slots: list[SlotUse]
    values: ValueCounts
    unknowns: list[UnknownCause]
    memory: Memory
    cost: Cost | None = None
    ir_version: int
    opsets: dict[str, int]
    onnxruntime: RuntimeRange | None = None
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text
