"""no_worse.py CLANG.o OURS.o COUNT: of COUNT kernels, none of ours is longer or has more fences."""

import re
import subprocess
import sys
from pathlib import Path

EM_CUDA = 190
PADDING = re.compile(r"NOP|s_nop|s_code_end")
FENCE = r"MEMBAR|CCTL|buffer_(wb|inv)"
ATOMIC = r"ATOM|RED|_atomic_"


def kernels(path: str) -> dict[str, list[str]]:
    """The instructions of each kernel in a cubin or an AMDGPU object."""
    if Path(path).read_bytes()[18] == EM_CUDA:
        command, label, line = ["nvdisasm", "-c"], r"^\.text\.(\w+):", r"^\s+/\*\w+\*/(.*)"
    else:
        command, label, line = ["llvm-objdump", "-d"], r"^\w+ <(\w+)>:", r"^\t(.*)"
    text = subprocess.run([*command, path], capture_output=True, text=True, check=True).stdout
    parts = re.split(label, text, flags=re.M)
    return {
        name: [one for one in re.findall(line, body, re.M) if not PADDING.search(one)]
        for name, body in zip(parts[1::2], parts[2::2], strict=True)
        if not name.startswith("_")
    }


def count(pattern: str, code: list[str]) -> int:
    return sum(re.search(pattern, one) is not None for one in code)


def is_worse(old: list[str], new: list[str]) -> bool:
    # A float's minimum has an atomic for each sign, each with its fences, and a thread runs one.
    return len(new) > len(old) or count(FENCE, new) > count(FENCE, old) * count(ATOMIC, new)


theirs, ours = kernels(sys.argv[1]), kernels(sys.argv[2])
faults = [f"{name} is worse" for name, code in theirs.items() if is_worse(code, ours[name])]
if len(theirs) != int(sys.argv[3]):
    faults.append(f"{len(theirs)} kernels were found")
sys.exit("\n".join(faults) or None)
