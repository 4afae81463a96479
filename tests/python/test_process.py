"""The package beside other threads, other libraries and other systems."""

import ast
import importlib.metadata
import importlib.util
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import onnx
import pytest

import bbc

USES = {
    "bbc": """
import bbc
assert bbc.check("m.onnx").value("logits").shape == ["batch", 2]
assert "model-syntax" in str(bbc.check(b"g (float[99999999999999999999] x)", name="m.onnxtxt"))
bbc.compile("m.onnx", "m.typed.onnx")
""",
    "onnx": """
import onnx
assert onnx.shape_inference.infer_shapes(onnx.load("m.onnx"), strict_mode=True).graph.value_info
try:
    onnx.checker.check_model(onnx.ModelProto())
except onnx.checker.ValidationError:
    pass
""",
    "onnxruntime": """
import onnxruntime
assert onnxruntime.InferenceSession("m.onnx").run(None, {"tokens": [[1, 2]]})[0].shape == (1, 2)
""",
    "torch": """
import torch
assert torch.ones(2).sum() == 2
try:
    torch.ones(2) + torch.ones(3)
except RuntimeError:
    pass
""",
}


@pytest.mark.parametrize("scope", ["RTLD_LOCAL", "RTLD_GLOBAL"])
@pytest.mark.parametrize("first", [True, False], ids=["first", "last"])
def test_beside_other_libraries(proto, python, first, scope):
    onnx.save(proto, "m.onnx")
    others = [name for name in USES if name != "bbc" and importlib.util.find_spec(name)]
    order = ["bbc", *others] if first else [*others, "bbc"]
    script = f"import os, sys\nsys.setdlopenflags(os.RTLD_NOW | os.{scope})\n"
    done = python("-c", script + "".join(USES[name] for name in order * 2))
    assert done.returncode == 0, done.stdout


def test_it_needs_no_other_package(python):
    assert not importlib.metadata.requires("onnx-bbc")
    loaded = python("-c", "import sys, bbc; print(*sys.modules)").stdout.split()
    assert "bbc._core" in loaded
    assert not {"numpy", "onnx", "google"} & set(loaded)


def test_the_versions_agree(command):
    assert importlib.metadata.version("onnx-bbc") == bbc.__version__
    assert command("--version").startswith(f"bbc {bbc.__version__} ")


def test_threads_share_reports(proto):
    shared = bbc.check(proto)

    def work(size):
        own = bbc.check(proto, dims={"batch": size})
        sized = shared.at_sizes(batch=size, sequence=1)
        return own.value("logits").shape, sized.shape("logits"), bbc.diff(shared, shared).ok

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(work, range(1, 41)))
    assert answers == [([size, 2], [size, 2], True) for size in range(1, 41)]


def test_the_gil_is_released(proto):
    data = proto.SerializeToString()
    compiler = bbc._arguments.Source(data).compiler(bbc._arguments.settings_of())
    allowed, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: allowed.wait() and ran.set())
    interval = sys.getswitchinterval()
    # The other thread now runs only if this one gives way.
    sys.setswitchinterval(1000)
    try:
        other.start()
        allowed.set()
        assert any(compiler.compile_bytes(data, "m") and ran.is_set() for _ in range(10_000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_the_interpreter_may_end_while_a_daemon_thread_checks(encoder, python):
    script = f"""
import threading, bbc
started = threading.Event()
def work():
    while bbc.check({encoder!r}):
        started.set()
for _ in range(4):
    threading.Thread(target=work, daemon=True).start()
started.wait()
"""
    done = python("-c", script)
    assert (done.returncode, done.stdout) == (0, "")


def test_the_stub_agrees_with_the_module():
    stub = ast.parse(Path(bbc.__file__).with_name("_core.pyi").read_text())
    classes = [node for node in stub.body if isinstance(node, ast.ClassDef) and not node.bases]
    for declared in classes:
        members = {member.name for member in declared.body} - {"__init__"}
        defined = {name for name in vars(getattr(bbc._core, declared.name)) if name[0] != "_"}
        assert members == defined, declared.name
    assert Path(bbc.__file__).with_name("py.typed").exists()
