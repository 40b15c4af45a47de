"""For each fault that the rules ascribe to LLVM, a way to see it in the code."""

import re
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from backend import Backend, Module, Outcome
from cases import RISCV, X86, Case, Processor
from ordering import missing_from_ptx


@dataclass
class Code:
    """A case as it was given to llc, lowered by atomcc or not, and what came of it."""

    backend: Backend
    case: Case
    module: Module
    number: int
    outcome: Outcome

    def missing_from_ptx(self) -> set[str]:
        return missing_from_ptx(self.backend.processor, self.case, self.outcome)


def oracle(name: str, text: str) -> Callable[[Code], bool] | None:
    """Whether code shows the fault, whose `text` completes "LLVM 22 ..."."""
    oracles: dict[str, Callable[[Code], bool]] = {
        "Denormals": flushes_denormals,
        "DropsOrdering": lambda code: bool(code.missing_from_ptx() - {"scope"}),
        "DropsScope": lambda code: "scope" in code.missing_from_ptx(),
        "MissingFence": lambda code: bool(code.missing_from_ptx() - {"scope"}),
        "MissingCluster": has_cluster_scope,
        "QuadCall": lambda code: bool(re.search(r"fm(ax|in)imuml", code.outcome.assembly)),
        "Endless": never_ends_on_a_nan,
    }
    if kind := failure(text):
        return lambda code: code.outcome.kind == kind
    return oracles.get(name)


def failure(text: str) -> str | None:
    """The kind of outcome, for a fault that stops llc."""
    return {"crashes": "crash", "refuses": "error"}.get(text.split()[0])


def has_cluster_scope(code: Code) -> bool:
    """llc stops at a fence of that scope, and leaves an `atom` for ptxas to reject."""
    if code.outcome.kind == "crash":
        return "cluster" in code.backend.run("llc", code.module.text([code.number])).stderr
    return "cluster" in (code.backend.assemble(code.module.only([code.number])) or "")


def flushes_denormals(code: Code) -> bool:
    """PTX's manual says so of this instruction, except in shared memory."""
    return bool(re.search(r"atom(?!\S*shared)\S*\.add\.f32", code.outcome.assembly))


def never_ends_on_a_nan(code: Code) -> bool:
    """Runs the update, compiled for a processor that qemu has."""
    # On RISC-V the fault needs floating-point registers and a loop that is not masked.
    stand_ins = {"x86_64": Processor(X86, "x86-64"), "riscv": Processor(RISCV, "", "+m,+f,+d")}
    processor = next(
        it for arch, it in stand_ins.items() if code.backend.processor.arch.startswith(arch)
    )
    result = code.case.type if code.case.used else "void"
    caller = f"""
        define void @update(ptr %p) {{
          call {result} @case{code.number}(ptr %p, {code.case.type} zeroinitializer)
          ret void
        }}"""
    compiled = Backend(processor, None).run("llc", code.module.text([code.number]) + caller)
    compiled.check_returncode()
    with tempfile.TemporaryDirectory() as folder:
        program, runner = f"{folder}/nan", Path(__file__).parent / "Inputs/nan.c"
        command = [
            "clang",
            f"--target={processor.triple}",
            "-static",
            "-fuse-ld=lld",
            "-o",
            program,
        ]
        command += [str(runner), "-xassembler", "-", "-lm", "-latomic"]
        subprocess.run(command, input=compiled.stdout, text=True, check=True)
        said = subprocess.check_output([f"qemu-{processor.arch}", program], text=True, timeout=60)
    return {"ends": False, "endless": True}[said.strip()]
