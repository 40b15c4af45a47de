"""What atomcc makes of each function of a module, and what its remark claims."""

import re
import subprocess
import sys

from backend import Module, Outcome
from cases import Case, Processor

KINDS = {
    "a native instruction": "native",
    "an LL/SC loop": "llsc",
    "a CAS loop": "cas",
    "a library call": "libcall",
    "a plain access": "plain",
}


def lower(source: Module, processor: Processor) -> tuple[Module, dict[int, str]]:
    """The functions that atomtool does not refuse, lowered, and the remark on each."""
    if processor.unoptimized:
        return lower_unoptimized(source, processor)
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


def lower_unoptimized(source: Module, processor: Processor) -> tuple[Module, dict[int, str]]:
    """atomtool has no -O0, so this asks the compiler. Each function must get one remark."""
    command = ["atomcc", f"--target={processor.triple}", "-O0", "-w", "-S", "-emit-llvm", "-o-"]
    command += ["-fatomic-lower=all", "-Rpass=atomcc", "-xir", "-"]
    target = f'"target-cpu"="{processor.cpu}" "target-features"="{processor.features}"'
    text = source.text(list(source.functions)).replace(" nounwind", f" nounwind {target}")
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{processor}: atomcc exited with {done.returncode}:\n{done.stderr}")
    remarks = re.findall(r"remark: .*?(atomic .*?)(?: \[-Rpass=atomcc\])?$", done.stderr, re.M)
    return Module.parse(done.stdout), dict(zip(source.functions, remarks, strict=True))


def claimed_kind(remark: str) -> str:
    return next(kind for words, kind in KINDS.items() if f"became {words}:" in remark)


def is_of_kind(case: Case, outcome: Outcome, kind: str) -> bool:
    """Whether the code is what a remark that names `kind` promises."""
    # Its loop for NaNs is in the code too.
    if is_by_integers(case, outcome):
        return kind == "native"
    # An update that changes nothing may be one atomic load.
    if case.operand == "0" and outcome.kind == "plain" and "load atomic" in outcome.expanded:
        return kind == "native"
    by_library = outcome.kind == "libcall" and "__atomic_compare_exchange" in outcome.assembly
    return outcome.kind == kind or (kind == "cas" and by_library)


def is_by_integers(case: Case, outcome: Outcome) -> bool:
    """Whether a float minimum or maximum is done by an integer instruction."""
    instruction = (
        r"(atomic_[su]m(ax|in)|atomic_m(ax|in)_[iu]|ds_m(ax|in)(_rtn)?_[iu]|atom\.\S*m(ax|in))"
    )
    return case.op.startswith("fm") and bool(re.search(instruction, outcome.assembly))
