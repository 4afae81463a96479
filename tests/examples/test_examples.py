"""Runs each example through the command line, as docs/bindings.md shows it."""

import json
import os
import re
import runpy
import subprocess
from pathlib import Path

import jsonschema
import onnx
import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
BBC = Path(os.environ.get("BBC", ROOT / "build/bin/bbc")).resolve()
MODELS = ["encoder/model.onnxtxt", "custom-op/model.onnxtxt", "slots/model.onnx"]
SPECS = ["encoder/spec.json", "custom-op/spec.json", "target/spec.json"]
SPECS += ["slots/f32.json", "slots/f16.json"]


def bbc(*arguments):
    return subprocess.run(
        [BBC, *arguments], cwd=EXAMPLES, capture_output=True, text=True, check=False
    )


def findings(result):
    return re.findall(r"^(?:error|warning)\[(.*?)\]", result.stdout + result.stderr, re.MULTILINE)


def compiled(folder, model, *flags):
    result = bbc("compile", model, *flags, "-o", folder / "typed.onnx")
    assert (result.returncode, findings(result)) == (0, []), result.stderr
    return onnx.load(folder / "typed.onnx")


def shapes(model):
    return {
        value.name: [dim.dim_param or dim.dim_value for dim in value.type.tensor_type.shape.dim]
        for value in [*model.graph.value_info, *model.graph.output]
    }


def schema():
    return json.loads((ROOT / "proto/bindings.schema.json").read_text())


def test_encoder_compiles_with_its_requirement(tmp_path):
    model = compiled(tmp_path, "encoder/model.onnxtxt", "--bindings", "encoder/spec.json")
    assert shapes(model)["hidden"] == [8, "sequence", 64]
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    assert metadata["bbc.requires"] == "sequence <= 512"


def test_encoder_refuses_a_longer_sequence():
    result = bbc("check", "encoder/model.onnxtxt", "--dim", "sequence=600")
    assert (result.returncode, findings(result)) == (1, ["requirement-violated"])
    assert "sequence <= 512" in result.stdout + result.stderr
    assert "add_positions" in result.stdout + result.stderr


@pytest.mark.parametrize("storage", ["f32", "f16"])
def test_slot_program_takes_the_bound_storage_type(tmp_path, storage):
    model = compiled(tmp_path, "slots/model.onnx", "--bindings", f"slots/{storage}.json")
    types = {value.name: value.type.denotation for value in model.functions[0].value_info}
    assert types["features"] == f"ai.bytesandbrains.tensor.{storage}"
    assert types["result"] == "ai.bytesandbrains.tensor.u8"


def test_slot_program_is_what_its_script_writes():
    made = runpy.run_path(str(EXAMPLES / "slots/make_model.py"))["make_model"]()
    assert made == onnx.load(EXAMPLES / "slots/model.onnx")


def test_custom_op_is_typed_by_its_signature(tmp_path):
    assert findings(bbc("check", "custom-op/model.onnxtxt")) == ["unknown-op"]
    model = compiled(tmp_path, "custom-op/model.onnxtxt", "--bindings", "custom-op/spec.json")
    assert shapes(model)["key_t"] == ["batch", 4, 12, "sequence"]


def test_target_refuses_the_model_and_takes_the_fixed_one(tmp_path):
    result = bbc("check", "target/model.onnxtxt", "--bindings", "target/spec.json")
    assert result.returncode == 1
    assert sorted(findings(result)) == ["target-broadcast", "target-dynamic-shape", "target-op"]
    flags = ["--bindings", "target/spec.json", "--dim", "batch=2"]
    assert shapes(compiled(tmp_path, "target/fixed.onnxtxt", *flags))["y"] == [2, 4]


@pytest.mark.parametrize("model", MODELS)
def test_init_prints_a_spec_that_is_valid_as_it_stands(tmp_path, model):
    text = bbc("init", model).stdout
    jsonschema.validate(json.loads(text), schema())
    (tmp_path / "spec.json").write_text(text)
    compiled(tmp_path, model, "--bindings", tmp_path / "spec.json")


def test_init_lists_slots_dims_and_unknown_ops():
    slots = json.loads(bbc("init", "slots/model.onnx").stdout)["slots"]
    assert [slot["role"] for slot in slots] == ["DataSource", "Backend", "Codec"]
    assert json.loads(bbc("init", "custom-op/model.onnxtxt").stdout) == {
        "dims": {"batch": None, "sequence": None},
        "ops": [
            {
                "domain": "acme",
                "name": "SplitHeads",
                "signature": "(tensor.f32[_, _, _]) -> (any, any)",
            }
        ],
    }


@pytest.mark.parametrize("spec", SPECS)
def test_example_specs_fit_the_json_schema(spec):
    jsonschema.validate(json.loads((EXAMPLES / spec).read_text()), schema())


def test_specs_in_the_reference_fit_the_json_schema():
    page = (ROOT / "docs/bindings.md").read_text()
    blocks = re.findall(r"```json\n(.*?)```", page, re.DOTALL)
    assert blocks
    for block in blocks:
        jsonschema.validate(json.loads(block), schema())
