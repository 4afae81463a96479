"""Models with external weights, and what a compilation does to a folder."""

import os
import resource

from model_testing import bbc, make_external, names, parse, save, varint

SUM = [[[2, 3, 4], [2, 3, 4]]]


def files_in(folder):
    return sorted(path.name for path in folder.iterdir())


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def save_external(folder, location="w.bin", first=1, name="model.onnx"):
    """Gives SUM, with `first` + 1 in place of the 2."""
    model = parse()
    model.graph.initializer[0].float_data[0] = first
    save(make_external(model.graph.initializer[0], location), folder / location)
    return save(model, folder / name)


def save_with_hole(path, size):
    """A model of `size` bytes, nearly all of them a hole in the file."""
    head = parse().SerializeToString() + varint(6 << 3 | 2)
    rest = size - len(head) - len(varint(size))
    os.truncate(save(head + varint(rest), path), size)
    return path


def save_with_external_hole(folder, size):
    model = parse("g () => (uint8[?] y) <uint8[0] w = {}> { y = Identity(w) }")
    make_external(model.graph.initializer[0], "w.bin")
    model.graph.initializer[0].dims[0] = size
    os.truncate(save(b"", folder / "w.bin"), size)
    return save(model, folder / "model.onnx")


def limit(kind, most):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (most, most))}


def expect_refusal(folder, words, *arguments, **options):
    before = contents(folder)
    status, diagnostics = bbc("compile", *arguments, **options)
    assert (status, names(diagnostics)) == (2, ["cannot-write"])
    assert words in diagnostics[0]["message"]
    assert contents(folder) == before
