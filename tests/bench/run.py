"""Times bbc beside other tools. Each figure is a median, and rivals take turns."""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PROGRAMS = HERE.parent.parent / "build" / "bin"
BBC = PROGRAMS / "bbc"
FULL_CHECK = "import onnx, sys; onnx.checker.check_model(sys.argv[1], full_check=True)"
# onnxsim refuses an output that declares no shape, so it gets those of bbc's artifact.
TIME_ONNXSIM = """import onnx, onnxsim, statistics, sys, timeit
model, typed = onnx.load(sys.argv[1]), onnx.load(sys.argv[2])
for output, known in zip(model.graph.output, typed.graph.output):
    if not output.type.tensor_type.HasField("shape"):
        output.CopyFrom(known)
seconds = timeit.repeat(lambda: onnxsim.simplify(model), number=1, repeat=3)
print(1000 * statistics.median(seconds))"""
SLOT_BINDINGS = {"slots": [{"name": "cpu", "role": "Backend", "storage": {"tensor": "tensor.f32"}}]}
STAGES = {
    "bbc": ["load", "refine-slots", "propagate", "solve", "validate", "emit"],
    "artifact": ["Compile", "Load"],
    "libonnx": ["parse", "check_model", "InferShapes", "serialise"],
}

Command = list[str | Path]


@dataclass
class Cost:
    milliseconds: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{self.milliseconds:,.1f} ms, {self.mebibytes:,.0f} MiB"


def run_once(command: Command) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return Cost(1000 * (time.perf_counter() - start), usage.ru_maxrss / 1024)


def race(rounds: int, *commands: Command, output: Path | None = None) -> list[Cost]:
    def run_afresh(command: Command) -> Cost:
        if output:
            output.unlink(missing_ok=True)
        return run_once(command)

    results = [[run_afresh(command) for command in commands] for _ in range(rounds)]
    return [
        Cost(statistics.median(c.milliseconds for c in costs), max(c.mebibytes for c in costs))
        for costs in zip(*results, strict=True)
    ]


def report(work: str, ours: Cost, rival: str, theirs: Cost) -> None:
    ratio = theirs.milliseconds / ours.milliseconds
    print(f"{work}: {ours}; {rival}: {theirs}; {ratio:.2f}x faster", flush=True)


def generate(folder: Path, kind: str, size: int) -> Path:
    # In a process of its own, since a child's peak memory starts at its parent's.
    file = folder / f"{kind}-{size}.onnx"
    if not file.exists():
        subprocess.run([sys.executable, HERE / "models.py", kind, str(size), file], check=True)
    return file


def benchmark_runs(model: Path, *tools: str) -> list[dict[str, Any]]:
    command: Command = [
        PROGRAMS / "bbc_bench",
        f"--benchmark_filter=^({'|'.join(tools)})/",
        "--benchmark_format=json",
        "--benchmark_repetitions=15",
        "--benchmark_min_time=0.1s",
        "--benchmark_enable_random_interleaving",
        model,
    ]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return list(report["benchmarks"])


def time_in_process(model: Path) -> None:
    runs = benchmark_runs(model, *STAGES)
    totals = {}
    for tool, stages in STAGES.items():
        own = [run for run in runs if run["name"].startswith(f"{tool}/")]
        median = next((run for run in own if run.get("aggregate_name") == "median"), None)
        if median is None:
            print(f"  {tool} fails: {own[0]['error_message']!r}")
            continue
        if tool == "artifact":
            load, source = median["Load"], median["Compile"]
            print(
                f"  Artifact::Load: {load:.2f} ms; Compile: {source:.2f} ms; {source / load:.2f}x"
            )
            continue
        totals[tool] = median["real_time"]
        parts = ", ".join(f"{stage} {median[stage]:.2f}" for stage in stages)
        print(f"  {tool}, bytes to bytes: {totals[tool]:.2f} ms ({parts})")
        if median.get("refused"):
            print("  check_model refuses this model, and so stops early")
    if totals.keys() == {"bbc", "libonnx"}:
        print(f"  in process: {totals['libonnx'] / totals['bbc']:.2f}x faster")


def time_in_python(model: Path) -> None:
    # In a process of its own, as in `generate`.
    sys.stdout.flush()
    subprocess.run([sys.executable, HERE / "in_python.py", model], check=True)


def time_planning(model: Path, rounds: int) -> float:
    flags = ["--benchmark_format=json", f"--benchmark_repetitions={rounds}"]
    command: Command = [PROGRAMS / "bbc_planning_bench", *flags, model]
    runs = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["benchmarks"]
    medians = [run for run in runs if run.get("aggregate_name") == "median"]
    if len(medians) < 2:
        print("  it cannot be planned")
        return math.nan
    plan, values = medians
    print(
        f"  AtSizes and PlanArena of {plan['count']:,.0f} buffers: {plan['real_time']:.2f} ms,"
        f" {plan['over_peak']:.3f}x the live peak\n"
        f"  value(i) of {values['count']:,.0f} values: {values['real_time']:.2f} ms"
    )
    return float(plan["real_time"])


def time_model(model: Path, folder: Path) -> None:
    print(model.name)
    time_in_process(model)
    time_in_python(model)
    time_planning(model, 15)
    output = folder / "typed.onnx"
    peer: Command = [sys.executable, "-m", "onnxruntime.tools.symbolic_shape_infer", "--auto_merge"]
    try:
        ours, theirs = race(
            7, [BBC, "compile", model, "-o", output], [*peer, "--input", model, "--output", output]
        )
        report("  compile", ours, "symbolic_shape_infer", theirs)
    except subprocess.CalledProcessError as error:
        print(f"  {'bbc' if error.cmd[0] == BBC else 'symbolic_shape_infer'} fails")


def time_target(model: Path) -> None:
    check: Command = [BBC, "check", model]
    plain, targeted = race(101, check, [*check, "--target", "onnxruntime"])
    added = targeted.milliseconds / plain.milliseconds - 1
    print(f"check of {model.name}: {plain}; with --target: {targeted}; {added:+.1%}", flush=True)


def time_simplifiers(model: Path, folder: Path) -> None:
    output = folder / "simple.onnx"
    [ours] = race(7, [BBC, "compile", "--simplify", model, "-o", output])
    [theirs] = race(1, [sys.executable, "-m", "onnxslim", model, folder / "slim.onnx"])
    report(f"compile --simplify of {model.name}", ours, "onnxslim", theirs)
    runs = benchmark_runs(model, "simplify")
    own = next(run["real_time"] for run in runs if run.get("aggregate_name") == "median")
    peer = subprocess.check_output([sys.executable, "-c", TIME_ONNXSIM, model, output])
    rival = float(peer.splitlines()[-1])
    print(
        f"  in process: {own:.1f} ms; onnxsim.simplify: {rival:,.1f} ms; {rival / own:.2f}x faster"
    )


def report_growth(work: str, small: Cost, large: Cost) -> None:
    growth = large.milliseconds / small.milliseconds
    print(f"{work}: {small}; ten times that: {large}; {growth:.1f}x the time")


def time_simplify_growth(folder: Path) -> None:
    command: Command = [BBC, "compile", "--simplify", "-o", folder / "simple.onnx"]
    costs = race(5, *([*command, generate(folder, "transformer", n)] for n in (32, 320)))
    report_growth("compile --simplify of a transformer of 32", *costs)


def time_large_models(folder: Path) -> None:
    chain, weights = generate(folder, "chain", 1_000_000), generate(folder, "weights", 16)
    for name, model in (("1,000,000 nodes", chain), ("1 GiB of weights", weights)):
        ours, theirs = race(3, [BBC, "check", model], [sys.executable, "-c", FULL_CHECK, model])
        report(f"check of {name}", ours, "ONNX's full check", theirs)
    output = folder / "typed.onnx"
    copy: Command = ["sh", "-c", 'cp "$0" "$1" && sync "$1"', weights, output]
    ours, theirs = race(9, [BBC, "compile", weights, "-o", output], copy, output=output)
    report("compile of 1 GiB of weights", ours, "cp and sync", theirs)
    ours, theirs = race(9, [BBC, "compile", weights, "-o", output], copy)
    report("the same over an older file", ours, "cp and sync", theirs)


def time_growth(folder: Path) -> None:
    spec = folder / "spec.json"
    spec.write_text(json.dumps(SLOT_BINDINGS))
    sizes = {
        "chain": 100_000,
        "transformer": 32,
        "functions": 10_000,
        "inputs": 10_000,
        "slots": 50_000,
    }
    for kind, size in sizes.items():
        check: Command = [BBC, "check", "--bindings", spec] if kind == "slots" else [BBC, "check"]
        small, large = race(7, *([*check, generate(folder, kind, n)] for n in (size, 10 * size)))
        report_growth(f"{kind} of {size:,}", small, large)


def time_growth_of_planning(folder: Path) -> None:
    for kind, size in {"chain": 10_000, "transformer": 170}.items():
        print(f"planning a {kind} of {size:,}, and of ten times that")
        small, large = (time_planning(generate(folder, kind, n), 5) for n in (size, 10 * size))
        print(f"  {large / small:.1f}x the time")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, metavar="MODEL", help="more models to time")
    parser.add_argument("--quick", action="store_true", help="leave out the very large models")
    parser.add_argument("--simplify", action="store_true", help="time only the simplifiers")
    arguments = parser.parse_args()
    # Beside the build, because a temporary folder may be in memory, where syncing is free.
    with tempfile.TemporaryDirectory(dir=PROGRAMS.parent) as name:
        folder = Path(name)
        for model in [generate(folder, "transformer", 32), *arguments.models]:
            if not arguments.simplify:
                time_model(model, folder)
                time_target(model)
            time_simplifiers(model, folder)
        time_simplify_growth(folder)
        if not arguments.quick and not arguments.simplify:
            time_large_models(folder)
            time_growth(folder)
            time_growth_of_planning(folder)


if __name__ == "__main__":
    main()
