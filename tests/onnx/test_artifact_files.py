"""Writing an artifact destroys nothing and reveals nothing."""

import os
import resource

import onnx
import pytest
from file_testing import (
    SUM,
    expect_refusal,
    files_in,
    limit,
    save_external,
    save_with_external_hole,
    save_with_hole,
)
from model_testing import ADD, HEADER, bbc, compiled, field, names, parse, run, save


def test_a_new_artifact_replaces_the_weights_of_the_old(tmp_path):
    compiled(save_external(tmp_path / "in", first=7), tmp_path / "a.onnx")
    assert run(compiled(save_external(tmp_path / "in"), tmp_path / "a.onnx")) == SUM
    assert files_in(tmp_path) == ["a.onnx", "a.onnx.data", "in"]
    compiled(save(parse(), tmp_path / "in/inline.onnx"), tmp_path / "a.onnx")
    assert files_in(tmp_path) == ["a.onnx", "in"]


@pytest.mark.parametrize(("name", "location"), [("a.onnx.bak", "w.bin"), ("../up", "out/w.bin")])
def test_the_weights_of_other_models_stay(tmp_path, name, location):
    old = save_external(tmp_path / "out", name="a.onnx")
    other = save_external((old.parent / name).parent, location, name=(old.parent / name).name)
    compiled(save_external(tmp_path / "in", first=7), old)
    assert run(other) == SUM


@pytest.mark.parametrize("old", [None, b"no model", parse()], ids=["none", "junk", "inline"])
def test_a_data_file_that_the_old_model_does_not_name_stays(tmp_path, old):
    other = save_external(tmp_path, "a.onnx.data")
    if old:
        save(old, tmp_path / "a.onnx")
    model = save_external(tmp_path / "in", first=7)
    expect_refusal(tmp_path, "another model", model, "-o", tmp_path / "a.onnx")
    compiled(save(parse(), tmp_path / "in/inline.onnx"), tmp_path / "a.onnx")
    assert run(other) == SUM


def test_a_deleted_artifact_can_be_made_again(tmp_path):
    model = save_external(tmp_path)
    compiled(model, tmp_path / "a.onnx").unlink()
    assert run(compiled(model, tmp_path / "a.onnx")) == SUM


@pytest.mark.parametrize("flags", [[], ["--share-weights"]])
def test_the_data_file_is_never_the_sources(tmp_path, flags):
    artifact = compiled(save_external(tmp_path / "in"), tmp_path / "a.onnx")
    copy = save(artifact.read_bytes(), tmp_path / "copy.onnx")
    for source in (artifact, copy):
        expect_refusal(tmp_path, "being compiled", source, "-o", artifact, *flags)


@pytest.mark.parametrize(
    ("output", "words"),
    [
        ("in/model.onnx", "being compiled"),
        ("out/../in/model.onnx", "being compiled"),
        ("in/missing/../model.onnx", "does not exist"),
        ("folder-link/model.onnx", "being compiled"),
        ("in/w.bin", "its weights"),
        ("link", "being compiled"),
        ("hard-link", "its weights"),
        ("out", "a folder"),
        ("out/", "a folder"),
        ("missing/a.onnx", "does not exist"),
        ("pipe", "not a regular file"),
    ],
)
def test_cannot_write(tmp_path, output, words):
    model = save_external(tmp_path / "in")
    (tmp_path / "out").mkdir()
    (tmp_path / "link").symlink_to(model)
    (tmp_path / "folder-link").symlink_to("in")
    (tmp_path / "hard-link").hardlink_to(tmp_path / "in/w.bin")
    os.mkfifo(tmp_path / "pipe")
    expect_refusal(tmp_path, words, model, "-o", f"{tmp_path}/{output}")


@pytest.mark.parametrize("name", ["model.typed.onnx", "model.typed.onnx.data"])
@pytest.mark.parametrize("target", ["../notes.txt", "../absent.txt"])
def test_nothing_is_written_through_a_link(tmp_path, name, target):
    model = save_external(tmp_path / "in")
    save(b"notes", tmp_path / "notes.txt")
    (tmp_path / "in" / name).symlink_to(target)
    expect_refusal(tmp_path, "symbolic link", model)


def test_a_hard_link_keeps_its_bytes(tmp_path):
    notes = save(b"notes", tmp_path / "notes.txt")
    (tmp_path / "a.onnx").hardlink_to(notes)
    compiled(save_external(tmp_path), tmp_path / "a.onnx")
    assert notes.read_bytes() == b"notes"


@pytest.mark.parametrize(
    ("model_mode", "weights_mode", "umask", "expected"),
    [
        (0o644, 0o644, 0o022, 0o644),
        (0o600, 0o644, 0o022, 0o600),
        (0o644, 0o600, 0o022, 0o600),
        (0o640, 0o444, 0o022, 0o640),
        (0o755, 0o644, 0o077, 0o600),
    ],
)
def test_no_file_is_more_readable_than_its_source(
    tmp_path, model_mode, weights_mode, umask, expected
):
    model = save_external(tmp_path)
    model.chmod(model_mode)
    (tmp_path / "w.bin").chmod(weights_mode)
    assert bbc("compile", model, umask=umask) == (0, [])
    assert [path.stat().st_mode & 0o777 for path in tmp_path.glob("*.typed.*")] == [expected] * 2


@pytest.mark.parametrize("other", ["m.onnxtxt", "m.ONNX", "m"])
@pytest.mark.parametrize("order", [1, -1])
def test_two_models_with_one_default_name(tmp_path, other, order):
    text = ADD.replace("Add", "Mul")
    second = (HEADER + text).encode() if other.endswith("txt") else parse(text)
    first, second = [save(parse(), tmp_path / "m.onnx"), save(second, tmp_path / other)][::order]
    assert bbc("compile", first) == (0, [])
    expect_refusal(tmp_path, "another model", second)
    assert bbc("compile", first) == (0, [])
    compiled(second, tmp_path / "m.typed.onnx")


@pytest.mark.parametrize("room", [10, 10_000], ids=["in-model", "in-weights"])
def test_a_full_disk_changes_nothing(tmp_path, room):
    artifact = compiled(save_external(tmp_path / "old"), tmp_path / "a.onnx")
    model = save_with_external_hole(tmp_path / "in", 20_000)
    expect_refusal(
        tmp_path, "too large", model, "-o", artifact, **limit(resource.RLIMIT_FSIZE, room)
    )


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
