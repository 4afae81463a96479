"""Holds bbc's verdicts on altered models of every standard op against ONNX Runtime.

PYTHONPATH=. python tests/rules/sweep.py [OP...]
"""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import onnx
import onnx.compose
from mutations import mutations
from probes import feeds_at, probes_in

from tools.compare import analysers
from tools.compare.claims import Claims
from tools.compare.execution import RunError, Runner, input_shapes, types_of
from tools.compare.isolation import map_isolated

HERE = Path(__file__).parent


@dataclass
class Mutant:
    kind: str
    story: str
    model: onnx.ModelProto
    # The outputs' types, or why ONNX Runtime refused; None if it crashed.
    outcome: dict | str | None = None


def seed_models():
    for file in [HERE / "sweep_seeds.txt", *sorted(HERE.glob("network/*.probes"))]:
        for probe in probes_in(file):
            model = probe.model()
            # Later nodes would be altered too, through the operands that they share.
            del model.graph.node[1:]
            del model.graph.output[sum(map(bool, model.graph.node[0].output)) :]
            yield probe.place, model


def all_mutants():
    return [
        Mutant(kind, f"{kind} = {value} in {place}", mutant)
        for place, model in seed_models()
        for kind, value, mutant in mutations(model)
    ]


def execute(mutants):
    def run(mutant):
        try:
            feeds = feeds_at(mutant.model, input_shapes(mutant.model))
            return types_of(Runner(mutant.model).run(feeds))
        except RunError as error:
            return str(error)

    for mutant, outcome in zip(mutants, map_isolated(run, mutants, seconds=0.5), strict=True):
        mutant.outcome = outcome


def errors_of(mutants, folder):
    """bbc's first error for each, or None."""
    names = [f"{index}.onnx" for index in range(len(mutants))]
    for name, mutant in zip(names, mutants, strict=True):
        (folder / name).write_bytes(mutant.model.SerializeToString())
    program = os.environ.get("BBC", HERE.parents[1] / "build/bin/bbc")
    command = [Path(program).resolve(), "check", "--format", "json", *names]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode in {0, 1}, done.stderr
    errors = {
        found["place"]["file"]: found["message"]
        for found in reversed(json.loads(done.stdout)["diagnostics"])
        if found["level"] == "error"
    }
    return [errors.get(name) for name in names]


def wrong_shapes(mutants, folder):
    """Of models that run and pass. Those of one opset go side by side into one model."""
    groups = {}
    for mutant in mutants:
        groups.setdefault(mutant.model.opset_import[0].version, []).append(mutant)
    wrong = []
    for group in groups.values():
        merged, values = onnx.ModelProto(), {}
        for index, mutant in enumerate(group):
            model = onnx.compose.add_prefix(mutant.model, f"m{index}_")
            merged.graph.MergeFrom(model.graph) if index else merged.CopyFrom(model)
            values |= {f"m{index}_{name}": kind for name, kind in mutant.outcome.items()}
        onnx.save(merged, folder / "merged.onnx")
        claims = Claims(analysers.bbc(folder / "merged.onnx"))
        claims.judge_run({}, values)
        for name, why in claims.score.wrong.items():
            wrong.append(f"wrong shape: {group[int(name[1:].split('_')[0])].story}: {why}")
    return wrong


def tolerated_kinds():
    lines = (HERE / "sweep_tolerated.txt").read_text().splitlines()
    rows = [line.split() for line in lines if line and not line.startswith("#")]
    return {f"{op} {what}" for op, *whats in rows for what in whats}


def is_refusal(outcome):
    """A crash or a missing kernel says nothing about the model."""
    return outcome is not None and "NOT_IMPLEMENTED" not in outcome


def disagreements(mutants, folder):
    """Of mutants that were executed."""
    found, passed, tolerated = [], [], tolerated_kinds()
    for mutant, error in zip(mutants, errors_of(mutants, folder), strict=True):
        if isinstance(mutant.outcome, dict):
            if error:
                found.append(f"false alarm: {mutant.story}: {error}")
            else:
                passed.append(mutant)
        elif is_refusal(mutant.outcome) and not error and mutant.kind not in tolerated:
            found.append(f"miss: {mutant.story}: {mutant.outcome}")
    return found + wrong_shapes(passed, folder)


def main(ops):
    mutants = [mutant for mutant in all_mutants() if not ops or mutant.kind.split()[0] in ops]
    execute(mutants)
    with tempfile.TemporaryDirectory() as folder:
        found = disagreements(mutants, Path(folder))
    print(*found, f"{len(found)} disagreements in {len(mutants)} models", sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
