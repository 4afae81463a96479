"""A decoder with a key-value cache, in the style of PyTorch's TorchScript exporter: every size is
computed by nodes, and every constant is a node of its own."""

from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

HEADS, KV_HEADS, HEAD_SIZE, VOCABULARY = 4, 2, 4, 64
WIDTH = HEADS * HEAD_SIZE
Size = int | str  # A number, or the name of a scalar.


class Decoder:
    def __init__(self) -> None:
        self.scope = "/model"
        self.nodes: list[NodeProto] = []
        self.weights: list[TensorProto] = []
        self.inputs: list[ValueInfoProto] = []
        self.outputs: list[ValueInfoProto] = []

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{self.scope}/{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [f"{name}_output_0"], name, **attributes))
        return f"{name}_output_0"

    def constant(self, value: float | list[int]) -> str:
        array = np.array(value, np.float32 if isinstance(value, float) else np.int64)
        return self.op("Constant", value=numpy_helper.from_array(array))

    def weight(self, *shape: int) -> str:
        name = f"weight_{len(self.weights)}"
        # Equal weights would let a simplifier merge the layers' nodes.
        values = np.random.default_rng(len(self.weights)).random(shape, np.float32)
        self.weights.append(numpy_helper.from_array(values, name))
        return name

    def input(self, name: str, element: int, *shape: Size) -> str:
        self.inputs.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def output(self, name: str, rank: int) -> str:
        self.outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * rank))
        return name

    def size(self, x: str, axis: int) -> str:
        return self.op("Gather", self.op("Shape", x), self.constant(axis), axis=0)

    def unsqueeze(self, x: str, axis: int) -> str:
        return self.op("Unsqueeze", x, self.constant([axis]))

    def shape(self, *sizes: Size) -> str:
        parts = [self.constant([s]) if isinstance(s, int) else self.unsqueeze(s, 0) for s in sizes]
        return self.op("Concat", *parts, axis=0)

    def slice(self, x: str, axis: int, start: Size, end: Size) -> str:
        bounds = self.shape(start), self.shape(end)
        return self.op("Slice", x, *bounds, self.constant([axis]), self.constant([1]))

    def linear(self, x: str, rows: int, columns: int) -> str:
        return self.op("MatMul", x, self.weight(rows, columns))

    def norm(self, x: str) -> str:
        mean = self.op("ReduceMean", self.op("Pow", x, self.constant(2.0)), axes=[-1])
        root = self.op("Sqrt", self.op("Add", mean, self.constant(1e-6)))
        return self.op("Mul", self.weight(WIDTH), self.op("Div", x, root))

    def heads(self, x: str, count: int) -> str:
        shape = self.shape(self.size(x, 0), self.size(x, 1), -1, HEAD_SIZE)
        split = self.op("Reshape", self.linear(x, WIDTH, count * HEAD_SIZE), shape)
        return self.op("Transpose", split, perm=[0, 2, 1, 3])

    def rotate(self, x: str, angles: str) -> str:
        half = self.op("Div", self.size(x, 3), self.constant(2))
        low, high = self.slice(x, 3, 0, half), self.slice(x, 3, half, 2**63 - 1)
        turned = self.op("Concat", self.op("Neg", high), low, axis=-1)
        cosine = self.op("Mul", x, self.op("Cos", angles))
        return self.op("Add", cosine, self.op("Mul", turned, self.op("Sin", angles)))

    def cached(self, x: str, name: str) -> str:
        past = self.input(name, TensorProto.FLOAT, "batch", KV_HEADS, "past", HEAD_SIZE)
        present = self.output(self.op("Concat", past, x, axis=-2), 4)
        batch, length = self.size(present, 0), self.size(present, 2)
        wanted = self.shape(batch, KV_HEADS, HEADS // KV_HEADS, length, HEAD_SIZE)
        ones = self.op(
            "ConstantOfShape",
            self.op("Shape", wanted),
            value=numpy_helper.from_array(np.array([1])),
        )
        is_open = self.op("Equal", wanted, self.op("Mul", ones, self.constant(-1)))
        repeated = self.op(
            "Expand", self.unsqueeze(present, 2), self.op("Where", is_open, ones, wanted)
        )
        return self.op("Reshape", repeated, self.shape(batch, HEADS, length, HEAD_SIZE))

    def layer(self, index: int, x: str, angles: str, mask: str) -> str:
        self.scope = f"/model/layers.{index}"
        normed = self.norm(x)
        query = self.rotate(self.heads(normed, HEADS), angles)
        key = self.cached(self.rotate(self.heads(normed, KV_HEADS), angles), f"key.{index}")
        value = self.cached(self.heads(normed, KV_HEADS), f"value.{index}")
        scores = self.op("MatMul", query, self.op("Transpose", key, perm=[0, 1, 3, 2]))
        masked = self.op("Add", scores, self.slice(mask, 3, 0, self.size(key, 2)))
        mixed = self.op("MatMul", self.op("Softmax", masked, axis=-1), value)
        merged = self.op(
            "Reshape",
            self.op("Transpose", mixed, perm=[0, 2, 1, 3]),
            self.shape(self.size(x, 0), self.size(x, 1), -1),
        )
        x = self.op("Add", x, self.linear(merged, WIDTH, WIDTH))
        gate = self.linear(self.norm(x), WIDTH, 2 * WIDTH)
        activated = self.op("Mul", gate, self.op("Sigmoid", gate))
        return self.op("Add", x, self.linear(activated, 2 * WIDTH, WIDTH))


def transformer(layers: int) -> ModelProto:
    net = Decoder()
    tokens = net.input("tokens", TensorProto.INT64, "batch", "sequence")
    positions = net.input("positions", TensorProto.INT64, "batch", "sequence")
    past = net.size("key.0", 2)
    total = net.op("Add", past, net.size(tokens, 1))
    rows = net.unsqueeze(net.op("Range", past, total, net.constant(1)), 1)
    hidden = net.op("Greater", net.op("Range", net.constant(0), total, net.constant(1)), rows)
    mask = net.op("Where", hidden, net.constant(-1e9), net.constant(0.0))
    mask = net.unsqueeze(net.unsqueeze(mask, 0), 0)
    steps = net.unsqueeze(net.op("Cast", positions, to=TensorProto.FLOAT), 2)
    angles = net.unsqueeze(net.op("Mul", steps, net.weight(HEAD_SIZE)), 1)
    x = net.op("Gather", net.weight(VOCABULARY, WIDTH), tokens)
    for index in range(layers):
        x = net.layer(index, x, angles, mask)
    net.output(net.linear(net.norm(x), WIDTH, VOCABULARY), 3)
    graph = helper.make_graph(net.nodes, "decoder", net.inputs, net.outputs, net.weights)
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
