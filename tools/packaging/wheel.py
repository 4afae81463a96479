"""Puts a build's CLI and library into a wheel, beside the module. python/CMakeLists.txt runs it."""

import argparse
import sysconfig
from pathlib import Path

from tools.packaging.bundle import Build

LIBRARIES = "lib"


def package_folders() -> list[str]:
    """Where installers put the package, seen from where they put its command."""
    python = f"python{sysconfig.get_python_version()}"
    python += "t" if sysconfig.get_config_var("Py_GIL_DISABLED") else ""
    return [
        f"../lib/{python}/site-packages/bbc",
        f"../lib64/{python}/site-packages/bbc",  # Fedora and its relatives
        f"../lib/{python}/dist-packages/bbc",  # Debian's own Python
        "../bbc",  # pip install --target
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("build", "module", "scripts", "licences"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    build, module = Build(arguments.build), arguments.module
    bundled = module.parent / LIBRARIES
    cli = build.copy_stripped(build.folder / "bin/bbc", arguments.scripts / "bbc")
    soname = build.patchelf("--print-soname", build.folder / "lib/libbbc.so").strip()
    library = build.copy_stripped(build.folder / "lib" / soname, bundled / soname)
    # No C++ type passes between the module and the rest of the process, so even libstdc++ is its
    # own. The unwinder is not: a process must have only one.
    programs = [cli, library, module]
    needed = [each for each in build.needed_libraries(programs) if "libgcc_s" not in each.name]
    build.bundle(programs, needed, bundled)
    build.set_search_path([cli], *(f"{folder}/{LIBRARIES}" for folder in package_folders()))
    build.set_search_path([module], LIBRARIES)
    build.set_search_path([library], ".")
    build.copy_licences(needed, arguments.licences)


if __name__ == "__main__":
    main()
