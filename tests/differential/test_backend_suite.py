"""ONNX's own backend tests, whose stored outputs say what each op really gives."""

from pathlib import Path

import onnx
import pytest

from tools.compare import analysers
from tools.compare.claims import Claims
from tools.compare.execution import fed_inputs, without_shapes

DATA = Path(onnx.__file__).parent / "backend/test/data"
CASES = sorted(path.parent for path in DATA.glob("*/*/test_data_set_0"))


def stored_tensors(case, side, values):
    return {
        value.name: onnx.load_tensor(case / "test_data_set_0" / f"{side}_{index}.pb")
        for index, value in enumerate(values)
        if value.type.HasField("tensor_type")
    }


def make_sizes_free(model, inputs):
    """Integer vectors, which may be shapes or axes, become weights, and other dims symbols."""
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
            dim.dim_param = f"size_{index}_{axis}"


def test_the_suite_is_installed():
    assert len(CASES) > 1000


@pytest.mark.parametrize("free_sizes", [False, True], ids=["fixed", "free"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_claims_match_the_stored_outputs(case, free_sizes, tmp_path):
    model = without_shapes(onnx.load(case / "model.onnx"))
    inputs = stored_tensors(case, "input", fed_inputs(model))
    outputs = stored_tensors(case, "output", model.graph.output)
    if free_sizes:
        make_sizes_free(model, inputs)
    onnx.save(model, tmp_path / "model.onnx")
    claims = Claims(analysers.bbc(tmp_path / "model.onnx"))
    claims.judge_run(
        {name: tuple(tensor.dims) for name, tensor in inputs.items()},
        {name: (tensor.data_type, tuple(tensor.dims)) for name, tensor in outputs.items()},
    )
    assert claims.score.falsehoods == []
