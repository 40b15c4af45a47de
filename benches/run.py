"""Runs the benchmarks named on the command line, or all of them.

A benchmark is a module `bench_NAME.py` here with a function `run(scratch: Path) -> None`.
"""

import importlib
import sys
import tempfile
from pathlib import Path


def main(wanted: list[str]) -> None:
    names = [
        path.stem.removeprefix("bench_")
        for path in sorted(Path(__file__).parent.glob("bench_*.py"))
    ]
    for name in set(wanted) - set(names):
        sys.exit(f"no benchmark '{name}'; there are: {', '.join(names)}")
    for name in wanted or names:
        with tempfile.TemporaryDirectory() as scratch:
            importlib.import_module(f"bench_{name}").run(Path(scratch))


if __name__ == "__main__":
    main(sys.argv[1:])
