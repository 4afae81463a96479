"""The manual agrees with the program, and the tests cover its catalogue."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from tools.document_rules import page

ROOT = Path(__file__).resolve().parents[2]
MANUAL = (ROOT / "docs/cli.md").read_text()
FOLDERS = {
    "cli.md": "examples/encoder",
    "remarks.md": "examples/encoder",
    "bindings.md": "examples",
    "targets.md": "examples/target",
}
TRANSCRIPTS = [
    pytest.param(folder, command, output, id=command)
    for name, folder in FOLDERS.items()
    for command, output in re.findall(
        r"```console\n\$ bbc (.*?)\n(.*?)```", (ROOT / "docs" / name).read_text(), re.DOTALL
    )
]


@pytest.fixture
def rules(bbc):
    return json.loads(bbc("rules", "--format", "json").stdout)["rules"]


@pytest.mark.parametrize(("folder", "command", "output"), TRANSCRIPTS)
def test_transcripts(bbc, folder, command, output):
    result = bbc(*shlex.split(command), cwd=ROOT / folder, stderr=subprocess.STDOUT)
    assert result.stdout == output


@pytest.mark.parametrize(
    "command", ["compile", "check", "inspect", "explain", "diff", "init", "rules"]
)
def test_every_flag_is_documented(bbc, command):
    flags = set(re.findall(r"--[a-z-]+", bbc(command, "--help").stdout))
    assert "--help" in flags
    assert flags <= set(re.findall(r"--[a-z-]+", MANUAL))


def test_the_list_of_diagnostics_is_fresh(rules):
    stored = (ROOT / "docs/diagnostics.md").read_text()
    assert stored == page(rules), "run the command at the top of that file"


def test_some_test_expects_each_diagnostic(rules):
    expectations = {
        "*.cases": r"# (?:error|warning): ([a-z-]+)",
        "*_test.cc": r'"([a-z-]+)[": ]',
        "test_*.py": r'(?:"|error\[|warning\[)([a-z-]+)["\]]',
    }
    expected = {
        name
        for files, pattern in expectations.items()
        for path in (ROOT / "tests").rglob(files)
        if path.parent.name not in {"diag", "report"}  # Their findings are made up.
        for name in re.findall(pattern, path.read_text())
    }
    assert {rule["name"] for rule in rules} - expected == set()
