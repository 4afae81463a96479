"""The examples of the README and of docs/python.md print what they show."""

import doctest
import re
import shutil
from pathlib import Path

import bbc

ROOT = Path(__file__).resolve().parents[2]
MANUAL = (ROOT / "docs/python.md").read_text()


def test_the_readme(monkeypatch, capsys):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    monkeypatch.chdir(ROOT)
    exec(code)
    assert capsys.readouterr().out == code.rpartition("# ")[2]


def test_the_transcripts():
    shutil.copy(ROOT / "examples/encoder/model.onnxtxt", ".")
    code = "\n".join(re.findall(r"```pycon\n(.*?)```", MANUAL, re.DOTALL))
    examples = doctest.DocTestParser().get_doctest(code, {}, "python.md", None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert (failed, attempted) == (0, code.count(">>>"))


def test_every_question_is_documented():
    members = {
        name for kind in (bbc.Report, bbc.Sized, bbc.Plan, bbc.Difference) for name in dir(kind)
    }
    functions = {name for name in bbc.__all__ if name.islower()}
    missing = [name for name in members | functions if not re.search(rf"[`.]{name}\b", MANUAL)]
    assert [name for name in missing if not name.startswith("_")] == []
