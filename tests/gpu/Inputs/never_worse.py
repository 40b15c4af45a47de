"""Compiles kernels with a pragma under atomcc and with the attribute under Clang, and compares."""

import argparse
import itertools
import random
import re
import subprocess
import sys
from pathlib import Path

AMDGPUS = ["gfx906", "gfx908", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1200"]
NVIDIA_GPUS = ["sm_60", "sm_80", "sm_90"]

# The pragma's words, and the attribute's.
OPTIONS = [
    (
        "no_remote_memory(on) no_fine_grained_memory(on) ignore_denormal_mode(on)",
        "no_remote_memory, no_fine_grained_memory, ignore_denormal_mode",
    ),
    ("no_remote_memory(off) no_fine_grained_memory(off)", "remote_memory, fine_grained_memory"),
    ("no_remote_memory(on) no_fine_grained_memory(off)", "no_remote_memory, fine_grained_memory"),
]
UPDATES = [
    *itertools.product(["add", "sub", "min", "max"], ["int", "long", "float", "double"]),
    *itertools.product(["or", "xor", "nand"], ["unsigned"]),
    *itertools.product(["add", "or"], ["short"]),
]
SCOPES = ["SYSTEM", "DEVICE"]
# What the kernel updates, and by what. The backend merges those that share an address.
SHAPES = {
    "one_cell": ("cells", "in[LANE]"),
    "one_cell_one_value": ("cells", "in[0]"),
    "scattered": ("cells + index[LANE]", "in[LANE]"),
    "through_struct": ("arguments.cells + LANE", "in[LANE]"),
    "one_shared_cell": ("shared", "in[LANE]"),
    "shared_cells": ("shared + index[LANE]", "in[LANE]"),
    "either_space": ("index[LANE] ? shared : cells", "in[LANE]"),
}
# PTX's fences, and AMDGPU's cache writebacks and invalidations.
FENCE = r"^(fence|membar|(buffer|global)_(wb|inv|gl\d_inv))"
PRELUDE = """
#ifdef __AMDGCN__
#define LANE __builtin_amdgcn_workitem_id_x()
#else
#define LANE __nvvm_read_ptx_sreg_tid_x()
#endif
template <class T> struct Arguments { T *cells; int count; };
"""


def kernel(case, ours, also):
    (op, ty), scope, shape, used, options = case
    pragma, attribute = OPTIONS[options]
    name = f"k_{op}_{ty}_{scope}_{shape}_{'used' if used else 'unused'}_{options}"
    start = f"{{\n#pragma clang atomic {pragma} {also}\n"
    return f"""
extern "C" __attribute__((global))
void {name}({ty} *cells, {ty} *in, int *index, Arguments<{ty}> arguments) {{
  __attribute__((shared)) {ty} shared[64];
  {start if ours else f"[[clang::atomic({attribute})]] {{"}
    {"in[LANE] =" if used else ""} __scoped_atomic_fetch_{op}(
        {", ".join(SHAPES[shape])}, __ATOMIC_RELAXED, __MEMORY_SCOPE_{scope});
  }}
}}"""


def compile_kernels(compiler, gpu, source):
    """Each kernel's mnemonics."""
    language = ["-xhip"] if gpu in AMDGPUS else ["-xcuda", "--cuda-feature=+ptx88"]
    flags = ["--cuda-device-only", "-nogpuinc", "-nogpulib", f"--offload-arch={gpu}", "-O2", "-w"]
    assembly = subprocess.check_output(
        [compiler, *language, *flags, "-S", "-o-", source], text=True
    )
    bodies = re.findall(
        r"^(?:.visible .entry )?(k_\w+)[:(](.*?)-- End function", assembly, re.M | re.S
    )
    return {
        name: re.findall(r"^\s+(?:@\S+\s+)?([a-z][\w.:]*)", body, re.M) for name, body in bodies
    }


def count(pattern, mnemonics):
    return sum(bool(re.search(pattern, it)) for it in mnemonics)


def always_loops(mnemonics):
    """A loop beside an instruction is for a rare case, such as a NaN."""
    swaps = count(r"cmpswap|cmpst|\.cas\.", mnemonics)
    return swaps and swaps == count(
        r"_atomic_|^ds_(?!read|write|load|store|.?perm)|^atom", mnemonics
    )


def faults(stock, ours):
    generic = r"^flat_|^(atom|ld)(?!.*\.(global|shared|param))"
    if count(generic, ours) and not count(generic, stock):
        yield "its address space is not inferred"
    if count("mbcnt", stock) and not count("mbcnt", ours):
        yield "its wavefront's atomics are not merged"
    if always_loops(ours) and not always_loops(stock):
        yield "it always loops"
    if count(FENCE, ours) > count(FENCE, stock):
        yield "it has more fences"
    # PTX's registers are virtual, so its moves are free.
    ours, stock = ([it for it in code if not it.startswith("mov.")] for code in (ours, stock))
    if len(ours) > len(stock) and not (always_loops(stock) and not always_loops(ours)):
        yield f"it has {len(ours)} instructions for Clang's {len(stock)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--sample", type=int, help="this many kernels for each GPU, not all")
    parser.add_argument("--only", help="one GPU")
    parser.add_argument("--also", default="", help="more words for the pragma")
    arguments = parser.parse_args()
    arguments.scratch.mkdir(parents=True, exist_ok=True)

    gpus = AMDGPUS + NVIDIA_GPUS
    every = list(itertools.product(UPDATES, SCOPES, SHAPES, [False, True], range(len(OPTIONS))))
    compared = fewer_loops = worse = 0
    for gpu in [arguments.only] if arguments.only else gpus:
        cases = random.Random(gpu).sample(every, arguments.sample or len(every))
        outputs = []
        for compiler in ("clang", "atomcc"):
            source = arguments.scratch / f"{gpu}-{compiler}.cu"
            kernels = (kernel(it, compiler == "atomcc", arguments.also) for it in cases)
            source.write_text(PRELUDE + "".join(kernels))
            outputs.append(compile_kernels(compiler, gpu, source))
        stock, ours = outputs
        assert stock.keys() == ours.keys() and len(stock) == len(cases), gpu
        for name in stock:
            found = list(faults(stock[name], ours[name]))
            compared += 1
            fewer_loops += bool(always_loops(stock[name]) and not always_loops(ours[name]))
            worse += bool(found)
            for fault in found:
                print(f"{gpu} {name}: {fault}")
    print(f"{compared} kernels: {fewer_loops} rid of a loop, {worse} worse")
    sys.exit(bool(worse))


main()
