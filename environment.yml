name: bbc
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The library and the CLI
  - libonnx=1.22.0
  - libprotobuf=7.35.1
  - libabseil=20260526.0
  - fmt=12.2.0
  - cli11=2.7.2
  - nlohmann_json=3.12.0
  # Building and packaging
  - cxx-compiler=2.0.0
  - gxx=15.3.0
  - cmake=4.4.4
  - ninja=1.13.2
  - patchelf=0.19.2
  # Tests and benchmarks
  - gtest=1.17.0
  - gmock=1.17.0
  - benchmark=1.9.5
  - python=3.11
  - pip=26.2.1
  - numpy=2.4.6
  - sympy=1.14.0
  - pytest=9.1.1
  - jsonschema=4.26.0
  # Linters
  - clang-tools=22.1.0
  - clang-22=22.1.0  # The builtin headers that clang-tidy reads
  - ruff=0.16.9
  - mypy=2.3.0
  - shellcheck=0.11.0
  # The tests' oracles, as users install them
  - pip:
      - onnx==1.24.0
      - onnxruntime==1.32.0
