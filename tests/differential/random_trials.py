"""Tries random graphs against ONNX Runtime and ONNX's checker, and prints each fault.

PYTHONPATH=. python tests/differential/random_trials.py 0 20000 [--show] [FLAGS OF COMPILE]
"""

import argparse
import random
import shlex
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import onnx
from comparison import CHECKS, Outcome, compare, recompiling_changes_nothing, run_alone
from random_graphs import random_graph
from rewrite_steps import REWRITE_STEPS

from tools.compare.isolation import map_isolated

BATCH = 250


def sizes_around(example, draw):
    """Distinct primes, each dim at 0 and at 1, and some mixtures."""
    yield example
    yield dict(zip(example, draw.sample([2, 3, 5, 7, 11], len(example)), strict=True))
    yield from ({**example, name: edge} for name in example for edge in (0, 1))
    for _ in range(3):
        yield {name: draw.choice([0, 1, 2, size, size, size + 1]) for name, size in example.items()}


@dataclass(frozen=True)
class Trials:
    folder: Path
    flags: tuple = ()
    extra_steps: tuple = ()
    checks: tuple = CHECKS

    def case(self, seed):
        """The model, its sizes and its flags. One graph in four has some of its dims fixed."""
        model, example = random_graph(seed, self.extra_steps)
        draw = random.Random(seed)
        used = {dim.dim_param for v in model.graph.input for dim in v.type.tensor_type.shape.dim}
        example = {name: size for name, size in example.items() if name in used}
        fixes = draw.random() < 0.25
        fixed = {name: size for name, size in example.items() if fixes and draw.random() < 0.7}
        distinct = {str(sizes | fixed): sizes | fixed for sizes in sizes_around(example, draw)}
        flags = [*self.flags, *(f"--dim={name}={size}" for name, size in fixed.items())]
        return model, list(distinct.values()), flags

    def outcome(self, seed):
        model, all_sizes, flags = self.case(seed)
        # Starting bbc is half the cost of a graph, so only one in four is compiled again.
        checks = [c for c in self.checks if c != recompiling_changes_nothing or seed % 4 == 0]
        return compare(model, all_sizes, self.folder, flags, checks)

    def outcomes(self, seeds):
        """By seed. ONNX Runtime crashes on a few models, which is no fault of their artifacts."""
        found = dict(zip(seeds, map_isolated(self.outcome, seeds, seconds=10), strict=True))
        crashed = [seed for seed in seeds if found[seed] is None]
        alone = map_isolated(lambda seed: run_alone(*self.case(seed)[:2]), crashed, seconds=10)
        for seed, outcome in zip(crashed, alone, strict=True):
            found[seed] = Outcome(faults=["the artifact crashes or hangs"] if outcome else [])
        return found

    def text(self, seed):
        model, _, flags = self.case(seed)
        return f"{shlex.join(flags)}\n{onnx.printer.to_text(model)}"


def faults_of(outcomes):
    return [f"seed {seed}: {fault}" for seed, each in outcomes.items() for fault in each.faults]


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("first", type=int)
    parser.add_argument("end", type=int)
    parser.add_argument("--show", action="store_true", help="print each model that has a fault")
    args, flags = parser.parse_known_args()
    seeds, outcomes = range(args.first, args.end), {}
    with tempfile.TemporaryDirectory() as folder:
        trials = Trials(Path(folder), tuple(flags), REWRITE_STEPS if "--simplify" in flags else ())
        for start in range(0, len(seeds), BATCH):
            batch = trials.outcomes(seeds[start : start + BATCH])
            outcomes |= batch
            shown = [trials.text(seed) for seed in batch if args.show and batch[seed].faults]
            print(*faults_of(batch), *shown, f"{len(outcomes)} graphs tried", sep="\n", flush=True)
    runs = [each.runs for each in outcomes.values() if each.runs]
    faulty = sum(bool(each.faults) for each in outcomes.values())
    print(f"{len(runs)} ran, at {sum(runs)} sizes; {faulty} have a fault")
    return bool(faulty)


if __name__ == "__main__":
    sys.exit(main())
