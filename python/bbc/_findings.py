"""Verdicts with their diagnostics: on one model, on many, and on a change."""

import functools
import json
from collections.abc import Sequence
from typing import Any, Generic, Literal, TypeVar, get_args

from bbc import _core
from bbc._data import Change, Condition, Diagnostic, Simplification, Value
from bbc._decode import decode

Format = Literal["text", "json", "sarif", "github"]
Native = TypeVar(
    "Native", _core.Outcome, _core.Run, _core.Difference, _core.SizedModel, _core.ArenaPlan
)


class Error(Exception):
    """A model or its bindings have errors, or bbc could not run. The text is the command's."""

    def __init__(self, text: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(text)
        self.diagnostics = list(diagnostics)


class Findings(Generic[Native]):
    """It is true if it is `ok`, and prints as the command does."""

    def __init__(self, native: Native) -> None:
        self._native: Native = native

    @property
    def ok(self) -> bool:
        """Whether the command would exit with 0."""
        return self._native.ok()

    @functools.cached_property
    def diagnostics(self) -> list[Diagnostic]:
        return decode(list[Diagnostic], self._json["diagnostics"])

    def raise_for_errors(self) -> None:
        """Raises `Error` unless it is `ok`."""
        if not self.ok:
            raise Error(str(self), self.diagnostics)

    def render(self, format: Format = "text") -> str:
        """What the command prints with that `--format`."""
        if format not in get_args(Format):
            raise ValueError(f"the format is one of {get_args(Format)}, not {format!r}")
        return self._native.render(_core.Format[format])

    @functools.cached_property
    def _json(self) -> Any:
        return json.loads(self.render("json"))

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self.render().rstrip("\n")

    def __repr__(self) -> str:
        names = [diagnostic.name for diagnostic in self.diagnostics]
        return f"<bbc.{type(self).__name__} ok={self.ok} diagnostics={names}>"


class Outcome(Findings[_core.Outcome]):
    """What bbc says of one model. It keeps no model in memory."""

    @property
    def path(self) -> str:
        return decode(str, self._model["path"])

    @property
    def verdict(self) -> str:
        """One of "ok", "failed", and "known" if a baseline holds all its errors."""
        return decode(str, self._model["verdict"])

    @functools.cached_property
    def inputs(self) -> list[Value]:
        return decode(list[Value], self._model.get("inputs", []))

    @functools.cached_property
    def outputs(self) -> list[Value]:
        return decode(list[Value], self._model.get("outputs", []))

    @functools.cached_property
    def requirements(self) -> list[Condition]:
        """Conditions without which the model fails."""
        return decode(list[Condition], self._model["requirements"])

    @functools.cached_property
    def assumptions(self) -> list[Condition]:
        """Conditions that the shapes rely on."""
        return decode(list[Condition], self._model["assumptions"])

    @property
    def stored_bindings(self) -> list[str]:
        """If the model is an artifact: the bindings in it that were applied."""
        return decode(list[str], self._model["stored_bindings"])

    @property
    def artifact(self) -> str | None:
        """Where it was written, if it was."""
        path: str | None = self._model.get("artifact")
        return path

    @property
    def notes(self) -> list[str]:
        """Facts that are no fault, such as why the model was not simplified."""
        return decode(list[str], self._model["notes"])

    @property
    def simplified(self) -> Simplification | None:
        """What `simplify=True` did, if it got that far."""
        done = self._model.get("simplified")
        return None if done is None else decode(Simplification, done)

    @property
    def _model(self) -> Any:
        return self._json["models"][0]


class Run(Findings[_core.Run]):
    """Many models. `diagnostics` has those of the folders and specs, and then each model's."""

    def __init__(self, native: _core.Run) -> None:
        super().__init__(native)
        self.models = [Outcome(each) for each in iter(native.next, None)]


class Difference(Findings[_core.Difference]):
    """How the interface of a model changed."""

    @property
    def compatible(self) -> bool:
        """Whether each call that suited the old model suits the new one. The same as `ok`."""
        return self.ok

    @functools.cached_property
    def changes(self) -> list[Change]:
        return decode(list[Change], self._json["changes"])
