"""Holds bbc's multiply-adds against PyTorch's FlopCounterMode: flops.py BBC FOLDER.

It needs torch. It leaves each model and PyTorch's counts in FOLDER: tests/fixtures/cost is such a
folder, which the tests read without torch.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

WIDTH, HEADS = 16, 4


def cnn() -> Any:
    return nn.Sequential(
        nn.Conv2d(3, 8, 3, stride=2, padding=1),
        nn.ReLU(),
        nn.Conv2d(8, 8, 3, padding=2, dilation=2, groups=4),
        nn.MaxPool2d(2),
        nn.ConvTranspose2d(8, 6, 4, stride=2, padding=1, groups=2),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(6, 10),
    )


def transformer() -> Any:
    def attend(block: Any, x: Any) -> Any:
        parts = block["project"](block["norm"](x)).chunk(3, dim=-1)
        heads = (
            p.reshape(x.shape[0], x.shape[1], HEADS, WIDTH // HEADS).transpose(1, 2) for p in parts
        )
        mixed = nn.functional.scaled_dot_product_attention(*heads)
        x = x + block["merge"](mixed.transpose(1, 2).reshape(x.shape))
        return x + block["widen"](x)

    block = nn.ModuleDict(
        {
            "norm": nn.LayerNorm(WIDTH),
            "project": nn.Linear(WIDTH, 3 * WIDTH),
            "merge": nn.Linear(WIDTH, WIDTH),
            "widen": nn.Sequential(nn.Linear(WIDTH, 40), nn.GELU(), nn.Linear(40, WIDTH)),
        }
    )
    block.forward = lambda x: attend(block, x)
    return block


# The axes of each model's input, and sizes for the named ones.
CASES: list[tuple[Any, list[Any], list[tuple[int, ...]]]] = [
    (cnn, ["batch", 3, "height", "width"], [(1, 32, 32), (3, 45, 18)]),
    (transformer, ["batch", "sequence", WIDTH], [(2, 7), (3, 128)]),
]


def counted_by_torch(model: Any, example: Any) -> int:
    # The counter does not see into the fused attention kernel of the CPU.
    with sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
        model(example)
    return int(counter.get_total_flops()) // 2


def counted_by_bbc(program: str, file: Path, sizes: dict[str, int]) -> int:
    dims = [f"--dim={name}={size}" for name, size in sizes.items()]
    command = [program, "inspect", str(file), "--format=json", *dims]
    page = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return int(page["cost"]["macs"])


def export(model: Any, example: Any, axes: list[Any], file: Path) -> None:
    named = {index: axis for index, axis in enumerate(axes) if isinstance(axis, str)}
    with tempfile.NamedTemporaryFile() as binary:
        torch.onnx.export(
            model,
            (example,),
            binary.name,
            export_params=False,
            input_names=["x"],
            dynamic_axes={"x": named},
            opset_version=20,
            dynamo=False,
        )
        file.write_text(onnx.printer.to_text(onnx.load(binary.name)) + "\n")


def main(program: str, folder: Path) -> int:
    counts, misses = [], 0
    for make, axes, runs in CASES:
        model, file = make().eval(), folder / f"{make.__name__}.onnxtxt"
        for run in runs:
            sizes = dict(zip((axis for axis in axes if isinstance(axis, str)), run, strict=True))
            example = torch.zeros([sizes.get(axis, axis) for axis in axes])
            if run == runs[0]:
                export(model, example, axes, file)
            theirs, ours = counted_by_torch(model, example), counted_by_bbc(program, file, sizes)
            print(f"{make.__name__} at {sizes}: PyTorch {theirs:,}, bbc {ours:,}")
            counts.append({"model": file.name, "sizes": sizes, "macs": theirs})
            misses += theirs != ours
    (folder / "pytorch.json").write_text(json.dumps(counts, indent=2) + "\n")
    return misses


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))
