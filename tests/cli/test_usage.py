"""A command that cannot be carried out says why in one line, and exits with 2."""

import os
import re
from pathlib import Path

import pytest

MISTAKES = {
    "": "no command was given",
    "chekc clean.onnxtxt": "did you mean `check`?",
    "clean.onnxtxt": "try `bbc check clean.onnxtxt`",
    "help check": "write `bbc --help`",
    "check": "PATH is required",
    "check clean.onnxtxt --deny-warning": "did you mean `--deny-warnings`?",
    "check clean.onnxtxt --format mermaid": "text,json,sarif,github",
    "check clean.onnxtxt --dim N": "write `--dim batch=8`",
    "check clean.onnxtxt --dim N=-1": "is neither a size, a range",
    "check clean.onnxtxt --dim N=99999999999999999999": "is neither a size, a range",
    "check clean.onnxtxt --dim N=8..1": "write 1..8",
    "check clean.onnxtxt --dim N=1,S=2": "give each its own --dim",
    "check clean.onnxtxt --dim N=1 S=2": "give each dim its own --dim",
    "check clean.onnxtxt --remarks solve": "write `--remarks=solve`",
    "check clean.onnxtxt --level unused-input": "does not end in a level",
    "check clean.onnxtxt --level unused_input=off": "did you mean `unused-input`?",
    "check clean.onnxtxt --remarks=mised": "did you mean `missed`?",
    "compile clean.onnxtxt other.onnx": "`other.onnx` is one argument too many",
    "check - --baseline known.json": "name the model by its path",
    "diff clean.onnxtxt": "NEW is required",
    "inspect clean.onnxtxt --format trtexec --cost": "prints only shapes",
    "explain clean.onnxtxt": "VALUE is required",
    "explain clean.onnxtxt nothing": "there is no value `nothing`",
    "explain clean.onnxtxt y --function F": "there is no function `F`",
    "explain limited.onnxtxt cut": "explain its result `rows`",
    "rules broadcast": "choose from `broadcast-mismatch` or `target-broadcast`",
    "rules unknown-opp": "did you mean `unknown-op`?",
}


@pytest.mark.parametrize(("command", "advice"), MISTAKES.items())
def test_a_mistake_gets_advice(bbc, write, command, advice):
    write("clean")
    write("limited")
    result = bbc(*command.split())
    assert (result.returncode, result.stdout) == (2, "")
    (line,) = result.stderr.splitlines()
    assert line.startswith("error: ")
    assert advice in line


@pytest.mark.parametrize("command", ["compile", "check", "inspect", "init"])
@pytest.mark.parametrize("files", ["gone.onnx", "clean.onnxtxt --bindings gone.json"])
def test_a_missing_file_is_named(bbc, write, command, files):
    write("clean")
    result = bbc(command, *files.split())
    assert result.returncode == 2
    assert re.search(r"error\[cannot-read\].*gone\.", result.stderr)


def test_only_check_takes_a_folder(bbc):
    result = bbc("inspect", ".")
    assert result.returncode == 2
    assert "`bbc check` takes folders" in result.stderr


def test_output_that_is_lost_is_a_failure(bbc):
    with Path("/dev/full").open("w") as full:
        result = bbc("rules", stdout=full)
    assert result.returncode == 2
    assert "cannot write to standard output" in result.stderr


def test_a_reader_that_stops_early_gets_no_message(bbc):
    reader, writer = os.pipe()
    os.close(reader)
    result = bbc("rules", stdout=writer)
    os.close(writer)
    assert (result.returncode, result.stderr) == (2, "")


def test_the_version_names_onnx_and_the_newest_opset(bbc):
    assert re.fullmatch(r"bbc [\d.]+ \(ONNX [\d.]+, opsets up to \d+\)\n", bbc("--version").stdout)


def test_an_artifact_is_not_named_as_text(bbc, write):
    result = bbc("compile", write("clean"), "-o", "out.onnxtxt")
    assert result.returncode == 2
    assert "the artifact is binary" in result.stderr
