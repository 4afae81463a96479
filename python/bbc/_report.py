"""A model that has been solved, and the questions that it answers."""

import functools
import json
import operator
from collections.abc import Iterable, Mapping
from typing import SupportsIndex

from bbc import _core
from bbc._data import Explanation, Inspection, Value
from bbc._decode import decode
from bbc._findings import Findings, Outcome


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

    def inspect(self) -> Inspection:
        """The dims, slots, unknowns, memory and versions."""
        render = self._solved.inspect
        text = render(_core.Format.text).rstrip("\n")
        return decode(Inspection, json.loads(render(_core.Format.json)) | {"text": text})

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

    def shape(self, name: str) -> list[int] | None:
        """None if data decides it, or if it is unknown. Raises `KeyError`."""
        self.raise_for_errors()
        return self._native.shape(self._result, name)


def _size(size: SupportsIndex) -> int:
    number = operator.index(size)
    if number.bit_length() > 63:
        raise OverflowError(f"the size {number} does not fit in 64 bits")
    return number
