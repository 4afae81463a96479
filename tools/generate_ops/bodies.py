"""The functions by which ONNX defines some of its ops."""

import re
from collections.abc import Iterator

import onnx

Row = tuple[str, ...]


def body_rows() -> Iterator[Row]:
    """Only bodies that are the same for every node, each as one line of ONNX text."""
    for op in onnx.defs.get_all_schemas_with_history():
        for opset in op.function_opset_versions:  # type: ignore[attr-defined]
            encoded = op.get_function_with_opset_version(opset)  # type: ignore[attr-defined]
            body = onnx.FunctionProto.FromString(encoded)
            del body.attribute[:]
            body.ClearField("doc_string")
            # The printer leaves out a function's defaults, which read as a node's attributes.
            holder = onnx.NodeProto(op_type="Op")
            holder.attribute.extend(
                a.default_value for _, a in sorted(op.attributes.items()) if a.default_value.name
            )
            defaults = "".join(re.findall("<.*>", onnx.printer.to_text(holder)))
            text = " ".join(onnx.printer.to_text(body).split())
            text = text.replace(f"> {op.name} (", f"> {op.name} {defaults}(", 1)
            yield f"{op.domain}:{op.name}", str(op.since_version), str(opset), text
