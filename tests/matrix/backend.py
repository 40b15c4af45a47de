"""What llc makes of each function of a module."""

import os
import re
import subprocess
from dataclasses import dataclass

from cases import NVPTX, Case, Processor

FUNCTION = re.compile(r"^define [^\n]*?@case(\d+)\(.*?^}\n", re.M | re.S)
ASSEMBLY = re.compile(r"-- Begin function case(\d+)\n(.*?)-- End function", re.S)

# Some mnemonic of each architecture's atomic instructions starts with one of these.
INSTRUCTION = re.compile(
    r"^\s*(lock\b|xchg|swp|ldb?f(add|m)|ld(add|clr|eor|set|[su]m)|cas[ablhp]*\t|amo|atom\."
    r"|(flat|global|buffer)_atomic"
    r"|ds_(add|r?sub|inc|dec|min|max|and|or|xor|wrxchg|storexchg|pk_add|cond_sub|cmpst))",
    re.M,
)


@dataclass(frozen=True)
class Outcome:
    """`kind` is native, llsc, cas, libcall, plain, error or crash."""

    kind: str
    assembly: str = ""
    # The IR after the backend's expansion of atomics.
    expanded: str = ""
    # On NVIDIA, once sass.py has added it.
    sass: str = ""


@dataclass(frozen=True)
class NvidiaTools:
    ptxas: str
    nvdisasm: str


@dataclass
class Module:
    """IR text, split so that any of its functions can be compiled alone."""

    functions: dict[int, str]
    rest: str

    @staticmethod
    def of(cases: list[Case]) -> "Module":
        return Module({number: case.function(number) for number, case in enumerate(cases)}, "")

    @staticmethod
    def parse(text: str) -> "Module":
        functions = {int(it[1]): it[0] for it in FUNCTION.finditer(text)}
        return Module(functions, FUNCTION.sub("", text))

    def only(self, numbers: list[int]) -> "Module":
        return Module({number: self.functions[number] for number in numbers}, self.rest)

    def text(self, numbers: list[int]) -> str:
        return self.rest + "".join(self.functions[it] for it in numbers)


class Backend:
    """Compiles for one processor, and each distinct function once."""

    def __init__(self, processor: Processor, tools: NvidiaTools | None) -> None:
        self.processor = processor
        self.tools = tools
        self.known: dict[str, Outcome] = {}

    def compile(self, module: Module) -> dict[int, Outcome]:
        expanded = self.expand(module)
        keys = {number: fingerprint(text) for number, text in expanded.items()}
        new = {key: number for number, key in keys.items() if key not in self.known}
        for number, outcome in self.run_llc(module, list(new.values()), expanded).items():
            self.known[keys[number]] = outcome
        return {number: self.known[key] for number, key in keys.items()}

    def assemble(self, module: Module) -> str | None:
        """ptxas's complaint about the module's PTX, if any."""
        if self.processor.triple != NVPTX or not self.tools:
            return None
        keys = {fingerprint(text): number for number, text in module.functions.items()}
        ptx = self.run("llc", module.text(list(keys.values()))).stdout
        # ptxas reads the PTX of processors that are too old for it to make code for.
        arch = self.processor.cpu if self.processor.sm >= 50 else "sm_50"
        command = [self.tools.ptxas, "-c", "-O0", f"-arch={arch}", "-o", os.devnull, "-"]
        done = subprocess.run(command, input=ptx, capture_output=True, text=True)
        return done.stderr.strip() if done.returncode else None

    def expand(self, module: Module) -> dict[int, str]:
        """Each function after the backend's expansion, which alone tells CAS from LL/SC."""
        passes = "-passes=require<libcall-lowering-info>,atomic-expand"
        options = ["-S", f"-codegen-opt-level={0 if self.processor.unoptimized else 2}", passes]

        def attempt(numbers: list[int]) -> dict[int, str]:
            done = self.run("opt", module.text(numbers), *options)
            if done.returncode == 0:
                return Module.parse(done.stdout).functions
            # A GPU's backend rejects what is too wide or misaligned, and opt then stops.
            rejected = re.compile(r"i128|i256|fp128|<4 x float>|align 1\b")
            rest = [it for it in numbers if not rejected.search(module.functions[it])]
            return attempt(rest) if 0 < len(rest) < len(numbers) else {}

        expanded = attempt(list(module.functions))
        return {number: expanded.get(number, text) for number, text in module.functions.items()}

    def run_llc(
        self, module: Module, numbers: list[int], expanded: dict[int, str]
    ) -> dict[int, Outcome]:
        if not numbers:
            return {}
        done = self.run("llc", module.text(numbers))
        bodies = {int(number): body for number, body in ASSEMBLY.findall(done.stdout)}
        if done.returncode in (0, 1) and len(bodies) == len(numbers):
            # After an error that it can recover from, llc drops the atomic and goes on.
            nothing = "error" if done.returncode else "plain"
            kinds = {it: classify(expanded[it], body) or nothing for it, body in bodies.items()}
            if done.returncode == 0 or len(numbers) == 1 or not has_private(module, numbers):
                return {it: Outcome(kinds[it], bodies[it], expanded[it]) for it in numbers}
        if len(numbers) == 1:
            return {numbers[0]: Outcome("crash")}
        # A crash names its function, which saves a search.
        culprit = (
            re.search(r"[Ff]unction:? '?@?case(\d+)", done.stderr) if done.returncode < 0 else None
        )
        at = numbers.index(int(culprit[1])) if culprit else len(numbers) // 2
        parts = [numbers[:at], numbers[at : at + 1], numbers[at + 1 :]]
        return {n: it for part in parts for n, it in self.run_llc(module, part, expanded).items()}

    def run(self, tool: str, text: str, *options: str) -> subprocess.CompletedProcess[str]:
        it = self.processor
        command = [tool, f"-mtriple={it.triple}", f"-mcpu={it.cpu}", f"-mattr={it.features}"]
        command += ["-O0"] * (it.unoptimized and tool == "llc")
        # A crash would otherwise spend a second on its backtrace.
        environment = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"}
        return subprocess.run(
            [*command, *options], input=text, capture_output=True, text=True, env=environment
        )


def has_private(module: Module, numbers: list[int]) -> bool:
    """Whether a function may rightly have no atomic instruction."""
    return any("addrspace(5)" in module.functions[it] for it in numbers)


def fingerprint(function: str) -> str:
    """Once expanded, functions that differ only in name and tags compile alike."""
    return re.sub(r"@case\d+|, !amdgpu\.[\w.]+ !(\d+|{})| #\d+", "", function)


def classify(expanded: str, assembly: str) -> str | None:
    if re.search(r"__(atomic|sync)_", assembly):
        return "libcall"
    outlined, reserves = "__aarch64_" in assembly, re.search(r"\tlda?x[rp]|\tlr\.", assembly)
    if not (outlined or reserves or INSTRUCTION.search(assembly)):
        return None
    if "cmpxchg" in expanded or re.search(r"cmpxchg|cmpswap|cmpst|\.cas\.|amocas", assembly):
        return "cas"
    return "libcall" if outlined else "llsc" if reserves else "native"
