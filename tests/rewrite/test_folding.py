"""Folded constants have the very bits that ONNX Runtime computes."""

import numpy as np
import pytest
from simplifying import model_of, simplified_ops, simplify

RANDOM = np.random.default_rng(0)
OPERANDS = {
    "f": (100 * RANDOM.standard_normal([2, 3, 4])).astype(np.float32),
    "p": (0.1 + RANDOM.random([3, 1])).astype(np.float32),
    "halves": np.array([-2.5, -0.5, 0.5, 1.5, 0, 7], np.float32),
    "extremes": np.array([-0.0, 3e-8, 1e-6, 2049, 65519, 65520, -1e9, np.inf], np.float32),
    "short": np.array([-0.0, 6e-8, 0.1, 65504, -np.inf], np.float16),
    "n": RANDOM.integers(-300, 300, [2, 3, 4]),
    "d": np.array([-7, 3, 2, -1]),
    "mask": RANDOM.random([3, 4]) < 0.5,
    "at": RANDOM.integers(-3, 3, [2, 2, 4]),
    "cells": np.array([[1, -1], [0, 0]]),
    "rows": RANDOM.random([2, 4]).astype(np.float32),
    "pads": np.array([0, 1, 0, 1, 0, 2]),
    "times": np.array([2, 1, 3]),
    "target": np.array([0, -1]),
    "last": np.array([-1]),
    "back": np.array([-2]),
    "far": np.array([-99]),
    "one": np.array(1),
    "nine": np.array(9),
    "low": np.float32(-20),
}
UNARY = ["Abs", "Neg", "Floor", "Ceil", "Round", "Sign", "Relu"]
BINARY = ["Add", "Sub", "Mul", "Div", "Min", "Max", "Less", "GreaterOrEqual", "Equal"]
FOLDED = {
    "layout": [
        "Transpose<perm = [2, 0, 1]>(f)",
        "Reshape(f, target)",
        "Tile(f, times)",
        "Expand(p, times)",
        "Slice(f, last, far, last, back)",
        "Concat<axis = 1>(f, f)",
        "Pad(f, pads, low)",
        "ConstantOfShape<value = float[1] {0.1}>(times)",
    ],
    "indexing": [
        "Gather<axis = 1>(f, at)",
        "GatherElements<axis = 1>(f, at)",
        "GatherND(f, cells)",
        "ScatterND(f, cells, rows)",
        "Where(mask, f, p)",
        "Trilu(f, one)",
        "Trilu<upper = 0>(n)",
        "NonZero(mask)",
    ],
    "floats": [
        *(f"{op}({name})" for op in UNARY for name in ("f", "halves")),
        *(f"{op}(f, p)" for op in BINARY),
        *("Sqrt(p)", "Reciprocal(p)", "Clip(f, low)"),
    ],
    "integers": [
        *(f"{op}(n, d)" for op in [*BINARY, "Mod"]),
        "Range(one, nine, one)",
        "CumSum<reverse = 1, exclusive = 1>(n, one)",
        "ReduceSum<keepdims = 0>(n, back)",
        "ReduceMax(n, last)",
    ],
    "casts": [
        "Cast<to = 10>(extremes)",
        "Cast<to = 1>(short)",
        *(f"Cast<to = {to}>(f)" for to in (6, 7, 9, 10, 11)),
        *(f"Cast<to = {to}>(n)" for to in (1, 2, 3, 9, 10)),
    ],
}


def of_constants(calls, **operands):
    outputs = ", ".join(f"y{i}" for i in range(len(calls)))
    nodes = " ".join(f"y{i} = {call}" for i, call in enumerate(calls))
    return model_of(f"g () => ({outputs}) {{ {nodes} }}", **OPERANDS | operands)


@pytest.mark.parametrize("family", FOLDED)
def test_results_are_exact(tmp_path, family):
    assert simplified_ops(of_constants(FOLDED[family]), tmp_path) == ""


def test_what_runtimes_compute_in_their_own_way_stays(tmp_path):
    calls = ["Exp(p)", "ReduceSum(f)", "Pow(p, p)", "Cast<to = 6>(huge)"]
    model = of_constants(calls, huge=np.float32([1e30]))
    assert simplify(model, tmp_path).ops == "Exp ReduceSum Pow Cast"


def test_the_file_does_not_grow(tmp_path):
    """Each of them is small, but not all together."""
    calls = [f"ConstantOfShape<value = float[1] {{{i}}}>(side)" for i in range(100)]
    done = simplify(of_constants(calls, side=np.array([32, 32])), tmp_path)
    sizes = done.summary["simplified"]["bytes"]
    assert 0 < sizes["after"] - sizes["before"] <= 8192 + 128


def test_a_small_part_of_a_large_result_is_folded(tmp_path):
    model = model_of(
        """g () => (y) {
            a = ConstantOfShape<value = float[1] {2}>(s) t = Trilu(a) y = Slice(t, b, e) }""",
        s=np.array([300, 300]),
        b=np.array([0, 0]),
        e=np.array([3, 3]),
    )
    assert simplified_ops(model, tmp_path) == ""


def test_equal_constants_are_merged(tmp_path):
    ones = np.ones(4, np.float32)
    text = "g (float[4] x) => (y) { s = Sub(a, x) t = Div(b, s) y = Div(c, t) }"
    done = simplify(model_of(text, a=ones, b=ones, c=ones.reshape(1, 4)), tmp_path)
    assert [weight.name for weight in done.model.graph.initializer] == ["a", "c"]
