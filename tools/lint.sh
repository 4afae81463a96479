#!/usr/bin/env bash
# What `./dev lint` runs. The compiler's own warnings are errors in `./dev build`.
set -euo pipefail
cd "$(dirname "$0")/.."

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

files '*.cc' '*.h' | xargs -0 clang-format --dry-run --Werror
files '*.sh' dev .ci/run | xargs -0 shellcheck
ruff format --quiet --check
ruff check --quiet
mypy --no-error-summary
# The compile commands are GCC's, which finds .deps by itself and has flags that Clang lacks.
run-clang-tidy -quiet -hide-progress -p build -j "$(nproc)" -config-file .clang-tidy \
  -extra-arg="-isystem$PWD/.deps/include" -extra-arg=-Wno-ignored-gch \
  -extra-arg=-Wno-unknown-warning-option '^(?!.*/build/proto/|.*/cmake_pch)'
# The example and the Python module are not part of the build.
clang-tidy --quiet examples/runtime/*.cc -- -std=c++20 -Iinclude
clang-tidy --quiet python/binding/*.cc -- -std=c++20 -Iinclude -isystem .deps/include \
  -isystem "$(python -m nanobind --include_dir)" -isystem .deps/include/python3.*/
