"""Weakens the ordering in lowered IR, and prints what the comparison with llc then finds lost."""

import ordering
from backend import Backend, Module
from cases import AMDGPU, ARM, NVPTX, RISCV, RISCV_BASE, X86, Case, Processor
from compare import judge
from lowering import lower

ADD, WIDE, NAND, FLOAT = (
    Case(op, type, ordering="seq_cst")
    for op, type in [("add", "i32"), ("add", "i128"), ("nand", "i32"), ("fadd", "float")]
)
# Two integer atomics and a loop, of which only the first is weakened.
MAXIMUM = Case("fmax", "float", space=1, tags=("no.remote.memory",), ordering="seq_cst")

NO_ACQUIRE, NO_RELEASE = (" seq_cst,", " release,"), (" seq_cst,", " acquire,")
RELAXED_LOOP = ("seq_cst monotonic", "monotonic monotonic")
NARROWER = (" seq_cst,", ' syncscope("agent") seq_cst,')

MUTATIONS = [
    (Processor(X86, "x86-64"), WIDE, NO_ACQUIRE),
    (Processor(X86, "x86-64"), Case("add", "i256", ordering="seq_cst"), (" seq_cst,", " acq_rel,")),
    (Processor(ARM, "generic"), ADD, NO_ACQUIRE),
    (Processor(ARM, "generic", "+outline-atomics"), ADD, NO_RELEASE),
    (Processor(ARM, "generic", "+lse"), ADD, NO_ACQUIRE),
    (Processor(ARM, "generic", "+lse"), FLOAT, RELAXED_LOOP),
    (Processor(RISCV, "generic-rv64", RISCV_BASE), ADD, NO_RELEASE),
    (Processor(RISCV, "generic-rv64", RISCV_BASE), NAND, (" seq_cst,", " acq_rel,")),
    (Processor(AMDGPU, "gfx90a"), MAXIMUM, NO_RELEASE),
    (Processor(AMDGPU, "gfx942"), MAXIMUM, NARROWER),
    (Processor(AMDGPU, "gfx1030"), ADD, NO_ACQUIRE),
    (Processor(AMDGPU, "gfx1200"), ADD, NARROWER),
    (
        Processor(AMDGPU, "gfx1200"),
        Case("add", "i32", 3, "workgroup", ordering="seq_cst"),
        NO_RELEASE,
    ),
    (Processor(NVPTX, "sm_80", "+ptx88"), MAXIMUM, ("atom.acquire", "atom.relaxed")),
]


def main() -> None:
    for processor, case, (strong, weak) in MUTATIONS:
        backend, source = Backend(processor, None), Module.of([case])
        lowered, remarks = lower(source, processor)
        weakened = Module({0: lowered.functions[0].replace(strong, weak, 1)}, lowered.rest)
        theirs, ours, mutant = (backend.compile(it)[0] for it in (source, lowered, weakened))
        assert judge(processor, case, theirs, ours, remarks[0]), (
            f"{processor}: {case} fails as it is"
        )
        assert not judge(processor, case, theirs, mutant, remarks[0]), f"{processor}: {case} passes"
        lost = ", ".join(sorted(ordering.lost(processor, case, theirs, mutant)))
        print(f"{processor}: {case.op} {case.type} loses {lost}")


if __name__ == "__main__":
    main()
