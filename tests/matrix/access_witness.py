"""Checks what the rules say of loads, stores, fences and compare-exchanges, and of orderings.

The code must be of the kind that they name, and have just the fences and cache operations that they
name. On NVIDIA that code is the SASS, and it must have their scope too.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import batches
import sass
from backend import INSTRUCTION, Backend, Module, Outcome
from cases import NVPTX
from lowering import lower

SASS_SCOPES = {"SYS": "system", "GPU": "device", "SM": "block", "CTA": "block"}


@dataclass
class Witness:
    """An access, and then the rules' claims about it."""

    op: str
    bits: int
    misaligned: bool
    space: int
    scope: str
    ordering: str
    by_atomcc: bool
    kind: str
    machine_scope: str
    fences: list[str]
    # Every mnemonic that some fence rule of the target names.
    known_fences: list[str]

    def instruction(self) -> str:
        type, pointer = f"i{self.bits}", f"ptr addrspace({self.space}) %p"
        order = f'syncscope("{self.scope}") {self.ordering}'
        align = f"align {1 if self.misaligned else self.bits // 8}"
        return {
            "load": f"%old = load atomic {type}, {pointer} {order}, {align}",
            "store": f"store atomic {type} %v, {pointer} {order}, {align}",
            "fence": f"fence {order}",
            "cmpxchg": f"cmpxchg {pointer}, {type} 1, {type} %v {order} monotonic, {align}",
            "update": f"%old = atomicrmw add {pointer}, {type} %v {order}",
        }[self.op]

    def function(self, number: int) -> str:
        type = f"i{self.bits}"
        result = f"{type} %old" if self.op in ("load", "update") else "void"
        return (
            f"define {result.split()[0]} @case{number}(ptr addrspace({self.space}) %p, {type} %v) "
            f"nounwind {{\n  {self.instruction()}\n  ret {result}\n}}\n"
        )


def check(backend: Backend, batch: list[batches.Fields]) -> Iterator[str]:
    witnesses = dict(enumerate(Witness(**fields) for fields in batch))
    source = Module({number: it.function(number) for number, it in witnesses.items()}, "")
    ours = [number for number, it in witnesses.items() if it.by_atomcc]
    outcomes = backend.compile(source.only([it for it in witnesses if it not in ours]))
    if ours:
        outcomes |= backend.compile(lower(source.only(ours), backend.processor)[0])
    # nvdisasm cannot show how an older processor orders its accesses, so there the PTX counts.
    if backend.processor.triple == NVPTX and backend.processor.sm >= 70:
        sass.assemble(backend, outcomes)
    for number, witness in witnesses.items():
        for failure in failures(witness, outcomes[number]):
            claim = f"{witness.kind} at {witness.machine_scope} scope with {witness.fences}"
            yield f"{witness.instruction()}: the rules say {claim}, and {failure}"


def failures(witness: Witness, outcome: Outcome) -> Iterator[str]:
    if (kind := classify(witness, outcome)) != witness.kind:
        yield f"the code is {kind}"
    code = outcome.sass or outcome.assembly.replace("membar", "MEMBAR")
    for mnemonic in witness.known_fences:
        found, claimed = count(mnemonic, code), witness.fences.count(mnemonic)
        # A wide access may have fences in place of a form, and x86 locks every update.
        is_exact = witness.bits == 32 and not (mnemonic == "lock" and witness.op != "fence")
        if found < claimed or (is_exact and found > claimed):
            yield f"the code has {found} of {mnemonic}"
    scopes = re.findall(r"(?:STRONG|MEMBAR\.\w+)\.(SYS|GPU|SM|CTA)", outcome.sass)
    widest = next((name for key, name in SASS_SCOPES.items() if key in scopes), None)
    if widest and widest != witness.machine_scope:
        yield f"the code has {widest} scope"


def count(mnemonic: str, code: str) -> int:
    # SASS has an address before each mnemonic, and buffer_invl2 is no buffer_inv.
    found = len(re.findall(rf"^\s*(?:/\*\w+\*/\s*)?{re.escape(mnemonic)}(?!l2)", code, re.M))
    # From sm_90 a block's barrier comes before each wider one.
    return min(found, 1) if mnemonic == "MEMBAR" else found


def classify(witness: Witness, outcome: Outcome) -> str:
    code = outcome.assembly
    if outcome.kind in ("error", "crash"):
        return outcome.kind
    if re.search(r"__(atomic|sync|aarch64)_", code):
        return "libcall"
    if re.search(r"\tlda?x[rp]|\tlr\.", code):
        return "llsc"
    if re.search(r"atomicrmw\.start|partword\.cmpxchg\.loop", outcome.expanded):
        return "cas"
    if witness.op == "fence" and re.search(r"s_set_?pc", code):
        # The waits that an AMDGPU function starts with hide those of a fence.
        return "plain" if re.search("wavefront|singlethread", witness.scope) else "native"
    if witness.op == "fence":
        return "native" if re.search(r"^\t(lock|mfence|dmb|fence|membar)", code, re.M) else "plain"
    return "plain" if witness.space == 5 and not is_atomic(code) else "native"


def is_atomic(code: str) -> bool:
    return bool(INSTRUCTION.search(code) or "scope:" in code)


if __name__ == "__main__":
    sys.exit(batches.run(__doc__, check))
