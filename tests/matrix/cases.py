"""The processors and the atomics that the matrix compares."""

import itertools
import random
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

X86, ARM, RISCV = (f"{arch}-unknown-linux-gnu" for arch in ("x86_64", "aarch64", "riscv64"))
AMDGPU, NVPTX = "amdgcn-amd-amdhsa", "nvptx64-nvidia-cuda"


@dataclass(frozen=True)
class Processor:
    triple: str
    cpu: str
    features: str = ""
    # The backend runs at -O0.
    unoptimized: bool = False

    @property
    def arch(self) -> str:
        return self.triple.split("-")[0]

    @property
    def sm(self) -> int:
        """The number in an NVIDIA processor's name."""
        return int(self.cpu.strip("sm_af"))

    def __str__(self) -> str:
        return " ".join(
            filter(None, [self.arch, self.cpu, self.features, "-O0" * self.unoptimized])
        )


@dataclass(frozen=True)
class Case:
    op: str
    type: str
    space: int = 0
    scope: str = ""
    tags: tuple[str, ...] = ()
    ordering: str = "monotonic"
    used: bool = True
    volatile: bool = False
    misaligned: bool = False
    operand: str = "%v"
    # The only bits of the result that are read.
    mask: int | None = None
    # Only the sign of the new value is read.
    tests_sign: bool = False
    # atomcc's own metadata, as in `skip.unchanged !{}`.
    options: tuple[str, ...] = ()
    flushes_denormals: bool = False
    # In an AMDGPU kernel every lane has the same arguments.
    in_kernel: bool = False
    in_loop: bool = False

    @staticmethod
    def parse(fields: dict[str, Any]) -> "Case":
        """From the JSON of tests/harness/rules/case.rs."""
        tuples: dict[str, Any] = {name: tuple(fields[name]) for name in ("tags", "options")}
        return Case(**fields | tuples)

    def instruction(self) -> str:
        words = ["atomicrmw", "volatile" if self.volatile else "", self.op]
        words += [f"ptr addrspace({self.space}) %p, {self.type} {self.operand}"]
        words += [f'syncscope("{self.scope}")' if self.scope else "", self.ordering]
        suffixes = ["align 1"] * self.misaligned + [f"!amdgpu.{tag} !{{}}" for tag in self.tags]
        suffixes += [f"!atomcc.{option}" for option in self.options]
        return ", ".join([" ".join(filter(None, words)), *suffixes])

    def function(self, number: int) -> str:
        parameters = [f"ptr addrspace({self.space}) %p", f"{self.type} %v"]
        body, old = [f"%old = {self.instruction()}"], "%old"
        if self.mask is not None:
            body, old = [*body, f"%bits = and {self.type} %old, {self.mask}"], "%bits"
        if self.tests_sign:
            body += [
                f"%new = {self.op} {self.type} %old, {self.operand}",
                f"%is = icmp slt {self.type} %new, 0",
                f"%sign = zext i1 %is to {self.type}",
            ]
            old = "%sign"
        if self.in_loop:
            parameters.append("i1 %again")
            body = [
                "br label %loop",
                "loop:",
                *body,
                "br i1 %again, label %loop, label %end",
                "end:",
            ]
        if self.used and self.in_kernel:
            parameters.append("ptr addrspace(1) %out")
            body.append(f"store {self.type} {old}, ptr addrspace(1) %out")
        result, value = (self.type, old) if self.used and not self.in_kernel else ("void", "")
        convention = "amdgpu_kernel " * self.in_kernel
        mode = ' "denormal-fp-math-f32"="preserve-sign,preserve-sign"' * self.flushes_denormals
        head = (
            f"define {convention}{result} @case{number}({', '.join(parameters)}) nounwind{mode} {{"
        )
        return "\n  ".join([head, *body, f"ret {result} {value}"]) + "\n}\n"

    def __str__(self) -> str:
        remarks = {
            "unused": not self.used,
            "one bit read": self.mask is not None,
            "sign read": self.tests_sign,
            "flushing denormals": self.flushes_denormals,
            "in a kernel": self.in_kernel,
            "in a loop": self.in_loop,
        }
        return self.instruction() + "".join(f" ({it})" for it, holds in remarks.items() if holds)


RISCV_BASE = "+m,+f,+d,+a"
PROCESSORS = [
    Processor(X86, "x86-64"),
    Processor(X86, "x86-64", "+cx16"),
    *(Processor(ARM, "generic", it) for it in ("", "+outline-atomics", "+lse", "+lse,+lsfe")),
    *(
        Processor(RISCV, "generic-rv64", RISCV_BASE + it)
        for it in ("", ",+zabha", ",+zacas", ",+zabha,+zacas")
    ),
    *(
        Processor(AMDGPU, f"gfx{it}")
        for it in ("803", "906", "908", "90a", "942", "950", "1030", "1100", "1200")
    ),
    *(Processor(NVPTX, f"sm_{it}", "+ptx88") for it in (52, 60, 70, 75, 80, 90, 100, 120)),
]

# Processors that reach the rules which those above do not.
UNUSUAL = [
    Processor(ARM, "generic", "+lse128"),
    Processor(ARM, "generic", "-fp-armv8"),
    Processor(RISCV, "generic-rv64"),
    Processor(RISCV, "generic-rv64", "+zalrsc"),
    Processor(RISCV, "generic-rv64", "+zalrsc,+zaamo"),
    Processor("riscv32-unknown-linux-gnu", "generic-rv32", RISCV_BASE),
    Processor(AMDGPU, "gfx700"),
    Processor(AMDGPU, "gfx1010"),
    Processor(AMDGPU, "gfx1250"),
    Processor(NVPTX, "sm_70", "+ptx60"),
    Processor(NVPTX, "sm_90", "+ptx78"),
]

INTEGER_OPS = ["xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin"]
INTEGER_OPS += ["uinc_wrap", "udec_wrap", "usub_cond", "usub_sat"]
FLOAT_OPS = ["fadd", "fsub", "fmax", "fmin", "fmaximum", "fminimum"]
UPDATES = [
    *itertools.product(INTEGER_OPS, ["i8", "i16", "i32", "i64", "i128"]),
    *itertools.product(["xchg", *FLOAT_OPS], ["half", "bfloat", "float", "double"]),
    *itertools.product(FLOAT_OPS, ["<2 x half>", "<2 x bfloat>"]),
]
RARE_UPDATES = [
    *itertools.product(FLOAT_OPS, ["fp128", "<2 x float>", "<4 x half>", "<4 x float>"]),
    *itertools.product(["xchg"], ["ptr", "fp128", "i256"]),
]
TAGS = ["no.remote.memory", "no.fine.grained.memory", "ignore.denormal.mode"]
SPACES = {AMDGPU: [0, 1, 3], NVPTX: [0, 1, 3]}
RARE_SPACES = {AMDGPU: [5, 7], NVPTX: [5]}
SCOPES = {AMDGPU: ["", "agent", "workgroup"], NVPTX: ["", "device", "block"]}
RARE_SCOPES = {AMDGPU: ["wavefront", "one-as", "agent-one-as"], NVPTX: ["cluster"]}
ORDERINGS = ["monotonic", "acquire", "release", "acq_rel", "seq_cst"]


def tag_sets(processor: Processor) -> list[tuple[str, ...]]:
    tags = TAGS if processor.triple == AMDGPU else []
    return [it for size in range(len(tags) + 1) for it in itertools.combinations(tags, size)]


def core(processor: Processor) -> list[Case]:
    """Every relaxed, aligned update of a common type, space and scope, with its result used."""
    spaces, scopes = SPACES.get(processor.triple, [0]), SCOPES.get(processor.triple, [""])
    product = itertools.product(UPDATES, spaces, scopes, tag_sets(processor))
    return [Case(op, type, space, scope, tags) for (op, type), space, scope, tags in product]


def varied(processor: Processor, chance: random.Random) -> Iterator[Case]:
    """Random updates that also vary all that `core` keeps fixed."""
    triple = processor.triple
    spaces = SPACES.get(triple, [0]) * 2 + RARE_SPACES.get(triple, [])
    scopes = SCOPES.get(triple, [""]) * 2 + RARE_SCOPES.get(triple, []) + ["singlethread"]
    while True:
        op, type = chance.choice(UPDATES + RARE_UPDATES)
        yield Case(
            op,
            type,
            chance.choice(spaces),
            chance.choice(scopes),
            chance.choice(tag_sets(processor)),
            chance.choice(ORDERINGS),
            used=chance.random() < 0.6,
            volatile=chance.random() < 0.1,
            misaligned=chance.random() < 0.05,
        )


def every_processor(only: str) -> list[Processor]:
    """Each processor that llc lists for the five architectures, with `only` in its name."""
    found = []
    for triple in (X86, ARM, RISCV, AMDGPU, NVPTX):
        command = ["llc", f"-mtriple={triple}", "-mcpu=help"]
        listing = subprocess.run(command, input="", capture_output=True, text=True).stderr
        for cpu in re.findall(r"^ +(\S+) +- Select the \1 processor", listing, re.M):
            if only not in str(Processor(triple, cpu)):
                continue
            command = ["llc", f"-mtriple={triple}", f"-mcpu={cpu}"]
            probe = Case("add", "i32", space=SPACES.get(triple, [0, 0])[1]).function(0)
            # The lists also hold 32-bit processors, and some that this triple cannot have.
            if subprocess.run(command, input=probe, capture_output=True, text=True).returncode == 0:
                found.append(Processor(triple, cpu))
    return found
