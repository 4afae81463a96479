#!/usr/bin/env bash
# Bundles a build with the libraries that it needs and their licences, so that it runs anywhere.
#   tools/package.sh BUILD_DIR          writes dist/bbc-VERSION-linux-ARCH.tar.gz
#   tools/package.sh BUILD_DIR PREFIX   installs the same files
# The build's dependencies must come from a conda environment, with cmake and patchelf on PATH.
set -euo pipefail
shopt -s inherit_errexit

fail() {
  echo "package.sh: $*" >&2
  exit 1
}

[[ $# == 1 || $# == 2 ]] || fail "usage: tools/package.sh BUILD_DIR [PREFIX]"
build=$1
root=$(cd "$(dirname "$0")/.." && pwd)
cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }

onnx_dir=$(cached ONNX_DIR)
deps=$(realpath "${onnx_dir%/lib*/cmake/*}")
[[ -d $deps/conda-meta ]] || fail "$build was not built in a conda environment: run ./dev build"

name=bbc-$(cached CMAKE_PROJECT_VERSION)-linux-$(uname -m)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
stage=$scratch/$name
libdir=$(cached CMAKE_INSTALL_LIBDIR)
bundle=$stage/$libdir/bbc
licences=$stage/share/licenses/bbc

# Prints each library that the given files load from the environment. The C library is not one.
needed_libraries() {
  local library
  ldd "$@" | sed -n 's/.* => \(.*\) (0x.*/\1/p' | while read -r library; do
    library=$(realpath "$(dirname "$library")")/$(basename "$library")
    if [[ $library == "$deps"/* ]]; then echo "$library"; fi
  done | sort -u
}

# Takes a package's record in conda-meta. Its licences are in the environment or in conda's cache.
copy_licences() {
  local package extracted file
  package=$(basename "$1" .json)
  package=${package%-*}
  mkdir -p "$licences/$package"
  extracted=$(sed -n 's/.*"extracted_package_dir": "\([^"]*\)".*/\1/p' "$1")
  if [[ -d $extracted/info/licenses ]]; then
    cp -R "$extracted/info/licenses/." "$licences/$package"
  fi
  sed -n 's|^ *"\(share/licenses/[^"]*\)",\?$|\1|p' "$1" | while read -r file; do
    cp "$deps/$file" "$licences/$package"
  done
  [[ -n $(ls -A "$licences/$package") ]] ||
    fail "conda's cache has lost the licence of $package: remove $deps and build again"
}

defined_symbols() {
  "$(cached CMAKE_NM)" --dynamic --defined-only --without-symbol-versions "$@" |
    awk 'NF == 3 && $2 != "A" { print $3 }' | sort -u
}

cmake --install "$build" --prefix "$stage" --strip >/dev/null
cli=$stage/bin/bbc
shared=$(realpath "$stage/$libdir/libbbc.so")
needed_libraries "$cli" "$shared" >"$scratch/libraries"

# A program that links bbc may have its own protobuf and ONNX, of any version. So the bundled
# libraries and their symbols get names of their own, except the C++ runtime, which must be shared.
mkdir -p "$bundle"
runtime=() private=() renames=()
while read -r library; do
  soname=$(basename "$library")
  file=$(basename "$(realpath "$library")")
  echo "\"lib/$file\"" >>"$scratch/files"
  if [[ $soname == libstdc++* || $soname == libgcc_s* ]]; then
    copy=$bundle/$file
    runtime+=("$copy")
    [[ $file == "$soname" ]] || ln -s "$file" "$bundle/$soname"
  else
    copy=$bundle/libbbc-${soname#lib}
    private+=("$copy")
    renames+=(--replace-needed "$soname" "$(basename "$copy")")
  fi
  "$(cached CMAKE_STRIP)" --strip-unneeded -o "$copy" "$library"
done <"$scratch/libraries"

comm -23 <(defined_symbols "${private[@]}") <(defined_symbols "${runtime[@]}") |
  sed 's/.*/& &.bbc/' >"$scratch/symbols"
for library in "${private[@]}"; do patchelf --set-soname "$(basename "$library")" "$library"; done
patchelf --rename-dynamic-symbols "$scratch/symbols" "$cli" "$shared" "${private[@]}"
patchelf "${renames[@]}" "$cli" "$shared" "${private[@]}"

patchelf --force-rpath --set-rpath "\$ORIGIN" "${runtime[@]}" "${private[@]}"
patchelf --force-rpath --set-rpath "\$ORIGIN/../$libdir/bbc" "$cli"
patchelf --force-rpath --set-rpath "\$ORIGIN/bbc" "$shared"
sed -i "s|\"[^\"]*/libstdc++|\"\${CMAKE_CURRENT_LIST_DIR}/../../bbc/libstdc++|" \
  "$stage/$libdir/cmake/bbc/bbcConfig.cmake"

# CLI11 is only headers, but its code is in the CLI.
{
  grep -lFf "$scratch/files" "$deps"/conda-meta/*.json
  ls "$deps"/conda-meta/cli11-*.json
} | while read -r record; do copy_licences "$record"; done

if [[ $# == 2 ]]; then
  mkdir -p "$2"
  cp -RP --remove-destination "$stage/." "$2"
  echo "installed $2/bin/bbc"
else
  mkdir -p "$root/dist"
  tar -C "$scratch" --sort=name --owner=0 --group=0 -czf "$root/dist/$name.tar.gz" "$name"
  echo "$root/dist/$name.tar.gz"
fi
