"""Time and memory of `atomtool lower` beside opt-22's atomic-expand, and how they grow."""

from pathlib import Path

import harness
from harness import ATOMTOOL, Command, at_most, median_seconds, peak_megabytes, show_times

FEW, MANY = 10_000, 100_000
# The backend leaves the first alone on x86-64, and makes a CAS loop of the others.
UPDATES = [("add", "i32"), ("fadd", "float"), ("max", "i64"), ("nand", "i8")]


def run(scratch: Path) -> None:
    growth, peers = [], []
    for shape, per_function in (("10", 10), ("all", MANY)):
        few, many = (write_module(scratch, count, per_function) for count in (FEW, MANY))
        lowered, expanded = scratch / "lowered.ll", scratch / "expanded.ll"
        commands: dict[str, Command] = {
            "few": [ATOMTOOL, "lower", few, "-o", scratch / "few.ll"],
            "many": [ATOMTOOL, "lower", many, "-o", lowered],
            "opt": [harness.llvm("opt"), "-passes=atomic-expand", "-S", many, "-o", expanded],
        }
        small, ours, stock = harness.interleave(commands, 3).values()
        for path in (lowered, expanded):
            with path.open() as lines:
                loops = sum(" cmpxchg " in line for line in lines)
            harness.require(loops == MANY * 3 // 4, f"{path.name} has {loops} loops")
        growth.append(
            [
                shape,
                *(show_times(run.seconds for run in runs) for runs in (small, ours)),
                at_most(median_seconds(ours) / median_seconds(small), 12),
                f"{peak_megabytes(small):.0f}, {peak_megabytes(ours):.0f}",
                at_most(peak_megabytes(ours) / peak_megabytes(small), 12),
            ]
        )
        peers.append(
            [
                shape,
                *(show_times(run.seconds for run in runs) for runs in (stock, ours)),
                at_most(median_seconds(ours) / median_seconds(stock), 1),
                f"{peak_megabytes(stock):.0f}, {peak_megabytes(ours):.0f}",
            ]
        )
    header = ["Atomics in a function", f"{FEW:,}", f"{MANY:,}", "Time", "Peak MB", "Memory"]
    harness.print_table("Growth of atomtool lower", header, growth)
    header = ["Atomics in a function", "opt-22", "atomtool", "Time", "Peak MB"]
    harness.print_table(f"Lowering {MANY:,} atomics", header, peers)


def write_module(scratch: Path, count: int, per_function: int) -> Path:
    path = scratch / f"atomics-{count}.ll"
    with path.open("w") as file:
        print('target triple = "x86_64-unknown-linux-gnu"', file=file)
        for first in range(0, count, per_function):
            print(
                f"define void @f{first}(ptr %p, i32 %i32, float %float, i64 %i64, i8 %i8) {{",
                file=file,
            )
            for number in range(first, min(first + per_function, count)):
                op, ty = UPDATES[number % len(UPDATES)]
                print(f"  %v{number} = atomicrmw {op} ptr %p, {ty} %{ty} monotonic", file=file)
            print("  ret void\n}", file=file)
    return path
