"""Compiles a model, and finds each way in which the artifact differs from it or claims too much."""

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
    Tensors,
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
    if left.tobytes() == right.tobytes():
        return True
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


def declares_false_rank(model, values):
    """An output's rank is that of one example, and a runtime believes it."""
    declared = {v.name: v.type.tensor_type for v in (*model.graph.output, *model.graph.value_info)}
    return any(
        kind.HasField("shape") and len(kind.shape.dim) != values[name].ndim
        for name, kind in declared.items()
        if name in values
    )


@dataclass
class Run:
    sizes: dict[str, int]
    feeds: Tensors
    values: Tensors


def runs_of(model, all_sizes):
    """Where the model runs, is what it declares, and the runtime keeps to the specification."""
    # Inlined, the values of functions are seen too.
    inlined = onnx.inliner.inline_local_functions(model) if model.functions else model
    runner = runner_of(with_all_outputs(inlined))
    for sizes in all_sizes if runner else ():
        feeds = make_feeds(model, sizes)
        values = results_of(runner, feeds)
        if values is None or declares_false_rank(model, values):
            continue
        if not diverges(inlined, {**feeds, **values}):
            yield Run(sizes, feeds, values)


@dataclass
class Comparison:
    model: onnx.ModelProto
    typed: onnx.ModelProto
    artifact: Path
    flags: Sequence[str]
    runs: Sequence[Run]


Check = Callable[[Comparison], Iterator[str]]


def claims_are_true(c):
    claims, inputs = Claims(c.typed), input_shapes(c.model)
    names = {name for node in c.typed.graph.node for name in node.output}
    for run in c.runs:
        types = types_of({name: value for name, value in run.values.items() if name in names})
        claims.judge_run(shapes_at(inputs, run.sizes), types)
    yield from claims.score.falsehoods


def differences(c, level):
    """Of the artifact from what the model gives unoptimised, each with its run."""
    try:
        artifact = Runner(c.typed, level=level)
    except RunError as error:
        yield from ((run, f"does not load: {error}") for run in c.runs)
        return
    for run in c.runs:
        try:
            if not agree(outputs_of(c.model, run), artifact.run(run.feeds)):
                yield run, "gives other results"
        except RunError as error:
            yield run, f"fails: {error}"


def outputs_of(model, run):
    return {output.name: run.values[output.name] for output in model.graph.output}


def results_are_the_same(c):
    """Outside bbc's assumptions too. A run counts where the level keeps the model's results."""
    for level in LEVELS if c.runs else ():
        for run, fault in differences(c, level):
            source = runner_of(c.model, level)
            # Twice, since some kernels read memory that nothing wrote.
            results = [results_of(source, run.feeds) or {} for _ in range(2)]
            if all(agree(outputs_of(c.model, run), each) for each in results):
                yield f"at {run.sizes}, {level.name}, the artifact {fault}"
                break


def ops_of(graph):
    return [
        (node.op_type, node.input, node.output, [ops_of(each.g) for each in node.attribute])
        for node in graph.node
    ]


def nodes_are_the_same(c):
    bodies = [[ops_of(body) for body in (m.graph, *m.functions)] for m in (c.model, c.typed)]
    if "--simplify" not in c.flags and bodies[0] != bodies[1]:
        yield "the artifact has other nodes"


def checker_agrees(c):
    if (refusal := checker_says(c.typed)) and not checker_says(c.model):
        yield f"ONNX's checker refuses the artifact: {refusal}"


def recompiling_changes_nothing(c):
    again = c.artifact.with_name("again.onnx")
    if refusal := compile_file(
        c.artifact, again, [flag for flag in c.flags if flag == "--simplify"]
    ):
        yield f"the artifact is refused: {refusal}"
    elif again.read_bytes() != c.artifact.read_bytes():
        yield "compiling the artifact changes it"


CHECKS: tuple[Check, ...] = (
    claims_are_true,
    results_are_the_same,
    nodes_are_the_same,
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
    runs = list(runs_of(model, all_sizes))
    comparison = Comparison(model, onnx.load(artifact), artifact, flags, runs)
    return Outcome(len(runs), [fault for check in checks for fault in check(comparison)])


def run_alone(model, all_sizes):
    """Does to the model all that `compare` does to it and to its artifact in the runtime."""
    runs = list(runs_of(model, all_sizes))
    for level in LEVELS:
        runner = runner_of(model, level)
        for run in runs:
            results_of(runner, run.feeds)
    checker_says(model)
    return Outcome()
