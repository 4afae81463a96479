"""Grows a random graph step by step, keeping only the steps that run at one example size."""

import random

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from tools.compare.execution import RunError, Runner, make_feeds

MOST_ELEMENTS = 4000
MOST_RANK = 5


class NoOperandError(Exception):
    """The graph has no value that suits a step."""


def names_used(nodes):
    inner = [attribute.g.node for node in nodes for attribute in node.attribute if attribute.g.node]
    return {name for node in nodes for name in node.input}.union(*map(names_used, inner))


class GraphBuilder:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.opset = self.random.choice([13, 17, 18, 19, 21, 23])
        # Sizes that happen to be equal lead to graphs with requirements.
        self.sizes = {name: self.random.choice([2, 3, 4, 4, 6, 7]) for name in "ABC"}
        self.nodes = []
        self._declares_ranks = self.chance(0.7)
        self._weights = []
        self._functions = []
        self._in_function = False
        self._names = 0
        self._inputs = [self._random_input(f"x{i}") for i in range(self.random.randint(1, 3))]
        self._examples = dict(make_feeds(self._model([], self._inputs, []), self.sizes))
        self._tensors = list(self._examples)

    def _random_input(self, name):
        dims = self.random.choices(["A", "A", "B", "B", "C", 1, 2, 4], k=self.random.randint(1, 4))
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, dims)

    def _model(self, nodes, inputs, outputs, first_weight=0):
        outputs = [onnx.ValueInfoProto(name=name) for name in outputs]
        graph = helper.make_graph(nodes, "random", inputs, outputs, self._weights[first_weight:])
        called = self._functions if any(node.domain == "local" for node in nodes) else []
        return helper.make_model(
            graph, opset_imports=self._opsets(), ir_version=10, functions=called
        )

    def _opsets(self):
        versions = {"": self.opset, "local": 1, "com.microsoft": 1, "ai.onnx.ml": 3}
        return [helper.make_opsetid(*entry) for entry in versions.items()]

    def model(self):
        used = {name for node in self.nodes for name in node.input}
        ends = [name for name in self._tensors[len(self._inputs) :] if name not in used]
        model = self._model(self.nodes, self._inputs, ends)
        for output in model.graph.output:
            # ONNX's checker wants a rank. Without one, the runtime knows least.
            shape = [None] * self.rank(output.name) if self._declares_ranks else None
            output.type.CopyFrom(helper.make_tensor_type_proto(TensorProto.FLOAT, shape))
        return model

    def attempt(self, step):
        """Keeps what `step` adds if it runs and gives a float tensor of modest size."""
        node_count, weight_count = len(self.nodes), len(self._weights)
        function_count = len(self._functions)
        try:
            name = step(self)
            added = self.nodes[node_count:]
            used = names_used(added)
            feeds = {known: example for known, example in self._examples.items() if known in used}
            # With sizes, the runtime would refuse the branches that do not fit them.
            inputs = [
                helper.make_tensor_value_info(known, TensorProto.FLOAT, [None] * example.ndim)
                for known, example in feeds.items()
            ]
            result = Runner(self._model(added, inputs, [name], weight_count)).run(feeds)
            if not 0 < result[name].size <= MOST_ELEMENTS or result[name].ndim > MOST_RANK:
                raise NoOperandError
        except (NoOperandError, RunError):
            del self.nodes[node_count:], self._weights[weight_count:]
            del self._functions[function_count:]
        else:
            self._examples[name] = result[name]
            self._tensors.append(name)

    def name(self):
        self._names += 1
        return f"v{self._names}"

    def op(self, op_type, *inputs, outputs=1, **attributes):
        """Inputs that are not names become weights; None leaves one out."""
        names = [self._operand(value) for value in inputs]
        results = [self.name() for _ in range(outputs)]
        self.nodes.append(helper.make_node(op_type, names, results, **attributes))
        return results[0] if outputs == 1 else results

    def _operand(self, value):
        if value is None or isinstance(value, str):
            return value or ""
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        if self._in_function:
            return self.op("Constant", value=numpy_helper.from_array(array))
        self._weights.append(numpy_helper.from_array(array, self.name()))
        return self._weights[-1].name

    def subgraph(self, inputs, build):
        """`inputs` maps names to element types, and `build` does so for the outputs."""
        outer, self.nodes = self.nodes, []
        try:
            outputs = [(self.op("Identity", name), kind) for name, kind in build()]
            declare = [
                [helper.make_tensor_value_info(*v, None) for v in side]
                for side in (inputs, outputs)
            ]
            return helper.make_graph(self.nodes, self.name(), *declare)
        finally:
            self.nodes = outer

    def function(self, build):
        """Makes a local function of a step. Gives its name and the tensors that the step used."""
        outer, self.nodes, self._in_function = self.nodes, [], True
        try:
            result = build(self)
            inputs = [name for name in self._tensors if name in names_used(self.nodes)]
            self._functions.append(
                helper.make_function(
                    "local", f"F{self.name()}", inputs, [result], self.nodes, self._opsets()
                )
            )
            return self._functions[-1].name, inputs
        finally:
            self.nodes, self._in_function = outer, False

    def shape(self, tensor):
        return self._examples[tensor].shape

    def rank(self, tensor):
        return len(self.shape(tensor))

    def tensor(self, suits=lambda shape: len(shape) > 0):
        """Mostly a recent one, so that formulas nest."""
        options = [name for name in self._tensors if suits(self.shape(name))]
        if not options:
            raise NoOperandError
        return options[-1] if self.chance(0.5) else self.random.choice(options)

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *options):
        return self.random.choice(options)

    def axis(self, tensor):
        return self.random.randrange(-self.rank(tensor), self.rank(tensor))

    def dim(self, tensor, axis):
        """As a vector of one element."""
        return self.op("Gather", self.op("Shape", tensor), [axis])

    def size(self, depth=2):
        """A vector of one element, computed from shapes."""
        if depth == 0 or self.chance(0.4):
            tensor = self.tensor()
            return self.dim(tensor, self.axis(tensor))
        left = self.size(depth - 1)
        kind = self.pick("Add", "Sub", "Mul", "Div", "Mod", "Min", "Max", "Neg", "Where", "Float")
        if kind == "Neg":
            return self.op(self.pick("Neg", "Abs"), left)
        if kind == "Float":
            real = self.op("Cast", left, to=TensorProto.FLOAT)
            real = self.op(self.pick("Mul", "Div"), real, [self.pick(0.5, 2.0, 3.0, 0.7)])
            rounded = self.op(self.pick("Floor", "Ceil", "Identity"), real)
            return self.op("Cast", rounded, to=TensorProto.INT64)
        constant = kind in {"Div", "Mod"} or self.chance(0.6)
        right = [self.pick(1, 2, 2, 3, 4, -2)] if constant else self.size(depth - 1)
        if kind == "Where":
            test = self.op(self.pick("Less", "Equal", "GreaterOrEqual"), left, right)
            return self.op("Where", test, self.size(0), left)
        return self.op(kind, left, right)

    def vector(self, parts):
        return self.op("Concat", *parts, axis=0)

    def scalar(self, vector):
        return self.op("Squeeze", vector, [0])
