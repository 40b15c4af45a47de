"""Reads the witnesses that tests/harness/rules/ derives, and checks them a processor at a time."""

import argparse
import json
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from backend import Backend, NvidiaTools
from cases import Processor

Fields = dict[str, Any]


def run(description: str | None, check: Callable[[Backend, list[Fields]], Iterator[str]]) -> int:
    """`check` yields the failures of one processor's witnesses. Returns the exit status."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--ptxas", required=True)
    parser.add_argument("--nvdisasm", required=True)
    parser.add_argument("batches", type=argparse.FileType())
    options = parser.parse_args()
    batches = json.load(options.batches)
    tools = NvidiaTools(options.ptxas, options.nvdisasm)

    def failures_of(batch: Fields) -> list[str]:
        backend = Backend(Processor(**batch["processor"]), tools)
        return [f"{backend.processor}: {it}" for it in check(backend, batch["witnesses"])]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = [failure for some in pool.map(failures_of, batches) for failure in some]
    for failure in failures:
        print(f"FAIL {failure}", file=sys.stderr)
    count = sum(len(batch["witnesses"]) for batch in batches)
    print(f"{count} witnesses on {len(batches)} processors")
    return 1 if failures or not count else 0
