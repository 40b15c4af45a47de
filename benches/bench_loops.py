"""Run time and peak memory of parallel loops under one pragma, beside Clang and hand rewrites.

docs/performance.md describes the variables LOOPS, ROUNDS and UPDATE_DOCS.
"""

import os
import re
import resource
import statistics
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import chart
import harness
from harness import ATOMCC, ATOMCXX, PROGRAMS, Command, Table
from loops import BASELINE, BY_HAND, LOOPS, OURS, QUEUE, REDUCTION, Loop

THREADS = (1, 2)
ROUNDS = int(os.environ.get("ROUNDS", "3"))
LONG, SHORT, SHORT_ELEMENTS = 1 << 30, (8, 300), 1 << 19
# Short loops take little time, and their differences are small.
SHORT_ROUNDS = 2 * ROUNDS + 1
NEVER_BELOW = 0.9
MACROS = {BY_HAND: "-DBY_HAND", QUEUE: "-DQUEUE", REDUCTION: "-DREDUCTION"}
# OpenMP keeps a reduction's private array on the stack.
STACK_MEGABYTES = 512


@dataclass(frozen=True)
class Result:
    """The medians of each version of one loop."""

    seconds: Mapping[str, float]
    megabytes: Mapping[str, float]

    def speed_up(self, version: str) -> float:
        return self.seconds[BASELINE] / self.seconds[version]

    def best_rewrite(self) -> str | None:
        rewrites = [version for version in (BY_HAND, QUEUE) if version in self.seconds]
        return max(rewrites, key=self.speed_up, default=None)


def run(scratch: Path) -> None:
    pattern = os.environ.get("LOOPS", "")
    loops = [loop for loop in LOOPS if re.search(pattern, loop.name)]
    harness.require(bool(loops), f"no loop's name matches '{pattern}'")
    harness.require(not (pattern and harness.UPDATES_DOCS), "the docs need every loop")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        built = list(zip(loops, pool.map(lambda loop: build(loop, scratch), loops), strict=True))
    _, hard_limit = resource.getrlimit(resource.RLIMIT_STACK)
    resource.setrlimit(resource.RLIMIT_STACK, (STACK_MEGABYTES << 20, hard_limit))

    for threads in THREADS:
        results = [(loop, measure(loop, programs, threads, LONG)) for loop, programs in built]
        harness.publish(long_table(results, threads))
    draw(results, THREADS[-1])
    settings = [(length, threads) for length in SHORT for threads in THREADS]
    header = [f"{length} iterations, {threads_in_words(threads)}" for length, threads in settings]
    header.insert(0, f"Loop (median of {SHORT_ROUNDS})")
    rows = [
        [loop.name, *(short_cell(measure(loop, programs, n, length)) for length, n in settings)]
        for loop, programs in built
    ]
    harness.publish(Table("Short loops: speed-up over clang-22", header, rows))


def build(loop: Loop, scratch: Path) -> dict[str, Path]:
    is_c = loop.program.endswith(".c")
    clang = harness.llvm("clang" if is_c else "clang++")
    compilers: dict[str, Command] = {
        BASELINE: [clang],
        OURS: [ATOMCC if is_c else ATOMCXX, f"-DOPTIONS={loop.options}"],
        **{version: [clang, MACROS[version]] for version in loop.rewrites},
    }
    flags: Command = ["-O2", "-fopenmp", *(f"-D{it}" for it in loop.defines)]
    programs = {version: scratch / f"{LOOPS.index(loop)} {version}" for version in compilers}
    for version, compiler in compilers.items():
        source = PROGRAMS / loop.program
        harness.output([*compiler, *flags, source, *loop.libraries, "-o", programs[version]])
    return programs


def measure(loop: Loop, programs: Mapping[str, Path], threads: int, length: int) -> Result:
    is_long = length == LONG
    arguments = [str(threads), str(length), str(LONG if is_long else SHORT_ELEMENTS)]

    def environment(version: str) -> list[str]:
        # Pinning the first thread would pin all that another library starts from it.
        is_pinned = version == REDUCTION or not loop.libraries
        return [f"OMP_PROC_BIND={is_pinned}", f"OMP_STACKSIZE={STACK_MEGABYTES}M"]

    commands: dict[str, Command] = {
        version: ["env", *environment(version), program, *arguments]
        for version, program in programs.items()
        # The rewrites are made for long loops.
        if is_long or version not in loop.rewrites
    }
    runs = harness.interleave(commands, ROUNDS if is_long else SHORT_ROUNDS)
    printed = {version: [run.output.split() for run in own] for version, own in runs.items()}
    results = {result for lines in printed.values() for _, result in lines}
    harness.require(len(results) == 1, f"{loop.name}: the results differ: {sorted(results)}")
    return Result(
        {name: statistics.median(float(time) for time, _ in own) for name, own in printed.items()},
        {name: harness.peak_megabytes(own) for name, own in runs.items()},
    )


def long_table(results: Sequence[tuple[Loop, Result]], threads: int) -> Table:
    def row(loop: Loop, result: Result) -> list[str]:
        best, ours = result.best_rewrite(), result.speed_up(OURS)
        versions = [OURS, best, REDUCTION]
        cells = [
            times(result.speed_up(it)) if it and it in result.seconds else "" for it in versions
        ]
        if best is None:
            cells[0] = short_cell(result)
        share = ours / result.speed_up(best) if best else None
        return [
            loop.name,
            f"{result.seconds[BASELINE] * 1000:.0f} ms",
            *cells,
            "" if share is None else f"{share:.0%}" + missing(share < loop.goal),
            ", ".join(f"{result.megabytes[it]:.0f}" for it in (BASELINE, OURS, best) if it),
        ]

    header = [f"Loop (median of {ROUNDS})", BASELINE, OURS, BY_HAND, REDUCTION]
    header += ["atomcc / by hand", "Peak MiB"]
    title = f"Long loops on {threads_in_words(threads)}"
    return Table(title, header, [row(*pair) for pair in results])


def short_cell(result: Result) -> str:
    return times(result.speed_up(OURS)) + missing(result.speed_up(OURS) < NEVER_BELOW)


def times(ratio: float) -> str:
    return f"{ratio:.{2 if ratio < 2 else 1 if ratio < 20 else 0}f}x"


def missing(misses_goal: bool) -> str:
    return " (misses)" * misses_goal


def threads_in_words(count: int) -> str:
    return f"{count} thread{'s' * (count > 1)}"


def draw(results: Sequence[tuple[Loop, Result]], threads: int) -> None:
    def bars(result: Result) -> dict[str, float]:
        versions = {OURS: OURS, BY_HAND: result.best_rewrite(), REDUCTION: REDUCTION}
        built = {bar: it for bar, it in versions.items() if it and it in result.seconds}
        return {bar: result.speed_up(it) for bar, it in built.items()}

    title = f"Speed-up over clang-22 -O2, long loops on {threads_in_words(threads)}"
    path = harness.ROOT / ("docs" if harness.UPDATES_DOCS else "target") / "speed-ups.svg"
    path.write_text(chart.ratios(title, {loop.name: bars(result) for loop, result in results}))
    print(f"\nChart: {path}")
