"""Whatever the version of PTX, an atomic gets PTX that ptxas takes, or an error at its line.

Each processor is tried with its first version, and with the last before each that adds a qualifier.
"""

import re
import subprocess
import sys
from itertools import product
from pathlib import Path

ptxas, scratch = sys.argv[1], Path(sys.argv[2])

VERSIONS = {50: [40], 60: [50], 70: [60, 62, 73, 74], 75: [63], 80: [70, 74], 100: [86]}
VERSIONS[90] = [78, 82, 83, 84]
HINT = '!{i32 0, !{!"nvvm.l1_eviction", !"last", !"nvvm.l2_eviction", !"normal"}}'
UPDATES = [
    *product(["xchg", "add"], ["i16", "i64", "i128"]),
    *product(["fadd"], ["half", "bfloat", "double"]),
    ("fmax", "float"),
    ("xchg", "fp128"),
    ("fadd", "<4 x float>"),
]
OPTIONS = [
    ("monotonic", "!atomcc.backoff !{}"),
    ("seq_cst", f"!mem.cache_hint {HINT}"),
    ("acq_rel", '!atomcc.lowering !{!"cas"}'),
]
CASES = list(product(UPDATES, ["", "device", "cluster", "block"], OPTIONS))


def module(numbers):
    text = ['target triple = "nvptx64-nvidia-cuda"']
    for number in numbers:
        (op, ty), scope, (order, option) = CASES[number]
        text.append(f"""define {ty} @case{number}(ptr %p, {ty} %v) {{
  %r = atomicrmw {op} ptr %p, {ty} %v syncscope("{scope}") {order}, {option},
    !atomcc.annotated !{{}}, !atomcc.location !{{!"k.cu", i32 {number + 1}, i32 1}}
  ret {ty} %r
}}""")
    return "\n".join(text)


def run(*command, text=None, check=True):
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 0 or not check, (command, done.stderr[:2000])
    return done


for sm, versions in VERSIONS.items():
    for ptx in versions:
        lower = ["atomtool", "lower", "-", f"--cpu=sm_{sm}", f"--features=+ptx{ptx}"]
        errors = run(*lower, text=module(range(len(CASES))), check=False).stderr
        refused = {int(line) - 1 for line in re.findall(r"k\.cu:(\d+):1", errors)}
        lowered = run(*lower, text=module(set(range(len(CASES))) - refused)).stdout
        scratch.write_text(run("llc", f"-mcpu=sm_{sm}", f"-mattr=+ptx{ptx}", text=lowered).stdout)
        run(ptxas, f"-arch=sm_{sm}", "-O0", scratch, "-o", f"{scratch}.cubin")
        scopes = sorted({CASES[number][1] or "system" for number in refused})
        print(f"sm_{sm} with PTX {ptx} refuses {len(refused)}:", *scopes)
