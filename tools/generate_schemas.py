"""Writes the JSON Schemas in proto/ from proto/bindings.proto."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
)

Schema = dict[str, Any]

PROTO = Path(__file__).resolve().parent.parent / "proto" / "bindings.proto"
# Each file's title, and the message at its root.
DOCUMENTS = {
    "bindings.schema.json": ("bbc bindings", "Bindings"),
    "bbc.schema.json": ("bbc.json", "Project"),
}
KEYWORDS = "schema:"
SCALARS: dict[int, Schema] = {
    FieldDescriptorProto.TYPE_STRING: {"type": "string"},
    FieldDescriptorProto.TYPE_BOOL: {"type": "boolean"},
    FieldDescriptorProto.TYPE_UINT32: {"type": "integer", "minimum": 0, "maximum": 2**32 - 1},
    FieldDescriptorProto.TYPE_UINT64: {
        "type": ["integer", "string"],
        "minimum": 0,
        "pattern": "^([0-9]+|0[xX][0-9a-fA-F]+)$",
    },
}
# As src/bindings/conform.cc reads them.
WELL_KNOWN: dict[str, Schema] = {
    "Value": {"type": ["integer", "string", "null"]},
    "ListValue": {"type": "array", "minItems": 1, "items": {"type": "string"}},
}


def merged(schema: Schema, patch: Schema) -> Schema:
    """Applies a JSON merge patch, in which null removes a key."""
    both = schema | {
        key: merged(schema[key], value) if isinstance(schema.get(key), dict) else value
        for key, value in patch.items()
    }
    return {key: value for key, value in both.items() if value is not None}


class Translator:
    def __init__(self, file: FileDescriptorProto) -> None:
        self.file = file
        self.comments = {
            tuple(at.path): at.leading_comments for at in file.source_code_info.location
        }
        self.definitions: Schema = {}

    def commented(self, schema: Schema, *path: int) -> Schema:
        lines = [line.strip() for line in self.comments[path].splitlines()]
        for line in lines:
            if line.startswith(KEYWORDS):
                schema = merged(schema, json.loads(line.removeprefix(KEYWORDS)))
        prose = " ".join(line for line in lines if not line.startswith(KEYWORDS))
        return {"description": prose} | schema if prose else schema

    def named(self, name: str) -> Schema:
        for index, enum in enumerate(self.file.enum_type):
            if enum.name == name:
                schema: Schema = {"type": "string", "enum": [value.name for value in enum.value]}
                return self.commented(schema, FileDescriptorProto.ENUM_TYPE_FIELD_NUMBER, index)
        index = [message.name for message in self.file.message_type].index(name)
        message = self.file.message_type[index]
        path = (FileDescriptorProto.MESSAGE_TYPE_FIELD_NUMBER, index)
        properties = {
            field.name: self.commented(
                self.field(field, message), *path, DescriptorProto.FIELD_FIELD_NUMBER, position
            )
            for position, field in enumerate(message.field)
        }
        schema = {"type": "object", "additionalProperties": False, "properties": properties}
        return self.commented(schema, *path)

    def field(self, field: FieldDescriptorProto, message: DescriptorProto) -> Schema:
        for entry in message.nested_type:
            if field.type_name.endswith(f".{message.name}.{entry.name}"):
                return {"type": "object", "additionalProperties": self.item(entry.field[1])}
        if field.label == FieldDescriptorProto.LABEL_REPEATED:
            return {"type": "array", "items": self.item(field)}
        return self.item(field)

    def item(self, field: FieldDescriptorProto) -> Schema:
        name = field.type_name.rpartition(".")[2]
        if not name:
            return SCALARS[field.type]
        if name in WELL_KNOWN:
            return WELL_KNOWN[name]
        self.definitions[name] = self.named(name)
        return {"$ref": f"#/definitions/{name}"}

    def document(self, title: str, root: str) -> Schema:
        header = {"$schema": "http://json-schema.org/draft-07/schema#", "title": title}
        schema = merged(self.named(root), {"properties": {"$schema": {"type": "string"}}})
        return header | schema | {"definitions": self.definitions}


def generate() -> dict[Path, str]:
    with tempfile.NamedTemporaryFile() as parsed:
        flags = ["--include_source_info", f"--descriptor_set_out={parsed.name}"]
        subprocess.run(["protoc", *flags, PROTO.name], cwd=PROTO.parent, check=True)
        (file,) = FileDescriptorSet.FromString(parsed.read()).file
    return {
        PROTO.with_name(name): json.dumps(Translator(file).document(*root), indent=2) + "\n"
        for name, root in DOCUMENTS.items()
    }


if __name__ == "__main__":
    for path, text in generate().items():
        path.write_text(text)
