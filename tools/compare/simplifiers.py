"""Simplifies models with bbc and with its peers, and times each result in ONNX Runtime."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

from tools.compare.analysers import BBC
from tools.compare.execution import Tensors, input_shapes, make_feeds

_ONNXSCRIPT = """import sys, onnx, onnxscript.optimizer
onnx.save(onnxscript.optimizer.optimize(onnx.load(sys.argv[1])), sys.argv[2])"""
_COMMANDS: dict[str, Callable[[Path, Path], list[str | Path]]] = {
    "bbc": lambda model, out: [BBC, "compile", "--simplify", model, "-o", out],
    "onnxsim": lambda model, out: [sys.executable, "-m", "onnxsim", model, out],
    "onnxslim": lambda model, out: [sys.executable, "-m", "onnxslim", model, out],
    "onnxscript": lambda model, out: [sys.executable, "-c", _ONNXSCRIPT, model, out],
}
_LOADS = 3
_RUNS = 11


@dataclass
class Contender:
    path: Path
    seconds: float | None = None


def count_nodes(graph: onnx.GraphProto) -> int:
    """With those of subgraphs, and without Constant."""
    return sum(
        (node.op_type != "Constant") + sum(count_nodes(each.g) for each in node.attribute)
        for node in graph.node
    )


def _seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def _open(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(path, options)


def _simplify(model: Path, folder: Path) -> dict[str, Contender]:
    contenders = {"source": Contender(model)}
    for tool, command in _COMMANDS.items():
        output, start = folder / f"{tool}.onnx", time.perf_counter()
        done = subprocess.run(command(model, output), capture_output=True, check=False)
        if done.returncode:
            print(f"| {model.name} | {tool} | fails | | | | |")
        else:
            contenders[tool] = Contender(output, time.perf_counter() - start)
    return contenders


def _difference(expected: list[np.ndarray], found: list[np.ndarray]) -> str:
    pairs = list(zip(expected, found, strict=True))
    if any(left.shape != right.shape for left, right in pairs):
        return "other shapes"
    return f"{max(np.abs(left.astype(float) - right).max(initial=0) for left, right in pairs):.0g}"


def _report(name: str, contenders: dict[str, Contender], feeds: Tensors) -> None:
    sessions, outputs = {}, {}
    for tool, contender in contenders.items():
        onnxruntime.set_seed(0)
        try:
            session = _open(contender.path)
            outputs[tool] = session.run(None, feeds)
        except Exception as error:  # Its errors have no common base.
            print(f"| {name} | {tool} | does not run: {error!r:.60} | | | | |")
        else:
            sessions[tool] = session
    # They take turns, so that a slow spell of the machine hits all alike.
    loads = [{t: _seconds(_open, contenders[t].path) for t in sessions} for _ in range(_LOADS)]
    runs = [{t: _seconds(s.run, None, feeds) for t, s in sessions.items()} for _ in range(_RUNS)]
    for tool in sessions if "source" in sessions else ():
        contender = contenders[tool]
        nodes = count_nodes(onnx.load(contender.path, load_external_data=False).graph)
        load, run = (1000 * statistics.median(t[tool] for t in each) for each in (loads, runs))
        took = "" if contender.seconds is None else f"{contender.seconds:.2f} s"
        difference = _difference(outputs["source"], outputs[tool])
        cells = [name, tool, f"{nodes:,}", took, f"{load:,.0f} ms", f"{run:,.1f} ms", difference]
        print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev simplifiers", description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, metavar="MODEL")
    parser.add_argument("--length", type=int, default=32, help="of each open dim but the batch")
    arguments = parser.parse_args()
    print("| Model | Tool | Nodes | Time | Load | Latency | Largest difference |")
    print("|---|---|---|---|---|---|---|")
    for path in arguments.models:
        model = onnx.load(path, load_external_data=False)
        shapes = input_shapes(model).values()
        sizes = {dim: arguments.length for shape in shapes for dim in shape if isinstance(dim, str)}
        sizes |= {shape[0]: 1 for shape in shapes if shape and isinstance(shape[0], str)}
        with tempfile.TemporaryDirectory() as folder:
            _report(path.name, _simplify(path, Path(folder)), make_feeds(model, sizes))


if __name__ == "__main__":
    main()
