"""Evaluates the formulas that analysers write as dim names and requirements."""

import ast
import functools
import itertools
import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

Sizes = Mapping[str, int]

_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mult": operator.mul,
    "Div": Fraction,
    "FloorDiv": operator.floordiv,
    "Mod": operator.mod,
    "Pow": lambda base, exponent: Fraction(base) ** min(exponent, 64),
}
_COMPARISONS = {"Eq": "eq", "NotEq": "ne", "Lt": "lt", "LtE": "le", "Gt": "gt", "GtE": "ge"}
# By lower-case name: the Python tools print SymPy's spellings.
_CALLS: dict[str, Callable[..., Any]] = {
    "broadcast": lambda first, second: second if first == 1 else first,
    "ceiling": math.ceil,
    "floor": math.floor,
    "max": max,
    "min": min,
    "mod": operator.mod,
}


class _Evaluator(ast.NodeVisitor):
    def __init__(self, sizes: Sizes) -> None:
        self.sizes = sizes

    def generic_visit(self, node: ast.AST) -> Any:
        raise ValueError(f"{type(node).__name__} has no place in a formula")

    def visit_Constant(self, node: ast.Constant) -> Any:
        return node.value if isinstance(node.value, int) else Fraction(repr(node.value))

    def visit_Name(self, node: ast.Name) -> Any:
        return self.sizes[node.id]

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        if not isinstance(node.op, ast.USub):
            return self.generic_visit(node.op)
        return -self.visit(node.operand)

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        return _ARITHMETIC[type(node.op).__name__](self.visit(node.left), self.visit(node.right))

    def visit_Compare(self, node: ast.Compare) -> Any:
        sides = [self.visit(side) for side in (node.left, *node.comparators)]
        return all(
            getattr(operator, _COMPARISONS[type(relation).__name__])(left, right)
            for relation, (left, right) in zip(node.ops, itertools.pairwise(sides), strict=True)
        )

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        parts = (self.visit(part) for part in node.values)
        return all(parts) if isinstance(node.op, ast.And) else any(parts)

    def visit_Call(self, node: ast.Call) -> Any:
        return _CALLS[ast.unparse(node.func).lower()](*(self.visit(arg) for arg in node.args))


@functools.cache
def _tree(formula: str) -> ast.expr:
    return ast.parse(formula, mode="eval").body


def evaluate(formula: str, sizes: Sizes) -> Any:
    """The number or truth value of `formula`; None unless it follows from `sizes`."""
    if formula in sizes:
        return sizes[formula]
    try:
        return _Evaluator(sizes).visit(_tree(formula))
    except (SyntaxError, LookupError, ValueError, TypeError, ZeroDivisionError):
        return None
