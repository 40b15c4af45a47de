"""Checks each rule's and fault's witnesses against llc.

llc alone must make the code that the Backend rule names, or show the fault. atomcc must give the
rules' reasons in its remark, and its output must compile to the code that they name, with no fault
and no weaker ordering.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass

import batches
import faults
import ordering
import sass
from backend import Backend, Module
from cases import Case
from faults import Code
from lowering import claimed_kind, is_of_kind, lower


@dataclass
class Claim:
    """What a chain of rules says of a case."""

    rules: list[str]
    reasons: list[str]
    kind: str
    masked: bool
    # Its name and its text.
    fault: tuple[str, str] | None

    def stops_llc(self) -> bool:
        return bool(self.fault and faults.failure(self.fault[1]))


@dataclass
class Witness:
    case: Case
    backend: Claim
    ours: Claim

    @staticmethod
    def parse(fields: batches.Fields) -> "Witness":
        case = Case.parse(fields["case"])
        return Witness(case, Claim(**fields["backend"]), Claim(**fields["ours"]))


def check(backend: Backend, batch: list[batches.Fields]) -> Iterator[str]:
    processor, witnesses = backend.processor, [Witness.parse(fields) for fields in batch]
    source = Module.of([witness.case for witness in witnesses])
    lowered, remarks = lower(source, processor)
    # A failure takes a whole run of llc with it, so a case that should fail goes by itself.
    failing = [number for number, witness in enumerate(witnesses) if witness.backend.stops_llc()]
    theirs = backend.compile(source.only([it for it in source.functions if it not in failing]))
    for number in failing:
        theirs |= backend.run_llc(source, [number], source.functions)
    ours = backend.compile(lowered)
    if complaint := backend.assemble(lowered):
        yield complaint
    else:
        sass.assemble(backend, theirs, ours)
    for number, witness in enumerate(witnesses):
        if number not in remarks:
            yield f"{witness.case}: atomcc refuses it"
            continue
        llc_alone = Code(backend, witness.case, source, number, theirs[number])
        after_atomcc = Code(backend, witness.case, lowered, number, ours[number])
        for failure in check_backend(witness.backend, llc_alone):
            yield f"{witness.case}: {failure}"
        for failure in check_ours(witness, remarks[number], llc_alone, after_atomcc):
            yield f"{witness.case}: {failure}"


def check_backend(claim: Claim, code: Code) -> Iterator[str]:
    if claim.fault:
        shows = faults.oracle(*claim.fault)
        if not shows:
            yield f"faults.py has no oracle for {claim.fault[0]}"
        elif not shows(code):
            yield f"llc does not show {claim.fault[0]}: it makes {code.outcome.kind}"
        elif code.outcome.kind in ("crash", "error"):
            return
    elif missing := code.missing_from_ptx():
        yield f"no fault says that llc loses {sorted(missing)}"
    yield from check_code("llc", claim, code)


def check_ours(witness: Witness, remark: str, theirs: Code, ours: Code) -> Iterator[str]:
    claim = witness.ours
    said = remark.split(": ", 1)[1].removeprefix("lowering(cas) asks for one").removeprefix("; ")
    if claimed_kind(remark) != claim.kind or not said.startswith("; ".join(claim.reasons)):
        yield f"the remark is not that of {claim.rules}: {remark}"
    yield from check_code("atomcc", claim, ours)
    if lost := ordering.lost(ours.backend.processor, ours.case, theirs.outcome, ours.outcome):
        yield f"atomcc loses {sorted(lost)}"
    fault = witness.backend.fault
    if fault and (shows := faults.oracle(*fault)) and shows(ours):
        yield f"atomcc's output still shows {fault[0]}"


def check_code(maker: str, claim: Claim, code: Code) -> Iterator[str]:
    if not is_of_kind(code.case, code.outcome, claim.kind):
        yield f"{claim.rules} says {claim.kind}, and {maker} makes {code.outcome.kind}"
    elif sass.hides_spin("; ".join(claim.reasons), code.outcome):
        yield f"{claim.rules} and {maker} disagree on whether shared memory gets a loop"
    elif claim.kind != "plain" and claim.masked != ("llvm.ptrmask" in code.outcome.expanded):
        yield f"{claim.rules} and {maker} disagree on whether the access is masked"


if __name__ == "__main__":
    sys.exit(batches.run(__doc__, check))
