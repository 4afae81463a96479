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


def _joins_unlike_tensors(step: Step) -> bool:
    """It passes over an empty operand, whatever its other sizes."""
    axis = step.attribute("axis", 0)
    shapes = [operand.shape for operand in step.inputs.values()]
    return len({(shape[:axis], shape[axis:][1:]) for shape in shapes}) > 1


def _infers_beside_zero(step: Step) -> bool:
    """It finds a size for the -1 of a target that has a 0 and `allowzero`, which is forbidden."""
    target = list(step.inputs[1]) if 1 in step.inputs else []
    return 0 in target and -1 in target


_REDUCTIONS = ["L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Prod", "Sum", "SumSquare"]
_DIVERGENCES: dict[str, Callable[[Step], bool]] = dict.fromkeys(
    ["ArgMax", "ArgMin", *(f"Reduce{name}" for name in _REDUCTIONS)], _reduces_nothing
)
_DIVERGENCES["Concat"] = _joins_unlike_tensors
_DIVERGENCES["DFT"] = _is_real_inverse
_DIVERGENCES["Reshape"] = _infers_beside_zero


def _nodes(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            yield from _nodes(attribute.g)


def _may_diverge(node: onnx.NodeProto) -> bool:
    if node.op_type == "Reshape":
        return bool(Step(node, {}).attribute("allowzero", 0))
    return node.op_type in _DIVERGENCES


def diverges(model: onnx.ModelProto, values: Tensors) -> bool:
    """Values made in subgraphs are not seen. They may be empty if any other value is."""
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    for node in _nodes(model.graph):
        if not _may_diverge(node):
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
