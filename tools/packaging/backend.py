"""What pip calls. It builds the library with the pinned tools, and has scikit-build-core make the
wheel from that. The setting `library=FOLDER` names a finished build to take instead.

scikit-build-core is imported late, since pip first asks this module what to install.
"""

import os
import platform
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any
from unittest.mock import patch

from tools.packaging.bundle import Build
from tools.packaging.environment import (
    ROOT,
    conda_install,
    conda_requirements,
    pins,
    pip_requirements,
)

Settings = dict[str, Any]


def get_requires_for_build_wheel(config_settings: Settings | None = None) -> list[str]:
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise SystemExit("bbc builds only on Linux x86-64")
    return pip_requirements("installer", "wheel")


def get_requires_for_build_sdist(config_settings: Settings | None = None) -> list[str]:
    return pip_requirements("wheel")


def build_sdist(sdist_directory: str, config_settings: Settings | None = None) -> str:
    import scikit_build_core.build

    return scikit_build_core.build.build_sdist(sdist_directory, config_settings)


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: Settings | None = None
) -> str:
    import scikit_build_core.build

    # CMake is not installed yet.
    settings: Settings = {"wheel.cmake": "false"}
    return scikit_build_core.build.prepare_metadata_for_build_wheel(metadata_directory, settings)


def build_wheel(
    wheel_directory: str,
    config_settings: Settings | None = None,
    metadata_directory: str | None = None,
) -> str:
    import scikit_build_core.build
    from packaging.tags import sys_tags

    settings = dict(config_settings or {})
    with tempfile.TemporaryDirectory() as scratch:
        finished = settings.pop("library", None)
        build = Build(Path(finished).resolve() if finished else build_library(Path(scratch)))
        python = next(sys_tags())
        glibc = pins("build")["sysroot_linux-64"].replace(".", "_")
        settings = {
            "cmake.define.bbc_DIR": str(build.folder),
            "cmake.define.CMAKE_CXX_COMPILER": build.cache["CMAKE_CXX_COMPILER"],
            "cmake.define.Python_INCLUDE_DIR": str(
                python_headers(build, python.abi, Path(scratch))
            ),
            "wheel.tags": f"{python.interpreter}-{python.abi}-manylinux_{glibc}_x86_64",
        } | settings
        with patch.dict(os.environ, environment_for(build.prefix), clear=True):
            return scikit_build_core.build.build_wheel(wheel_directory, settings)


def python_headers(build: Build, abi: str, scratch: Path) -> Path:
    """Those of conda-forge. The running Python may have none, or ones for its system's compiler."""
    version = sysconfig.get_python_version()
    folder = f"include/python{version}{'t' if abi.endswith('t') else ''}"
    if (build.prefix / folder / "Python.h").exists():
        return build.prefix / folder
    conda_install(scratch / "python", [f"python={version}", f"python_abi {version}.* *_{abi}"])
    return scratch / "python" / folder


def environment_for(prefix: Path) -> dict[str, str]:
    """The pinned tools, without the flags that the user keeps for another compiler."""
    flags = ("CPPFLAGS", "CXXFLAGS", "LDFLAGS", "CMAKE_ARGS", "CMAKE_PREFIX_PATH")
    return {name: value for name, value in os.environ.items() if name not in flags} | {
        "PATH": f"{prefix}/bin:{os.environ['PATH']}",
        "CMAKE_EXECUTABLE": f"{prefix}/bin/cmake",
        "CMAKE_GENERATOR": "Ninja",
    }


def build_library(scratch: Path) -> Path:
    prefix, folder = scratch / "deps", scratch / "build"
    conda_install(prefix, conda_requirements("build"))
    configure = [
        "--preset=dev",
        f"-B{folder}",
        # By this name, CMake also finds the pinned ar, nm and strip.
        f"-DCMAKE_CXX_COMPILER={prefix}/bin/x86_64-conda-linux-gnu-g++",
        f"-DCMAKE_PREFIX_PATH={prefix}",
        "-DBBC_BUILD_TESTS=OFF",
        "-DBBC_WARNINGS_AS_ERRORS=OFF",
    ]
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or len(os.sched_getaffinity(0))
    build = ["--build", str(folder), "--parallel", str(jobs), "--target", "bbc", "bbc_cli"]
    for arguments in (configure, build):
        subprocess.run(["cmake", *arguments], cwd=ROOT, env=environment_for(prefix), check=True)
    return folder
