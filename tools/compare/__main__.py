"""Scores bbc and its peers on models, by running them in ONNX Runtime at several input sizes."""

import argparse
import sys
import tempfile
from pathlib import Path

import onnx
from google.protobuf.message import DecodeError

from tools.compare import analysers
from tools.compare.claims import Claims
from tools.compare.execution import RunError, without_shapes
from tools.compare.formulas import Sizes
from tools.compare.trial import Trial, choose_sizes

_FAULTS_SHOWN = 5


def _fixed_dim(text: str) -> tuple[str, int]:
    name, _, size = text.rpartition("=")
    if not name or not size.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=SIZE")
    return name, int(size)


def _row(tool: str, claims: Claims) -> str:
    score = claims.score
    return (
        f"  {tool:<22}{score.exact:>6} of {len(score.values)} exact, {len(score.wrong)} wrong, "
        f"{score.caught} of {score.failing_sizes} failing sizes foreseen"
    )


def _ask_peers(path: Path) -> tuple[dict[str, Claims], list[str]]:
    """Their claims, and a row for each that gave none."""
    claims, failures = {}, []
    for tool, analyse in analysers.PEERS.items():
        try:
            claims[tool] = Claims(analyse(path))
        except Exception as error:  # Whatever a peer raises is its result.
            failures.append(f"  {tool:<22}failed: {error!r:.70}")
    return claims, failures


def compare(path: Path, fixed: Sizes) -> bool:
    """Prints the scores, and tells whether all that bbc said was true."""
    # Declared shapes would give the answers away.
    model = without_shapes(onnx.load(path, load_external_data=False))
    with tempfile.NamedTemporaryFile(dir=path.parent, suffix=".onnx") as bare:
        onnx.save(model, bare.name)
        trial = Trial(model, analysers.bbc(Path(bare.name)), path.parent)
        peers, failures = _ask_peers(Path(bare.name))
    trial.run(choose_sizes(model, trial.claims, fixed), list(peers.values()))
    if trial.runs == 0:
        raise RunError("it ran at none of the sizes tried; give some with --dim")
    rows = [_row(tool, claims) for tool, claims in {"bbc": trial.claims, **peers}.items()]
    faults = trial.claims.score.falsehoods + trial.differences
    rows += failures + [f"  bbc is wrong: {fault}" for fault in faults[:_FAULTS_SHOWN]]
    print(f"{path}: {trial.runs} runs", *rows, sep="\n", flush=True)
    return not faults


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev compare", description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, metavar="MODEL")
    parser.add_argument(
        "--dim",
        action="append",
        default=[],
        type=_fixed_dim,
        metavar="NAME=SIZE",
        help="run with this input dim at one size only",
    )
    arguments = parser.parse_args()
    passed = True
    for path in arguments.models:
        try:
            passed &= compare(path, dict(arguments.dim))
        except (OSError, DecodeError, RunError, analysers.RefusedError) as error:
            print(f"{path}: {error}", file=sys.stderr)
            passed = False
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
