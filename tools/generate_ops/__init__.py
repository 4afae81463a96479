"""Writes src/ops/generated from the pinned wheels of onnx and onnxruntime."""
