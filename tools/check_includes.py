"""Checks that each folder includes only what docs/architecture.md lets it use."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# What a folder may use, it may use with all that that one uses in turn.
MAY_USE: dict[str, list[str]] = {
    "base": [],
    "diag": ["base"],
    "dims": ["base"],
    "types": ["dims"],
    "ops": ["types"],
    "ir": ["ops", "diag"],
    "bindings": ["ops", "diag"],
    "solve": ["ir"],
    "rules": ["solve"],
    "rewrite": ["solve"],
    "onnx": ["ir"],
    "compilation": ["solve", "bindings"],
    "slots": ["compilation"],
    "check": ["slots"],
    "passes": ["check"],
    "query": ["passes"],
    "artifact": ["onnx", "slots"],
    "project": ["ir", "bindings"],
    "report": ["ir"],
    "driver": ["rules", "rewrite", "query", "artifact", "project", "report"],
}
# They are slow to compile, so they stay out of all other folders.
PROTOBUF_USERS = {"artifact", "bindings", "onnx"}


def reachable(folder: str) -> set[str]:
    return {folder}.union(*(reachable(used) for used in MAY_USE[folder]))


def is_allowed(user: Path, header: str) -> bool:
    is_ours = (ROOT / "src" / header).exists()
    is_protobuf = not is_ours and (
        header.startswith(("google/protobuf/", "onnx/")) or header.endswith(".pb.h")
    )
    if user.parts[0] != "src":
        return not is_ours and not is_protobuf
    if is_ours:
        return Path(header).parts[0] in reachable(user.parts[1])
    return not is_protobuf or user.parts[1] in PROTOBUF_USERS


def violations() -> Iterator[str]:
    for folder in ("src", "include", "tools/bbc", "python/binding"):
        for path in sorted((ROOT / folder).rglob("*")):
            if path.suffix not in (".cc", ".h"):
                continue
            user = path.relative_to(ROOT)
            for header in re.findall(r'^#include [<"](.+)[>"]', path.read_text(), re.MULTILINE):
                if not is_allowed(user, header):
                    yield f"{user} may not include {header}"


if __name__ == "__main__":
    sys.exit("\n".join(violations()) or None)
