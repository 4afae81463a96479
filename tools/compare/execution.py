"""Runs a model in ONNX Runtime and observes every value of its main graph."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray

from tools.compare.formulas import Sizes

Tensors = Mapping[str, NDArray[Any]]
# Element type and shape.
Types = Mapping[str, tuple[int, tuple[int, ...]]]
# A number, or the name of a free size.
InputShapes = dict[str, list[int | str]]

_FATAL_ONLY = 4
_UNOPTIMISED = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
_MOST_SETTINGS = 4


class RunError(Exception):
    """ONNX Runtime refused the model or its inputs."""


def fed_inputs(model: onnx.ModelProto) -> list[onnx.ValueInfoProto]:
    defaults = {tensor.name for tensor in model.graph.initializer}
    return [value for value in model.graph.input if value.name not in defaults]


def input_shapes(model: onnx.ModelProto) -> InputShapes:
    """An anonymous dim is named after its input and axis."""
    return {
        value.name: [
            dim.dim_value
            if dim.HasField("dim_value") and dim.dim_value >= 0
            else dim.dim_param or f"{value.name}[{axis}]"
            for axis, dim in enumerate(value.type.tensor_type.shape.dim)
        ]
        for value in fed_inputs(model)
    }


def shapes_at(shapes: InputShapes, sizes: Sizes) -> dict[str, tuple[int, ...]]:
    return {
        name: tuple(sizes[dim] if isinstance(dim, str) else dim for dim in shape)
        for name, shape in shapes.items()
    }


def _is_setting(value: onnx.ValueInfoProto) -> bool:
    dims = value.type.tensor_type.shape.dim
    return len(dims) <= 1 and all(0 < dim.dim_value <= _MOST_SETTINGS for dim in dims)


def make_feeds(model: onnx.ModelProto, sizes: Sizes) -> Tensors:
    """Floats are random. All else is 1: a token, position, mask, or setting such as a speed."""
    random = np.random.default_rng(0)
    shapes = shapes_at(input_shapes(model), sizes)
    feeds = {}
    for value in fed_inputs(model):
        dtype = onnx.helper.tensor_dtype_to_np_dtype(value.type.tensor_type.elem_type)
        shape = shapes[value.name]
        is_data = dtype.kind == "f" and not _is_setting(value)
        data = random.standard_normal(shape) if is_data else np.ones(shape)
        feeds[value.name] = np.asarray(data).astype(dtype)
    return feeds


def types_of(values: Tensors) -> Types:
    return {
        name: (onnx.helper.np_dtype_to_tensor_dtype(value.dtype), value.shape)
        for name, value in values.items()
    }


def copy_of(model: onnx.ModelProto) -> onnx.ModelProto:
    copy = onnx.ModelProto()
    copy.CopyFrom(model)
    return copy


def without_shapes(model: onnx.ModelProto) -> onnx.ModelProto:
    """A copy that declares the shapes of its inputs only."""
    bare = copy_of(model)
    del bare.graph.value_info[:]
    for output in bare.graph.output:
        if output.type.HasField("tensor_type"):
            output.type.tensor_type.ClearField("shape")
    return bare


def with_all_outputs(model: onnx.ModelProto) -> onnx.ModelProto:
    """A copy that outputs every value of its main graph."""
    exposed = without_shapes(model)
    outputs = {value.name for value in exposed.graph.output}
    for node in exposed.graph.node:
        for name in node.output:
            if name and name not in outputs:
                exposed.graph.output.add(name=name)
    return exposed


class Runner:
    """`folder` holds the model's external weights."""

    def __init__(
        self, model: onnx.ModelProto, folder: Path | None = None, level: Any = _UNOPTIMISED
    ) -> None:
        onnxruntime.set_seed(0)
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = level
        options.intra_op_num_threads = 1
        options.log_severity_level = _FATAL_ONLY
        if folder is not None:
            key = "session.model_external_initializers_file_folder_path"
            options.add_session_config_entry(key, str(folder))
        try:
            self._session = onnxruntime.InferenceSession(model.SerializeToString(), options)
        except Exception as error:  # Its errors have no common base.
            raise RunError(str(error)) from error

    def run(self, feeds: Tensors) -> Tensors:
        """The outputs that are tensors."""
        names = [output.name for output in self._session.get_outputs()]
        try:
            results = self._session.run(names, dict(feeds))
        except Exception as error:
            raise RunError(str(error)) from error
        pairs = zip(names, results, strict=True)
        return {name: value for name, value in pairs if isinstance(value, np.ndarray)}
