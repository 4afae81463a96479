"""Writes a model for the benchmarks: models.py KIND SIZE FILE."""

import sys
from collections.abc import Callable, Sequence

import numpy as np
import onnx
from onnx import FunctionProto, ModelProto, NodeProto, TensorProto, helper, numpy_helper
from transformer import transformer

OPSETS = [helper.make_opsetid("", 21), helper.make_opsetid("local", 1)]
WIDTH = 4096  # A square f32 weight is then 64 MiB.


def in_series(
    nodes: list[NodeProto],
    weights: Sequence[TensorProto] = (),
    functions: Sequence[FunctionProto] = (),
) -> ModelProto:
    """Each node gets the output of the one before as its first input."""
    for index, node in enumerate(nodes):
        node.input.insert(0, f"v{index}")
        node.output.append(f"v{index + 1}")
    first, last = (
        helper.make_tensor_value_info(f"v{index}", TensorProto.FLOAT, ["N", WIDTH])
        for index in (0, len(nodes))
    )
    graph = helper.make_graph(nodes, "series", [first], [last], weights)
    return helper.make_model(graph, ir_version=10, opset_imports=OPSETS, functions=functions)


def chain(count: int) -> ModelProto:
    return in_series([NodeProto(op_type=("Relu", "Neg")[i % 2]) for i in range(count)])


def weights(count: int) -> ModelProto:
    square = np.ones((WIDTH, WIDTH), np.float32)
    return in_series(
        [NodeProto(op_type="MatMul", input=[f"w{i}"]) for i in range(count)],
        [numpy_helper.from_array(square, f"w{i}") for i in range(count)],
    )


def functions(count: int) -> ModelProto:
    body = [helper.make_node("Relu", ["a"], ["b"])]
    return in_series(
        [NodeProto(op_type=f"F{i}", domain="local") for i in range(count)],
        functions=[
            helper.make_function("local", f"F{i}", ["a"], ["b"], body, OPSETS) for i in range(count)
        ],
    )


def inputs(count: int) -> ModelProto:
    names = [f"x{i}" for i in range(count)]
    graph = helper.make_graph(
        [helper.make_node("Concat", names, ["y"], axis=1)],
        "wide",
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["N", 3]) for name in names],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, ["N", 3 * count])],
    )
    return helper.make_model(graph, ir_version=10, opset_imports=OPSETS)


def slots(count: int) -> ModelProto:
    model = chain(count)
    for node in model.graph.node:
        node.metadata_props.add(key="ai.bytesandbrains.required_trait", value="BackendRuntime")
        node.metadata_props.add(key="ai.bytesandbrains.slot_id", value="0")
    return model


MAKERS: dict[str, Callable[[int], ModelProto]] = {
    maker.__name__: maker for maker in (chain, weights, functions, inputs, slots, transformer)
}

if __name__ == "__main__":
    kind, size, file = sys.argv[1:]
    onnx.save(MAKERS[kind](int(size)), file)
