"""`atomtool explain -p` beside a parallel build of the same project."""

import json
import os
import shutil
from pathlib import Path

import harness
from harness import ATOMTOOL, ROOT, Command, at_most, median_seconds, show_times


def run(scratch: Path) -> None:
    lua = next(harness.crate_source("lua-src").glob("lua-5.4.*"))
    project = Path(shutil.copytree(lua, scratch / "project"))
    shutil.copy(ROOT / "examples/particles.c", project)
    sources = [project / "particles.c", *sorted(project.glob("l[a-m]*.c"))]
    rows = [compare(project, sources, level) for level in ("-O2", "-O0")]
    title = f"Explaining part of Lua and one file of atomics, {len(sources)} files"
    harness.print_table(title, ["Flags", "clang-22, in parallel", "explain -p", "Time"], rows)


def compare(project: Path, sources: list[Path], level: str) -> list[str]:
    compiler = [str(harness.llvm("clang")), level, "-c"]
    entries = [
        {"directory": str(project), "file": str(it), "arguments": [*compiler, str(it)]}
        for it in sources
    ]
    (project / "compile_commands.json").write_text(json.dumps(entries))
    listing = project / "sources"
    listing.write_text("\0".join(map(str, sources)))
    cores = len(os.sched_getaffinity(0))
    commands: dict[str, Command] = {
        "build": ["env", "-C", project, "xargs", "-0a", listing, f"-P{cores}", "-n1", *compiler],
        "explain": [ATOMTOOL, "explain", "-p", project, "--format=json"],
    }
    build, explain = harness.interleave(commands, 3).values()
    harness.require(len(json.loads(explain[0].output)["atomics"]) == 4, "explain lost an atomic")
    return [
        level,
        *(show_times(it.seconds for it in runs) for runs in (build, explain)),
        at_most(median_seconds(explain) / median_seconds(build), 1.2),
    ]
