"""Builds typed objects from the library's JSON, by the annotations of their classes."""

import dataclasses
import functools
import types
import typing
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


def decode(kind: type[T], json: Any) -> T:
    return typing.cast(T, _decoder(typing.cast(Any, kind))(json))


@functools.cache
def _decoder(kind: Any) -> Callable[[Any], Any]:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin is list:
        item = _decoder(arguments[0])
        return lambda json: [item(each) for each in json]
    if origin is dict:
        item = _decoder(arguments[1])
        return lambda json: {key: item(each) for key, each in json.items()}
    if origin is types.UnionType:
        # `X | None`, or a choice of plain types.
        first = _decoder(arguments[0])
        return lambda json: None if json is None else first(json)
    if hasattr(kind, "_from_json"):
        return typing.cast(Callable[[Any], Any], kind._from_json)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        # A field that would be a keyword ends in an underscore.
        fields = [
            (name, name.removesuffix("_"), _decoder(hint))
            for name, hint in typing.get_type_hints(kind).items()
        ]
        return lambda json: kind(
            **{name: field(json[key]) for name, key, field in fields if key in json}
        )
    return lambda json: json
