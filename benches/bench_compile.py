"""Compile time and memory beside clang-22, and how they grow with the number of pragmas."""

import filecmp
from pathlib import Path

import harness
from harness import ATOMCC, Command, at_most, median_seconds, peak_megabytes, show_times


def run(scratch: Path) -> None:
    empty = scratch / "empty.c"
    empty.touch()
    sqlite = harness.crate_source("libsqlite3-sys") / "sqlite3/sqlite3.c"
    mimalloc = harness.crate_source("libmimalloc-sys") / "c_src/mimalloc/v2"
    same_each_time = ["-w", '-D__TIME__=""']
    allocator: Command = [
        "-O2",
        *same_each_time,
        "-I",
        mimalloc / "include",
        mimalloc / "src/static.c",
    ]
    rows = [
        beside_clang(scratch, "empty file", ["-O2", empty], rounds=200, goal=1.25),
        beside_clang(scratch, "SQLite -O0", ["-O0", sqlite], rounds=11, goal=1.05),
        beside_clang(scratch, "SQLite -O2", ["-O2", sqlite], rounds=3, goal=1.05),
        beside_clang(scratch, "mimalloc -O2", allocator, rounds=9, goal=1.05),
    ]
    header = ["Input", "clang-22", "atomcc", "With -fatomic-lower=all", "Peak MB", "Memory"]
    harness.print_table("Compiling code that asks for nothing", header, rows)
    rows = [growth(scratch, per_function) for per_function in (10, 10_000)]
    header = ["Blocks in a function", "1,000 blocks", "10,000 blocks", "Growth"]
    harness.print_table("Compiling annotated blocks at -O2", header, rows)


def beside_clang(scratch: Path, name: str, flags: Command, rounds: int, goal: float) -> list[str]:
    stock_object, our_object = scratch / "stock.o", scratch / "ours.o"
    commands: dict[str, Command] = {
        "stock": [harness.llvm("clang"), "-c", *flags, "-o", stock_object],
        "ours": [ATOMCC, "-c", *flags, "-o", our_object],
        "all": [ATOMCC, "-fatomic-lower=all", "-c", *flags, "-o", scratch / "all.o"],
    }
    stock, ours, lowering = harness.interleave(commands, rounds).values()
    harness.require(filecmp.cmp(stock_object, our_object, False), f"{name}: the objects differ")
    return [
        name,
        show_times(run.seconds for run in stock),
        *(at_most(median_seconds(runs) / median_seconds(stock), goal) for runs in (ours, lowering)),
        f"{peak_megabytes(stock):.0f}, {peak_megabytes(ours):.0f}",
        at_most(peak_megabytes(ours) / peak_megabytes(stock), 1.1),
    ]


def growth(scratch: Path, per_function: int) -> list[str]:
    block = """{{
#pragma clang atomic no_remote_memory(on)
  __atomic_fetch_add(p, {}, __ATOMIC_RELAXED);
}}
"""
    commands: dict[str, Command] = {}
    for count in (1_000, 10_000):
        source = scratch / f"blocks-{count}.c"
        with source.open("w") as file:
            for first in range(0, count, per_function):
                numbers = range(first, min(first + per_function, count))
                print(f"void f{first}(int *p) {{", *map(block.format, numbers), "}", file=file)
        commands[source.name] = [ATOMCC, "-O2", "-c", source, "-o", scratch / "blocks.o"]
    few, many = harness.interleave(commands, 5).values()
    return [
        "all" if per_function > 1_000 else str(per_function),
        *(show_times(run.seconds for run in runs) for runs in (few, many)),
        at_most(median_seconds(many) / median_seconds(few), 12),
    ]
