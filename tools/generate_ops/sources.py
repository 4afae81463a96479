"""What ONNX and each release of ONNX Runtime say of their ops, as plain data."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnx
from onnx import helper

from .wheels import Release

Record = dict[str, Any]  # In the form that in_runtime.py gives.

IN_RUNTIME = Path(__file__).with_name("in_runtime.py")
# Its optimiser makes these ops for other providers, and no model holds them.
INTERNAL_DOMAINS = {"com.ms.internal.nhwc"}
OLDEST_IR_VERSION = 8  # That every release reads.


@dataclass
class Source:
    name: str  # "onnx", or the minor version of a release.
    schemas: list[Record]
    kernels: list[Record]
    ir_version: int
    opsets: dict[str, int]


def stray_attribute_model(schema: Record) -> onnx.ModelProto:
    """A node with an attribute that no op has. No op takes its inputs' type, so none is run."""
    least_inputs, _, least_outputs, _ = schema["counts"]
    outputs = [f"y{i}" for i in range(least_outputs or 1)]
    node = helper.make_node(
        schema["name"], ["x"] * least_inputs, outputs, domain=schema["domain"], stray=1
    )
    tensor = helper.make_tensor_type_proto(onnx.TensorProto.COMPLEX64, [])
    x = helper.make_value_info("x", helper.make_map_type_proto(onnx.TensorProto.INT8, tensor))
    return helper.make_model(
        helper.make_graph([node], "probe", [x], []),
        ir_version=OLDEST_IR_VERSION,
        opset_imports=[helper.make_opsetid(schema["domain"], schema["since"])],
    )


def takes_any_attribute(refusal: str) -> bool:
    return not any(text in refusal for text in ("Unrecognized attribute", "deprecated"))


def onnx_schema(op: onnx.defs.OpSchema) -> Record:
    def port(formal: onnx.defs.OpSchema.FormalParameter) -> Record:
        return {
            "name": formal.name,
            "type": formal.type_str,
            "option": formal.option.name,
            "homogeneous": formal.is_homogeneous,
        }

    schema: Record = {
        "domain": op.domain,
        "name": op.name,
        "since": op.since_version,
        "deprecated": op.deprecated,
        "counts": [op.min_input, op.max_input, op.min_output, op.max_output],
        "variables": {each.type_param_str: each.allowed_type_strs for each in op.type_constraints},
        "inputs": [port(each) for each in op.inputs],
        "outputs": [port(each) for each in op.outputs],
        "attributes": {name: [a.type.value, a.required] for name, a in op.attributes.items()},
    }
    context = onnx.checker.C.CheckerContext()
    context.ir_version = onnx.IR_VERSION
    context.opset_imports = {op.domain: op.since_version}
    refusal = ""
    try:
        onnx.checker.check_node(stray_attribute_model(schema).graph.node[0], context)
    except onnx.checker.ValidationError as error:
        refusal = str(error)
    return schema | {"any_attributes": takes_any_attribute(refusal)}


def onnx_source() -> Source:
    return Source(
        name="onnx",
        schemas=[onnx_schema(each) for each in onnx.defs.get_all_schemas_with_history()],
        kernels=[],
        ir_version=onnx.IR_VERSION,
        opsets={domain: last for domain, (_, last) in onnx.defs.C.schema_version_map().items()},
    )


def refusals(release: Release, models: Sequence[onnx.ModelProto]) -> list[str]:
    encoded = [base64.b64encode(each.SerializeToString()).decode() for each in models]
    return list(release.ask(IN_RUNTIME, encoded))


def empty_model(ir_version: int, imports: dict[str, int]) -> onnx.ModelProto:
    x = helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, [1])
    return helper.make_model(
        helper.make_graph([], "probe", [x], [x]),
        ir_version=ir_version,
        opset_imports=[helper.make_opsetid(*each) for each in ({"": 13} | imports).items()],
    )


def key_of(schema: Record) -> tuple[str, str, int]:
    return schema["domain"], schema["name"], schema["since"]


def runtime_source(release: Release, standard: Source) -> Source:
    tables = release.ask(IN_RUNTIME, "tables")
    schemas = [each for each in tables["schemas"] if each["domain"] not in INTERNAL_DOMAINS]
    lenient = {key_of(each): each["any_attributes"] for each in standard.schemas}
    own = [each for each in schemas if key_of(each) not in lenient]

    # The limits show only in refusals: each is the last of a run of versions that load.
    domains = sorted({*standard.opsets, *(each["domain"] for each in schemas)})
    ir_versions = range(OLDEST_IR_VERSION, standard.ir_version + 2)
    imports = [(d, v) for d in domains for v in range(1, standard.opsets.get(d, 1) + 2)]
    models = [stray_attribute_model(each) for each in own]
    models += [empty_model(version, {}) for version in ir_versions]
    models += [empty_model(OLDEST_IR_VERSION, {domain: version}) for domain, version in imports]
    answers = iter(refusals(release, models))
    lenient |= {key_of(each): takes_any_attribute(next(answers)) for each in own}
    ir_version = max(version for version in ir_versions if not next(answers))
    opsets = {domain: version for domain, version in imports if not next(answers)}
    return Source(
        name=str(release.minor),
        schemas=[each | {"any_attributes": lenient[key_of(each)]} for each in schemas],
        kernels=[each for each in tables["kernels"] if each["domain"] not in INTERNAL_DOMAINS],
        ir_version=ir_version,
        # It takes any version of a domain that it does not know.
        opsets={d: last for d, last in opsets.items() if last <= standard.opsets.get(d, 1)},
    )
