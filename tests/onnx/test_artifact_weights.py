"""An artifact owns its weights, unless it is told to share them."""

import resource
import shutil

import numpy as np
import onnx
import pytest
from file_testing import SUM, contents, expect_refusal, files_in, limit, save_external
from model_testing import FUNCTION, bbc, compiled, field, make_external, names, parse, run, save
from onnx import helper, numpy_helper


def tensors_in(message):
    if isinstance(message, onnx.TensorProto):
        yield message
    for descriptor, value in message.ListFields():
        if descriptor.message_type:
            for item in [value] if hasattr(value, "ListFields") else value:
                yield from tensors_in(item)


def ranges_in(path):
    model = onnx.load(path, load_external_data=False)
    return [{e.key: e.value for e in tensor.external_data} for tensor in tensors_in(model)]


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


@pytest.mark.parametrize("command", ["check", "compile"])
@pytest.mark.parametrize(
    ("link", "target", "location"),
    [
        ("w.bin", "../in2/w.bin", "w.bin"),
        ("sub", "../in2", "sub/w.bin"),
        ("sub", "../in2/deep", "sub/../w.bin"),
    ],
)
@pytest.mark.parametrize("in_training", [False, True])
def test_a_link_out_of_the_folder(tmp_path, command, link, target, location, in_training):
    model = parse()
    weight = model.graph.initializer[0]
    if in_training:
        weight = model.training_info.add().algorithm.initializer.add()
        weight.CopyFrom(model.graph.initializer[0])
    save(make_external(weight, location), tmp_path / "in2/w.bin")
    (tmp_path / "in2/deep").mkdir()
    path = save(model, tmp_path / "in/model.onnx")
    (tmp_path / "in" / link).symlink_to(target)
    status, diagnostics = bbc(command, path)
    assert (status, names(diagnostics)) == (1, ["external-data"])
    assert "outside" in diagnostics[0]["message"]
    assert files_in(path.parent) == ["model.onnx", link]


@pytest.mark.parametrize("location", ["w.bin", "./w.bin", "a/w.bin", "w..bin", "a/../w.bin"])
def test_the_artifact_needs_nothing_of_its_source(tmp_path, location):
    (tmp_path / "in/a").mkdir(parents=True)
    model = save_external(tmp_path / "in", location)
    assert run(model) == SUM
    artifact = compiled(model, tmp_path / "a.onnx")
    shutil.rmtree(model.parent)
    assert files_in(tmp_path) == ["a.onnx", "a.onnx.data"]
    assert run(artifact) == SUM
    onnx.checker.check_model(artifact)


def test_the_next_export_leaves_the_artifact_alone(tmp_path):
    save_external(tmp_path)
    assert bbc("compile", "model.onnx", cwd=tmp_path) == (0, [])
    save_external(tmp_path, first=7)
    assert run(tmp_path / "model.typed.onnx") == SUM


def test_only_ranges_in_use_are_copied_once_and_aligned(tmp_path):
    data = np.random.default_rng(0).bytes(3 << 20)
    ranges = [(7, 3), (100, 5000), (9000, 1 << 20), (100, 5000), (200, 16), (20, 0), (30, 5)]
    outputs = ", ".join(f"uint8[?] y{i}" for i in range(len(ranges)))
    nodes = " ".join(f"y{i} = Identity(w{i})" for i in range(len(ranges)))
    model = parse(f"g () => ({outputs}) {{ {nodes} }}")
    for i, (offset, length) in enumerate(ranges):
        model.graph.initializer.append(numpy_helper.from_array(np.zeros(length, np.uint8), f"w{i}"))
        make_external(model.graph.initializer[i], "w.bin", offset=offset, checksum="0")
    save(data, tmp_path / "w.bin")
    artifact = compiled(save(model, tmp_path / "model.onnx"), tmp_path / "a.onnx")

    end = 65536 + (1 << 20)
    assert ranges_in(artifact) == [
        {"location": "a.onnx.data", "offset": str(offset), "length": str(length)}
        for offset, (_, length) in zip([0, 4096, 65536, 4096, 4196, end, end], ranges, strict=True)
    ]
    assert (tmp_path / "a.onnx.data").stat().st_size == end + 5
    assert run(artifact) == [list(data[offset : offset + length]) for offset, length in ranges]

    (tmp_path / "again").mkdir()
    compiled(artifact, tmp_path / "again/a.onnx")
    for name in ("a.onnx", "a.onnx.data"):
        assert (tmp_path / "again" / name).read_bytes() == (tmp_path / name).read_bytes()


@pytest.mark.parametrize("graph_in_parts", [False, True])
def test_external_tensors_anywhere(tmp_path, graph_in_parts):
    model = parse(
        "g (float[3] x, bool c) => (float[3] y) <float[1] w = {1}> {"
        "k = Constant<value = float[1] {2}>() f = local.F(x) i = If(c) <"
        "then_branch = a () => (float[1] p) <float[1] v = {3}> { p = Neg(v) },"
        "else_branch = b () => (float[1] q) { q = Constant<value = float[1] {4}>() }>"
        "y = Sum(w, k, f, i, s) }" + FUNCTION + "F <t: tensor = float[1] {5}> (a) => (b) {"
        "k = Constant<value = float[1] {6}>() d = Constant<value: tensor = @t>() b = Sum(a, k, d) }"
    )
    model.graph.sparse_initializer.append(
        helper.make_sparse_tensor(
            numpy_helper.from_array(np.float32([7]), "s"),
            numpy_helper.from_array(np.int64([2])),
            [3],
        )
    )
    training = model.training_info.add()
    for value, graph in enumerate([training.initialization, training.algorithm], 8):
        graph.initializer.append(numpy_helper.from_array(np.float32([value]), f"t{value}"))
    expected = run(save(model, tmp_path / "inline.onnx"))
    pieces = [make_external(tensor, f"{i}.bin") for i, tensor in enumerate(tensors_in(model))]
    assert len(pieces) == 10
    for i, piece in enumerate(pieces):
        save(piece, tmp_path / f"in/{i}.bin")
    encoded = model.SerializeToString() + (field(7, b"") if graph_in_parts else b"")
    artifact = compiled(save(encoded, tmp_path / "in/model.onnx"), tmp_path / "a.onnx")
    shutil.rmtree(tmp_path / "in")

    data = (tmp_path / "a.onnx.data").read_bytes()
    ranges = ranges_in(artifact)
    assert {entry["location"] for entry in ranges} == {"a.onnx.data"}
    assert [data[int(entry["offset"]) :][: int(entry["length"])] for entry in ranges] == pieces
    assert run(artifact) == expected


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
    assert contents(tmp_path / "blobs") == blobs
    assert (tmp_path / "snapshot/w.bin").is_symlink()


@pytest.mark.parametrize(("output", "location"), [("in/a.onnx", "w.bin"), ("a.onnx", "in/w.bin")])
def test_shared_weights(tmp_path, output, location):
    model = save_external(tmp_path / "in")
    assert bbc("compile", model, "-o", tmp_path / output, "--share-weights") == (0, [])
    assert not list(tmp_path.rglob("*.data"))
    assert ranges_in(tmp_path / output)[0]["location"] == location
    assert run(tmp_path / output) == SUM


def test_weights_outside_the_artifacts_folder_cannot_be_shared(tmp_path):
    model = save_external(tmp_path / "in")
    (tmp_path / "out").mkdir()
    expect_refusal(tmp_path, "cannot share", model, "-o", tmp_path / "out/a", "--share-weights")
