"""External weights go where the artifact goes, and a write that fails loses nothing."""

import os
import resource
import signal
import subprocess

import onnx
import pytest
from model_testing import (
    BBC,
    FUNCTION,
    bbc,
    compiled,
    field,
    make_external,
    names,
    parse,
    run,
    save,
    varint,
)

SUM = [[[2, 3, 4], [2, 3, 4]]]


def files_in(folder):
    return sorted(path.name for path in folder.iterdir())


def save_external(folder, location="w.bin", first=1, **entries):
    model = parse()
    model.graph.initializer[0].float_data[0] = first
    data = make_external(model.graph.initializer[0], location, **entries)
    save(data, folder / location)
    return save(model, folder / "model.onnx")


def save_with_hole(path, size):
    """A model of `size` bytes, nearly all of them a hole in the file."""
    head = parse().SerializeToString() + varint(6 << 3 | 2)
    rest = size - len(head) - len(varint(size))
    os.truncate(save(head + varint(rest), path), size)
    return path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def limit(kind, most):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (most, most))}


def expect_refusal(folder, model, output, words, **options):
    before = contents(folder)
    status, diagnostics = bbc("compile", model, "-o", output, **options)
    assert (status, names(diagnostics)) == (2, ["cannot-write"])
    assert words in diagnostics[0]["message"]
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("words", "location", "entries", "stored"),
    [
        ("no such file", "w.bin", {}, None),
        ("has only 11", "w.bin", {}, bytes(11)),
        ("from offset 4", "w.bin", {"offset": 4}, bytes(12)),
        ("has only 12", "w.bin", {"offset": 2**63 - 1}, bytes(12)),
        ("no number", "w.bin", {"offset": -4}, bytes(12)),
        ("no number", "w.bin", {"length": "twelve"}, bytes(12)),
        ("its range", "w.bin", {"length": 8}, bytes(12)),
        ("Git LFS", "w.bin", {}, b"version https://git-lfs.github.com/spec/v1\n"),
        ("outside", "../w.bin", {}, bytes(12)),
        ("outside", "a/../../w.bin", {}, None),
        ("outside", "{folder}/w.bin", {}, bytes(12)),
        ("directory", ".", {}, None),
        ("names no file", "", {}, None),
    ],
)
def test_external_data(tmp_path, words, location, entries, stored):
    model = parse()
    location = location.format(folder=tmp_path)
    make_external(model.graph.initializer[0], location, **entries)
    path = save(model, tmp_path / "in/model.onnx")
    if stored is not None:
        save(stored, path.parent / location)
    status, diagnostics = bbc("check", path)
    assert (status, names(diagnostics)) == (1, ["external-data"])
    assert words in diagnostics[0]["message"]


@pytest.mark.parametrize("location", ["w.bin", "./w.bin", "data/w.bin", "w..bin"])
def test_weights_go_to_another_folder(tmp_path, location):
    model = save_external(tmp_path / "in", location)
    (tmp_path / "out").mkdir()
    artifact = compiled(model, tmp_path / "out/a.onnx")
    (model.parent / location).unlink()
    assert run(artifact) == SUM


def test_weights_beside_the_model_are_shared(tmp_path):
    save_external(tmp_path)
    assert bbc("compile", "model.onnx", cwd=tmp_path) == (0, [])
    assert files_in(tmp_path) == ["model.onnx", "model.typed.onnx", "w.bin"]
    assert run(tmp_path / "model.typed.onnx") == SUM


def test_more_weight_files_than_may_be_open_at_once(tmp_path):
    weights = [f"w{i}" for i in range(100)]
    declared = ", ".join(f"float[1] {name} = {{1}}" for name in weights)
    model = parse(f"g () => (float[1] y) <{declared}> {{ y = Sum({', '.join(weights)}) }}")
    for tensor in model.graph.initializer:
        save(make_external(tensor, tensor.name), tmp_path / "in" / tensor.name)
    arguments = ["compile", save(model, tmp_path / "in/model.onnx"), "-o", tmp_path / "a.onnx"]
    assert bbc(*arguments, **limit(resource.RLIMIT_NOFILE, 40)) == (0, [])
    assert run(tmp_path / "a.onnx") == [[100]]


@pytest.mark.parametrize("folder", ["snapshot", "out"])
def test_files_linked_as_in_the_hugging_face_cache(tmp_path, folder):
    model = parse(
        "g (float[N, 3] x) => (float[N, 3] y) <float[3] w = {1, 2, 3}>"
        "{ k = Constant<value = float[1] {0}>() t = Sum(x, w, k) y = local.F(t) }"
        + FUNCTION
        + "F (a) => (b) { k = Constant<value = float[1] {1}>() b = Mul(a, k) }"
    )
    data = make_external(model.graph.initializer[0], "w.bin")
    for nodes in (model.graph.node, model.functions[0].node):
        data += make_external(nodes[0].attribute[0].t, "w.bin", offset=len(data), length=4)
    for name in ("snapshot", "out"):
        (tmp_path / name).mkdir()
    (tmp_path / "snapshot/model.onnx").symlink_to(save(model, tmp_path / "blobs/1"))
    (tmp_path / "snapshot/w.bin").symlink_to(save(data, tmp_path / "blobs/2"))
    blobs = contents(tmp_path / "blobs")

    artifact = compiled(tmp_path / "snapshot/model.onnx", tmp_path / folder / "a.onnx")
    assert run(artifact) == SUM
    onnx.checker.check_model(artifact)
    first = artifact.read_bytes()
    assert compiled(tmp_path / "snapshot/model.onnx", artifact).read_bytes() == first
    assert compiled(artifact, tmp_path / folder / "b.onnx").read_bytes() == first
    assert contents(tmp_path / "blobs") == blobs
    assert (tmp_path / "snapshot/w.bin").is_symlink()


def test_a_new_artifact_replaces_the_weights_of_the_old(tmp_path):
    compiled(save_external(tmp_path / "in", first=7), tmp_path / "a.onnx")
    assert run(compiled(save_external(tmp_path / "in"), tmp_path / "a.onnx")) == SUM


@pytest.mark.parametrize("output", ["a.onnx", "b.onnx"])
def test_cannot_write_over_the_weights_of_another_model(tmp_path, output):
    compiled(save_external(tmp_path, first=7), tmp_path / "a.onnx")
    expect_refusal(tmp_path, save_external(tmp_path / "in"), tmp_path / output, "another `w.bin`")


@pytest.mark.parametrize(
    ("output", "words"),
    [
        ("in/model.onnx", "being compiled"),
        ("out/../in/model.onnx", "being compiled"),
        ("in/w.bin", "its weights"),
        ("link", "being compiled"),
        ("hard-link", "its weights"),
        ("out/w.bin", "need that name"),
        ("out", "a folder"),
        ("missing/a.onnx", "does not exist"),
        ("pipe", "not a regular file"),
    ],
)
def test_cannot_write(tmp_path, output, words):
    model = save_external(tmp_path / "in")
    (tmp_path / "out").mkdir()
    (tmp_path / "link").symlink_to(model)
    (tmp_path / "hard-link").hardlink_to(tmp_path / "in/w.bin")
    os.mkfifo(tmp_path / "pipe")
    expect_refusal(tmp_path, model, tmp_path / output, words)


@pytest.mark.parametrize("room", [10, 10_000], ids=["in-model", "in-weights"])
def test_a_full_disk_changes_nothing(tmp_path, room):
    artifact = compiled(save_external(tmp_path / "in", first=7), tmp_path / "a.onnx")
    model = save_external(tmp_path / "in")
    os.truncate(tmp_path / "in/w.bin", 20_000)
    expect_refusal(tmp_path, model, artifact, "too large", **limit(resource.RLIMIT_FSIZE, room))


def test_a_kill_during_the_write_leaves_the_old_artifact(tmp_path):
    model = save_with_hole(tmp_path / "model.onnx", 2**30)
    artifact = save(b"old", tmp_path / "out/a.onnx")
    with subprocess.Popen([BBC, "compile", model, "-o", artifact]) as process:
        while process.poll() is None and len(files_in(artifact.parent)) == 1:
            pass
        process.kill()
    if process.returncode == 0:
        pytest.skip("the write ended before the kill")
    assert process.returncode == -signal.SIGKILL
    assert artifact.read_bytes() == b"old"


def test_a_large_inline_weight_is_copied_intact(tmp_path):
    data = bytes(range(256)) * 4096
    weight = onnx.helper.make_tensor("big", onnx.TensorProto.UINT8, [len(data)], data, raw=True)
    model = parse("g () => (uint8[?] y) { y = Identity(big) }")
    model.graph.initializer.append(weight)
    path = save(model.SerializeToString() + field(1000, data), tmp_path / "model.onnx")
    artifact = compiled(path, tmp_path / "a.onnx")
    assert onnx.load(artifact).graph.initializer[0] == weight
    assert artifact.read_bytes().count(data) == 2


def test_limit_exceeded_by_an_artifact_over_2_gib(tmp_path):
    model = save_with_hole(tmp_path / "model.onnx", 2**31 - 1)
    assert bbc("check", model) == (0, [])
    status, diagnostics = bbc("compile", model)
    assert (status, names(diagnostics)) == (1, ["limit-exceeded"])
    assert files_in(tmp_path) == ["model.onnx"]
