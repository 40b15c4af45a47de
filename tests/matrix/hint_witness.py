"""Checks the witnesses of each cache hint's rule against llc.

atomcc's remark must name the rule's effect. The code must show that effect, and the code of the
same access with no hint must not.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import batches
from backend import Backend, Module
from lowering import lower

REPEAT = "%again = load volatile i1, ptr %p\nbr i1 %again, label %loop, label %done"


@dataclass
class Witness:
    """A rule, and an access that it applies to."""

    key: str
    value: str
    action: str
    spelling: str
    effect: str
    op: str
    space: int
    bytes: int
    alignment: int
    dependent: bool
    zeros: bool

    def function(self, number: int, hinted: bool) -> str:
        type = f"i{self.bytes * 8}" if self.bytes <= 8 else f"<{self.bytes // 8} x i64>"
        type = type if self.bytes else "<vscale x 2 x i64>"
        pointer, operand = (
            f"ptr addrspace({self.space}) %p",
            "zeroinitializer" if self.zeros else "%v",
        )
        access, result = {
            "Load": (f"%old = load {type}, {pointer}", "%old"),
            "Store": (f"store {type} {operand}, {pointer}", "%v"),
            "Update": (f"%old = atomicrmw add {pointer}, {type} %v monotonic", "%old"),
        }[self.op]
        value = f'!"{self.value}"' if self.value else "i64 1"
        hint = f', !mem.cache_hint !{{i32 0, !{{!"{self.key}", {value}}}}}' * hinted
        body = f"{access}, align {self.alignment}{hint}"
        if self.dependent:
            body = f"br label %loop\nloop:\n{body}\n{REPEAT}\ndone:"
        elif self.key == "aarch64.locality":
            pointer, body = "ptr %from", f"%p = load atomic ptr, ptr %from acquire, align 8\n{body}"
        return (
            f"define {type} @case{number}({pointer}, {type} %v) nounwind {{\n"
            f"  {body}\n  ret {type} {result}\n}}\n"
        )

    def evidence(self, arch: str) -> str:
        """A pattern for the code that does the rule's action."""
        if self.action == "NonTemporal":
            prefix = self.value.replace("_", r"\.")
            return {"aarch64": r"\t(ld|st)np\t", "amdgcn": r" (slc|nt|th:TH_\w+_NT)\b"}.get(
                arch, prefix
            )
        qualifier = rf"\b(ld|st|atom)\.\S*{re.escape(self.spelling[1:])}\."
        return {
            "FencedNonTemporal": r"\tdmb\tishld.*\tldnp\t",
            "UnindexedNonTemporal": r"\tstnp\t",
            "NonTemporalZeros": r"\tstnp\t",
            "Sve": r"\t(ld|st)nt1d\t",
            "FencedSve": r"\tdmb\tishld.*\tldnt1d\t",
            "Streaming": r"movnt.*sfence",
            "Eviction": qualifier,
            "Prefetch": qualifier,
            "GivenPolicy": qualifier,
            "MadePolicy": rf"createpolicy\S*{re.escape(self.spelling)}.*\.L2::cache_hint",
        }[self.action]


def check(backend: Backend, batch: list[batches.Fields]) -> Iterator[str]:
    witnesses = dict(enumerate(Witness(**fields) for fields in batch))
    (plain, _), (hinted, remarks) = (
        lower(
            Module({n: it.function(n, hint) for n, it in witnesses.items()}, ""), backend.processor
        )
        for hint in (False, True)
    )
    if complaint := backend.assemble(hinted):
        yield complaint
    plain_code, hinted_code = backend.compile(plain), backend.compile(hinted)
    for number, witness in witnesses.items():
        before, after = plain_code[number].assembly, hinted_code[number].assembly
        if not remarks.get(number, "").endswith(f"is applied: {witness.effect}"):
            yield f"{witness}: the remark is {remarks.get(number)}"
        if witness.action == "Ordinary":
            holds = bool(after) and before == after
        else:
            evidence = re.compile(witness.evidence(backend.processor.arch), re.S)
            holds = bool(evidence.search(after)) and not evidence.search(before)
        if not holds:
            yield f"{witness}: the code is\n{after}"


if __name__ == "__main__":
    sys.exit(batches.run(__doc__, check))
