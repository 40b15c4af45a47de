"""Compares what `atomtool lower` makes of each atomic with what llc alone makes of it.

Whatever atomtool lowers must compile with llc, to the kind of code that its remark names, and
ptxas must accept the PTX. It may differ from llc only in the ways that docs/lowering.md lists.
"""

import argparse
import itertools
import random
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial

import cases
from backend import Backend, Module, Outcome
from cases import AMDGPU, NVPTX, Case, Processor

KINDS = {
    "a native instruction": "native",
    "an LL/SC loop": "llsc",
    "a CAS loop": "cas",
    "a library call": "libcall",
    "a plain access": "plain",
}
PTX_SCOPES = {"": "sys", "device": "gpu", "cluster": "cluster", "block": "cta"}


@dataclass
class Tally:
    verdicts: Counter[tuple[str, str]] = field(default_factory=Counter)
    llvm_crashes: int = 0
    our_crashes: int = 0
    failures: list[str] = field(default_factory=list)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ptxas", required=True)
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
        # ptxas knows only some of LLVM's processors.
        processors, options.ptxas = cases.every_processor(options.only), None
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

    backend, tally = Backend(processor, options.ptxas), Tally()
    source = Module({number: case.function(number) for number, case in enumerate(chosen)}, "")
    lowered, remarks = lower(source, processor)
    theirs, ours = backend.compile(source), backend.compile(lowered)
    if complaint := backend.assemble(lowered):
        tally.failures.append(f"{processor}: {complaint}")
    for number, case in enumerate(chosen):
        outcome = ours.get(number, Outcome("error"))
        tally.llvm_crashes += theirs[number].kind == "crash"
        tally.our_crashes += outcome.kind == "crash"
        if verdict := judge(processor, case, theirs[number], outcome, remarks.get(number)):
            tally.verdicts[verdict] += 1
        else:
            tally.failures.append(
                f"{processor}: {case.instruction()}{'' if case.used else ' (unused)'}: "
                f"llc {theirs[number].kind}, ours {outcome.kind}: {remarks.get(number, 'refused')}"
            )
    return tally


def lower(source: Module, processor: Processor) -> tuple[Module, dict[int, str]]:
    """The functions that atomtool does not refuse, lowered, and the remark on each."""
    command = ["atomtool", "lower", "-", "--remarks", "--target", processor.triple]
    command += ["--cpu", processor.cpu, "--features", processor.features]
    numbers = list(source.functions)
    while True:
        text = "; The matrix\n" + source.text(numbers)
        done = subprocess.run(command, input=text, capture_output=True, text=True)
        notes = re.findall(r": (error|remark): in function 'case(\d+)': (.*)", done.stderr)
        if done.returncode == 0:
            return Module.parse(done.stdout), {int(number): text for _, number, text in notes}
        refused = {int(number) for severity, number, _ in notes if severity == "error"}
        if done.returncode != 1 or not refused:
            sys.exit(f"{processor}: atomtool exited with {done.returncode}:\n{done.stderr}")
        numbers = [it for it in numbers if it not in refused]


def judge(
    processor: Processor, case: Case, theirs: Outcome, ours: Outcome, remark: str | None
) -> tuple[str, str] | None:
    """The verdict and its kind, or None for a difference that is not allowed."""
    failed = theirs.kind in ("error", "crash")
    if remark is None:
        on_gpu = processor.triple in (AMDGPU, NVPTX)
        return ("refused", "the GPU has no hardware for it") if failed and on_gpu else None

    claimed = next(kind for words, kind in KINDS.items() if f"became {words}:" in remark)
    by_integers = re.search(r"(atomic_[su]?|ds_|atom\.[\w.]*)m(ax|in)[._\s]", ours.assembly)
    # Its loop for NaNs is in the code too.
    found = "native" if case.op in ("fmax", "fmin") and by_integers else ours.kind
    if (claimed, found) == ("cas", "libcall") and "__atomic_compare_exchange" in ours.assembly:
        claimed = found
    if found != claimed or not keeps_ordering(processor, case, ours):
        return None

    if failed:
        return "fixed", f"llc's {theirs.kind}"
    if (theirs.kind, found) == ("cas", "native") and case.op in ("sub", "fsub"):
        return "cheaper", "subtraction as addition"
    if (theirs.kind, found) == ("cas", "native") and by_integers:
        return "cheaper", "float minimum or maximum by integers"
    if theirs.kind != found:
        return None
    if not keeps_ordering(processor, case, theirs):
        return "fixed", "NVPTX ordering or scope"
    return "agreed", ""


def keeps_ordering(processor: Processor, case: Case, outcome: Outcome) -> bool:
    """Whether PTX has the case's scope, and a qualifier or a fence for each side of its order."""
    atom = re.search(r"atom\.\S+", outcome.assembly)
    if processor.triple != NVPTX or not atom or case.scope == "singlethread":
        return True
    version = int(processor.cpu.strip("sm_af"))
    scope = PTX_SCOPES["device" if case.scope == "cluster" and version < 90 else case.scope]
    written = re.search(r"\.(sys|gpu|cluster|cta)\.", atom[0])
    before, after = outcome.assembly[: atom.start()], outcome.assembly[atom.end() :]
    acquires = re.search(r"acquire|acq_rel", atom[0]) or re.search(r"membar|fence", after)
    releases = re.search(r"release|acq_rel", atom[0]) or re.search(r"membar|fence", before)
    needs = {
        "monotonic": True,
        "acquire": acquires,
        "release": releases,
        "acq_rel": acquires and releases,
        "seq_cst": acquires and re.search(r"membar|fence\.sc", before),
    }
    return bool(needs[case.ordering]) and (
        version < 60 or scope == (written[1] if written else "gpu")
    )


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
    crashes = sum(it.llvm_crashes for it in tallies), sum(it.our_crashes for it in tallies)
    print("crashes: LLVM {}, ours {}".format(*crashes))
    return 1 if failures or not verdicts else 0


if __name__ == "__main__":
    sys.exit(main())
