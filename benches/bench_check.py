"""Lines a second that `atomtool check` reads, beside `clang-22 -fsyntax-only`."""

import os
import shutil
import subprocess
from pathlib import Path

import harness
from harness import ATOMTOOL, Command, at_least, median_seconds, show_times

COPIES = 5
ANNOTATED = """
void bump(int *counter) {
#pragma clang atomic no_remote_memory(on)
  __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
}
"""


def run(scratch: Path) -> None:
    lua = next(harness.crate_source("lua-src").glob("lua-5.4.*"))
    tree = scratch / "tree"
    for copy in range(COPIES):
        shutil.copytree(lua, tree / str(copy))
    files = sorted(tree.rglob("*.[ch]"))
    sources = [file for file in files if file.suffix == ".c"]
    annotated = sources[:: len(sources) // round(len(files) / 100) + 1]
    for file in annotated:
        file.write_text(file.read_text() + ANNOTATED)
    lines = sum(file.read_text().count("\n") for file in files)

    # Both get every core, and Clang starts only once on each.
    cores = len(os.sched_getaffinity(0))
    listing = scratch / "sources"
    listing.write_text("\0".join(map(str, sources)))
    xargs: Command = ["xargs", "-0a", listing, f"-P{cores}", f"-n{len(sources) // cores + 1}"]
    commands: dict[str, Command] = {
        "clang-22 -fsyntax-only": [*xargs, harness.llvm("clang"), "-fsyntax-only"],
        "atomtool check": [ATOMTOOL, "check", tree],
    }
    runs = harness.interleave(commands, 3)

    for file in annotated:
        file.write_text(file.read_text().replace("(on)", "(yes)"))
    printed = subprocess.run(commands["atomtool check"], capture_output=True, text=True).stderr
    harness.require(printed.count("error: ") == len(annotated), "check passed over a pragma")

    clang, check = map(median_seconds, runs.values())
    rows = [
        [
            name,
            show_times(it.seconds for it in times),
            f"{lines / median_seconds(times):,.0f}",
            gain,
        ]
        for (name, times), gain in zip(runs.items(), ["", at_least(clang / check, 10)], strict=True)
    ]
    title = f"Reading {lines:,} lines of Lua in {len(files)} files, {len(annotated)} with a pragma"
    harness.print_table(title, ["Tool", "Time", "Lines a second", "Speed"], rows)
