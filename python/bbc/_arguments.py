"""Turns what callers pass into what the library takes."""

import json
import operator
import os
import re
from collections.abc import Mapping, Set
from typing import Any, Protocol, runtime_checkable

from bbc import _core

Path = str | os.PathLike[str]


@runtime_checkable
class ModelProto(Protocol):
    """An `onnx.ModelProto`, of any version."""

    def SerializeToString(self) -> bytes: ...


Model = Path | bytes | bytearray | memoryview | ModelProto


class Source:
    """A model, and the path that stands for it."""

    def __init__(self, model: Model, name: Path | None = None) -> None:
        self._bytes: bytes | None = None
        if isinstance(model, str | os.PathLike):
            if name is not None:
                raise TypeError("`name` is for a model that is given as bytes or as a ModelProto")
            name = model
        elif isinstance(model, bytes | bytearray | memoryview):
            # No copy, unless another thread could change them.
            self._bytes = bytes(model)
        elif isinstance(model, ModelProto):
            self._bytes = model.SerializeToString()
        else:
            raise TypeError(
                f"a model is a path, bytes or an onnx.ModelProto, not {type(model).__name__}"
            )
        self._path = "" if name is None else checked_path(name)
        self.name = "<model>" if name is None else self._path

    def compiler(self, settings: _core.Settings) -> _core.Compiler:
        return _core.compiler_for(self._path, settings)

    def solve(self, compiler: _core.Compiler) -> _core.Result:
        if self._bytes is None:
            return compiler.compile_file(self._path)
        return compiler.compile_bytes(self._bytes, self.name)


def checked_path(path: Path) -> str:
    text = os.fsdecode(path)
    if "\0" in text:
        raise ValueError("a path cannot hold a null character")
    return text


def settings_of(
    *,
    bindings: Path | None = None,
    feeds: Mapping[str, Any] | None = None,
    permissive: bool = False,
    simplify: bool = False,
    force_exclude: bool = False,
    **spec: Any,
) -> _core.Settings:
    if isinstance(bindings, Mapping):
        raise TypeError("`bindings` is the path of a spec; pass a dict as `**spec`")
    if isinstance(spec.get("target"), str):
        spec["target"] = {"runtime": spec["target"]}
    return _core.Settings(
        json.dumps(spec, indent=2, default=_as_json),
        None if bindings is None else checked_path(bindings),
        {name: _feed_type(feed) for name, feed in (feeds or {}).items()},
        bool(permissive),
        bool(simplify),
        bool(force_exclude),
    )


def _as_json(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        return sorted(value)
    if hasattr(value, "__index__"):
        return operator.index(value)
    raise TypeError(f"a spec cannot hold a {type(value).__name__}")


def _feed_type(feed: Any) -> str:
    """From text such as "f32[1, 3]", or from an array of NumPy or PyTorch."""
    if isinstance(feed, str):
        return feed
    if not hasattr(feed, "dtype") or not hasattr(feed, "shape"):
        raise TypeError(f'a feed is an array or text such as "f32[1, 3]", not {feed!r}')
    if getattr(feed.dtype, "kind", None) in ("O", "S", "T", "U"):
        element = "string"
    else:
        short = {"bfloat": "bf", "float": "f", "uint": "u", "int": "i", "complex": "c"}
        name = str(feed.dtype).removeprefix("torch.").replace("_", "")
        element = re.sub("|".join(short), lambda word: short[word[0]], name)
    return f"{element}{[operator.index(size) for size in feed.shape]}"
