"""Checks what shape analysers claim about a model against what ONNX Runtime computes."""
