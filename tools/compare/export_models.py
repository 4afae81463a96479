"""Writes the published models that docs/accuracy.md measures into a folder."""

# mypy: disable-error-code="import-not-found, misc"
# PyTorch and Transformers are not part of the project's environment.

import argparse
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import huggingface_hub
import torch
import transformers

_ALREADY_ONNX = {
    "minilm": ("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"),
    "minilm-quantized": ("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx"),
    "piper": ("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"),
    "kokoro": ("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model.onnx"),
}
_EXAMPLE_SIZES = {"batch": 2, "sequence": 5, "past": 3, "target": 4, "samples": 4000}
_EXAMPLE_SIZES |= {"height": 224, "width": 196}


@dataclass(frozen=True)
class _Recipe:
    """Inputs with two dims or fewer are tokens, unless they hold samples."""

    repository: str
    architecture: Any
    inputs: dict[str, list[int | str]]
    forward: Callable[..., Any] = lambda model, *inputs: model(*inputs)[0]


class _Wrapper(torch.nn.Module):
    def __init__(self, recipe: _Recipe) -> None:
        super().__init__()
        self.recipe = recipe
        self.model = recipe.architecture.from_pretrained(
            recipe.repository, attn_implementation="eager"
        )

    def forward(self, *inputs: Any) -> Any:
        return self.recipe.forward(self.model, *inputs)


def _with_cache(model: Any, tokens: Any, *past: Any) -> Any:
    cache = transformers.DynamicCache()
    for layer, (keys, values) in enumerate(zip(past[::2], past[1::2], strict=True)):
        cache.update(keys, values, layer)
    logits = model(tokens, past_key_values=cache).logits
    return logits, *(part for layer in cache.layers for part in (layer.keys, layer.values))


_RECIPES = {
    "distilgpt2": _Recipe(
        "distilbert/distilgpt2",
        transformers.AutoModelForCausalLM,
        {"input_ids": ["batch", "sequence"]}
        | {f"past_{index}": ["batch", 12, "past", 64] for index in range(12)},
        _with_cache,
    ),
    "t5-small": _Recipe(
        "google-t5/t5-small",
        transformers.AutoModelForSeq2SeqLM,
        {"input_ids": ["batch", "sequence"], "decoder_input_ids": ["batch", "target"]},
        lambda model, source, target: model(source, decoder_input_ids=target, use_cache=False)[0],
    ),
    "whisper-tiny-encoder": _Recipe(
        "openai/whisper-tiny",
        transformers.AutoModel,
        {"input_features": ["batch", 80, 3000]},
        lambda model, features: model.encoder(features)[0],
    ),
    "wav2vec2": _Recipe(
        "facebook/wav2vec2-base-960h", transformers.AutoModelForCTC, {"audio": ["batch", "samples"]}
    ),
    "resnet50": _Recipe(
        "microsoft/resnet-50",
        transformers.AutoModelForImageClassification,
        {"pixel_values": ["batch", 3, "height", "width"]},
    ),
    "dinov2-small": _Recipe(
        "facebook/dinov2-small",
        transformers.AutoModel,
        {"pixel_values": ["batch", 3, "height", "width"]},
    ),
}


def _example(dims: list[int | str]) -> Any:
    shape = [_EXAMPLE_SIZES[dim] if isinstance(dim, str) else dim for dim in dims]
    if len(dims) <= 2 and "samples" not in dims:
        return torch.ones(shape, dtype=torch.int64)
    return torch.randn(shape)


def _export(name: str, folder: Path) -> None:
    recipe = _RECIPES[name]
    module = _Wrapper(recipe).eval()
    examples = tuple(_example(dims) for dims in recipe.inputs.values())
    axes = {
        input_name: {axis: dim for axis, dim in enumerate(dims) if isinstance(dim, str)}
        for input_name, dims in recipe.inputs.items()
    }
    exporters: dict[str, dict[str, Any]] = {
        "legacy": {"dynamo": False, "opset_version": 17, "dynamic_axes": axes},
        "dynamo": {"dynamo": True, "dynamic_shapes": (tuple(axes.values()),)},
    }
    for exporter, options in exporters.items():
        path = folder / f"{name}-{exporter}.onnx"
        torch.onnx.export(module, examples, path, input_names=list(axes), **options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=[*_ALREADY_ONNX, *_RECIPES], metavar="NAME")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name in arguments.names:
        if name in _RECIPES:
            _export(name, arguments.folder)
        else:
            downloaded = huggingface_hub.hf_hub_download(*_ALREADY_ONNX[name])
            shutil.copyfile(downloaded, arguments.folder / f"{name}.onnx")


if __name__ == "__main__":
    main()
