"""ONNX's own backend tests, whose stored outputs say what each op really gives."""

import re
from collections import namedtuple
from pathlib import Path

import onnx
import onnx.compose
import pytest

from tools.compare import analysers
from tools.compare.claims import Claims
from tools.compare.execution import fed_inputs, without_shapes

DATA = Path(onnx.__file__).parent / "backend/test/data"
CASES = sorted(path.parent for path in DATA.glob("*/*/test_data_set_0"))
Group = namedtuple("Group", ["model", "inputs", "outputs"])


def stored_tensors(case, side, values):
    return {
        value.name: onnx.load_tensor(case / "test_data_set_0" / f"{side}_{index}.pb")
        for index, value in enumerate(values)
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
    for case in CASES:
        model = without_shapes(onnx.load(case / "model.onnx"))
        onnx.compose.add_prefix(model, f"{case.parent.name}/{case.name}/", inplace=True)
        inputs = stored_tensors(case, "input", fed_inputs(model))
        outputs = stored_tensors(case, "output", model.graph.output)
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
    assert judged >= len(CASES) > 1000
    assert exact >= least_exact * judged
