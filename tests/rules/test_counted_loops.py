"""Holds the trip counts of random `while` loops against ONNX Runtime."""

import json
import os
import random
import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import onnxruntime

BBC = os.environ.get("BBC", Path(__file__).resolve().parents[2] / "build/bin/bbc")


def random_loop(draw):
    step, tested = draw.choice([1, 1, 2, 3, -1, -2]), draw.choice(["next", "next", "i"])
    first, end = ("offset", "n") if step > 0 else ("n", "offset")
    compare = ("Less" if step > 0 else "Greater") + draw.choice(["", "OrEqual"])
    to = draw.choice([1, 6, 7])
    limit = draw.choice(['""', "most", "n"])
    starts = draw.choice(["yes", "tested_first"])
    advance = draw.choice(["Add(i, step)"] * 4 + ["Add(moved, k)"] * (step > 0))
    return onnx.parser.parse_model(f"""<ir_version: 10, opset_import: ["" : 21]>
        g (float[T] x) => (int64[?] all) <int64 offset = {{{draw.randint(-2, 3)}}},
            int64 step = {{{step}}}, int64 most = {{{draw.randint(1, 6)}}}, bool yes = {{1}}> {{
        n = Size(x)
        tested_first = {compare}({first}, {end})
        last, all = Loop({limit}, {starts}, {first}) <body = b (int64 k, bool go, int64 i)
            => (bool more, int64 next, int64 seen) {{
            moved = Add(i, step)
            next = {advance}
            left = Cast<to = {to}>({tested})
            right = Cast<to = {to}>({end})
            more = {compare}(left, right)
            seen = Identity(i)
        }}>
    }}""")


def test_a_derived_trip_count_is_the_true_one(tmp_path):
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    counted = 0
    for seed in range(60):
        model = random_loop(random.Random(seed))
        onnx.save(model, tmp_path / "m.onnx")
        subprocess.run([BBC, "compile", "m.onnx"], cwd=tmp_path, check=True, capture_output=True)
        (output,) = onnx.load(tmp_path / "m.typed.onnx").graph.output
        (dim,) = output.type.tensor_type.shape.dim
        claim = next((str(json.loads(each.value)[0]) for each in output.metadata_props), None)
        claim = claim or dim.dim_param or str(dim.dim_value)
        if "trips" in claim:
            continue
        counted += 1
        session = onnxruntime.InferenceSession(model.SerializeToString(), options)
        for size in range(12):
            (stacked,) = session.run(None, {"x": np.zeros(size, np.float32)})
            assert eval(claim, {"T": size}) == len(stacked), (seed, claim, size)
    assert counted >= 35
