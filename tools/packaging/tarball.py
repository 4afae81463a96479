"""Packages a build's CLI, library and headers with all that they need."""

import argparse
import platform
import re
import shutil
import tempfile
from pathlib import Path

from tools.packaging.bundle import Build, output_of
from tools.packaging.environment import ROOT

# A program that links bbc passes it standard types, so the two must share these.
CXX_RUNTIME = ("libstdc++", "libgcc_s")


def stage(build: Build, prefix: Path) -> None:
    output_of(
        build.cache["CMAKE_COMMAND"], "--install", build.folder, "--prefix", prefix, "--strip"
    )
    lib = prefix / build.cache["CMAKE_INSTALL_LIBDIR"]
    cli, library, bundled = prefix / "bin/bbc", (lib / "libbbc.so").resolve(), lib / "bbc"
    needed = build.needed_libraries([cli, library])
    runtime = [each for each in needed if each.name.startswith(CXX_RUNTIME)]
    build.bundle([cli, library], [each for each in needed if each not in runtime], bundled)
    for each in runtime:
        # bbcConfig.cmake reads the version from the file's full name.
        copy = build.copy_stripped(each, bundled / each.resolve().name)
        build.set_search_path([copy], ".")
        if copy.name != each.name:
            (bundled / each.name).symlink_to(copy.name)
    build.set_search_path([cli], f"../{lib.name}/bbc")
    build.set_search_path([library], "bbc")
    config = lib / "cmake/bbc/bbcConfig.cmake"
    relative = '"${CMAKE_CURRENT_LIST_DIR}/../../bbc/libstdc++'
    config.write_text(re.sub(r'"[^"]*/libstdc\+\+', relative, config.read_text()))
    build.copy_licences(needed, prefix / "share/licenses/bbc")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("prefix", type=Path, nargs="?", help="install here, and write no tarball")
    arguments = parser.parse_args()
    build = Build(arguments.build)
    name = f"bbc-{build.cache['CMAKE_PROJECT_VERSION']}-linux-{platform.machine()}"
    with tempfile.TemporaryDirectory() as scratch:
        stage(build, Path(scratch, name))
        if arguments.prefix:
            arguments.prefix.mkdir(parents=True, exist_ok=True)
            # Files are replaced, not rewritten, since a running program may have them mapped.
            output_of("cp", "-RP", "--remove-destination", f"{scratch}/{name}/.", arguments.prefix)
            print(f"installed {arguments.prefix}/bin/bbc")
        else:
            archive = str(ROOT / "dist" / name)
            print(shutil.make_archive(archive, "gztar", scratch, name, owner="root", group="root"))


if __name__ == "__main__":
    main()
