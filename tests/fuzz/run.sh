#!/usr/bin/env bash
# Builds the fuzzer with ASan and UBSan, and runs one target from the project's tests and examples.
# A failing input lands in tests/fuzz/findings/TARGET/, where the ordinary tests replay it.
set -euo pipefail
if [[ $# -lt 2 ]]; then
  echo "usage: $0 loader|text|pipeline|formula|signature|spec SECONDS [LIBFUZZER_FLAG...]" >&2
  exit 2
fi
target=$1 seconds=$2
shift 2
cd "$(dirname "$(realpath "$0")")/../.."
deps=$PWD/.deps platform=$(uname -m)-conda-linux-gnu
export PATH=$deps/bin:$PATH

[[ -f build-fuzz/build.ninja ]] || cmake -S . -B build-fuzz -G Ninja -DBBC_FUZZ=ON \
  -DCMAKE_UNITY_BUILD=ON -DCMAKE_PREFIX_PATH="$deps" -DCMAKE_CXX_COMPILER="$deps/bin/clang++-22" \
  -DCMAKE_CXX_FLAGS="-O1 -g1 --gcc-toolchain=$deps --target=$platform" \
  -DCMAKE_SYSROOT="$deps/$platform/sysroot" >/dev/null
cmake --build build-fuzz --target bbc_fuzz

corpus=build-fuzz/corpus/$target findings=tests/fuzz/findings/$target
mkdir -p "$corpus" "$findings"
python tests/fuzz/seeds.py "$target" "$corpus"
# Protobuf and Abseil are prebuilt, so they do not tell ASan which part of a container is in use.
export ASAN_OPTIONS=allow_user_poisoning=0:detect_container_overflow=0:allow_addr2line=1
UBSAN_OPTIONS=print_stacktrace=1 \
  exec build-fuzz/bin/bbc_fuzz --target="$target" -max_total_time="$seconds" -max_len=8192 \
  -timeout=20 -malloc_limit_mb=256 -print_funcs=0 -artifact_prefix="$findings/" "$@" \
  "$corpus" "$findings"
