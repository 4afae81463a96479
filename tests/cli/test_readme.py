"""The README's commands work and print what it shows, and the manual's links lead somewhere."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
README = (ROOT / "README.md").read_text()
PAGES = sorted(ROOT.glob("docs/*.md"))


def test_the_first_command_writes_an_artifact(bbc, tmp_path):
    shutil.copytree(
        ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("*.typed.*")
    )
    (command,) = re.findall(r"^\./dev run (.*)", README, re.MULTILINE)
    assert bbc(*shlex.split(command)).returncode == 0
    assert len(list(tmp_path.rglob("*.typed.onnx"))) == 1


def test_the_error_is_real(bbc):
    ((command, output),) = re.findall(r"\$ \./dev run (.*?)\n(.*?)```", README, re.DOTALL)
    result = bbc(*shlex.split(command), cwd=ROOT, stderr=subprocess.STDOUT)
    assert (result.returncode, result.stdout) == (1, output)


def test_every_page_is_listed():
    assert [page.name for page in PAGES if f"](docs/{page.name}) |" not in README] == []


@pytest.mark.parametrize("page", [ROOT / "README.md", *PAGES], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)#?([\w-]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
