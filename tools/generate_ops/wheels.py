"""The pinned releases, and a way to run a script under each."""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "bbc" / "wheels"
ROOT = Path(__file__).resolve().parents[2]
PINS = Path(__file__).with_name("releases.txt")


def install(requirement: str) -> Path:
    """The folder that holds this one package."""
    folder = CACHE / requirement.replace("==", "-")
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            staged = Path(scratch) / "package"
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
            pip += ["--only-binary=:all:", "--root-user-action=ignore"]
            subprocess.run([*pip, "-t", staged, requirement], check=True)
            staged.rename(folder)
    return folder


@dataclass(frozen=True)
class Release:
    """A release of ONNX Runtime, which is named by its minor version."""

    minor: int
    requirements: tuple[str, ...]

    def environment(self) -> dict[str, str]:
        """Variables under which this interpreter imports the release, and `tools`."""
        folders = [str(install(each)) for each in self.requirements]
        return os.environ | {"PYTHONPATH": os.pathsep.join([*folders, str(ROOT)])}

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

    def ask_once(self, script: Path, question: object) -> Any:
        """Keeps the answer, for a script that depends on nothing but the question."""
        asked = json.dumps([self.requirements, script.read_text(), question])
        kept = CACHE.with_name("answers") / hashlib.sha256(asked.encode()).hexdigest()
        if not kept.exists():
            kept.parent.mkdir(parents=True, exist_ok=True)
            staged = kept.with_suffix(f".{os.getpid()}")
            staged.write_text(json.dumps(self.ask(script, question)))
            staged.replace(kept)
        return json.loads(kept.read_text())


def releases() -> list[Release]:
    """Oldest first."""
    lines = [line.split() for line in PINS.read_text().splitlines() if not line.startswith("#")]
    return [Release(int(words[0].split(".")[1]), tuple(words)) for words in lines if words]
