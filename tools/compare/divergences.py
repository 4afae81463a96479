"""Where ONNX Runtime is known to depart from the ONNX specification. Such runs are not judged."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import onnx
from numpy.typing import NDArray

from tools.compare.execution import Tensors


@dataclass(frozen=True)
class Step:
    """One node as it ran. An input that is left out, or not a tensor, is missing from `inputs`."""

    node: onnx.NodeProto
    inputs: dict[int, NDArray[Any]]

    def attribute(self, name: str, default: Any) -> Any:
        found = [a for a in self.node.attribute if a.name == name]
        return onnx.helper.get_attribute_value(found[0]) if found else default


DIVERGENCES: dict[str, Callable[[Step], bool]] = {}


def diverges(model: onnx.ModelProto, values: Tensors) -> bool:
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    for node in model.graph.node:
        if node.op_type not in DIVERGENCES:
            continue
        inputs = {}
        for index, name in enumerate(node.input):
            if name in values:
                inputs[index] = values[name]
            elif name in stored and not stored[name].external_data:
                inputs[index] = onnx.numpy_helper.to_array(stored[name])
        if 0 in inputs and DIVERGENCES[node.op_type](Step(node, inputs)):
            return True
    return False
