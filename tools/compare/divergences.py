"""Where ONNX Runtime is known to depart from the ONNX specification. Such runs are not judged."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import onnx
from numpy.typing import NDArray

from tools.compare.execution import Tensors


@dataclass(frozen=True)
class Step:
    """One node as it ran. An input that is left out is missing from `inputs`."""

    node: onnx.NodeProto
    inputs: dict[int, NDArray[Any]]

    def attribute(self, name: str, default: Any) -> Any:
        found = [a for a in self.node.attribute if a.name == name]
        return onnx.helper.get_attribute_value(found[0]) if found else default


def _reduces_nothing(step: Step) -> bool:
    """Given an empty tensor, it ignores negative axes."""
    axes = step.inputs.get(1, step.attribute("axes", [step.attribute("axis", 0)]))
    return step.inputs[0].size == 0 and any(axis < 0 for axis in axes)


def _is_real_inverse(step: Step) -> bool:
    """It gives a one-sided spectrum where the specification has a real signal."""
    return bool(step.attribute("inverse", 0) and step.attribute("onesided", 0))


_REDUCTIONS = ["L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Prod", "Sum", "SumSquare"]
_DIVERGENCES: dict[str, Callable[[Step], bool]] = dict.fromkeys(
    ["ArgMax", "ArgMin", *(f"Reduce{name}" for name in _REDUCTIONS)], _reduces_nothing
)
_DIVERGENCES["DFT"] = _is_real_inverse


def _nodes(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            yield from _nodes(attribute.g)


def diverges(model: onnx.ModelProto, values: Tensors) -> bool:
    """Values made in subgraphs are not seen. They may be empty if any other value is."""
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    for node in _nodes(model.graph):
        if node.op_type not in _DIVERGENCES:
            continue
        inputs = {}
        for index, name in enumerate(node.input):
            if name in values:
                inputs[index] = values[name]
            elif name in stored and not stored[name].external_data:
                inputs[index] = onnx.numpy_helper.to_array(stored[name])
        if len(inputs) == sum(map(bool, node.input)):
            if _DIVERGENCES[node.op_type](Step(node, inputs)):
                return True
        elif any(value.size == 0 for value in values.values()):
            return True
    return False
