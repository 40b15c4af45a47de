"""The ordering that an atomic's code has, read from its fences, cache operations and forms."""

import re
from collections.abc import Iterator

from backend import INSTRUCTION, Outcome
from cases import AMDGPU, NVPTX, Case, Processor

ACQUIRE, RELEASE = {"acquire"}, {"release"}
SEQ_CST = {"acquire", "release", "seq_cst"}
IR_ORDERINGS = {
    "monotonic": set[str](),
    "acquire": ACQUIRE,
    "release": RELEASE,
    "acq_rel": ACQUIRE | RELEASE,
    "seq_cst": SEQ_CST,
}
# By C's numbers, from relaxed and consume on.
C_ORDERINGS = [set[str](), ACQUIRE, ACQUIRE, RELEASE, ACQUIRE | RELEASE, SEQ_CST]
PTX_SCOPES = {"": "sys", "device": "gpu", "cluster": "cluster", "block": "cta"}
PTX_LABEL = r"\n(?:\$L__|// %bb)"
AMDGPU_SCOPES = ["SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"]


def lost(processor: Processor, case: Case, theirs: Outcome, ours: Outcome) -> set[str]:
    """What ours lacks of the guarantees of llc's code. On NVPTX, what the case asks for."""
    if processor.triple == NVPTX:
        return missing_from_ptx(processor, case, ours)
    # An instruction may be stronger than it was asked to be, as RISC-V's `amoadd.aqrl` is.
    unasked = SEQ_CST - IR_ORDERINGS[case.ordering]
    return guarantees(processor, theirs) - guarantees(processor, ours) - unasked


def guarantees(processor: Processor, outcome: Outcome) -> set[str]:
    """What holds on every path: each atomic write in the code must have it."""
    if outcome.kind in ("plain", "error", "crash"):
        return set()
    readers = {"x86_64": x86, "aarch64": aarch64, "riscv64": riscv, "riscv32": riscv}
    if processor.triple == AMDGPU:
        # The waits that a function starts with hide those of an ordering, so the IR counts too.
        return common(amdgpu(outcome.assembly)) | common(ir(outcome.expanded))
    return common(library(outcome.expanded), readers[processor.arch](outcome.assembly))


def common(*writes: Iterator[set[str]]) -> set[str]:
    every = [write for some in writes for write in some]
    return set.intersection(*every) if every else set()


def ir(expanded: str) -> Iterator[set[str]]:
    for name in re.findall(rf"(?:atomicrmw|cmpxchg) .*? ({'|'.join(IR_ORDERINGS)})\b", expanded):
        yield IR_ORDERINGS[name]


def library(expanded: str) -> Iterator[set[str]]:
    """A call's last argument is its ordering, but for a compare-and-swap's ordering on failure."""
    for name, arguments in re.findall(r"call .*@__atomic_(?!load)(\w+)\((.*)\)", expanded):
        number = arguments.split(", ")[-2 if name.startswith("compare") else -1].split()[-1]
        yield C_ORDERINGS[int(number)]


def x86(assembly: str) -> Iterator[set[str]]:
    for line in re.findall(r"^\t((?:lock|xchg|xadd|cmpxchg|mfence)\b.*|cmpxchg.*)", assembly, re.M):
        yield SEQ_CST if line.startswith(("lock", "xchg", "mfence")) else set()


def aarch64(assembly: str) -> Iterator[set[str]]:
    """An instruction that both acquires and releases is sequentially consistent."""

    def form(acquires: object, releases: object) -> set[str]:
        return (
            SEQ_CST
            if acquires and releases
            else ACQUIRE
            if acquires
            else RELEASE
            if releases
            else set()
        )

    single = r"\t(?:swpp?|casp?|ld(?:add|clrp?|eor|setp?|[su]m(?:ax|in)|b?f(?:add|max|min)(?:nm)?))"
    for acquires, releases in re.findall(single + r"(a?)(l?)[bh]?\t", assembly):
        yield form(acquires, releases)
    for acquires, releases in re.findall(r"\tld(a?)x[rp].*?\tst(l?)x[rp]", assembly, re.S):
        yield form(acquires, releases)
    for suffix in re.findall(r"__aarch64_[a-z]+\d+_(\w+)", assembly):
        yield form("acq" in suffix, suffix.endswith("rel"))


def riscv(assembly: str) -> Iterator[set[str]]:
    """Under Ztso there are no annotations, in llc's code or in ours."""

    def form(bits: str) -> set[str]:
        return {"": set[str](), "aq": ACQUIRE, "rl": RELEASE, "aqrl": SEQ_CST}[bits]

    for bits in re.findall(r"\tamo\w+\.[bhwdq]\.?(\w*)", assembly):
        yield form(bits)
    for load, store in re.findall(r"\tlr\.[wd]\.?(\w*).*?\tsc\.[wd]\.?(\w*)", assembly, re.S):
        yield form(load) | form(store)


def amdgpu(assembly: str) -> Iterator[set[str]]:
    """The backend puts an atomic's writebacks and invalidations next to it, in its block."""
    for block in re.split(r"^(?:\.LBB|; %bb)", assembly, flags=re.M):
        lines = [line.strip() for line in block.splitlines()]
        for at, line in enumerate(lines):
            # An LDS instruction has no scope, and stands beside a global one for a flat address.
            if not INSTRUCTION.match(line) or (line.startswith("ds_") and "_atomic" in assembly):
                continue
            writebacks = [it for it in lines[:at] if re.match(r"(buffer|global)_wb(l2)?\b", it)]
            invalidations = [it for it in lines[at:] if re.match(r"(buffer|global)_\w*inv", it)]
            found = {f"atomic {scope}" for scope in amdgpu_scopes(line.replace(" sc0", ""))}
            for it in writebacks + invalidations:
                name = it.split()[0]
                found |= {name, *(f"{name} {scope}" for scope in amdgpu_scopes(it))}
            yield found


def amdgpu_scopes(line: str) -> list[str]:
    """An instruction's scope and the narrower ones. On an atomic, sc0 asks for the result."""
    named = [at + 1 for at, it in enumerate(AMDGPU_SCOPES) if it in line]
    if named:
        return AMDGPU_SCOPES[: named[0]]
    return ["sc0", "sc1", "sc0 sc1"][: (" sc0" in line) + 2 * (" sc1" in line)]


def missing_from_ptx(processor: Processor, case: Case, outcome: Outcome) -> set[str]:
    """Each `atom` needs the case's scope, and a qualifier or a fence for each side of its order."""
    if processor.triple != NVPTX or case.scope == "singlethread":
        return set()
    scope = PTX_SCOPES["device" if case.scope == "cluster" and processor.sm < 90 else case.scope]
    missing = set[str]()
    parts = re.split(r"(atom\.\S+)", outcome.assembly)
    for at in range(1, len(parts), 2):
        before, atom, after = parts[at - 1 : at + 2]
        # A fence in the block of another `atom` is that one's, unless the function starts there.
        if at > 1:
            before = re.split(PTX_LABEL, parts[0])[1] + re.split(PTX_LABEL, before, maxsplit=1)[-1]
        if at < len(parts) - 2:
            after = re.split(PTX_LABEL, after)[0]
        has = {
            "acquire": re.search(r"acquire|acq_rel", atom) or re.search(r"membar|fence", after),
            "release": re.search(r"release|acq_rel", atom) or re.search(r"membar|fence", before),
            "seq_cst": re.search(r"membar|fence\.sc", before),
        }
        missing |= {it for it in IR_ORDERINGS[case.ordering] if not has[it]}
        written = re.search(r"\.(sys|gpu|cluster|cta)\.", atom)
        if processor.sm >= 60 and scope != (written[1] if written else "gpu"):
            missing.add("scope")
    return missing
