"""ONNX's own backend tests, whose stored outputs say what each op really gives."""

import functools
import re
import warnings
from collections import namedtuple

import numpy as np
import onnx
import onnx.compose
import pytest
from onnx.backend.test.case.node import collect_testcases

from tools.compare import analysers
from tools.compare.claims import Claims
from tools.compare.execution import fed_inputs, without_shapes

Group = namedtuple("Group", ["model", "inputs", "outputs"])


@functools.cache
def cases():
    with warnings.catch_warnings(action="ignore"):  # Some overflow on purpose.
        return collect_testcases(None)


def stored_tensors(data, values):
    return {
        value.name: each
        if isinstance(each, onnx.TensorProto)
        else onnx.numpy_helper.from_array(np.asarray(each))
        for each, value in zip(data, values, strict=True)
        if value.type.HasField("tensor_type")
    }


def make_sizes_free(model, inputs):
    """Integer vectors, which may be shapes or axes, become weights, and other sizes symbols."""
    for index, value in reversed(list(enumerate(model.graph.input))):
        tensor = inputs.get(value.name)
        if tensor is None:
            continue
        if tensor.data_type == onnx.TensorProto.INT64 and len(tensor.dims) <= 1:
            tensor.name = value.name
            model.graph.initializer.append(tensor)
            model.ir_version = max(model.ir_version, 4)
            del model.graph.input[index]
            continue
        for axis, dim in enumerate(value.type.tensor_type.shape.dim):
            if dim.dim_value > 0:
                dim.dim_param = re.sub(r"\W", "_", f"{value.name}_{axis}")


def merged_by_opsets(free_sizes):
    """The cases side by side in a few models, since a process for each would take minutes."""
    groups = {}
    for case in cases():
        model = onnx.compose.add_prefix(without_shapes(case.model), f"{case.name}/")
        fed, given = case.data_sets[0]
        inputs = stored_tensors(fed, fed_inputs(model))
        outputs = stored_tensors(given, model.graph.output)
        if free_sizes:
            make_sizes_free(model, inputs)
        opsets = frozenset((opset.domain, opset.version) for opset in model.opset_import)
        group = groups.setdefault(opsets, Group(model, {}, {}))
        if group.model is not model:
            group.model.graph.MergeFrom(model.graph)
        group.model.ir_version = max(group.model.ir_version, model.ir_version)
        group.inputs.update({name: tuple(tensor.dims) for name, tensor in inputs.items()})
        group.outputs.update({name: (t.data_type, tuple(t.dims)) for name, t in outputs.items()})
    return groups.values()


@pytest.mark.parametrize(("free_sizes", "least_exact"), [(False, 0.85), (True, 0.93)])
def test_claims_match_the_stored_outputs(free_sizes, least_exact, tmp_path):
    falsehoods, exact, judged = [], 0, 0
    for model, inputs, outputs in merged_by_opsets(free_sizes):
        onnx.save(model, tmp_path / "model.onnx")
        claims = Claims(analysers.bbc(tmp_path / "model.onnx"))
        claims.judge_run(inputs, outputs)
        falsehoods += claims.score.falsehoods + claims.unmet(claims.assumes, inputs)
        exact += claims.score.exact
        judged += len(claims.score.values)
    assert falsehoods == []
    assert judged >= len(cases()) > 1000
    assert exact >= least_exact * judged
