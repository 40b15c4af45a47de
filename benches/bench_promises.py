"""What -fatomic-check costs a running program, beside ThreadSanitizer on the same one."""

import os
from collections.abc import Mapping
from pathlib import Path

import harness
from harness import ATOMCC, ATOMCXX, PROGRAMS, Command, Run, Table
from loops import LOOPS, Loop

ROUNDS = int(os.environ.get("ROUNDS", "5"))
THREADS = 2
LONG, SHORT = 1 << 30, 8
STOCK, CHECKED, SANITIZED = "clang-22", "-fatomic-check", "ThreadSanitizer"

# Each loop, with the number of updates that it makes on each call.
MEASURED = [
    ("image histogram", LONG),
    ("image histogram", SHORT),
    ("charge deposition", LONG),
    ("k-means step", LONG),
    ("sparse gradient", LONG),
    ("Monte Carlo", LONG),
    ("oneTBB histogram", LONG),
    ("random i64 adds, 2^12 cells", LONG),
    ("random i64 adds, 2^20 cells", LONG),
    ("each cell once, shuffled", LONG),
    ("double sum", LONG),
    ("conditional counter", LONG),
    ("Bloom filter", LONG),
]

# It cannot see into OpenMP's and oneTBB's own synchronisation, and printing would take time.
SANITIZER_OPTIONS = "report_bugs=0 ignore_noninstrumented_modules=1"


def run(scratch: Path) -> None:
    loops = {loop.name: loop for loop in LOOPS}
    rows = [measure(loops[name], build(loops[name], scratch), length) for name, length in MEASURED]
    header = ["Program", STOCK, CHECKED, SANITIZED, "Share of its time", "Peak MB of the three"]
    harness.publish(Table("The cost of checking", header, rows))


def build(loop: Loop, scratch: Path) -> dict[str, Path]:
    is_c = loop.program.endswith(".c")
    clang = harness.llvm("clang" if is_c else "clang++")
    compilers: dict[str, Command] = {
        STOCK: [clang],
        CHECKED: [ATOMCC if is_c else ATOMCXX, "-fatomic-check", f"-DOPTIONS={loop.options}"],
        SANITIZED: [clang, "-fsanitize=thread"],
    }
    flags: Command = [
        "-O2",
        "-fopenmp",
        *(f"-D{it}" for it in loop.defines),
        PROGRAMS / loop.program,
    ]
    programs = {name: scratch / f"{LOOPS.index(loop)} {name}" for name in compilers}
    for name, compiler in compilers.items():
        harness.output([*compiler, *flags, *loop.libraries, "-o", programs[name]])
    return programs


def measure(loop: Loop, programs: Mapping[str, Path], length: int) -> list[str]:
    """A report would make its program fail, and so the benchmark."""
    environment = [
        "env",
        f"TSAN_OPTIONS={SANITIZER_OPTIONS}",
        f"OMP_PROC_BIND={not loop.libraries}",
    ]
    arguments = [str(THREADS), str(length), str(1 << 21)]
    commands: dict[str, Command] = {
        name: [*environment, program, *arguments] for name, program in programs.items()
    }
    runs = harness.interleave(commands, ROUNDS)
    results = {run.output.split()[-1] for own in runs.values() for run in own}
    harness.require(len(results) == 1, f"{loop.name}: the results differ: {sorted(results)}")
    stock, checked, sanitized = (min(map(loop_seconds, own)) for own in runs.values())
    return [
        loop.name if length == LONG else f"{loop.name}, {length} updates a loop",
        f"{stock * 1000:.1f} ms",
        f"{checked / stock:.1f}x",
        f"{sanitized / stock:.1f}x",
        harness.at_most(checked / sanitized, 1),
        ", ".join(f"{harness.peak_megabytes(own):.0f}" for own in runs.values()),
    ]


def loop_seconds(run: Run) -> float:
    return float(run.output.split()[0])
