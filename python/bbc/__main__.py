"""`python -m bbc` runs the command, for when its folder is not on the PATH."""

import importlib.metadata
import os
import sys
from pathlib import Path


def main() -> None:
    recorded = importlib.metadata.files("onnx-bbc") or []
    places = [Path(file.locate()) for file in recorded if file.parts[-2:] == ("bin", "bbc")]
    # `pip install --target` moves the command after it has recorded it.
    places.insert(0, Path(__file__).parents[1] / "bin/bbc")
    program = next((place for place in places if place.is_file()), None)
    if program is None:
        sys.exit("error: the `bbc` command is gone: install onnx-bbc again")
    os.execv(program, ["bbc", *sys.argv[1:]])


if __name__ == "__main__":
    main()
