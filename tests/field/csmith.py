"""Puts pragmas and atomics into Csmith's programs, and compares their checksums with Clang's."""

import argparse
import itertools
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CSMITH = (
    "csmith --no-packed-struct --no-argc --max-funcs 3 --max-block-depth 4 --max-array-dim 2"
    " --max-array-len-per-dim 4 --max-expr-complexity 5"
).split()
FLAGS = ["-w", "-fuse-ld=lld", "-I/usr/include/csmith", f"-I{Path(__file__).resolve().parent}"]
FEWEST_BLOCKS = 4
OUT_OF_FUEL = 77

SWITCHES = (
    "no_remote_memory no_fine_grained_memory ignore_denormal_mode skip_unchanged backoff"
).split()
ORDERS = ["RELAXED", "RELAXED", "ACQUIRE", "RELEASE", "ACQ_REL", "SEQ_CST"]
OPERATIONS = ["add", "sub", "and", "or", "xor", "nand", "min", "max"]
CELLS = ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"]
BUILTINS = {"^=": "xor", "|=": "or", "&=": "and", "++": "add", "--": "sub"}

# Not a member, which could be a bit-field.
PLACE = r"(?P<place>[glp]_\d+(?:\[[^\[\]]*\])*|\(\*+[glp]_\d+\))"
UPDATES = [
    re.compile(rf" *{PLACE} (?P<op>[|&^]=) (?P<by>.*);"),
    re.compile(rf" *{PLACE}(?P<op>\+\+|--);"),
    re.compile(rf" *(?P<op>\+\+|--){PLACE};"),
]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, default=500)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--failures", type=Path, required=True, help="where to keep those")
    arguments = parser.parse_args()

    seeds = itertools.count(arguments.first_seed)
    totals: Counter[str] = Counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        while missing := arguments.programs - totals["compared"]:
            batch = itertools.islice(seeds, missing)
            for counts in pool.map(lambda seed: check(seed, arguments.failures), batch):
                totals.update(counts)
    print(", ".join(f"{count} {what}" for what, count in totals.items()))
    return 1 if totals["failed"] else 0


def check(seed: int, failures: Path) -> dict[str, int]:
    with tempfile.TemporaryDirectory() as folder:

        def run(*command: str) -> subprocess.CompletedProcess[str]:
            return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)

        generated = run(*CSMITH, "--seed", str(seed))
        generated.check_returncode()
        if generated.stdout.count("block id") < FEWEST_BLOCKS:
            return {"passed over as trivial": 1}
        choose = random.Random(seed)
        source = annotate(generated.stdout, choose)
        Path(folder, "program.c").write_text(source)

        run("clang", *FLAGS, "program.c", "-o", "reference").check_returncode()
        expected = run("./reference")
        if expected.returncode == OUT_OF_FUEL:
            return {"passed over as endless": 1}
        expected.check_returncode()

        flags = [choose.choice(["-O0", "-O1", "-O2", "-O2", "-O3", "-Os"]), "-Rpass=atomcc"]
        flags += choose.choice([[], [], ["-g"], ["-fatomic-lower=all"], ["-fatomic=lowering:cas"]])
        built = run("atomcc", *FLAGS, *flags, "program.c", "-o", "ours")
        lowered = len(re.findall(r"remark: atomic .* became ", built.stderr))
        if built.returncode != 0:
            fault = f"does not compile:\n{built.stderr[-2000:]}"
        elif (ours := run("./ours")).returncode != 0 or ours.stdout != expected.stdout:
            fault = f"exits with {ours.returncode} and {ours.stdout!r}, not {expected.stdout!r}"
        elif not lowered:
            fault = "has no atomic that atomcc lowered"
        else:
            return {
                "compared": 1,
                "pragmas": source.count("#pragma clang"),
                "atomics lowered": lowered,
                "of them raised": len(re.findall(r"remark: atomic f.* became ", built.stderr)),
            }
    failures.mkdir(parents=True, exist_ok=True)
    (failures / f"{seed}.c").write_text(source)
    print(f"{failures}/{seed}.c, with {' '.join(flags)}, {fault}", flush=True)
    return {"compared": 1, "failed": 1}


def annotate(program: str, choose: random.Random) -> str:
    scalars = re.findall(r"^static (?:const )?u?int\d+_t (g_\d+) =", program, re.M)
    arrays = re.findall(r"^static [^=(]*(?:\* ?(g_\d+) =|\b(g_\d+)\[)", program, re.M)
    hintable = [pointer or array for pointer, array in arrays]

    lines, first = [], True
    for line in program.splitlines():
        lines.append(as_atomic(line, choose))
        if "block id" in line:
            lines += pragmas(choose, hintable, certainly=first)
            first = False
        if "block id" in line or re.fullmatch(r"lbl_\d+:", line):
            lines.append(f"FOLD({update(choose, choose.choice([*scalars, 'trace >> 9']))});")
        elif line == '#include "csmith.h"':
            lines.append('#include "cells.h"')
        elif "platform_main_end" in line:
            lines.insert(-1, "add_cells_to_checksum();")
    return "\n".join(lines) + "\n"


def as_atomic(line: str, choose: random.Random) -> str:
    """Makes one of the program's own updates atomic."""
    for pattern in UPDATES:
        if found := pattern.fullmatch(line):
            builtin, by = BUILTINS[found["op"]], found.groupdict().get("by", "1")
            return f"__atomic_fetch_{builtin}(&{found['place']}, {by}, {order(choose)});"
    return line


def pragmas(choose: random.Random, hintable: list[str], certainly: bool) -> list[str]:
    options = [f"{name}({choose.choice(['on', 'off'])})" for name in SWITCHES]
    options.append(f"lowering({choose.choice(['auto', 'cas'])})")
    chosen = []
    if certainly or choose.random() < 0.6:
        chosen.append("atomic " + " ".join(choose.sample(options, choose.randint(1, 3))))
    if hintable and choose.random() < 0.4:
        load, store = choose.choices(hintable, k=2)
        reuse = choose.choice(["none", "high"])
        chosen.append(f"cache_hint load({load}) store({store}) reuse({reuse})")
    return [f"#pragma clang {pragma}" for pragma in chosen]


def update(choose: random.Random, operand: str) -> str:
    """An update of one of the cells in cells.h."""
    if choose.random() < 0.25:
        loop = choose.choice(["ADD_BY_OPERATOR", "SUBTRACT_BY_LOOP", "MAXIMUM_BY_LOOP"])
        return f"{loop}({operand})"
    operation = choose.choice(OPERATIONS)
    builtin = choose.choice([f"__atomic_fetch_{operation}", f"__atomic_{operation}_fetch"])
    return f"{builtin}(&cells.{choose.choice(CELLS)}, {operand}, {order(choose)})"


def order(choose: random.Random) -> str:
    return f"__ATOMIC_{choose.choice(ORDERS)}"


if __name__ == "__main__":
    sys.exit(main())
