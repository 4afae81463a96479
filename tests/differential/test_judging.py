"""The checks themselves notice each kind of false claim."""

import os
import signal

import onnx.parser
import pytest

from tools.compare.claims import Claims
from tools.compare.formulas import evaluate
from tools.compare.isolation import map_isolated


def judged(output, **metadata):
    """The score of a claim about a `y` that is float[3, 4] when N is 3."""
    model = onnx.parser.parse_model(
        f'<ir_version: 10, opset_import: ["": 21]> g (float[N] x) => ({output} y) {{ y = Op(x) }}'
    )
    onnx.helper.set_model_props(model, {f"bbc.{key}": text for key, text in metadata.items()})
    claims = Claims(model)
    claims.judge_run({"x": (3,)}, {"y": (onnx.TensorProto.FLOAT, (3, 4))})
    return claims.score


def test_a_true_formula_is_exact():
    score = judged('float[N, "N + 1"]')
    assert (score.exact, score.falsehoods) == (1, [])


@pytest.mark.parametrize("output", ["float[]", "float[N, ?]", "float[N, count]"])
def test_a_gap_is_neither_exact_nor_wrong(output):
    score = judged(output)
    assert (score.exact, score.falsehoods) == (0, [])


@pytest.mark.parametrize("output", ["int32[N, 4]", "float[N]", "float[N, N]", "float[k, k]"])
def test_a_false_type_is_wrong(output):
    assert list(judged(output).wrong) == ["y"]


def test_a_requirement_that_rules_out_a_run_is_a_false_alarm():
    assert judged("float[N, 4]", requires="N % 2 == 0").false_alarms


def test_a_run_outside_the_assumptions_is_not_judged():
    assert not judged("float[N, N]", assumes="N >= 4").values


def test_formulas_in_each_tools_spelling():
    assert evaluate("(n + 31)//32", {"n": 33}) == evaluate("ceiling(n/32)", {"n": 33}) == 2
    assert evaluate("n == 0 or 6 % n == 0", {"n": 0}) is True
    assert evaluate("n.real", {"n": 1}) is None


def test_a_crash_costs_one_run_only():
    def work(item):
        if item == 2:
            os.kill(os.getpid(), signal.SIGKILL)
        return item

    assert map_isolated(work, [1, 2, 3]) == [1, None, 3]
