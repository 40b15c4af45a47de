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
ROUNDS = int(os.environ.get("ROUNDS", "11"))
LONG, SHORT = 1 << 30, (8, 300, 3000)
# A short loop's differences are small, so its two versions take turns in each round.
SHORT_ELEMENTS, TURNS = 1 << 19, 8
NEVER_BELOW = 0.9
MACROS = {BY_HAND: "-DBY_HAND", QUEUE: "-DQUEUE", REDUCTION: "-DREDUCTION"}
# OpenMP keeps a reduction's private array on the stack.
STACK_MEGABYTES = 512


@dataclass(frozen=True)
class Result:
    """Each round's time, and the median memory, of each version of one long loop."""

    seconds: Mapping[str, Sequence[float]]
    megabytes: Mapping[str, float]

    def speed_up(self, version: str, over: str = BASELINE) -> float:
        """The machine's speed changes between rounds, so it compares within each."""
        pairs = zip(self.seconds[over], self.seconds[version], strict=True)
        return statistics.median(theirs / own for theirs, own in pairs)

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
        results = [(loop, measure_long(loop, programs, threads)) for loop, programs in built]
        harness.publish(long_table(results, threads))
    draw(results, THREADS[-1])
    harness.publish(short_table(built))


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


def command(loop: Loop, version: str, program: Path, *arguments: int) -> Command:
    # Pinning the first thread would pin all that another library starts from it.
    is_pinned = version == REDUCTION or not loop.libraries
    environment = [f"OMP_PROC_BIND={is_pinned}", f"OMP_STACKSIZE={STACK_MEGABYTES}M"]
    return ["env", *environment, program, *map(str, arguments)]


def read_seconds(loop: Loop, outputs: Sequence[str]) -> list[list[float]]:
    """The times in each of a loop's outputs, which must all end in the same result."""
    lines = [output.split() for output in outputs]
    results = {line[-1] for line in lines}
    harness.require(len(results) == 1, f"{loop.name}: the results differ: {sorted(results)}")
    return [[float(word) for word in line[:-1]] for line in lines]


def measure_long(loop: Loop, programs: Mapping[str, Path], threads: int) -> Result:
    commands = {it: command(loop, it, programs[it], threads, LONG) for it in programs}
    runs = harness.interleave(commands, ROUNDS)
    rounds = zip(*runs.values(), strict=True)
    seconds = [read_seconds(loop, [run.output for run in one_round]) for one_round in rounds]
    return Result(
        {name: [one_round[at][0] for one_round in seconds] for at, name in enumerate(runs)},
        {name: harness.peak_megabytes(own) for name, own in runs.items()},
    )


def measure_short(loop: Loop, programs: Mapping[str, Path], threads: int, length: int) -> float:
    """The median speed-up over all turns. The rewrites are made for long loops, and do not run."""

    def one_round(number: int) -> list[float]:
        versions = [OURS, BASELINE] if number % 2 else [BASELINE, OURS]
        arguments = (threads, length, SHORT_ELEMENTS, TURNS)
        commands = [command(loop, it, programs[it], *arguments) for it in versions]
        seconds = read_seconds(loop, harness.take_turns(commands, TURNS))
        stock, ours = (seconds[versions.index(it)] for it in (BASELINE, OURS))
        return [theirs / own for theirs, own in zip(stock, ours, strict=True)]

    rounds = [one_round(number) for number in range(ROUNDS)]
    # Each process has its own luck with pages, which turns do not cancel.
    if len({statistics.median(ratios) < NEVER_BELOW for ratios in rounds}) > 1:
        rounds += [one_round(number) for number in range(ROUNDS, 3 * ROUNDS)]
    return statistics.median(ratio for ratios in rounds for ratio in ratios)


def short_table(built: Sequence[tuple[Loop, Mapping[str, Path]]]) -> Table:
    settings = [(threads, length) for length in SHORT for threads in THREADS]
    header = [f"{length:,} iterations, {threads_in_words(count)}" for count, length in settings]
    header.insert(0, f"Loop (median of {ROUNDS * TURNS} turns or more)")
    rows = [
        [loop.name, *(against_clang(measure_short(loop, programs, *it)) for it in settings)]
        for loop, programs in built
    ]
    return Table("Short loops: speed-up over clang-22", header, rows)


def long_table(results: Sequence[tuple[Loop, Result]], threads: int) -> Table:
    def row(loop: Loop, result: Result) -> list[str]:
        best = result.best_rewrite()
        versions = [OURS, best, REDUCTION]
        cells = [
            times(result.speed_up(it)) if it and it in result.seconds else "" for it in versions
        ]
        if best is None:
            cells[0] = against_clang(result.speed_up(OURS))
        share = result.speed_up(OURS, over=best) if best else None
        return [
            loop.name,
            f"{statistics.median(result.seconds[BASELINE]) * 1000:.0f} ms",
            *cells,
            "" if share is None else f"{share:.0%}" + missing(share < loop.goal),
            ", ".join(f"{result.megabytes[it]:.0f}" for it in (BASELINE, OURS, best) if it),
        ]

    header = [f"Loop (median of {ROUNDS})", BASELINE, OURS, BY_HAND, REDUCTION]
    header += ["atomcc / by hand", "Peak MiB"]
    title = f"Long loops on {threads_in_words(threads)}"
    return Table(title, header, [row(*pair) for pair in results])


def against_clang(speed_up: float) -> str:
    return times(speed_up) + missing(speed_up < NEVER_BELOW)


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
