"""The functions that stand for the commands. docs/python.md lists the `options` that all take."""

import os
import pathlib
from collections.abc import Iterable
from typing import Any

from bbc import _core
from bbc._arguments import Model, Path, Source, checked_path, settings_of
from bbc._findings import Difference, Error, Outcome, Run
from bbc._report import Report


def check(
    model: Model, *, name: Path | None = None, deny_warnings: bool = False, **options: Any
) -> Report:
    """Checks a model, given as a path, as bytes or as an `onnx.ModelProto`.

    Keyword arguments are the keys of a spec, as in `dims={"sequence": "1..512"}`. `name` is the
    path that stands for a model in memory: its external weights and its bbc.json are found there.
    """
    source = Source(model, name)
    result = source.solve(source.compiler(settings_of(**options)))
    return Report(result, result.judge(source.name, bool(deny_warnings)))


def compile(
    model: Model,
    output: Path,
    *,
    name: Path | None = None,
    deny_warnings: bool = False,
    share_weights: bool = False,
    **options: Any,
) -> Report:
    """Checks a model and writes its artifact. After an error it only raises `Error`."""
    path = checked_path(output)
    _refuse_mistaken_output(pathlib.Path(path), options.get("bindings"))
    source = Source(model, name)
    result = _solve_or_raise(source, deny_warnings, options)
    if not result.write_artifact(path, bool(share_weights)):
        raise _error_of(result, source)
    return Report(result, result.judge(source.name, bool(deny_warnings), path))


def compile_to_bytes(
    model: Model, *, name: Path | None = None, deny_warnings: bool = False, **options: Any
) -> bytes:
    """Gives the artifact that `compile` would write. External weights keep their locations."""
    source = Source(model, name)
    result = _solve_or_raise(source, deny_warnings, options)
    artifact = result.artifact_bytes()
    if artifact is None:
        raise _error_of(result, source)
    return artifact


def check_all(
    paths: Path | Iterable[Path],
    *,
    baseline: Path | None = None,
    write_baseline: Path | None = None,
    deny_warnings: bool = False,
    **options: Any,
) -> Run:
    """Checks the models in files and folders in parallel, as `bbc check` does."""
    if baseline is not None and write_baseline is not None:
        raise TypeError("give `baseline` or `write_baseline`, not both")
    listed = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not listed:
        raise ValueError("there is no path to check")
    file = baseline if write_baseline is None else write_baseline
    native = _core.Run(
        [checked_path(path) for path in listed],
        settings_of(**options),
        bool(deny_warnings),
        None if file is None else checked_path(file),
        renew=write_baseline is not None,
    )
    return Run(native)


def diff(old: Model | Report, new: Model | Report, **options: Any) -> Difference:
    """What changed for a caller. Both models get the bindings of `new`; a report keeps its own."""
    if options and isinstance(old, Report) and isinstance(new, Report):
        raise TypeError("reports have their bindings already")
    sides = [each if isinstance(each, Report) else Source(each) for each in (old, new)]
    # The old model is often a copy from history, which no bbc.json knows.
    bound = sides[-1] if isinstance(sides[-1], Source) else Source(b"")
    compiler = bound.compiler(settings_of(**options))
    before, after = (
        each._result if isinstance(each, Report) else each.solve(compiler) for each in sides
    )
    return Difference(before.diff(after))


def _solve_or_raise(source: Source, deny_warnings: bool, options: dict[str, Any]) -> _core.Result:
    result = source.solve(source.compiler(settings_of(**options)))
    Outcome(result.judge(source.name, bool(deny_warnings))).raise_for_errors()
    return result


def _error_of(result: _core.Result, source: Source) -> Error:
    outcome = Outcome(result.judge(source.name, deny_warnings=False))
    return Error(str(outcome), outcome.diagnostics)


def _refuse_mistaken_output(output: pathlib.Path, spec: Any) -> None:
    if output.suffix.lower() == ".onnxtxt":
        raise ValueError(f"the artifact is binary, and {str(output)!r} names a text file")
    if isinstance(spec, str | os.PathLike) and output.resolve() == pathlib.Path(spec).resolve():
        raise ValueError(f"the artifact would replace {str(output)!r}, which is the spec")
