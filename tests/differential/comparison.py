"""Compiles a model, and finds every way in which the artifact differs from it or claims too much."""

import os
import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import onnx
import onnx.inliner
from onnxruntime import GraphOptimizationLevel

from tools.compare.claims import Claims
from tools.compare.divergences import diverges
from tools.compare.execution import (
    RunError,
    Runner,
    input_shapes,
    make_feeds,
    shapes_at,
    types_of,
    with_all_outputs,
)

BBC = os.environ.get("BBC", Path(__file__).parents[2] / "build/bin/bbc")
LEVELS = (GraphOptimizationLevel.ORT_DISABLE_ALL, GraphOptimizationLevel.ORT_ENABLE_ALL)


@dataclass
class Outcome:
    runs: int = 0
    faults: list[str] = field(default_factory=list)


def compile_file(source, artifact, flags=()):
    """What bbc printed if it refused the model, else nothing."""
    command = [BBC, "compile", source, "-o", artifact, *flags]
    done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=120)
    return f"exit status {done.returncode}: {done.stdout}{done.stderr}" if done.returncode else ""


def checker_says(model):
    try:
        onnx.checker.check_model(model, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
        return str(error)
    return ""


def same(left, right):
    """An optimiser that knows more shapes may fuse more, which changes rounding."""
    if left.shape != right.shape:
        return False
    scale = np.abs(left[np.isfinite(left)]).max(initial=1)
    return np.allclose(left, right, rtol=1e-3, atol=1e-3 * scale, equal_nan=True)


def agree(left, right):
    return left.keys() == right.keys() and all(same(left[name], right[name]) for name in left)


def runner_of(model, level=LEVELS[0]):
    try:
        return Runner(model, level=level)
    except RunError:
        return None


def results_of(runner, feeds):
    try:
        return runner.run(feeds) if runner else None
    except RunError:
        return None


@dataclass
class Comparison:
    source: Path
    artifact: Path
    all_sizes: Sequence[dict[str, int]]
    outcome: Outcome = field(default_factory=Outcome)

    def __post_init__(self):
        self.model, self.typed = onnx.load(self.source), onnx.load(self.artifact)
        self.feeds = [make_feeds(self.model, sizes) for sizes in self.all_sizes]


Check = Callable[[Comparison], Iterator[str]]


def claims_are_true(c):
    claims = Claims(c.typed)
    # Inlined, the values of functions are seen too.
    inlined = onnx.inliner.inline_local_functions(c.model) if c.model.functions else c.model
    names = {name for node in c.typed.graph.node for name in node.output}
    runner = runner_of(with_all_outputs(inlined))
    for sizes, feeds in zip(c.all_sizes, c.feeds, strict=True):
        values = results_of(runner, feeds)
        if values is not None and not diverges(inlined, {**feeds, **values}):
            types = types_of({name: value for name, value in values.items() if name in names})
            claims.judge_run(shapes_at(input_shapes(c.model), sizes), types)
    yield from claims.score.falsehoods


def results_are_the_same(c):
    """Outside bbc's assumptions too. A level counts where it leaves the model's own results."""
    plain = runner_of(c.model)
    expected = [results_of(plain, feeds) for feeds in c.feeds]
    for level in LEVELS:
        source = plain if level == LEVELS[0] else runner_of(c.model, level)
        if source is None or not any(expected):
            continue
        try:
            artifact = Runner(c.typed, level=level)
        except RunError as error:
            yield f"the artifact does not load at {level.name}: {error}"
            continue
        for sizes, feeds, results in zip(c.all_sizes, c.feeds, expected, strict=True):
            if results is None:
                continue
            c.outcome.runs += 1
            try:
                fault = "" if agree(results, artifact.run(feeds)) else "gives other results"
            except RunError as error:
                fault = f"fails: {error}"
            if fault and is_reliable(c.model, source, feeds, results):
                yield f"at {sizes}, {level.name}, the artifact {fault}"


def is_reliable(model, runner, feeds, results):
    """Not if the model disagrees with itself, or the runtime with the specification."""
    if not agree(results, results_of(runner, feeds) or {}):
        return False
    inlined = onnx.inliner.inline_local_functions(model) if model.functions else model
    values = results_of(runner_of(with_all_outputs(inlined)), feeds)
    return values is not None and not diverges(inlined, {**feeds, **values})


def checker_agrees(c):
    if (refusal := checker_says(c.typed)) and not checker_says(c.model):
        yield f"ONNX's checker refuses the artifact: {refusal}"


def recompiling_changes_nothing(c):
    again = c.artifact.with_name("again.onnx")
    if refusal := compile_file(c.artifact, again):
        yield f"the artifact is refused: {refusal}"
    elif again.read_bytes() != c.artifact.read_bytes():
        yield "compiling the artifact changes it"


CHECKS: tuple[Check, ...] = (
    claims_are_true,
    results_are_the_same,
    checker_agrees,
    recompiling_changes_nothing,
)


def compare(model, all_sizes, folder, flags=(), checks=CHECKS):
    """The model is meant to run at the first of the sizes."""
    source, artifact = folder / "model.onnx", folder / "typed.onnx"
    onnx.save(model, source)
    if refusal := compile_file(source, artifact, flags):
        runs = results_of(runner_of(model), make_feeds(model, all_sizes[0])) is not None
        return Outcome(faults=[f"the model runs, yet {refusal}"] if runs else [])
    comparison = Comparison(source, artifact, all_sizes)
    for check in checks:
        comparison.outcome.faults += check(comparison)
    return comparison.outcome
