#!/usr/bin/env bash
# Uses bbc as others will, outside the checkout: from `cmake --install`, from the package, and from
# git (the committed HEAD). Takes a finished build, and needs its environment's tools on PATH.
set -euo pipefail
shopt -s inherit_errexit

root=$(cd "$(dirname "$0")/.." && pwd)
build=$(realpath "${1:-$root/build}")
cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -R "$root/examples/runtime" example

# Runs a command, and shows its output only if it fails or lacks the given text.
expect() {
  local text=$1
  shift
  if ! "$@" >output 2>&1 || ! grep -qF -- "$text" output; then
    cat output
    echo "install_test.sh: expected \`$text\` from: $*" >&2
    exit 1
  fi
}
fails() { ! "$@"; }

# Takes a name for the build folder, and options for CMake.
try_example() {
  local folder=$1
  shift
  expect "Build files have been written" cmake -S example -B "$folder" -G Ninja \
    -DCMAKE_CXX_COMPILER="$(cached CMAKE_CXX_COMPILER)" "$@"
  expect "Linking CXX executable runtime" cmake --build "$folder"
  expect "requires sequence <= 512" env -i "$folder/runtime" example/model.onnxtxt typed.onnx 128
  expect "but \`sequence\` is 513" fails "$folder/runtime" example/model.onnxtxt typed.onnx 513
  echo "ok: the example, $folder"
}

cmake --install "$build" --prefix installed >/dev/null
expect "bbc" env -i installed/bin/bbc --version
try_example from-install -DCMAKE_PREFIX_PATH="$scratch/installed"

mkdir unpacked
tar -xzf "$("$root/tools/package.sh" "$build")" -C unpacked --strip-components=1
expect "sequence <= 512" env -i unpacked/bin/bbc compile example/model.onnxtxt -o packaged.onnx
expect "Apache License" cat unpacked/share/licenses/bbc/libonnx-*/LICENSE
onnx_dir=$(cached ONNX_DIR)
deps=${onnx_dir%/lib*/cmake/*}
if ldd unpacked/bin/bbc unpacked/lib*/libbbc.so | grep -F "$deps"; then
  echo "install_test.sh: the package loads these from the build's environment" >&2
  exit 1
fi
echo "ok: the packaged CLI"
try_example from-package -DCMAKE_PREFIX_PATH="$scratch/unpacked"

# Unoptimised and in unity, since this builds the library once more.
try_example from-git -DBBC_GIT_URL="file://$root" -DBBC_GIT_TAG="$(git -C "$root" rev-parse HEAD)" \
  -DCMAKE_PREFIX_PATH="$deps" -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
[[ ! -e from-git/_deps/bbc-build/tests ]]
