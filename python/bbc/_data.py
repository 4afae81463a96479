"""Plain data. The fields are those of the command's JSON, which docs/cli.md describes."""

from dataclasses import dataclass, field
from typing import Any, Literal

from bbc import _core
from bbc._decode import decode


@dataclass(frozen=True, kw_only=True)
class Place:
    """Where something was found. Fields that do not apply are None or empty."""

    file: str | None = None
    line: int | None = None
    column: int | None = None
    path: list[str] = field(default_factory=list)
    function: str | None = None
    node: str | None = None
    node_index: int | None = None
    op: str | None = None
    value: str | None = None

    def __repr__(self) -> str:
        given = (f"{key}={each!r}" for key, each in vars(self).items() if each not in (None, []))
        return f"Place({', '.join(given)})"


@dataclass(frozen=True, kw_only=True)
class ExportedFrom:
    """The Python code that an exporter recorded for a node."""

    file: str | None = None
    line: int | None = None
    code: str | None = None
    module: str | None = None


@dataclass(frozen=True, kw_only=True)
class Diagnostic:
    """An error or a warning. `count` places have this fault, and `place` is the first."""

    name: str
    level: Literal["error", "warning"]
    message: str
    place: Place
    excerpt: str | None = None
    caret: int | None = None
    from_: ExportedFrom | None = None
    notes: list[str]
    help: str
    count: int

    def __str__(self) -> str:
        return f"{self.level}[{self.name}]: {_core.escape(self.message)}"


class Condition(str):
    """A condition on the input dims, such as "sequence <= 512", and the node that brings it up."""

    place: Place

    @classmethod
    def _from_json(cls, json: dict[str, Any]) -> "Condition":
        condition = cls(json["condition"])
        condition.place = decode(Place, json["place"])
        return condition


@dataclass(frozen=True, kw_only=True)
class ElementBounds:
    """The least and the greatest element of an integer input, as numbers or formulas."""

    min: int | str
    max: int | str
    place: Place


@dataclass(frozen=True, kw_only=True)
class Value:
    """A dim is a number, a formula of the dims, or "?". With no known rank, `shape` is None."""

    name: str
    text: str
    type: str
    shape: list[int | str] | None = None
    elements: ElementBounds | None = None
    promised_elements: ElementBounds | None = None

    def __str__(self) -> str:
        return _core.escape(f"{self.name}: {self.text}")


@dataclass(frozen=True, kw_only=True)
class ChainLink(Value):
    """A value in an explanation. `causes` are positions in the chain."""

    place: Place
    excerpt: str | None = None
    from_: ExportedFrom | None = None
    reasons: list[str]
    causes: list[int]


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """Why a value has its type and shape. It prints as `bbc explain` does."""

    chain: list[ChainLink]
    text: str = field(repr=False)
    mermaid: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, kw_only=True)
class Change:
    """One way in which two models differ for a caller. `sizes` are those of a call that breaks."""

    subject: str
    name: str | None = None
    before: str | None = None
    after: str | None = None
    message: str
    breaking: bool
    sizes: dict[str, int] = field(default_factory=dict)

    def __str__(self) -> str:
        return _core.escape(self.message)


@dataclass(frozen=True, kw_only=True)
class BeforeAndAfter:
    before: int
    after: int


@dataclass(frozen=True, kw_only=True)
class Simplification:
    """What simplifying did. `ops` has those whose count changed, the greatest change first."""

    nodes: BeforeAndAfter
    bytes: BeforeAndAfter
    ops: dict[str, BeforeAndAfter]
