"""Turns the output of `bbc rules --format json` into docs/diagnostics.md."""

import json
import re
import sys

INTRODUCTION = """\
<!-- ./dev run rules --format json | python3 tools/document_rules.py > docs/diagnostics.md -->

# Diagnostics

Each finding has one of these names, which never change. `bbc rules` lists them, and
`bbc rules NAME` explains one. [The command line](cli.md#levels) says how to change a level.
"""
SECTIONS = {
    "error": "Errors\n\nThe model cannot be loaded, or cannot run as it is bound.",
    "warning": "Warnings\n\nThe model runs, but something in it is false or suspicious.",
}


def cell(text: str) -> str:
    """Escapes table bars, and outside code also the stars that Markdown would read."""
    text = re.sub(r"`.*?`|(\*)", lambda match: "\\*" if match[1] else match[0], text)
    return text.replace("|", "\\|")


def page(rules: list[dict[str, str]]) -> str:
    text = INTRODUCTION
    for level, heading in SECTIONS.items():
        text += f"\n## {heading}\n\n| Name | Meaning | Causes and remedies |\n|---|---|---|\n"
        for rule in rules:
            if rule["level"] == level:
                cells = [f"`{rule['name']}`", cell(rule["summary"]), cell(rule["explanation"])]
                text += f"| {' | '.join(cells)} |\n"
    return text


if __name__ == "__main__":
    sys.stdout.write(page(json.load(sys.stdin)["rules"]))
