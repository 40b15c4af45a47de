"""What -fatomic-check costs a running program, beside ThreadSanitizer on the same one."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

import bench_profile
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
    for name, flags in bench_profile.LOOPS:
        source: Command = [*flags, "-DPROMISE", "-pthread", PROGRAMS / "only-atomics.c"]
        rows.append(measure_whole(name, source, [str(THREADS), "5000000"], scratch))
    rows.append(measure_whole("Lua", bench_profile.lua(), [], scratch))
    header = ["Program", STOCK, CHECKED, SANITIZED, "Share of its time", "Peak MB of the three"]
    harness.publish(Table("The cost of checking", header, rows))


def build(loop: Loop, scratch: Path) -> dict[str, Path]:
    defines = [f"-D{define}" for define in (*loop.defines, f"OPTIONS={loop.options}")]
    flags: Command = ["-fopenmp", *defines, PROGRAMS / loop.program, *loop.libraries]
    return build_three_ways(flags, scratch, is_c=loop.program.endswith(".c"))


def build_three_ways(flags: Command, scratch: Path, is_c: bool = True) -> dict[str, Path]:
    clang = harness.llvm("clang" if is_c else "clang++")
    compilers: dict[str, Command] = {
        STOCK: [clang],
        CHECKED: [ATOMCC if is_c else ATOMCXX, "-fatomic-check"],
        SANITIZED: [clang, "-fsanitize=thread"],
    }
    for name, compiler in compilers.items():
        harness.output([*compiler, "-O2", *flags, "-o", scratch / name])
    return {name: scratch / name for name in compilers}


def measure(loop: Loop, programs: Mapping[str, Path], length: int) -> list[str]:
    name = loop.name if length == LONG else f"{loop.name}, {length} updates a loop"
    binding = f"OMP_PROC_BIND={not loop.libraries}"
    runs = run_each(
        name,
        programs,
        [str(THREADS), str(length), str(1 << 21)],
        lambda run: run.output.split()[-1],
        binding,
    )
    return row(name, runs, lambda run: float(run.output.split()[0]))


def measure_whole(name: str, flags: Command, arguments: Command, scratch: Path) -> list[str]:
    runs = run_each(name, build_three_ways(flags, scratch), arguments, lambda run: run.output)
    return row(f"{name}, whole program", runs, lambda run: run.seconds)


def run_each(
    name: str,
    programs: Mapping[str, Path],
    arguments: Command,
    result: Callable[[Run], str],
    *variables: str,
) -> dict[str, list[Run]]:
    """A report would make its program fail, and so the benchmark."""
    environment = ["env", f"TSAN_OPTIONS={SANITIZER_OPTIONS}", *variables]
    commands: dict[str, Command] = {
        build: [*environment, program, *arguments] for build, program in programs.items()
    }
    runs = harness.interleave(commands, ROUNDS)
    results = {result(run) for own in runs.values() for run in own}
    harness.require(len(results) == 1, f"{name}: the results differ: {sorted(results)}")
    return runs


def row(name: str, runs: Mapping[str, list[Run]], seconds: Callable[[Run], float]) -> list[str]:
    stock, checked, sanitized = (min(map(seconds, own)) for own in runs.values())
    return [
        name,
        f"{stock * 1000:.1f} ms",
        f"{checked / stock:.1f}x",
        f"{sanitized / stock:.1f}x",
        harness.at_most(checked / sanitized, 1),
        ", ".join(f"{harness.peak_megabytes(own):.0f}" for own in runs.values()),
    ]
