"""Small changes to a model that runs. Each leaves it valid, or gives it one fault."""

import numpy as np
import onnx
from onnx import AttributeProto, helper, numpy_helper

from tools.compare.execution import copy_of

NUMBERS = (-9, -1, 0, 2, 50)


def other_shapes(shape):
    ranks = {(1, *shape), (*shape, 1), shape[1:], shape[:-1], ()}
    yield from (("rank", other) for other in sorted(ranks - {shape}))
    for axis, size in enumerate(shape):
        for other in sorted({1, size + 1} - {size}):
            yield "size", (*shape[:axis], other, *shape[axis + 1 :])


def other_inputs(model, node):
    for index, value in enumerate(model.graph.input):
        if value.name not in node.input or not value.type.HasField("tensor_type"):
            continue
        tensor = value.type.tensor_type
        for kind, shape in other_shapes(tuple(dim.dim_value for dim in tensor.shape.dim)):
            mutant = copy_of(model)
            mutant.graph.input[index].CopyFrom(
                helper.make_tensor_value_info(value.name, tensor.elem_type, shape)
            )
            yield f"{kind}:{list(node.input).index(value.name)}", list(shape), mutant


def other_weights(model, node):
    for index, tensor in enumerate(model.graph.initializer):
        if tensor.name not in node.input:
            continue
        array = numpy_helper.to_array(tensor)
        others = [(kind, np.resize(array, shape)) for kind, shape in other_shapes(array.shape)]
        for number in NUMBERS if array.size and array.dtype.kind in "if" else ():
            others.append(("value", array.copy()))
            others[-1][1].flat[-1] = number
        for kind, other in others:
            mutant = copy_of(model)
            mutant.graph.initializer[index].CopyFrom(numpy_helper.from_array(other, tensor.name))
            yield f"{kind}:{list(node.input).index(tensor.name)}", other.tolist(), mutant


def other_values(kind, value):
    match kind:
        case AttributeProto.INT:
            return NUMBERS
        case AttributeProto.FLOAT:
            return [-1.0, 0.0]
        case AttributeProto.STRING:
            return [b"bogus", *([b"", value.swapcase()] if value else [])]
        case AttributeProto.INTS if value:
            return [value[:-1], value + value[-1:], *([*value[:-1], n] for n in NUMBERS)]
        case AttributeProto.FLOATS if value:
            return [value[:-1], value + value[-1:]]
        case AttributeProto.STRINGS if value:
            return [value[:-1], value + value[-1:], [*value[:-1], b"bogus"]]
    return []


def other_attributes(model, position):
    """Those that the node sets, and those that only its schema lists."""
    node = model.graph.node[position]
    opset = next(each.version for each in model.opset_import if each.domain == node.domain)
    attributes = {}
    if onnx.defs.has(node.op_type, opset, node.domain):
        for name, spec in onnx.defs.get_schema(node.op_type, opset, node.domain).attributes.items():
            attributes[name] = int(spec.type), spec.default_value.s or None
    attributes |= {a.name: (a.type, helper.get_attribute_value(a)) for a in node.attribute}
    for name, (kind, value) in sorted(attributes.items()):
        kept = [attribute for attribute in node.attribute if attribute.name != name]
        removal = [None] if len(kept) < len(node.attribute) else []
        for other in [*other_values(kind, value), *removal]:
            mutant = copy_of(model)
            changed = mutant.graph.node[position].attribute
            del changed[:]
            changed.extend(kept)
            if other is not None:
                changed.append(helper.make_attribute(name, other, attr_type=kind))
            yield name, other, mutant


def mutations(model):
    """What changed in the first node, such as `Conv rank:2`, with its value and the model."""
    node = model.graph.node[0]
    for changes in (
        other_inputs(model, node),
        other_weights(model, node),
        other_attributes(model, 0),
    ):
        for what, value, mutant in changes:
            yield f"{node.op_type} {what}", value, mutant
