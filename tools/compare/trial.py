"""Chooses input sizes, runs a model at them, and scores the claims made about it."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import onnx.inliner

from tools.compare.claims import Claims
from tools.compare.divergences import diverges
from tools.compare.execution import (
    InputShapes,
    RunError,
    Runner,
    Types,
    input_shapes,
    make_feeds,
    shapes_at,
    types_of,
    with_all_outputs,
)
from tools.compare.formulas import Sizes
from tools.compare.isolation import map_isolated

PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37)
# Where requirements rule out small sizes: images, audio and sums of lengths.
_LARGER = (*range(1, 17), 32, 64, 67, 96, 128, 131, 224, 256, 401, 1009, 4001)
_MOST_ELEMENTS = 1 << 19
_SEARCH_ATTEMPTS = 5000
_SIZES_WITHIN_REQUIREMENTS = 3


def free_dims(shapes: InputShapes) -> list[str]:
    return list(dict.fromkeys(d for shape in shapes.values() for d in shape if isinstance(d, str)))


def choose_sizes(model: onnx.ModelProto, claims: Claims, fixed: Sizes) -> list[Sizes]:
    """Distinct primes, some sizes that `claims` allows, and each dim at 0 and at 1."""
    shapes = input_shapes(model)
    names = [name for name in free_dims(shapes) if name not in fixed]
    primes = {name: PRIMES[index % len(PRIMES)] for index, name in enumerate(names)}
    chosen: list[Sizes] = [{**primes, **fixed}]
    draw = random.Random(0)
    for attempt in range(_SEARCH_ATTEMPTS):
        pool = _LARGER[: 8 + attempt // 20]
        sizes = {**{name: draw.choice(pool) for name in names}, **fixed}
        inputs = shapes_at(shapes, sizes)
        small = all(math.prod(shape) <= _MOST_ELEMENTS for shape in inputs.values())
        if small and not claims.unmet(claims.requires, inputs):
            chosen.append(sizes)
        if len(chosen) > _SIZES_WITHIN_REQUIREMENTS:
            break
    chosen += [{**chosen[-1], name: edge} for name in names for edge in (0, 1)]
    return list({tuple(sizes.items()): sizes for sizes in chosen}.values())


@dataclass(frozen=True)
class _Outcome:
    types: Types | None  # None if the model fails.
    differences: list[str]


class Trial:
    """A model and bbc's artifact for it, ready to run. `folder` holds their external weights."""

    def __init__(
        self, model: onnx.ModelProto, artifact: onnx.ModelProto, folder: Path | None = None
    ) -> None:
        self.runs = 0
        self.differences: list[str] = []
        self.claims = Claims(artifact)
        # Inlined, the values of functions are seen too.
        self._model = onnx.inliner.inline_local_functions(model) if model.functions else model
        self._names = {name for node in model.graph.node for name in node.output}
        self._runner = Runner(with_all_outputs(self._model), folder)
        self._artifact = Runner(artifact, folder)

    def run(self, all_sizes: Sequence[Sizes], others: Sequence[Claims] = ()) -> None:
        """All tools are judged on the same runs."""
        for sizes, outcome in zip(all_sizes, map_isolated(self._observe, all_sizes), strict=True):
            inputs = shapes_at(input_shapes(self._model), sizes)
            if outcome is None or self.claims.unmet(self.claims.assumes, inputs):
                continue
            self.runs += outcome.types is not None
            self.differences += outcome.differences
            for claims in (self.claims, *others):
                if outcome.types is None:
                    claims.judge_failure(inputs)
                else:
                    claims.judge_run(inputs, outcome.types)

    def _observe(self, sizes: Sizes) -> _Outcome | None:
        """None for a run that cannot be trusted."""
        feeds = make_feeds(self._model, sizes)
        try:
            values = self._runner.run(feeds)
        except RunError:
            return _Outcome(None, [])
        if diverges(self._model, {**feeds, **values}):
            return None
        try:
            differences = [
                f"the artifact gives another {name} at {sizes}"
                for name, output in self._artifact.run(feeds).items()
                if not np.array_equal(output, values[name], equal_nan=output.dtype.kind == "f")
            ]
        except RunError as error:
            differences = [f"the artifact fails at {sizes}: {error}"]
        return _Outcome(
            types_of({k: v for k, v in values.items() if k in self._names}), differences
        )
