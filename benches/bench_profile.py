"""What -fatomic-profile costs a running program, beside clang-22's build of it."""

import os
from pathlib import Path

import harness
from harness import ATOMCC, PROGRAMS, Command, Table, at_most, median_seconds

ROUNDS = int(os.environ.get("ROUNDS", "21"))

LOOPS = [
    ("adds to one cell", ["-DUPDATE=ONE_CELL"]),
    ("adds to 4,096 cells", ["-DUPDATE=MANY_CELLS"]),
    ("float adds", ["-DUPDATE=FLOAT"]),
    ("a call for each add", ["-DUPDATE=CALL"]),
]


def run(scratch: Path) -> None:
    rows, profile = [], scratch / "profile"
    for name, flags in LOOPS:
        programs = build(scratch, [*flags, "-pthread", PROGRAMS / "only-atomics.c"])
        rows.append(compare(f"{name}, 1 thread", programs, ["1", "50000000"], profile, goal=1.5))
        rows.append(compare(f"{name}, 2 threads", programs, ["2", "5000000"], profile, goal=1.5))
    rows.append(compare("Lua", build(scratch, lua()), [], profile, goal=1.1))
    header = [f"Program (median of {ROUNDS})", "clang-22", "With -fatomic-profile"]
    harness.publish(Table("The cost of a profile", header, rows))


def lua() -> Command:
    """The arguments that build an interpreter with a script to run."""
    folder = min(harness.crate_source("lua-src").glob("lua-5.4.*"))
    sources = [PROGRAMS / "lua.c", *sorted(folder.glob("*.c"))]
    return ["-DLUA_USE_POSIX", f"-I{folder}", *sources, "-lm"]


def build(scratch: Path, arguments: Command) -> dict[str, Path]:
    compilers: dict[str, Command] = {
        "stock": [harness.llvm("clang")],
        "profiled": [ATOMCC, "-fatomic-profile"],
    }
    for name, compiler in compilers.items():
        harness.output([*compiler, "-O2", *arguments, "-o", scratch / name])
    return {name: scratch / name for name in compilers}


def compare(
    name: str, programs: dict[str, Path], arguments: Command, profile: Path, goal: float
) -> list[str]:
    profile.unlink(missing_ok=True)
    prefix = ["env", f"ATOMCC_PROFILE={profile}"]
    commands = {build: [*prefix, program, *arguments] for build, program in programs.items()}
    stock, profiled = harness.interleave(commands, ROUNDS).values()
    harness.require(len({run.output for run in stock + profiled}) == 1, f"{name}: results differ")
    harness.require(profile.exists(), f"{name}: there is no profile")
    return [
        name,
        harness.show_times(run.seconds for run in stock),
        at_most(median_seconds(profiled) / median_seconds(stock), goal),
    ]
