"""What a runtime needs, and what a run costs. docs/planning.md says what is counted."""

import functools
import json
import operator
from dataclasses import dataclass
from typing import Literal, SupportsIndex, get_args

from bbc import _core
from bbc._data import Place
from bbc._decode import decode
from bbc._findings import Findings

Home = Literal["inner", "arena", "weight", "size-tensor", "unsized"]  # In the library's order.


@dataclass(frozen=True, kw_only=True)
class Node:
    """A node of the main graph. An operand that is left out is None, and an attribute is a list."""

    name: str
    domain: str
    op: str
    opset: int
    inputs: list[str | None]
    outputs: list[str | None]
    attributes: dict[str, list[int] | list[float] | list[bytes]]
    computes: bool


@dataclass(frozen=True, kw_only=True)
class SizedValue:
    """A value at given sizes. What data decides, or bbc could not derive, is None."""

    shape: list[int] | None
    bytes: int | None
    contents: list[int] | None


@dataclass(frozen=True, kw_only=True)
class Amounts:
    """A number is None without sizes for its formula, and a bound where data decides it."""

    macs: int | None
    macs_formula: str
    macs_is_bound: bool = False
    result_bytes: int | None
    result_bytes_formula: str
    result_bytes_is_bound: bool = False


@dataclass(frozen=True, kw_only=True)
class OpCost(Amounts):
    op: str
    nodes: int


@dataclass(frozen=True, kw_only=True)
class TypeCost(Amounts):
    type: str
    weight_bytes: int


@dataclass(frozen=True, kw_only=True)
class UncountedNodes:
    reason: str
    nodes: int
    place: Place


@dataclass(frozen=True, kw_only=True)
class Cost(Amounts):
    """The multiply-adds and the memory of one run."""

    unsized_results: int
    peak_bytes: int | None = None
    peak_bytes_formula: str | None = None
    peak_bytes_is_bound: bool = False
    cache_bytes_per_token: int | None = None
    cache_bytes_per_token_formula: str | None = None
    cache_bytes_per_token_is_bound: bool = False
    by_op: list[OpCost]
    by_type: list[TypeCost]
    uncounted: list[UncountedNodes]


@dataclass(frozen=True, kw_only=True)
class Arena:
    """One block of memory for the activations. No arena can be smaller than `live_bytes`."""

    bytes: int
    alignment: int
    live_bytes: int
    unsized_buffers: int
    covers_ranges: bool
    sizes: dict[str, int]
    peak: Place


@dataclass(frozen=True, kw_only=True)
class Placement:
    """`offset` and `bytes` are those of a value whose home is the arena."""

    home: Home
    offset: int
    bytes: int


class Plan(Findings[_core.ArenaPlan]):
    """Where each value lives. If it is not `ok`, each question raises `Error`."""

    def __init__(self, result: _core.Result, native: _core.ArenaPlan) -> None:
        super().__init__(native)
        self._result = result

    @functools.cached_property
    def arena(self) -> Arena:
        self.raise_for_errors()
        return decode(Arena, json.loads(self._native.summary(_core.Format.json))["arena"])

    def placement(self, name: str) -> Placement:
        """A view has that of its root. Raises `KeyError`."""
        self.raise_for_errors()
        home, offset, size = self._native.placement(self._result, name)
        return Placement(home=get_args(Home)[home], offset=offset, bytes=size)

    def svg(self) -> str:
        """The picture of `bbc inspect --plot`."""
        self.raise_for_errors()
        return self._native.svg(self._result)

    def __str__(self) -> str:
        text = self._native.summary(_core.Format.text) if self.ok else self.render()
        return text.rstrip("\n")


def cost_of(native: _core.Cost | None) -> Cost | None:
    return None if native is None else decode(Cost, json.loads(native.render(_core.Format.json)))


def checked_alignment(alignment: SupportsIndex) -> int:
    number = operator.index(alignment)
    if not 0 <= number < 2**64:
        raise ValueError(f"the alignment is a power of two, not {number}")
    return number
