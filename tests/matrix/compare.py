"""Compares what `atomtool lower` makes of each atomic with what llc alone makes of it.

Whatever atomtool lowers must compile with llc, to the kind of code that its remark names, and
on NVIDIA that code is the SASS. It must be ordered no more weakly than llc's, and may differ from
that only in the ways that docs/lowering.md lists.
"""

import argparse
import itertools
import random
import subprocess
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial

import cases
import ordering
import sass
from backend import Backend, Module, NvidiaTools, Outcome
from cases import AMDGPU, NVPTX, Case, Processor
from lowering import claimed_kind, is_by_integers, is_of_kind, lower


@dataclass
class Tally:
    verdicts: Counter[tuple[str, str]] = field(default_factory=Counter)
    llvm_crashes: int = 0
    our_crashes: int = 0
    read_in_sass: int = 0
    failures: list[str] = field(default_factory=list)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ptxas", required=True)
    parser.add_argument("--nvdisasm", required=True)
    parser.add_argument("--sample", type=int, help="cases for each processor; default: all")
    parser.add_argument("--varied", action="store_true", help="vary orderings, alignment and more")
    parser.add_argument("--every-processor", action="store_true", help="all that llc lists")
    parser.add_argument("--only", default="", help="part of a processor's name")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.varied and not options.sample:
        parser.error("--varied needs --sample")

    processors = cases.PROCESSORS + (cases.UNUSUAL if options.varied else [])
    if options.every_processor:
        processors = cases.every_processor(options.only)
        # ptxas knows only some of LLVM's processors.
        known = subprocess.check_output([options.ptxas, "--help"], text=True)
        processors = [
            it
            for it in processors
            if it.triple != NVPTX or it.sm < sass.OLDEST or f"'{it.cpu}'" in known
        ]
    processors = [it for it in processors if options.only in str(it)]
    with ProcessPoolExecutor() as pool:
        return report(list(pool.map(partial(compare_on, options), processors)))


def compare_on(options: argparse.Namespace, processor: Processor) -> Tally:
    chance = random.Random(f"{options.seed} {processor}")
    if options.varied:
        chosen = list(itertools.islice(cases.varied(processor, chance), options.sample))
    else:
        chosen = cases.core(processor)
        chosen = chance.sample(chosen, min(options.sample or len(chosen), len(chosen)))

    backend, tally = Backend(processor, NvidiaTools(options.ptxas, options.nvdisasm)), Tally()
    source = Module.of(chosen)
    lowered, remarks = lower(source, processor)
    theirs, ours = backend.compile(source), backend.compile(lowered)
    if complaint := backend.assemble(lowered):
        tally.failures.append(f"{processor}: {complaint}")
    else:
        sass.assemble(backend, theirs, ours)
    for number, case in enumerate(chosen):
        outcome = ours.get(number, Outcome("error"))
        tally.llvm_crashes += theirs[number].kind == "crash"
        tally.our_crashes += outcome.kind == "crash"
        tally.read_in_sass += bool(outcome.sass)
        if verdict := judge(processor, case, theirs[number], outcome, remarks.get(number)):
            tally.verdicts[verdict] += 1
        else:
            tally.failures.append(
                f"{processor}: {case}: "
                f"llc {theirs[number].kind}, ours {outcome.kind}: {remarks.get(number, 'refused')}"
            )
    return tally


def judge(
    processor: Processor, case: Case, theirs: Outcome, ours: Outcome, remark: str | None
) -> tuple[str, str] | None:
    """The verdict and its kind, or None for a difference that is not allowed."""
    failed = theirs.kind in ("error", "crash")
    if remark is None:
        on_gpu = processor.triple in (AMDGPU, NVPTX)
        return ("refused", "the GPU has no hardware for it") if failed and on_gpu else None

    found = claimed_kind(remark)
    if not is_of_kind(case, ours, found) or ordering.lost(processor, case, theirs, ours):
        return None
    if sass.hides_spin(remark, ours):
        return None

    if failed:
        return "fixed", f"llc's {theirs.kind}"
    if (theirs.kind, found) == ("cas", "native") and case.op in ("sub", "fsub"):
        return "cheaper", "subtraction as addition"
    if (theirs.kind, found) == ("cas", "native") and is_by_integers(case, ours):
        return "cheaper", "float minimum or maximum by integers"
    if found == "cas" and ours.sass and ".cas." not in ours.assembly:
        if ".cas." in theirs.assembly:
            return ("cheaper", "subtraction as addition") if case.op in ("sub", "fsub") else None
    elif ours.sass and ".cas." in ours.assembly and ".cas." not in theirs.assembly:
        # ptxas's loop is better than one of ours.
        return None
    if not is_of_kind(case, theirs, found):
        return None
    if ordering.missing_from_ptx(processor, case, theirs):
        return "fixed", "NVPTX ordering or scope"
    return "agreed", ""


def report(tallies: list[Tally]) -> int:
    verdicts = sum((it.verdicts for it in tallies), Counter[tuple[str, str]]())
    failures = [failure for it in tallies for failure in it.failures]
    for failure in failures:
        print(f"FAIL {failure}")
    print(f"{verdicts.total()} cases passed on {len(tallies)} processors")
    for verdict in ("agreed", "cheaper", "fixed", "refused"):
        kinds = {kind: count for (it, kind), count in sorted(verdicts.items()) if it == verdict}
        print(f"{verdict:8} {sum(kinds.values()):6}")
        for kind, count in kinds.items():
            if kind:
                print(f"{'':8} {count:6}  {kind}")
    print(f"judged by their SASS: {sum(it.read_in_sass for it in tallies)}")
    crashes = sum(it.llvm_crashes for it in tallies), sum(it.our_crashes for it in tallies)
    print("crashes: LLVM {}, ours {}".format(*crashes))
    return 1 if failures or not verdicts else 0


if __name__ == "__main__":
    sys.exit(main())
