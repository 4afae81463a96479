"""The pinned releases, and a way to run a script under each."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "bbc" / "wheels"
PINS = Path(__file__).with_name("releases.txt")


def install(requirement: str) -> Path:
    """The folder that holds this one package."""
    folder = CACHE / requirement.replace("==", "-")
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            staged = Path(scratch) / "package"
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
            subprocess.run([*pip, "--only-binary=:all:", "-t", staged, requirement], check=True)
            staged.rename(folder)
    return folder


@dataclass(frozen=True)
class Release:
    """A release of ONNX Runtime, which is named by its minor version."""

    minor: int
    requirements: tuple[str, ...]

    def environment(self) -> dict[str, str]:
        """Variables under which this interpreter imports the release."""
        folders = [str(install(each)) for each in self.requirements]
        return os.environ | {"PYTHONPATH": os.pathsep.join(folders)}

    def ask(self, script: Path, question: object) -> Any:
        """Runs a script that reads JSON and writes JSON."""
        done = subprocess.run(
            [sys.executable, "-P", script],
            input=json.dumps(question),
            env=self.environment(),
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        )
        return json.loads(done.stdout)


def releases() -> list[Release]:
    """Oldest first."""
    lines = [line.split() for line in PINS.read_text().splitlines() if not line.startswith("#")]
    return [Release(int(words[0].split(".")[1]), tuple(words)) for words in lines if words]
