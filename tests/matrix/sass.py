"""What ptxas makes of the PTX of each function. On NVIDIA, that is the code that counts."""

import re
import subprocess
import tempfile
from dataclasses import replace

from backend import Backend, Outcome
from cases import NVPTX

# The oldest processor that nvdisasm reads. Older PTX is assembled for it, as its driver would.
OLDEST = 75
FUNCTION = re.compile(r"^\.text\.case(\d+):(.*?)(?=^//-----|\Z)", re.M | re.S)
SPIN = "ATOMS.CAST.SPIN"


def assemble(backend: Backend, *batches: dict[int, Outcome]) -> None:
    """Gives each outcome its SASS, and the kind of that. One run of each tool does for all."""
    if backend.processor.triple != NVPTX or not backend.tools:
        return
    valid = [it for batch in batches for it in batch.values() if is_valid(backend, it)]
    bodies = list(dict.fromkeys(anonymous(it.assembly) for it in valid))
    listings = dict(zip(bodies, disassemble(backend, bodies), strict=True))
    for batch in batches:
        for number, outcome in batch.items():
            if is_valid(backend, outcome):
                sass = listings[anonymous(outcome.assembly)]
                batch[number] = replace(outcome, sass=sass, kind=classify(outcome.assembly, sass))


def is_valid(backend: Backend, outcome: Outcome) -> bool:
    """llc alone writes some PTX that ptxas rejects. `Backend.assemble` shows that ours has none."""
    too_new = ".cluster" in outcome.assembly and backend.processor.sm < 90
    is_local = re.search(r"atom\S*\.local", outcome.assembly)
    return outcome.kind not in ("error", "crash") and not too_new and not is_local


def anonymous(body: str) -> str:
    return re.sub(r"(?<=\$L__BB)\d+", "", re.sub(r"case\d+", "case#", body))


def disassemble(backend: Backend, bodies: list[str]) -> list[str]:
    if not bodies:
        return []
    assert backend.tools
    ptx = backend.run("llc", "").stdout
    ptx += "".join(f"{body.replace('case#', f'case{n}')}\n}}\n" for n, body in enumerate(bodies))
    arch = backend.processor.cpu if backend.processor.sm >= OLDEST else f"sm_{OLDEST}"
    with tempfile.NamedTemporaryFile(suffix=".cubin") as cubin:
        command = [backend.tools.ptxas, "-c", "-w", f"-arch={arch}", "-o", cubin.name, "-"]
        subprocess.run(command, input=ptx, text=True, check=True)
        command = [backend.tools.nvdisasm, "-c", cubin.name]
        listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    functions = {int(number): body for number, body in FUNCTION.findall(listing)}
    return [functions[number] for number in range(len(bodies))]


def classify(ptx: str, sass: str) -> str:
    """A generic address branches to each space's code, and global memory's gives the kind."""
    loops = re.findall(r"^(\.L_x_\d+):(?=(.*)BRA[^;]*\(\1\))", sass, re.M | re.S)
    retried = [it for _, body in loops for it in re.findall(r"\bATOM\S*\.CAS\w*", body)]
    is_generic = not re.search(r"atom\S*\.(global|shared)", ptx)
    if any(not (is_generic and it.endswith(".CAST")) for it in retried):
        return "cas"
    if re.search(r"\b(ATOM[GS]?|REDG?)\.", sass):
        return "native"
    return "plain"


def hides_spin(reason: str, outcome: Outcome) -> bool:
    """Whether the code has shared memory's loop and the reason does not say so, or the reverse."""
    return bool(outcome.sass) and (SPIN in outcome.sass) != (SPIN in reason)
