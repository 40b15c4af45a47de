"""Run time of parallel loops under each atomic option, beside other compilers and versions."""

import os
import statistics
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import chart
import harness
from harness import ATOMCC, PROGRAMS, Command, at_least, show_times

ROUNDS = 7
NEVER_BELOW = 0.9
BASELINE, OURS, BY_HAND, REDUCTION = "clang-22", "atomcc", "by hand", "OpenMP reduction"
VERSIONS = [BASELINE, "gcc", OURS, BY_HAND, REDUCTION]


@dataclass(frozen=True)
class Loop:
    name: str
    program: str
    options: str
    goal: float = NEVER_BELOW
    """The least speed-up over clang-22, for a long loop on two threads."""
    defines: Sequence[str] = ()
    rewrites: Sequence[str] = (BY_HAND, REDUCTION)


LOOPS = [
    Loop("running maximum", "maximum.c", "skip_unchanged(on)", goal=10),
    Loop("running float minimum", "minimum.c", "skip_unchanged(on)", goal=10),
    Loop("rising maximum", "maximum.c", "skip_unchanged(on)", defines=["RISING"]),
    Loop(
        "float add per element", "sum.c", "backoff(on)", 1.3, ["REAL=float", "WAITING"], [BY_HAND]
    ),
    Loop("graph relaxation", "relax.c", "skip_unchanged(on)"),
    Loop("double sum", "sum.c", "combine(on)", goal=15),
    Loop("conditional counter", "count.c", "combine(on)", goal=10),
    Loop("histogram, 256 bins", "scatter.c", "combine(on)", 8, ["BINS=256"], rewrites=[]),
    Loop("image histogram", "histogram.c", "combine(on)"),
    Loop("charge deposition", "deposit.c", "combine(on)"),
    Loop("scatter, 1,024 bins", "scatter.c", "combine(on)", defines=["BINS=1024"], rewrites=[]),
    Loop("scatter, 16,384 bins", "scatter.c", "combine(on)", defines=["BINS=16384"], rewrites=[]),
    Loop("scatter, a million bins", "scatter.c", "combine(on)", rewrites=[]),
]


@dataclass(frozen=True)
class Setting:
    threads: int
    short: bool = False
    """The loop is entered again and again, for eight iterations."""


HEADLINE = Setting(threads=2)


def run(scratch: Path) -> None:
    counts = sorted({1, 2, len(os.sched_getaffinity(0))})
    settings = [Setting(threads, short) for short in (False, True) for threads in counts]
    with ThreadPoolExecutor() as pool:
        programs = list(pool.map(lambda loop: build(loop, scratch), LOOPS))
    for setting in settings:
        times = [measure(*pair, setting) for pair in zip(LOOPS, programs, strict=True)]
        length = "Eight-iteration loops" if setting.short else "Long loops"
        harness.print_table(
            f"{length} on {setting.threads} thread{'s' * (setting.threads > 1)}",
            ["Loop", "Option", *VERSIONS, "Speed-up"],
            [row(*pair, setting) for pair in zip(LOOPS, times, strict=True)],
        )
        if setting == HEADLINE:
            draw(times)


def build(loop: Loop, scratch: Path) -> dict[str, Path]:
    clang = harness.llvm("clang")
    compilers: dict[str, Command] = {
        BASELINE: [clang],
        "gcc": ["gcc"],
        OURS: [ATOMCC, f"-DOPTIONS={loop.options}"],
        BY_HAND: [clang, "-DBY_HAND"],
        REDUCTION: [clang, "-DREDUCTION"],
    }
    flags: Command = ["-O2", "-fopenmp", *(f"-D{it}" for it in loop.defines)]
    programs = {}
    for version in (BASELINE, "gcc", OURS, *loop.rewrites):
        program = programs[version] = scratch / f"{LOOPS.index(loop)} {version}"
        harness.output([*compilers[version], *flags, PROGRAMS / loop.program, "-o", program])
    return programs


def measure(loop: Loop, programs: Mapping[str, Path], setting: Setting) -> dict[str, list[float]]:
    """The seconds that each version spends in the loop, once for each round."""
    arguments = [str(setting.threads), str(8 if setting.short else 1 << 30)]
    commands: dict[str, Command] = {
        version: ["env", "OMP_PROC_BIND=true", program, *arguments]
        for version, program in programs.items()
        # The rewrites are made for long loops.
        if not (setting.short and version in loop.rewrites)
    }
    printed = {
        version: [run.output.split() for run in runs]
        for version, runs in harness.interleave(commands, ROUNDS).items()
    }
    results = {result for runs in printed.values() for _, result in runs}
    harness.require(len(results) == 1, f"{loop.name}: the results differ: {sorted(results)}")
    return {version: [float(seconds) for seconds, _ in runs] for version, runs in printed.items()}


def speed_up(times: Mapping[str, list[float]], version: str) -> float:
    return statistics.median(times[BASELINE]) / statistics.median(times[version])


def row(loop: Loop, times: Mapping[str, list[float]], setting: Setting) -> list[str]:
    goal = loop.goal if setting == HEADLINE else NEVER_BELOW
    cells = (show_times(times[version]) if version in times else "" for version in VERSIONS)
    return [loop.name, loop.options, *cells, at_least(speed_up(times, OURS), goal)]


def draw(all_times: Sequence[Mapping[str, list[float]]]) -> None:
    groups = {
        f"{loop.name}, {loop.options}": {
            version: speed_up(times, version) for version in VERSIONS[1:] if version in times
        }
        for loop, times in zip(LOOPS, all_times, strict=True)
    }
    path = harness.ROOT / "target/speed-ups.svg"
    path.write_text(chart.ratios("Speed-up over clang-22 -O2, long loops on 2 threads", groups))
    print(f"\nChart: {path}")
