"""Simplifies a small model, and holds the artifact against it in ONNX Runtime."""

import itertools
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
from onnxruntime import GraphOptimizationLevel

from tests.onnx.model_testing import BBC, save
from tools.compare.execution import RunError, Runner, input_shapes, make_feeds

LEVELS = (GraphOptimizationLevel.ORT_DISABLE_ALL, GraphOptimizationLevel.ORT_ENABLE_ALL)
SIZES = (0, 1, 4)


def model_of(text, opset=21, ir_version=10, **weights):
    """A weight is an array, or the shape of random floats."""
    header = f'<ir_version: {ir_version}, opset_import: ["": {opset}, "local": 1]>'
    model = onnx.parser.parse_model(header + text)
    random = np.random.default_rng(0)
    for name, given in weights.items():
        is_shape = isinstance(given, list)
        array = (0.5 + random.random(given)).astype(np.float32) if is_shape else given
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(array), name))
    return model


def ops_of(body):
    """In order, with those of subgraphs, and without Constant."""
    return [
        op
        for node in body.node
        if node.op_type != "Constant"
        for op in [node.op_type, *(inner for a in node.attribute for inner in ops_of(a.g))]
    ]


@dataclass
class Compiled:
    path: Path
    status: int
    report: dict

    @property
    def model(self):
        assert self.status == 0, self.report
        return onnx.load(self.path)

    @property
    def ops(self):
        model = self.model
        return " ".join(op for body in (model.graph, *model.functions) for op in ops_of(body))

    @property
    def errors(self):
        return [each for each in self.report["diagnostics"] if each["level"] == "error"]

    @property
    def summary(self):
        return self.report["models"][0]


def compile_file(source, *flags, name="simple.onnx"):
    path = source.with_name(name)
    command = [BBC, "compile", source, "-o", path, "--format", "json", *flags]
    done = subprocess.run(command, capture_output=True, check=False, timeout=120)
    return Compiled(path, done.returncode, json.loads(done.stdout))


def simplify(model, folder, *flags, spec=None):
    if spec is not None:
        (folder / "spec.json").write_text(json.dumps(spec))
        flags = (*flags, "--bindings", folder / "spec.json")
    return compile_file(save(model, folder / "model.onnx"), "--simplify", *flags)


def assert_same_results(model, artifact, sizes=SIZES, exact=True):
    """At each mixture of the sizes at which the model runs."""
    names = sorted(
        {d for shape in input_shapes(model).values() for d in shape if isinstance(d, str)}
    )
    source, runners = Runner(model), [Runner(artifact, level=level) for level in LEVELS]
    runs = 0
    for mixture in itertools.product(sizes, repeat=len(names)):
        feeds = make_feeds(model, dict(zip(names, mixture, strict=True)))
        try:
            expected = source.run(feeds)
        except RunError:
            continue
        runs += 1
        plain, optimised = (runner.run(feeds) for runner in runners)
        for name, array in expected.items():
            for found in (plain[name], optimised[name]):
                np.testing.assert_allclose(found, array, rtol=1e-4, atol=1e-5, strict=True)
            assert not exact or plain[name].tobytes() == array.tobytes(), name
    assert runs > 0


def simplified_ops(model, folder, *flags, sizes=SIZES, exact=True):
    """Checks all that every artifact promises, and gives the ops that are left."""
    done = simplify(model, folder, *flags)
    assert_same_results(model, done.model, sizes, exact)
    again = compile_file(done.path, "--simplify", name="again.onnx")
    assert again.path.read_bytes() == done.path.read_bytes()
    return done.ops
