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

fail() {
  echo "install_test.sh: $*" >&2
  exit 1
}

# Runs a command, and shows its output only if it fails or lacks the given text.
expect() {
  local text=$1
  shift
  if ! "$@" >output 2>&1 || ! grep -qF -- "$text" output; then
    cat output
    fail "expected \`$text\` from: $*"
  fi
}
refuses() { ! "$@"; }

# Takes a name for the build folder, and options for CMake.
try_example() {
  local folder=$1
  shift
  expect "Build files have been written" cmake -S example -B "$folder" -G Ninja \
    -DCMAKE_CXX_COMPILER="$(cached CMAKE_CXX_COMPILER)" "$@"
  expect "Linking CXX executable runtime" cmake --build "$folder"
  expect "requires sequence <= 512" env -i "$folder/runtime" example/model.onnxtxt typed.onnx 128
  expect "but \`sequence\` is 513" refuses "$folder/runtime" example/model.onnxtxt typed.onnx 513
  echo "ok: the example, $folder"
}

cmake --install "$build" --prefix installed >/dev/null
expect "bbc" env -i installed/bin/bbc --version
try_example from-install -DCMAKE_PREFIX_PATH="$scratch/installed"

package="$scratch/moved here"
mkdir "$package"
tar -xzf "$(PYTHONPATH=$root python -m tools.packaging.tarball "$build")" -C "$package" --strip-components=1
expect "sequence <= 512" env -i "$package/bin/bbc" compile example/model.onnxtxt -o packaged.onnx
expect "Apache License" cat "$package"/share/licenses/bbc/libonnx-*/LICENSE
onnx_dir=$(cached ONNX_DIR)
deps=${onnx_dir%/lib*/cmake/*}
ldd "$package/bin/bbc" "$package"/lib*/libbbc.so >loaded
if grep -F "$deps" loaded || grep -rIlF "$deps" "$package"; then
  fail "the package refers to the build's environment"
fi
echo "ok: the packaged CLI"
try_example from-package -DCMAKE_PREFIX_PATH="$package"

# Stands for a program's own ONNX of another version: the same soname, and a symbol that bbc calls.
"$(cached CMAKE_CXX_COMPILER)" -shared -Wl,-soname,libonnx.so -o libonnx.so -x c++ - <<'END'
namespace google::protobuf { class Arena; }
namespace onnx { struct ModelProto { explicit ModelProto(google::protobuf::Arena*); }; }
onnx::ModelProto::ModelProto(google::protobuf::Arena*) { __builtin_trap(); }
END
expect "activations need" env -i LD_PRELOAD="$scratch/libonnx.so" \
  from-package/runtime example/model.onnxtxt typed.onnx 128
echo "ok: the package beside another ONNX"

# With no build type the library is not optimised, which keeps this second build short.
try_example from-git -DBBC_GIT_URL="file://$root" -DBBC_GIT_TAG="$(git -C "$root" rev-parse HEAD)" \
  -DCMAKE_PREFIX_PATH="$deps"
[[ ! -e from-git/_deps/bbc-build/tests ]] || fail "FetchContent configured bbc's tests"
