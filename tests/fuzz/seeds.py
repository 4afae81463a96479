"""Writes a fuzz target's first inputs, taken from the project's tests and examples."""

import hashlib
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import onnx.parser

ROOT = Path(__file__).resolve().parents[2]
HEADER = '<ir_version: 10, opset_import: ["": {}, "com.microsoft": 1, "ai.onnx.ml": 3, "local": 1]>'


def contents(*patterns: str) -> Iterator[bytes]:
    return (path.read_bytes() for pattern in patterns for path in ROOT.glob(pattern))


def matches(regex: bytes, *patterns: str) -> Iterator[bytes]:
    return (found for text in contents(*patterns) for found in re.findall(regex, text))


def texts() -> Iterator[bytes]:
    yield from contents("examples/**/*.onnxtxt")
    for file in contents("tests/**/*.cases"):
        for case in re.split(r"^=== .*\n", file.decode(), flags=re.MULTILINE)[1:]:
            model = re.sub(r"# .*", "", case).strip()
            opset = re.search(r"# opset: (\d+)", case)
            header = "" if model.startswith("<") else HEADER.format(opset[1] if opset else 23)
            yield (header + model).encode()


def models() -> Iterator[bytes]:
    yield from contents("examples/**/*.onnx", "tests/fixtures/**/*.onnx")
    for text in texts():
        try:
            yield onnx.parser.parse_model(text.decode()).SerializeToString()
        except onnx.parser.ParseError:
            continue


def formulas() -> Iterator[bytes]:
    yield from matches(rb"# (?:requires|assumes): ([^#\n]+)", "tests/**/*.cases")
    for shape in matches(rb"# type: [^[\n]+\[(.+?)\]", "tests/**/*.cases"):
        yield from re.split(rb", (?![^(]*\))", shape)


def signatures() -> Iterator[bytes]:
    return matches(rb'"(\([^"\n]*\) -> [^"\n]*)"', "tests/rules/**/*.c*", "src/rules/**/*.cc")


def specs() -> Iterator[bytes]:
    yield from contents("examples/**/*.json")
    yield from matches(rb"# spec: (.+)", "tests/**/*.cases")
    yield from matches(rb'(?s)R"\((\{.*?)\)"', "tests/bindings/*.cc")


SEEDS: dict[str, Callable[[], Iterable[bytes]]] = {
    "loader": models,
    "text": texts,
    "pipeline": models,
    "formula": formulas,
    "signature": signatures,
    "spec": specs,
}

if __name__ == "__main__":
    target, folder = sys.argv[1:]
    for seed in SEEDS[target]():
        Path(folder, hashlib.sha1(seed).hexdigest()).write_bytes(seed)
