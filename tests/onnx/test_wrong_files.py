"""Files that are no model, or a damaged one, are named for what they are."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import pickle
import tarfile
import zipfile

import numpy as np
import pytest
from model_testing import ADD, HEADER, bbc, compiled, field, names, parse, save

MODEL = parse().SerializeToString()
TEXT = HEADER + "\n" + ADD + "\n"
LFS = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 16500\n"


def written(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def zip_of(member):
    def write(buffer):
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr(member, MODEL)

    return written(write)


FOREIGN = [
    ("empty", b""),
    ("empty", b"\n"),
    ("Git LFS pointer", LFS),
    ("Git LFS pointer", LFS.replace(b"\n", b"\r\n")),
    ("git-annex", b"/annex/objects/SHA256E-s1--00.onnx\n"),
    ("HTML", b"\n<!doctype html><html></html>"),
    ("HTML", codecs.BOM_UTF8 + b"<HTML><body>403</body></HTML>"),
    ("XML", b'<?xml version="1.0"?><Error><Code>AccessDenied</Code></Error>'),
    ("JSON", b'{"error": "Repository not found"}'),
    ("plain text", b"Entry not found"),
    ("protobuf text", str(parse()).encode()),
    ("ONNX text syntax", TEXT.encode()),
    ("UTF-16", TEXT.encode("utf-16")),
    ("gzip", gzip.compress(MODEL)),
    ("bzip2", bz2.compress(MODEL)),
    ("xz", lzma.compress(MODEL)),
    ("zip", zip_of("model.onnx")),
    ("tar", tarfile.TarInfo("model.onnx").tobuf() + bytes(1024)),
    ("PyTorch", zip_of("archive/data.pkl")),
    ("PyTorch", pickle.dumps(0x1950A86A20F9469CFC6C, protocol=2)),
    ("pickle", pickle.dumps({"w": 1})),
    ("safetensors", (8).to_bytes(8, "little") + b'{"w":{}}' + bytes(8)),
    ("GGUF", b"GGUF\x03" + bytes(19)),
    ("HDF5", b"\x89HDF\r\n\x1a\n" + bytes(8)),
    ("TensorFlow Lite", b"\x1c\0\0\0TFL3" + bytes(8)),
    (".ort", b"\x14\0\0\0ORTM" + bytes(8)),
    ("NumPy", written(lambda buffer: np.save(buffer, np.ones(3)))),
    ("zeros", bytes(5000)),
    ("TensorProto", parse().graph.initializer[0].SerializeToString()),
    ("GraphProto", parse().graph.SerializeToString()),
    ("SavedModel", b"\x08\x01" + field(2, field(1, field(4, b"serve")))),
    ("external weights", np.arange(1, 99, dtype=np.float32).tobytes()),
]


def only_error(path):
    status, diagnostics = bbc("compile", path)
    assert len(diagnostics) == 1, diagnostics
    assert not list(path.parent.glob("*.typed.onnx"))
    return status, diagnostics[0]


@pytest.mark.parametrize(("kind", "data"), FOREIGN, ids=[kind for kind, _ in FOREIGN])
def test_not_a_model(tmp_path, kind, data):
    status, error = only_error(save(data, tmp_path / "model.onnx"))
    assert (status, error["name"]) == (1, "not-a-model")
    assert kind in error["message"] + error["help"]


def test_corrupt_model_at_every_cut(tmp_path):
    model = parse(header='<ir_version: 10, opset_import: ["": 21]>').SerializeToString()
    for length in range(1, len(model)):
        save(model[:length], tmp_path / f"{length}.onnx")
    _, diagnostics = bbc("check", tmp_path)
    assert len(diagnostics) == len(model) - 1
    # A cut just before the imports leaves a whole message.
    assert [entry["name"] for entry in diagnostics if "truncated" not in entry["message"]] == [
        "missing-opset"
    ]


def with_int64_data(run, dims):
    weight = b"\x10\x07" + dims + field(8, b"s") + field(7, run)
    model = parse("g (float[6] x) => (y) { y = Reshape(x, s) }")
    return model.SerializeToString() + field(7, field(5, weight))


@pytest.mark.parametrize(
    "data",
    [
        MODEL + bytes(100),
        MODEL + field(7, field(1, b"\xff\xff")),
        with_int64_data(b"\x80" * 12 + b"\x01", b"\x08\x01"),
    ],
    ids=["padded", "in-node", "overlong-number"],
)
def test_corrupt_model(tmp_path, data):
    status, error = only_error(save(data, tmp_path / "model.onnx"))
    assert (status, error["name"]) == (1, "corrupt-model")


def test_corrupt_model_whose_download_stopped_in_a_reserved_file(tmp_path):
    status, error = only_error(save(MODEL[:20].ljust(len(MODEL), b"\0"), tmp_path / "model.onnx"))
    assert (status, error["name"]) == (1, "corrupt-model")
    assert "ends in zeros" in error["message"]


def test_limit_exceeded_by_a_file_over_2_gib(tmp_path):
    path = save(MODEL, tmp_path / "model.onnx")
    os.truncate(path, 2**31)
    status, error = only_error(path)
    assert (status, error["name"]) == (1, "limit-exceeded")


@pytest.mark.parametrize(
    ("make", "reason"),
    [(lambda path: None, "no such file"), (os.mkdir, "directory"), (os.mkfifo, "regular file")],
    ids=["missing", "folder", "pipe"],
)
def test_cannot_read(tmp_path, make, reason):
    make(tmp_path / "model.onnx")
    status, error = only_error(tmp_path / "model.onnx")
    assert (status, error["name"]) == (2, "cannot-read")
    assert reason in error["message"]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("model-syntax", TEXT.replace("=>", "->").encode()),
        ("model-syntax", TEXT.replace("{1,", "{1e999,").encode()),
        ("model-syntax", TEXT.replace("[3]", f"[{2**70}]").encode()),
        ("model-syntax", TEXT.replace("Add", "A\0dd").encode()),
        ("model-syntax", TEXT[:-4].encode()),
        ("limit-exceeded", (HEADER + "\ng (" + "seq(" * 100_000).encode()),
    ],
    ids=["arrow", "float", "integer", "zero", "cut", "deep"],
)
def test_model_syntax(tmp_path, name, data):
    status, error = only_error(save(data, tmp_path / "model.onnxtxt"))
    assert (status, error["name"], error["place"]["line"]) == (1, name, 2)


def test_a_binary_model_named_as_text(tmp_path):
    assert names(bbc("check", save(MODEL, tmp_path / "model.onnxtxt"))[1]) == ["not-a-model"]


def test_text_saved_on_windows_gives_the_same_artifact(tmp_path):
    plain = save(TEXT.encode(), tmp_path / "plain.onnxtxt")
    windows = save(TEXT.replace("\n", "\r\n").encode("utf-8-sig"), tmp_path / "WINDOWS.ONNXTXT")
    artifact = compiled(plain, tmp_path / "a.onnx").read_bytes()
    assert compiled(windows, tmp_path / "b.onnx").read_bytes() == artifact
