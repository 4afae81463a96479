"""Writes model.onnx: a program with three slots and no types of its own.

ONNX text has no syntax for the node metadata that names a slot, so this adds it.
"""

from pathlib import Path

import onnx

PREFIX = "ai.bytesandbrains."
PROGRAM = """
<domain: "">
Compress () => (result)
{
  batch, labels = ai.bytesandbrains.role.data_source.NextBatch()
  features = ai.onnx.Relu(batch)
  code = ai.bytesandbrains.role.codec.Encode(features)
  result = ai.bytesandbrains.syscall.PassThrough(code)
}
"""
SLOTS = {
    "NextBatch": {"required_trait": "DataSourceRuntime", "slot_id": "0"},
    "Relu": {"required_trait": "BackendRuntime", "slot_id": "1"},
    "Encode": {"required_trait": "CodecRuntime", "slot_id": "2", "codec.port": "out"},
}


def make_model() -> onnx.ModelProto:
    program = onnx.parser.parse_function(PROGRAM)
    program.metadata_props.add(key=PREFIX + "module_phase", value="body")
    for node in program.node:
        for key, value in SLOTS.get(node.op_type, {}).items():
            node.metadata_props.add(key=PREFIX + key, value=value)
    return onnx.ModelProto(functions=[program])


if __name__ == "__main__":
    onnx.save(make_model(), Path(__file__).with_name("model.onnx"))
