"""Puts every nvvm key and value on every kind of access, for one processor and PTX version.

ptxas must accept the result. A qualifier must be there exactly where the remark says so, and
the instruction must otherwise be the one that llc gives the plain access. Where a hint is dropped,
ptxas must refuse that instruction with the qualifier added.
"""

import re
import subprocess
import sys
from pathlib import Path

ptxas, scratch, sm, ptx = sys.argv[1], Path(sys.argv[2]), sys.argv[3], sys.argv[4]

POLICY = ".L2::cache_hint"
HINTS = [
    *(
        ("l1_eviction", f'!"{it}"', f".L1::evict_{it}")
        for it in ("normal", "unchanged", "first", "last")
    ),
    ("l1_eviction", '!"no_allocate"', ".L1::no_allocate"),
    *(("l2_eviction", f'!"{it}"', POLICY) for it in ("normal", "first", "last")),
    *(("l2_prefetch_size", f'!"{it}"', f".L2::{it}") for it in ("64B", "128B", "256B")),
    ("l2_cache_hint", "i64 -81985529216486896", POLICY),
]

# A value's type, and an access to %p. A load or an update gives %r; the others use %v.
ACCESSES = [
    *(
        (ty, access.format(ty=ty, align=align))
        for ty, align in [("i8", 1), ("half", 2), ("float", 4), ("ptr", 8), ("<4 x float>", 16)]
        for access in (
            "%r = load {ty}, P, align {align}",
            "store {ty} %v, P, align {align}",
        )
    ),
    ("<4 x double>", "%r = load <4 x double>, P, align 32"),
    ("<4 x double>", "store <4 x double> %v, P, align 32"),
    ("i32", "%r = load i32, P, align 4, !invariant.load !{}"),
    ("i32", "%r = load volatile i32, P, align 4"),
    ("i32", "store volatile i32 %v, P, align 4"),
    ("i32", "%r = load atomic i32, P monotonic, align 4"),
    ("i32", "store atomic i32 %v, P monotonic, align 4"),
    ("i32", "%r = atomicrmw sub P, i32 %v monotonic"),
    ("i64", '%r = atomicrmw umax P, i64 %v syncscope("device") monotonic'),
    ("float", "%r = atomicrmw fadd P, float %v monotonic"),
    ("i32", "%r = atomicrmw nand P, i32 %v monotonic"),
    ("i32", "cmpxchg P, i32 0, i32 %v monotonic monotonic"),
]
if int(sm) >= 70:
    ACCESSES += [
        ("i64", '%r = load atomic i64, P syncscope("block") acquire, align 8'),
        ("i16", "%r = load atomic i16, P seq_cst, align 2"),
        ("double", 'store atomic double %v, P syncscope("device") seq_cst, align 8'),
        ("half", "%r = atomicrmw fadd P, half %v acq_rel"),
    ]
SPACES = {"generic": "ptr", "global": "ptr addrspace(1)", "shared": "ptr addrspace(3)"}


def module(cases):
    text = ['target triple = "nvptx64-nvidia-cuda"']
    for name, ((ty, access), space, hint) in cases.items():
        node = f', !mem.cache_hint !{{i32 0, !{{!"nvvm.{hint[0]}", {hint[1]}}}}}' if hint else ""
        result = f"{ty} %r" if access.startswith("%r") else f"{ty} %v"
        access = access.replace("P", f"{SPACES[space]} %p")
        text.append(f"define {ty} @{name}({SPACES[space]} %p, {ty} %v) {{")
        text.append(f"{access}{node}\nret {result}\n}}")
    return "\n".join(text)


def run(command, text):
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done


def compile_to_ptx(cases):
    flags = [f"--cpu=sm_{sm}", f"--features=+ptx{ptx}", "--remarks"]
    lowered = run(["atomtool", "lower", "-", *flags], module(cases))
    text = run(["llc", f"-mcpu=sm_{sm}", f"-mattr=+ptx{ptx}"], lowered.stdout).stdout
    return text, lowered.stderr


def assemble(text):
    """The lines that ptxas refuses."""
    (scratch / "k.ptx").write_text(text)
    command = [ptxas, f"-arch=sm_{sm}", "-O0", scratch / "k.ptx", "-o", scratch / "k.cubin"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    refused = {int(it) for it in re.findall(r"line (\d+); error", done.stderr)}
    assert bool(refused) == bool(done.returncode), done.stderr
    return refused


def accesses(text):
    """For each function, the numbers and the text of its lines that touch or order memory."""
    found = {}
    for number, line in enumerate(text.split("\n"), 1):
        if start := re.search(r"Begin function (\w+)", line):
            lines = found[start[1]] = []
        elif re.match(r"\s*(ld|st|atom|fence|membar)\.(?!param)", line):
            lines.append((number, line))
    return found


def bare(lines):
    """The instructions' names, less hints, what PTX takes by default, and the size of a lane."""
    names = (re.sub(r"\.L[12]::\w+", "", line.split()[0]) for _, line in lines)
    names = (re.sub(r"v(\d)\.b(\d+)", lambda m: str(int(m[1]) * int(m[2])), it) for it in names)
    return sorted(re.sub(r"^atom\.relaxed\.gpu", "atom", it) for it in names)


plain = {
    f"{space}{number}": (access, space, None)
    for space in SPACES
    for number, access in enumerate(ACCESSES)
}
hinted = {
    f"{name}_{number}": (access, space, hint)
    for name, (access, space, _) in plain.items()
    for number, hint in enumerate(HINTS)
}
scratch.mkdir(parents=True, exist_ok=True)
text, remarks = compile_to_ptx(plain | hinted)
assert not assemble(text), "ptxas refuses the output"

fates = re.findall(
    r"in function '(\w+)': cache hint \S+ on [^:]+ is (applied|dropped): \w", remarks
)
assert sorted(name for name, _ in fates) == sorted(hinted), "not one remark for each hint"
found, forced, must_fail = accesses(text), text.split("\n"), {}
for name, fate in fates:
    (_, access), _, (key, value, qualifier) = hinted[name]
    lines, case = found[name], f"{name}: {access} with {key}({value})"
    assert bare(lines) == bare(found[name.split("_")[0]]), f"{case} became {lines}"
    lines = [it for it in lines if not re.match(r"\s*(fence|membar)", it[1])]
    if fate == "applied":
        for _, line in lines:
            direct = key == "l2_eviction" and ".v4.b64" in line
            assert (".L2::evict_" + value[2:-1] if direct else qualifier) in line, f"{case}: {line}"
    else:
        assert not any("::" in line for _, line in lines), f"{case} became {lines}"
        # ptxas accepts a policy there, and leaves it off the compare-and-swap that it makes.
        if "fadd P, half" in access and "l2_" in key and "prefetch" not in key:
            continue
        number, line = lines[-1]
        line = re.sub(r"((\.v\d)?\.[bsuf]\d+\s)", qualifier + r"\1", line, count=1)
        forced[number - 1] = line.replace(";", ", 1;") if qualifier == POLICY else line
        must_fail[number] = case

refused = assemble("\n".join(forced))
legal = [f"{case}: {forced[it - 1]}" for it, case in must_fail.items() if it not in refused]
assert not legal, "dropped, although ptxas accepts it:\n" + "\n".join(legal)
applied = sum(fate == "applied" for _, fate in fates)
print(f"sm_{sm}: {applied} applied, {len(fates) - applied} dropped")
