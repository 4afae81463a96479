"""Asks ONNX, and each release of ONNX Runtime, about their ops."""

import base64
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import onnx
from onnx import helper

from . import functions
from .records import OLDEST_IR_VERSION, Record, Source, key_of
from .wheels import Release

IN_RUNTIME = Path(__file__).with_name("in_runtime.py")
# Its optimiser makes these ops for other providers, and no model holds them.
INTERNAL_DOMAINS = {"com.ms.internal.nhwc"}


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
    # ONNX's stubs do not say that its enums are enums.
    def port(formal: Any) -> Record:
        return {
            "name": formal.name,
            "type": formal.type_str,
            "option": formal.option.name,
            "homogeneous": formal.is_homogeneous,
        }

    attributes: Record = op.attributes
    schema: Record = {
        "domain": op.domain,
        "name": op.name,
        "since": op.since_version,
        "deprecated": op.deprecated,
        "counts": [op.min_input, op.max_input, op.min_output, op.max_output],
        "variables": {each.type_param_str: each.allowed_type_strs for each in op.type_constraints},
        "inputs": [port(each) for each in op.inputs],
        "outputs": [port(each) for each in op.outputs],
        "attributes": {name: [a.type.value, a.required] for name, a in attributes.items()},
    }
    context = onnx.checker.C.CheckerContext()
    context.ir_version = onnx.IR_VERSION
    context.opset_imports = {op.domain: op.since_version}
    refusal = ""
    try:
        onnx.checker.check_node(stray_attribute_model(schema).graph.node[0], context)
    except onnx.checker.ValidationError as error:
        refusal = str(error)
    has_body = op.has_function or op.has_context_dependent_function  # type: ignore[attr-defined]
    return schema | {"any_attributes": takes_any_attribute(refusal), "function": has_body}


def onnx_source() -> Source:
    return Source(
        name="onnx",
        schemas=[onnx_schema(each) for each in onnx.defs.get_all_schemas_with_history()],
        ir_version=onnx.IR_VERSION,
        opsets={domain: last for domain, (_, last) in onnx.defs.C.schema_version_map().items()},
    )


def refusals(release: Release, models: Sequence[onnx.ModelProto]) -> list[str]:
    encoded = [base64.b64encode(each.SerializeToString()).decode() for each in models]
    return list(release.ask_once(IN_RUNTIME, encoded))


def empty_model(ir_version: int, imports: dict[str, int]) -> onnx.ModelProto:
    x = helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, [1])
    return helper.make_model(
        helper.make_graph([], "probe", [x], [x]),
        ir_version=ir_version,
        opset_imports=[helper.make_opsetid(*each) for each in ({"": 13} | imports).items()],
    )


def probe_limits(
    release: Release, domains: set[str], standard: Source
) -> tuple[int, dict[str, int]]:
    """The newest IR version and opsets, which show only in refusals."""
    ir_versions = range(OLDEST_IR_VERSION, standard.ir_version + 2)
    imports = [(d, v) for d in sorted(domains) for v in range(1, standard.opsets.get(d, 1) + 2)]
    models = [empty_model(version, {}) for version in ir_versions]
    models += [empty_model(OLDEST_IR_VERSION, {domain: version}) for domain, version in imports]
    answers = iter(refusals(release, models))
    ir_version = max(version for version in ir_versions if not next(answers))
    opsets = {domain: version for domain, version in imports if not next(answers)}
    # It takes any version of a domain that it does not know.
    return ir_version, {d: last for d, last in opsets.items() if last <= standard.opsets.get(d, 1)}


def without_f16_twins(kernels: list[Record], schemas: list[Record]) -> list[Record]:
    """Whether these exist depends on the processor, and without them f16 is run as f32."""
    f16, f32 = ["tensor(float16)"], ["tensor(float)"]
    taken = {(s["domain"], s["name"], port["type"]) for s in schemas for port in s["inputs"]}
    known = {json.dumps(each, sort_keys=True) for each in kernels}

    def is_twin(kernel: Record) -> bool:
        halves = {name: f32 for name, types in kernel["variables"].items() if types == f16}
        twin = kernel | {"variables": kernel["variables"] | halves}
        is_input = any((kernel["domain"], kernel["name"], name) in taken for name in halves)
        return is_input and json.dumps(twin, sort_keys=True) in known

    return [each for each in kernels if not is_twin(each)]


def probe_functions(release: Release, source: Source) -> None:
    probes = functions.plan(source.schemas, source.kernels, source.opsets)
    answers = iter(refusals(release, [model for each in probes.values() for model in each]))
    results = {probe: [next(answers) for _ in models] for probe, models in probes.items()}
    inlined = {p.key for p, texts in results.items() if functions.shows_a_body(p, texts[0])}
    for schema in source.schemas:
        schema["function"] = schema["function"] or key_of(schema) in inlined
    inlined = {key_of(each) for each in source.schemas if each["function"]}
    source.refused_functions = [
        asdict(probe)
        for probe, texts in results.items()
        if probe.key in inlined and all(functions.is_refusal(probe, text) for text in texts)
    ]


def runtime_source(release: Release, standard: Source) -> Source:
    tables = release.ask_once(IN_RUNTIME, "tables")
    schemas = [each for each in tables["schemas"] if each["domain"] not in INTERNAL_DOMAINS]
    kernels = [each for each in tables["kernels"] if each["domain"] not in INTERNAL_DOMAINS]
    of_onnx = {key_of(each): each for each in standard.schemas}
    own = [each for each in schemas if key_of(each) not in of_onnx]
    answers = refusals(release, [stray_attribute_model(each) for each in own])
    for schema, refusal in zip(own, answers, strict=True):
        schema |= {"any_attributes": takes_any_attribute(refusal), "function": None}
    for schema in schemas:
        if same := of_onnx.get(key_of(schema)):
            schema |= {name: same[name] for name in ("any_attributes", "function")}

    domains = {*standard.opsets, *(each["domain"] for each in schemas)}
    source = Source(str(release.minor), schemas, *probe_limits(release, domains, standard), kernels)
    probe_functions(release, source)
    source.kernels = without_f16_twins(kernels, schemas)
    return source
