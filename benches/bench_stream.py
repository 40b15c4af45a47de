"""Run time of a streaming loop under reuse(none), beside the other ways to write it on x86-64."""

import platform
import statistics
from pathlib import Path

import harness
from harness import ATOMCC, PROGRAMS, Command, at_least, show_times

ROUNDS = 5
BASELINE, OURS = "clang-22", "atomcc"
GOAL = 1.15

# How many floats the destination starts past a cache line.
CASES = {"aligned": 0, "off by one float": 1}


def run(scratch: Path) -> None:
    clang = harness.llvm("clang")
    compilers: dict[str, Command] = {
        BASELINE: [clang],
        OURS: [ATOMCC],
        "__builtin_nontemporal_store": [clang, "-DBUILTIN"],
    }
    if platform.machine() == "x86_64":
        compilers["by hand"] = [clang, "-DBY_HAND"]
    programs = {name: scratch / f"stream{number}" for number, name in enumerate(compilers)}
    for name, compiler in compilers.items():
        harness.output([*compiler, "-O2", "-pthread", PROGRAMS / "stream.c", "-o", programs[name]])

    rows = []
    for case, offset in CASES.items():
        commands: dict[str, Command] = {name: [it, str(offset)] for name, it in programs.items()}
        runs = harness.interleave(commands, ROUNDS)
        printed = {name: [run.output.split() for run in runs[name]] for name in runs}
        sums = {checksum for each in printed.values() for _, checksum in each}
        harness.require(len(sums) == 1, f"the versions disagree: {sums}")
        times = {name: [float(seconds) for seconds, _ in printed[name]] for name in printed}
        gain = {
            name: statistics.median(times[BASELINE]) / statistics.median(times[name])
            for name in times
        }
        cells = (f"{show_times(times[name])} ({gain[name]:.2f}x)" for name in times)
        rows.append([case, *cells, at_least(gain[OURS], GOAL)])
    harness.print_table(
        "Scaling 256 MiB of floats on 2 threads", ["Destination", *compilers, "Speed-up"], rows
    )
