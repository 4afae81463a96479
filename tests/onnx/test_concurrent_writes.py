"""Other compilations, signals and exporters, at the worst moment."""

import contextlib
import fcntl
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from file_testing import SUM, contents, files_in, save_external, save_with_external_hole
from model_testing import BBC, compiled, field, make_external, parse, run, save


def start(*arguments, **options):
    return subprocess.Popen([BBC, *arguments], stderr=subprocess.PIPE, text=True, **options)


def wait_for(process, condition):
    while process.poll() is None:
        with contextlib.suppress(FileNotFoundError):
            if condition(Path(f"/proc/{process.pid}")):
                return
        time.sleep(0.0005)
    pytest.skip("bbc ended before the moment came")


def wait_until_open(process, prefix):
    wait_for(
        process, lambda proc: any(str(f.readlink()).startswith(prefix) for f in proc.glob("fd/*"))
    )


@contextlib.contextmanager
def locked(folder):
    descriptor = os.open(folder, os.O_RDONLY)
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    yield
    os.close(descriptor)


def test_models_that_name_their_weights_alike_compile_into_one_folder(tmp_path):
    models = [save_external(tmp_path / f"in{i}", "model.onnx_data", first=i) for i in range(6)]
    processes = [start("compile", m, "-o", tmp_path / f"{i}.onnx") for i, m in enumerate(models)]
    assert [(process.communicate(), process.returncode)[1] for process in processes] == [0] * 6
    assert [run(tmp_path / f"{i}.onnx") for i in range(6)] == [run(model) for model in models]


def test_compilations_to_one_path_leave_a_matching_pair(tmp_path):
    """Each model takes away what its own weights add, and so gives 0 only with them."""
    models = []
    for i in range(6):
        weights = f"<float[1] w = {{{i}}}, float[1] v = {{{i}}}>"
        model = parse(f"g () => (float[1] y) {weights} {{ y = Sub(w, v) }}")
        save(make_external(model.graph.initializer[0], "w.bin"), tmp_path / f"in{i}/w.bin")
        models.append(save(model, tmp_path / f"in{i}/model.onnx"))
    out = tmp_path / "out"
    out.mkdir()
    for _ in range(5):
        with locked(out):
            processes = [start("compile", model, "-o", out / "a.onnx") for model in models]
            for process in processes:
                wait_until_open(process, str(out))
        assert [(process.communicate(), process.returncode)[1] for process in processes] == [0] * 6
        assert files_in(out) == ["a.onnx", "a.onnx.data"]
        assert run(out / "a.onnx") == [[0]]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupt_leaves_the_old_artifact_and_nothing_else(tmp_path, stop):
    out = tmp_path / "out"
    out.mkdir()
    artifact = compiled(save_external(tmp_path / "old"), out / "a.onnx")
    before = contents(out)
    model = save_with_external_hole(tmp_path / "in", 2**30)
    # A shell starts background jobs with SIGINT ignored.
    heed = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with start("compile", model, "-o", artifact, **heed) as process:
        wait_until_open(process, f"{out}/#")
        process.send_signal(stop)
    assert process.returncode == -stop
    assert contents(out) == before


@pytest.mark.parametrize("name", ["model.onnx", "w.bin"])
def test_a_source_that_changes_before_it_is_copied(tmp_path, name):
    model = save_external(tmp_path / "in")
    out = tmp_path / "out"
    out.mkdir()
    artifact = compiled(model, out / "a.onnx")
    with locked(out):
        process = start("compile", model, "-o", artifact)
        wait_until_open(process, str(out))
        changed = tmp_path / "in" / name
        with changed.open("r+b") as file:
            file.write(b"\x08\x09")
        os.utime(changed, (1, 1))
    _, errors = process.communicate()
    assert process.returncode == 2
    assert f"{name}` changed while bbc read it" in errors
    assert run(artifact) == SUM


def test_a_model_that_is_cut_short_is_named(tmp_path):
    encoded = parse().SerializeToString() + field(6, b"") * 50_000_000
    model = save(encoded, tmp_path / "model.onnx")
    process = start("check", model)
    wait_for(process, lambda proc: str(model) in (proc / "maps").read_text())
    os.truncate(model, 0)
    _, errors = process.communicate()
    if process.returncode == 0:
        pytest.skip("the check ended before the cut")
    assert process.returncode == 2
    assert "error[cannot-read]" in errors
    assert str(model) in errors
