"""Usage: python -m tools.generate_ops [--check]"""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import onnx

from tools.packaging.environment import pins

from . import sources, tables, wheels

GENERATED = wheels.ROOT / "src/ops/generated"


def changed_ops(old: str, new: str) -> list[str]:
    """The ops with a schema that `new` has for ONNX or the newest release, and `old` did not."""

    def current(text: str) -> set[tuple[str, ...]]:
        rows = (line.split("|") for line in text.splitlines() if "|" in line)
        return {(key, *rest) for key, held, *rest in rows if "onnx" in held or held.endswith("-")}

    added = sorted({(row[0], int(row[1])) for row in current(new) - current(old)})
    return [f"{key.strip(':').replace(':', '.')}-{version}" for key, version in added]


def main() -> str | None:
    parser = argparse.ArgumentParser(
        prog="./dev ops", description="Writes the op catalogue in src/ops/generated."
    )
    parser.add_argument("--check", action="store_true", help="fail if it is stale; write nothing")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="releases to ask at once")
    arguments = parser.parse_args()
    if (pinned := pins("test")["onnx"]) != onnx.__version__:
        return f"this is onnx {onnx.__version__}, and dependencies.ini pins {pinned}"

    standard = sources.onnx_source()
    releases = wheels.releases()
    for requirement in {each for release in releases for each in release.requirements}:
        wheels.install(requirement)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        runtimes = list(pool.map(lambda each: sources.runtime_source(each, standard), releases))
    fresh = tables.files([standard, *runtimes])
    stored = {path.name: path.read_text() for path in GENERATED.iterdir()}
    stale = [name for name, text in fresh.items() if stored.get(name) != text]
    if arguments.check:
        return f"stale: {', '.join(stale)}; run ./dev ops" if stale else None
    for name in stale:
        (GENERATED / name).write_text(fresh[name])
    if changed := changed_ops(stored.get("schemas.inc", ""), fresh["schemas.inc"]):
        print("Look at the rules of these ops, which are new or changed:", *changed, sep="\n  ")
    return None


if __name__ == "__main__":
    sys.exit(main())
