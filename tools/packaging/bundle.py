"""Gives programs their own copies of the conda libraries that they need, so that they run anywhere.

A process may hold another protobuf, ONNX or C++ runtime, of any version and with its symbols
global. So the copies and their symbols get names of their own.
"""

import json
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

# Only headers, but their code is in the programs.
HEADER_PACKAGES = {"cli11", "nlohmann_json"}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


class Build:
    """A CMake build folder whose libraries and tools come from a conda environment."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        text = (folder / "CMakeCache.txt").read_text()
        self.cache: dict[str, str] = dict(re.findall(r"^(\w+):\w+=(.*)", text, re.MULTILINE))
        self.prefix = Path(self.cache["ONNX_DIR"]).parents[2]

    def patchelf(self, *arguments: str | Path) -> str:
        return output_of(self.prefix / "bin/patchelf", *arguments)

    def set_search_path(self, files: Iterable[Path], *folders: str) -> None:
        """Takes folders relative to each file's own."""
        path = ":".join(f"$ORIGIN/{folder}" for folder in folders)
        self.patchelf("--force-rpath", "--set-rpath", path, *files)

    def copy_stripped(self, source: Path, copy: Path) -> Path:
        copy.parent.mkdir(parents=True, exist_ok=True)
        output_of(self.cache["CMAKE_STRIP"], "--strip-unneeded", "-o", copy, source)
        return copy

    def defined_symbols(self, files: Iterable[Path]) -> set[str]:
        flags = ["--dynamic", "--defined-only", "--without-symbol-versions"]
        rows = map(str.split, output_of(self.cache["CMAKE_NM"], *flags, *files).splitlines())
        return {row[2] for row in rows if len(row) == 3 and row[1] != "A"}

    def needed_libraries(self, programs: Iterable[Path]) -> list[Path]:
        """What they load from the environment, directly or not. The C library is not there."""
        found: set[Path] = set()
        unread = list(programs)
        while unread:
            for name in self.patchelf("--print-needed", unread.pop()).split():
                library = self.prefix / "lib" / name
                if library.exists() and library not in found:
                    found.add(library)
                    unread.append(library)
        return sorted(found)

    def copy_licences(self, libraries: Iterable[Path], folder: Path) -> None:
        files = {f"lib/{library.resolve().name}" for library in libraries}
        for path in self.prefix.glob("conda-meta/*.json"):
            package = json.loads(path.read_text())
            if package["name"] not in HEADER_PACKAGES and files.isdisjoint(package["files"]):
                continue
            copies = folder / f"{package['name']}-{package['version']}"
            copies.mkdir(parents=True, exist_ok=True)
            # A licence is in the environment, or only in the cache that it was installed from.
            for file in package["files"]:
                if file.startswith("share/licenses/"):
                    shutil.copy(self.prefix / file, copies)
            if (cached := Path(package["extracted_package_dir"], "info/licenses")).is_dir():
                shutil.copytree(cached, copies, dirs_exist_ok=True)
            if not any(copies.iterdir()):
                raise SystemExit(
                    f"the package cache has lost the licence of {package['name']}: "
                    f"remove {self.prefix} and build again"
                )

    def bundle(self, programs: list[Path], libraries: list[Path], folder: Path) -> None:
        """Copies the libraries into the folder under private names, for the programs to use."""
        copies, replacements = [], []
        for library in libraries:
            name = "libbbc-" + library.name.removeprefix("lib")
            copies.append(self.copy_stripped(library, folder / name))
            self.patchelf("--set-soname", name, copies[-1])
            replacements += ["--replace-needed", library.name, name]
        # A library may define, as its own copy of a template, what a shared one defines too.
        shared = set(self.needed_libraries(programs)) - set(libraries)
        symbols = self.defined_symbols(copies) - self.defined_symbols(shared)
        with tempfile.NamedTemporaryFile("w") as renames:
            renames.writelines(f"{symbol} {symbol}.bbc\n" for symbol in sorted(symbols))
            renames.flush()
            self.patchelf("--rename-dynamic-symbols", renames.name, *programs, *copies)
        self.patchelf(*replacements, *programs, *copies)
        self.set_search_path(copies, ".")
