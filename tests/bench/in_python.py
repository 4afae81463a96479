"""Times bbc.check beside ONNX's shape inference, on the same bytes: in_python.py MODEL."""

import statistics
import sys
import timeit
from pathlib import Path

import onnx

import bbc

ROUNDS = 15


def main(path: Path) -> None:
    model = path.read_bytes()
    rivals = [
        lambda: bbc.check(model, name=path).outputs,
        lambda: onnx.shape_inference.infer_shapes(model).graph.output,
    ]
    try:
        rounds = [[timeit.timeit(rival, number=1) for rival in rivals] for _ in range(ROUNDS)]
    except onnx.shape_inference.InferenceError:
        print("  infer_shapes fails")
        return
    ours, theirs = (1000 * statistics.median(times) for times in zip(*rounds, strict=True))
    ratio = theirs / ours
    print(f"  bbc.check: {ours:.2f} ms; infer_shapes: {theirs:.2f} ms; {ratio:.2f}x faster")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
