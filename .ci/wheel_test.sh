#!/usr/bin/env bash
# Uses a wheel as others will: in a fresh virtual environment outside the checkout.
# Takes the wheel, and the Python that it is for.
set -euo pipefail
shopt -s inherit_errexit

root=$(cd "$(dirname "$0")/.." && pwd)
wheel=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"${2:-python3}" -m venv "$scratch/a venv"
cd "$scratch"
export PATH="$scratch/a venv/bin:$PATH"
unset PYTHONPATH

fail() {
  echo "wheel_test.sh: $*" >&2
  exit 1
}
install() { python -m pip install --quiet --disable-pip-version-check --no-compile "$@"; }

(($(stat -c %s "$wheel") < 15000000)) || fail "the wheel is over 15 MB"
python -m zipfile --extract "$wheel" files
for package in cli11 fmt libabseil libonnx libprotobuf libstdcxx nanobind nlohmann_json robin-map; do
  compgen -G "files/*.dist-info/licenses/$package*/*" >/dev/null || fail "no licence of $package"
done
readelf=$root/.deps/bin/x86_64-conda-linux-gnu-readelf
binaries=(files/bbc/*.so files/bbc/lib/* files/*.data/scripts/bbc)
# What manylinux_2_28 promises of the two libraries that come from the system.
for limit in GLIBC_2.28 GCC_7.0.0; do
  newest=$({ echo "$limit" && "$readelf" --version-info "${binaries[@]}"; } |
    grep -oE "\b${limit%_*}_[0-9.]+" | sort -V | tail -n 1)
  [[ $newest == "$limit" ]] || fail "the wheel needs $newest"
done

# What pip asks of the sources before it builds them must need no tool.
PATH="$scratch/a venv/bin" install --dry-run "$root"
install --no-index "$wheel"
cp -R "$root"/{README.md,docs,examples} .
if ldd "$(command -v bbc)" | grep -vE "$scratch|linux-vdso|ld-linux|lib(c|dl|gcc_s|m|pthread|rt)\.so"; then
  fail "the command loads a library from outside the wheel"
fi
env -i "$(command -v bbc)" compile examples/encoder/model.onnxtxt
python -c 'import bbc; bbc.check("examples/encoder/model.typed.onnx").raise_for_errors()'

mkdir tests
cp -R "$root/tests/python" tests
mapfile -t oracles < <(sed -nE 's/^(pytest|numpy|onnx|onnxruntime) = /\1==/p' "$root/dependencies.ini")
install "${oracles[@]}"
python -m pytest --quiet tests
