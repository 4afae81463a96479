"""Where a release has no kernel for an op, it may inline the op's function. It shows neither its
bodies nor whether it has one, so this loads a node of each such op at each opset and type."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import onnx
from onnx import AttributeProto, TensorProto, helper

from .records import OLDEST_IR_VERSION, Record, key_of

NAMES = "float float16 double bfloat16 int64 int32 int16 int8 uint64 uint32 uint16 uint8 bool"
TYPES = [f"tensor({name})" for name in NAMES.split()]
FLOATS, INDICES = TYPES[:4], TYPES[4:6]

# Attributes that choose another body. A type is refused only if it is with each choice.
CHOICES: dict[str, list[dict[str, Any]]] = {
    "Gelu": [{}, {"approximate": "tanh"}],
    "NegativeLogLikelihoodLoss": [{"reduction": "none"}, {"reduction": "none", "ignore_index": 0}],
    "SoftmaxCrossEntropyLoss": [{"reduction": "none"}, {"reduction": "none", "ignore_index": 0}],
    "Bernoulli": [{}, {"dtype": TensorProto.FLOAT}],
}
# The body of these depends on the rank of their inputs.
RANKS = {"Attention": 4, "RotaryEmbedding": 4, "FlexAttention": 4, "CausalConvWithState": 3}
SOME_VALUE = {
    AttributeProto.INT: 1,
    AttributeProto.FLOAT: 1.0,
    AttributeProto.INTS: [1],
    AttributeProto.STRING: "x",
}


@dataclass(frozen=True)
class Probe:
    key: tuple[str, str, int]
    opset: int
    inputs: int
    types: tuple[tuple[str, str], ...]  # The type of each variable, that of the first input first.

    def has_halves(self) -> bool:
        return "tensor(float16)" in dict(self.types).values()


def choices(first: str, allowed: list[str]) -> list[str]:
    """The types to try for a variable, beside the first input's."""
    if allowed == INDICES or (allowed == FLOATS and first == FLOATS[0]):
        return allowed
    return list(dict.fromkeys(each for each in (first, *allowed[:1]) if each in allowed))


def assignments(schema: Record, inputs: int) -> Iterator[dict[str, str]]:
    """Each type of the first input."""
    names = [port["type"] for port in schema["inputs"][:inputs]]
    variables = [name for name in dict.fromkeys(names) if name in schema["variables"]]
    allowed = [[t for t in TYPES if t in schema["variables"][name]] for name in variables]
    for first in allowed[0] if allowed else []:
        others = [choices(first, types) for types in allowed[1:]]
        for rest in itertools.product(*others):
            yield dict(zip(variables, (first, *rest), strict=True))


def has_kernel(kernels: list[Record], since: int, types: dict[str, str]) -> bool:
    def fits(kernel: Record) -> bool:
        first, last = kernel["versions"]
        return (first == since or first < since <= last < 2**31 - 1) and all(
            types[name] in allowed for name, allowed in kernel["variables"].items() if name in types
        )

    return any(map(fits, kernels))


def models_of(probe: Probe, schema: Record) -> Iterator[onnx.ModelProto]:
    domain, name, _ = probe.key
    types = dict(probe.types)
    shape = [2] * RANKS[name] if name in RANKS and not domain else None
    inputs = []
    for i, port in enumerate(schema["inputs"][: probe.inputs]):
        element = re.findall(r"\w+", types.get(port["type"], port["type"]))[-1]
        code = TensorProto.DataType.Value(element.upper())
        inputs.append(helper.make_tensor_value_info(f"x{i}", code, shape))
    outputs = [f"y{i}" for i in range(schema["counts"][2] or 1)]
    required: Record = {
        attribute: SOME_VALUE[kind]
        for attribute, (kind, is_required) in schema["attributes"].items()
        if is_required and kind in SOME_VALUE
    }
    imports = [helper.make_opsetid(*each) for each in ({"": 17} | {domain: probe.opset}).items()]
    for choice in [{}] if domain else CHOICES.get(name, [{}]):
        names = [each.name for each in inputs]
        node = helper.make_node(name, names, outputs, domain=domain, **required, **choice)
        results = [onnx.ValueInfoProto(name=each) for each in outputs]
        graph = helper.make_graph([node], "probe", inputs, results)
        yield helper.make_model(graph, ir_version=OLDEST_IR_VERSION, opset_imports=imports)


def plan(
    schemas: list[Record], kernels: list[Record], opsets: dict[str, int]
) -> dict[Probe, list[onnx.ModelProto]]:
    """A schema's `function` is None where only a probe can tell."""
    kernels_of = defaultdict(list)
    for kernel in kernels:
        kernels_of[kernel["domain"], kernel["name"]].append(kernel)
    probes = {}
    ordered = sorted(schemas, key=key_of)
    for schema, after in zip(ordered, [*ordered[1:], None], strict=True):
        domain, name, since = key = key_of(schema)
        if schema["function"] is False or schema["deprecated"] or domain not in opsets:
            continue
        end = after["since"] if after and key_of(after)[:2] == key[:2] else opsets[domain] + 1
        counts = {schema["counts"][0], len(schema["inputs"])}
        versions = range(since, min(end, opsets[domain] + 1))
        if schema["function"] is None:
            counts, versions = {schema["counts"][0]}, versions[-1:]
        for inputs, opset in itertools.product(sorted(counts), versions):
            for types in assignments(schema, inputs):
                is_wanted = schema["function"] or next(iter(types.values())) in FLOATS
                if is_wanted and not has_kernel(kernels_of[domain, name], since, types):
                    probe = Probe(key, opset, inputs, tuple(types.items()))
                    probes[probe] = list(models_of(probe, schema))
    return probes


def lacks_kernel(refusal: str) -> bool:
    return "Could not find an implementation for" in refusal


def is_refusal(probe: Probe, text: str) -> bool:
    """A probe may also fail for want of shapes, which says nothing of its types."""
    # At other types, these words are about a node that the optimiser made.
    retry_failed = probe.has_halves() and "Failed to find kernel for" in text
    return lacks_kernel(text) or retry_failed or "Type Error" in text


def shows_a_body(probe: Probe, refusal: str) -> bool:
    """f16 proves nothing, since the release also tries it as f32."""
    if lacks_kernel(refusal):
        return f" for {probe.key[1]}(" not in refusal
    return not refusal and not probe.has_halves()
