"""Installs the packages of dependencies.ini. As a program, it makes the environment of ./dev."""

import asyncio
import configparser
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def pins(*sections: str) -> dict[str, str]:
    listed = configparser.ConfigParser()
    listed.read_string((ROOT / "dependencies.ini").read_text())
    return {name: version for section in sections for name, version in listed[section].items()}


def pip_requirements(*sections: str) -> list[str]:
    return [f"{name}=={version}" for name, version in pins(*sections).items()]


def pip_install(python: str | Path, *arguments: str) -> None:
    quietly = ["--quiet", "--disable-pip-version-check", "--no-warn-script-location"]
    subprocess.run([python, "-m", "pip", "install", *quietly, *arguments], check=True)


def conda_requirements(*sections: str) -> list[str]:
    return [f"{name}={version}" for name, version in pins(*sections).items()]


def conda_install(prefix: Path, requirements: list[str]) -> None:
    import rattler  # Not at the top, since this module says which version to install.

    async def install() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            requirements,
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, execute_link_scripts=False, show_progress=False)

    asyncio.run(install())


def main(prefix: Path) -> None:
    with tempfile.TemporaryDirectory() as installer:
        pip_install(sys.executable, "--target", installer, *pip_requirements("installer"))
        sys.path.insert(0, installer)
        conda_install(prefix, conda_requirements("build", "develop"))
    pip_install(prefix / "bin/python", *pip_requirements("wheel", "test"))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
