"""Random graphs against ONNX Runtime and ONNX's checker. random_trials.py tries other seeds."""

from random_trials import Trials, faults_of
from rewrite_steps import REWRITE_STEPS

SEEDS = range(250)


def test_artifacts_are_true_and_behave_as_their_models(tmp_path):
    outcomes = Trials(tmp_path).outcomes(SEEDS)
    assert faults_of(outcomes) == []
    assert sum(bool(outcome.runs) for outcome in outcomes.values()) >= 0.8 * len(SEEDS)


def test_simplified_artifacts_behave_as_their_models(tmp_path):
    seeds = range(150)
    outcomes = Trials(tmp_path, ("--simplify",), REWRITE_STEPS).outcomes(seeds)
    assert faults_of(outcomes) == []
    assert sum(bool(outcome.runs) for outcome in outcomes.values()) >= 0.8 * len(seeds)
