"""Reads the .probes files, and holds bbc's claims about each probe against ONNX Runtime.

A probe is a tiny model on one line, at sizes where it runs:

    @13 (float[2,3,8] x, float[4,3,5] W) <int64 k = {1}> y = Conv(x, W); z = Trilu(y, k)

The opset and the initializers may be left out, and `ms.` and `ml.` stand for the domains
com.microsoft and ai.onnx.ml. Every dim of the inputs is made free and varied, except in inputs with
a capital initial, whose sizes ONNX Runtime trusts without a check. A leading `~` says that some
shape cannot be exact.
"""

import functools
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx

from tools.compare import analysers
from tools.compare.claims import Claims, Score
from tools.compare.execution import RunError, Runner, copy_of, input_shapes, shapes_at, types_of
from tools.compare.isolation import map_isolated

LINE = re.compile(r"(~)?\s*(?:@(\d+) )?(\(.*?\)) (<.*?}> )?(.*)")
HEADER = """<ir_version: 10, opset_import: ["": {}, "com.microsoft": 1, "ai.onnx.ml": 3]>"""


@dataclass(frozen=True)
class Probe:
    place: str
    line: str

    @property
    def exact(self):
        return not self.line.startswith("~")

    def model(self):
        _, opset, inputs, initializers, nodes = LINE.fullmatch(self.line).groups("")
        nodes = nodes.replace("ms.", "com.microsoft.").replace("ml.", "ai.onnx.ml.")
        body = nodes.replace("; ", "\n")
        model = onnx.parser.parse_model(
            f"{HEADER.format(opset or 23)} g {inputs} => () {initializers} {{ {body} }}"
        )
        for node in model.graph.node:
            model.graph.output.extend(onnx.ValueInfoProto(name=n) for n in node.output if n)
        return model


def probes_in(path):
    return [
        Probe(f"{path.parent.name}/{path.stem}:{number}", line)
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if line and not line.startswith("#")
    ]


def read_probes():
    files = sorted(Path(__file__).parent.glob("*/*.probes"))
    return [probe for path in files for probe in probes_in(path)]


def with_free_dims(model):
    """A copy in which each dim is a symbol of its own, and the size that each had."""
    free, sizes = copy_of(model), {}
    for value in free.graph.input:
        if value.name[0].isupper():
            continue
        for axis, dim in enumerate(value.type.tensor_type.shape.dim):
            sizes[f"{value.name}_{axis}"] = dim.dim_value
            dim.dim_param = f"{value.name}_{axis}"
    return free, sizes


def variations(sizes):
    """Changes each dim alone, and all those of one size together."""
    groups = [[name] for name in sizes]
    groups += [[name for name in sizes if sizes[name] == size] for size in sizes.values()]
    varied = [sizes]
    for group in groups:
        size = sizes[group[0]]
        for other in (0, 1, 2, max(size - 1, 0), size + 1, 2 * size):
            varied.append(sizes | dict.fromkeys(group, other))
    return list({tuple(each.values()): each for each in varied}.values())


def feeds_at(model, shapes):
    feeds = {}
    for value in model.graph.input:
        dtype = onnx.helper.tensor_dtype_to_np_dtype(value.type.tensor_type.elem_type)
        feeds[value.name] = np.full(shapes[value.name], "a b" if dtype.kind == "O" else 1, dtype)
    return feeds


def observe(model, all_sizes):
    """Pairs of input shapes and what came of them: the outputs' types, or why the run failed."""
    runner = functools.cache(lambda: Runner(model))

    def run(shapes):
        try:
            return types_of(runner().run(feeds_at(model, shapes)))
        except RunError as error:
            return str(error)

    inputs = [shapes_at(input_shapes(model), sizes) for sizes in all_sizes]
    outcomes = [
        "crash" if each is None else each for each in map_isolated(run, inputs, seconds=0.3)
    ]
    return list(zip(inputs, outcomes, strict=True))


def score(model, runs, folder: Path) -> Score:
    onnx.save(model, folder / "model.onnx")
    claims = Claims(analysers.bbc(folder / "model.onnx"))
    for inputs, outcome in runs:
        if not isinstance(outcome, str):
            claims.judge_run(inputs, outcome)
    return claims.score
