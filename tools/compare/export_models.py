"""Writes the models that docs/accuracy.md measures into a folder."""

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

_PUBLISHED = {
    "minilm": ("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"),
    "minilm-quantized": ("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx"),
    "piper": ("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"),
    "kokoro": ("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model.onnx"),
}
_EXAMPLE_SIZES = {"batch": 2, "sequence": 5, "past": 3, "target": 4, "samples": 4000}
_EXAMPLE_SIZES |= {"height": 56, "width": 42}


@dataclass(frozen=True)
class _Recipe:
    """A small model with random weights. Inputs with two dims are tokens, or else samples."""

    architecture: Any
    config: Any
    inputs: dict[str, list[int | str]]
    forward: Callable[..., Any] = lambda model, *inputs: model(*inputs)[0]


class _Wrapper(torch.nn.Module):
    def __init__(self, recipe: _Recipe) -> None:
        super().__init__()
        self.recipe = recipe
        self.model = recipe.architecture.from_config(recipe.config, attn_implementation="eager")

    def forward(self, *inputs: Any) -> Any:
        return self.recipe.forward(self.model, *inputs)


def _with_cache(model: Any, tokens: Any, *past: Any) -> Any:
    cache = transformers.DynamicCache()
    for layer, (keys, values) in enumerate(zip(past[::2], past[1::2], strict=True)):
        cache.update(keys, values, layer)
    logits = model(tokens, past_key_values=cache).logits
    return logits, *(part for layer in cache.layers for part in (layer.keys, layer.values))


_SMALL = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
_TOKENS: dict[str, list[int | str]] = {"input_ids": ["batch", "sequence"]}
_IMAGE: dict[str, list[int | str]] = {"pixel_values": ["batch", 3, "height", "width"]}
_RECIPES = {
    "gpt2": _Recipe(
        transformers.AutoModelForCausalLM,
        transformers.GPT2Config(**_SMALL, vocab_size=100, n_positions=64),
        _TOKENS | {f"past_{index}": ["batch", 4, "past", 8] for index in range(4)},
        _with_cache,
    ),
    "llama": _Recipe(
        transformers.AutoModelForCausalLM,
        transformers.LlamaConfig(
            **_SMALL, vocab_size=100, intermediate_size=64, num_key_value_heads=2
        ),
        _TOKENS | {f"past_{index}": ["batch", 2, "past", 8] for index in range(4)},
        _with_cache,
    ),
    "t5": _Recipe(
        transformers.AutoModelForSeq2SeqLM,
        transformers.T5Config(vocab_size=100, d_model=32, d_kv=8, d_ff=64, num_layers=2),
        _TOKENS | {"decoder_input_ids": ["batch", "target"]},
        lambda model, source, target: model(source, decoder_input_ids=target, use_cache=False)[0],
    ),
    "wav2vec2": _Recipe(
        transformers.AutoModelForCTC,
        transformers.Wav2Vec2Config(**_SMALL, intermediate_size=64, conv_dim=[16] * 7),
        {"audio": ["batch", "samples"]},
    ),
    "resnet": _Recipe(
        transformers.AutoModelForImageClassification,
        transformers.ResNetConfig(embedding_size=8, hidden_sizes=[16, 32, 64], depths=[1, 1, 1]),
        _IMAGE,
    ),
    "dinov2": _Recipe(transformers.AutoModel, transformers.Dinov2Config(**_SMALL), _IMAGE),
}


def _example(dims: list[int | str]) -> Any:
    shape = [_EXAMPLE_SIZES[dim] if isinstance(dim, str) else dim for dim in dims]
    if len(dims) == 2 and "samples" not in dims:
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
    parser.add_argument("names", nargs="*", default=[*_PUBLISHED, *_RECIPES], metavar="NAME")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name in arguments.names:
        if name in _RECIPES:
            _export(name, arguments.folder)
        else:
            downloaded = huggingface_hub.hf_hub_download(*_PUBLISHED[name])
            shutil.copyfile(downloaded, arguments.folder / f"{name}.onnx")


if __name__ == "__main__":
    main()
