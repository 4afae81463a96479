- id: bbc
  name: bbc check
  description: Check the types, shapes and requirements of ONNX models
  entry: bbc check --force-exclude
  language: python
  files: (?i)\.onnx(txt)?$
  exclude: (?i)\.typed\.onnx$
  # bbc checks in parallel itself.
  require_serial: true
