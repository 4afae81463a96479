"""A model that has been solved, and the questions that it answers."""

import functools
import json
import operator
from collections.abc import Iterable, Mapping
from typing import SupportsIndex

from bbc import _core
from bbc._data import Explanation, Value
from bbc._decode import decode
from bbc._findings import Findings, Outcome
from bbc._inspection import Inspection
from bbc._planning import Cost, Node, Plan, SizedValue, checked_alignment, cost_of


class Report(Outcome):
    """What bbc found in one model. After an error, it still holds all that could be derived."""

    def __init__(self, result: _core.Result, outcome: _core.Outcome) -> None:
        super().__init__(outcome)
        self._result = result

    def value(self, name: str, *, function: str = "") -> Value:
        """Looks in the main graph and its subgraphs, then in the functions. Raises `KeyError`."""
        return decode(Value, json.loads(self._solved.value(name, function))["chain"][0])

    @functools.cached_property
    def values(self) -> list[Value]:
        """All of them, in subgraphs and functions too."""
        return decode(list[Value], json.loads(self._result.values())["chain"])

    def explain(self, name: str, *, function: str = "") -> Explanation:
        """Why a value has its type and shape."""
        render = functools.partial(self._solved.explain, name, function)
        pictures = {
            "text": render(_core.Format.text).rstrip("\n"),
            "mermaid": render(_core.Format.mermaid),
        }
        return decode(Explanation, json.loads(render(_core.Format.json)) | pictures)

    def inspect(self, *, values: bool = False, cost: bool = False) -> Inspection:
        """The dims, slots, unknowns, memory, cost and versions. The arguments are the flags."""

        def render(format: _core.Format) -> str:
            return self._solved.inspect(format, bool(values), bool(cost))

        text = render(_core.Format.text).rstrip("\n")
        return decode(Inspection, json.loads(render(_core.Format.json)) | {"text": text})

    @functools.cached_property
    def nodes(self) -> list[Node]:
        """Those of the main graph, in the order in which they run."""
        nodes = self._result.nodes()
        for node in nodes:
            for side in ("inputs", "outputs"):
                node[side] = [None if i is None else self.values[i].name for i in node[side]]
        return [Node(**node) for node in nodes]

    def cost(self) -> Cost | None:
        """As formulas of the dims. None for a recording, or a model with errors."""
        return cost_of(self._solved.cost())

    def plan_arena(self, alignment: SupportsIndex = 16) -> Plan:
        """One plan for every size in the bound ranges."""
        return Plan(self._result, self._result.plan_arena(checked_alignment(alignment)))

    def at_sizes(
        self, sizes: Mapping[str, SupportsIndex] | None = None, /, **more: SupportsIndex
    ) -> "Sized":
        """The model at a size for each input dim."""
        given = {name: _size(size) for name, size in {**(sizes or {}), **more}.items()}
        return Sized(self._result, self._result.at_sizes(given))

    def at_shapes(
        self,
        shapes: Mapping[str, Iterable[SupportsIndex]] | None = None,
        /,
        **more: Iterable[SupportsIndex],
    ) -> "Sized":
        """The model at a shape for each input."""
        given = {name: list(map(_size, each)) for name, each in {**(shapes or {}), **more}.items()}
        return Sized(self._result, self._result.at_shapes(given))

    @property
    def _solved(self) -> _core.Result:
        """Where there is nothing to ask, the errors are the answer."""
        if self._result.value_count() == 0:
            self.raise_for_errors()
        return self._result


class Sized(Findings[_core.SizedModel]):
    """A model at given sizes. If it is not `ok`, each question raises `Error`."""

    def __init__(self, result: _core.Result, native: _core.SizedModel) -> None:
        super().__init__(native)
        self._result = result

    def value(self, name: str) -> SizedValue:
        """Raises `KeyError`."""
        self.raise_for_errors()
        shape, size, contents = self._native.value(self._result, name)
        return SizedValue(shape=shape, bytes=size, contents=contents)

    def shape(self, name: str) -> list[int] | None:
        """None if data decides it, or if it is unknown. Raises `KeyError`."""
        return self.value(name).shape

    def cost(self) -> Cost | None:
        """None for a recording."""
        self.raise_for_errors()
        return cost_of(self._native.cost())

    def plan_arena(self, alignment: SupportsIndex = 16) -> Plan:
        self.raise_for_errors()
        return Plan(self._result, self._native.plan_arena(checked_alignment(alignment)))


def _size(size: SupportsIndex) -> int:
    number = operator.index(size)
    if number.bit_length() > 63:
        raise OverflowError(f"the size {number} does not fit in 64 bits")
    return number
