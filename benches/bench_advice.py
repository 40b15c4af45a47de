"""The gain that `atomtool profile` expects of its advice, beside the gain of following it.

Each program starts with no pragma. LOOPS=REGEX runs those whose names match.
"""

import contextlib
import json
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import harness
from follow import follow
from harness import ATOMCC, ATOMCXX, ATOMTOOL, PROGRAMS, Command, Table
from loops import LOOPS, Loop

ROUNDS = int(os.environ.get("ROUNDS", "5"))
LONG = 1 << 30
# A gain below this is a loss beyond the noise.
NO_LOSS = 0.95


@dataclass(frozen=True)
class Case:
    loop: Loop
    length: int = LONG
    """The iterations of the loop, each time that it is entered."""


def cases() -> list[Case]:
    named = {loop.name: loop for loop in LOOPS}
    others = [
        Loop("counters in one line", "counters.c", ""),
        *(Loop(f"a counter in {n} steps", "diluted.c", "", [f"WORK={n}"]) for n in (16, 64, 4096)),
    ]
    short = {"image histogram": 8, "double sum": 8, "float add per element": 1}
    return [*map(Case, [*LOOPS, *others]), *(Case(named[it], short[it]) for it in short)]


def run(scratch: Path) -> None:
    pattern = os.environ.get("LOOPS", "")
    wanted = [case for case in cases() if re.search(pattern, name_of(case))]
    harness.require(bool(wanted), f"no loop's name matches '{pattern}'")
    harness.require(not (pattern and harness.UPDATES_DOCS), "the docs need every loop")
    rows = []
    for number, case in enumerate(wanted):
        with contextlib.chdir(shutil.copytree(PROGRAMS, scratch / str(number))):
            rows.append(measure(case))
    header = ["Program", "Share", "Suggestion", "Expected", "Measured"]
    harness.publish(Table("Expected and measured gains", header, rows))


def measure(case: Case) -> list[str]:
    """Works in a copy of the programs' folder."""
    header = Path("loop.h")
    header.write_text(header.read_text().replace("#ifdef __ATOMCC__", "#if 0"))
    before, profiled = build(case, "before"), build(case, "profiled", "-fatomic-profile")
    harness.interleave({"profiled": profiled}, ROUNDS)
    report = take_report()
    share = f"{sum(site['share'] for site in report['sites']):.0%}"
    advised = [site for site in report["sites"] if site["suggestion"]]
    if not advised:
        return [name_of(case), share, "none", "", ""]

    follow(report)
    is_padded = any(site["suggestion"] == "pad" for site in advised)
    after = build(case, "after", *["-DPADDED"] * is_padded)
    # What contention costs drifts, so the estimate comes from runs between the timed ones.
    runs = harness.interleave({"before": before, "profiled": profiled, "after": after}, ROUNDS)
    results = {run.output.split()[-1] for own in runs.values() for run in own}
    harness.require(len(results) == 1, f"{name_of(case)}: the results differ: {sorted(results)}")
    measured = harness.median_seconds(runs["before"]) / harness.median_seconds(runs["after"])
    expected = take_report()["gain"] or 1
    misses = measured < NO_LOSS or not 0.5 <= measured / expected <= 2
    suggestions = ", ".join(sorted({f"`{site['suggestion']}`" for site in advised}))
    figures = [f"{expected:.2f}x", f"{measured:.2f}x" + " (misses)" * misses]
    return [name_of(case), share, suggestions, *figures]


def take_report() -> Any:
    """Merges the profiles in this folder, and removes them."""
    profiles = list(Path().glob("*.profile"))
    report = json.loads(harness.output([ATOMTOOL, "profile", "--format=json", *profiles]))
    for profile in profiles:
        profile.unlink()
    return report


def build(case: Case, name: str, *flags: str) -> Command:
    """Returns the command that runs it on two threads."""
    loop = case.loop
    compiler = ATOMCC if loop.program.endswith(".c") else ATOMCXX
    options = ["-O2", "-fopenmp", *flags, *(f"-D{it}" for it in loop.defines)]
    harness.output([compiler, *options, loop.program, *loop.libraries, "-o", name])
    # Pinning the first thread would pin all that another library starts from it.
    return ["env", f"OMP_PROC_BIND={not loop.libraries}", f"./{name}", "2", str(case.length)]


def name_of(case: Case) -> str:
    return case.loop.name + ("" if case.length == LONG else f", {case.length} at a time")
