"""Types that only a spec or a denotation can give, which ONNX text cannot express."""

import json
from pathlib import Path

import onnx
import pytest

SLOTS = Path(__file__).resolve().parents[2] / "examples/slots"
PREFIX = "ai.bytesandbrains."
Q4 = {"id": "tensor.q4", "parent": "tensor", "denotation": "acme.q4"}
PORTS = {"DataSource": ["sample"], "Backend": ["tensor"], "Codec": ["in", "out"]}


@pytest.fixture
def check(bbc, tmp_path):
    """Gives the diagnostics of a model under a spec."""

    def run(model, spec):
        onnx.save(model, tmp_path / "model.onnx")
        (tmp_path / "spec.json").write_text(json.dumps(spec))
        result = bbc("check", "model.onnx", "--bindings", "spec.json", "--format", "json")
        return json.loads(result.stdout)["diagnostics"]

    return run


@pytest.fixture
def program():
    return onnx.load(SLOTS / "model.onnx")


def slots_with(**ports):
    """The example's f32 slots, with other types for some ports."""
    slots = json.loads((SLOTS / "f32.json").read_text())["slots"]
    for slot in slots:
        slot["storage"] |= {port: ports[port] for port in PORTS[slot["role"]] if port in ports}
    return slots


def parse(graph):
    return onnx.parser.parse_model(
        f'<ir_version: 10, opset_import: ["" : 21, "acme" : 1, "{PREFIX}role.codec" : 1]>{graph}'
    )


def test_slots_that_disagree_are_mended_in_the_spec(check, program):
    (error,) = check(program, {"slots": slots_with(sample="tensor.f16")})
    assert error["name"] == "type-mismatch"
    assert "give both ports one `storage` type" in error["help"]


def test_a_storage_type_that_an_op_refuses_is_mended_in_the_spec(check, program):
    slots = slots_with(**dict.fromkeys(["sample", "tensor", "in"], "tensor.bool"))
    (error,) = check(program, {"slots": slots})
    assert error["name"] == "type-not-allowed"
    assert "change that port's `storage` type" in error["help"]


def test_an_entry_widens_a_method(check, program):
    spec = {"slots": slots_with(**{"in": "tensor.f16"})}
    assert [error["name"] for error in check(program, spec)] == ["type-mismatch"]
    spec["ops"] = [{"domain": PREFIX + "role.codec", "name": "Encode", "signature": "(f32) -> u8"}]
    assert check(program, spec) == []


@pytest.mark.parametrize(
    ("leaves", "advice"),
    [(["q4", "q2"], '{"out": "q4"}'), ([], "declare a concrete type below `packed`")],
)
def test_an_abstract_port_is_offered_one_of_its_own_leaves(check, program, leaves, advice):
    types = [{"id": "packed", "kind": "abstract"}]
    types += [{"id": leaf, "parent": "packed"} for leaf in leaves]
    (error,) = check(program, {"slots": slots_with(out="packed"), "types": types})
    assert error["name"] == "unresolved-type"
    assert advice in error["help"]


@pytest.mark.parametrize(
    ("storage", "expected"), [("tensor.q4", []), ("tensor.i8", ["declared-type-mismatch"])]
)
def test_a_declared_element_type_carries_only_a_custom_storage_type(check, storage, expected):
    model = parse(f"g (float[N] x) => (uint8[N] y) {{ y = {PREFIX}role.codec.Encode(x) }}")
    metadata = {"required_trait": "CodecRuntime", "slot_id": "0", "codec.port": "out"}
    for key, value in metadata.items():
        model.graph.node[0].metadata_props.add(key=PREFIX + key, value=value)
    codec = {"name": "codec", "role": "Codec", "storage": {"in": "tensor.f32", "out": storage}}
    assert [error["name"] for error in check(model, {"slots": [codec], "types": [Q4]})] == expected


def test_a_denotation_gives_an_input_or_a_weight_a_custom_type(check):
    model = parse("g (uint8[2] x) => (y) <uint8[2] w = {1, 2}> { y = acme.Dot(x, w) }")
    entry = {"domain": "acme", "name": "Dot", "signature": "(q4[k], q4[k]) -> f32[]"}
    spec = {"types": [Q4], "ops": [entry]}
    model.graph.value_info.append(
        onnx.helper.make_tensor_value_info("w", onnx.TensorProto.UINT8, [2])
    )
    for value in [model.graph.input[0], model.graph.value_info[-1]]:
        assert [error["name"] for error in check(model, spec)] == ["type-not-allowed"]
        value.type.denotation = "acme.q4"
    assert check(model, spec) == []


def written_types(bbc, folder):
    """The element type and denotation of each value, in the artifact of the last checked model."""
    assert bbc("compile", "model.onnx", "--bindings", "spec.json").returncode == 0
    model = onnx.load(folder / "model.typed.onnx")
    values = [*model.graph.value_info, *model.graph.output]
    values += [value for function in model.functions for value in function.value_info]
    return {v.name: (v.type.tensor_type.elem_type, v.type.denotation) for v in values}


def test_the_artifact_keeps_each_carrier(bbc, check, tmp_path):
    model = parse("g () => (int64 y) { y = acme.Open(w) }")
    model.graph.initializer.append(onnx.helper.make_tensor("w", onnx.TensorProto.UINT8, [1], [7]))
    entry = {"domain": "acme", "name": "Open", "signature": "(q4) -> handle"}
    spec = {"types": [Q4, {"id": "handle"}], "inputs": {"w": "tensor.q4"}, "ops": [entry]}
    assert check(model, spec) == []
    assert written_types(bbc, tmp_path) == {
        "w": (onnx.TensorProto.UINT8, "acme.q4"),
        "y": (onnx.TensorProto.INT64, "handle"),
    }


def test_a_recorded_placeholder_is_no_carrier(bbc, check, program, tmp_path):
    placeholder = onnx.helper.make_tensor_value_info("features", onnx.TensorProto.FLOAT, [])
    program.functions[0].value_info.append(placeholder)
    slots = slots_with(sample="tensor.q4", tensor="tensor.q4")
    assert check(program, {"slots": slots, "types": [Q4]}) == []
    assert written_types(bbc, tmp_path)["features"] == (onnx.TensorProto.UNDEFINED, "acme.q4")
