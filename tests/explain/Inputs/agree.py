"""On every processor: what explain says is in the assembly, and so is what it suggests."""

import itertools
import json
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "matrix"))
from backend import ASSEMBLY, classify
from cases import AMDGPU, ARM, NVPTX, PROCESSORS, X86

UPDATES = [
    ("add", "int"),
    ("sub", "long"),
    ("or", "char"),
    ("max", "int"),
    ("nand", "int"),
    ("add", "float"),
    ("sub", "float"),
    ("add", "double"),
    ("max", "float"),
    ("loop", "float"),
]
GLOBAL = "-DSPACE=__attribute__((address_space(1)))"
OFF = "no_remote_memory(off) no_fine_grained_memory(off) ignore_denormal_mode(off)"
CASES = [(op, type, [it] * bool(it)) for op, type in UPDATES for it in ("", OFF, "lowering(cas)")]


def flags(processor):
    triple, cpu, features = processor.triple, processor.cpu, processor.features
    if triple == AMDGPU:
        own = [f"-mcpu={cpu}", "-nogpulib", GLOBAL]
    elif triple == NVPTX:
        own = [f"-march={cpu}", f"--cuda-feature={features}", GLOBAL]
    elif triple == X86:
        own = ["-DSPACE=", *(["-mcx16"] if features else [])]
    elif triple == ARM:
        march = "-march=armv8-a" + features.replace("+outline-atomics", "").replace(",", "")
        own = ["-DSPACE=", march, f"-m{'' if 'outline' in features else 'no-'}outline-atomics"]
    else:
        own = ["-DSPACE=", "-march=rv64imafd" + features[11:].replace(",+", "_")]
    return [f"--target={triple}", "-O2", *own]


def write(path, cases):
    text = ""
    for number, (op, type, pragmas) in enumerate(cases):
        text += f"{type} case{number}({type} SPACE *p, {type} v) {{\n"
        text += "".join(f"#pragma clang atomic {it}\n" for it in pragmas)
        if op == "loop":
            text += "int SPACE *bits = (int SPACE *)p; int old = *bits; float sum;\n"
            text += "do sum = __builtin_bit_cast(float, old) + v;\n"
            text += "while (!__atomic_compare_exchange_n(bits, &old, __builtin_bit_cast(int, sum),"
            text += " 1, 0, 0));\nreturn sum; }\n"
        else:
            text += f"return __atomic_fetch_{op}(p, v, __ATOMIC_RELAXED); }}\n"
    path.write_text(text)


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def assemble(path, processor):
    text = run("atomcc", *flags(processor), "-S", "-o", "-", path)
    return {int(number): body for number, body in ASSEMBLY.findall(text)}


def kind(case, code):
    by_integers = re.search(r"(atomic_[su]?|ds_|atom\.[\w.]*|amo|ld[su])m(ax|in)[._\s]", code)
    if case[:2] == ("max", "float") and by_integers:
        return "native"  # Its loop for NaNs is in the code too.
    # A CAS that is built of LL/SC compares what it loaded.
    compares = re.search(
        r"64_cas|\tcas[ablhp]*\t|\tclrex|\tlr\.\w+\t.*\n(\tand\t.*\n)?\tbne\t", code
    )
    return classify("cmpxchg" if compares else "", code)


def check(job):
    number, processor = job
    path, tally = Path(f"{number}.c"), Counter()
    write(path, CASES)
    report = json.loads(run("atomtool", "explain", path, "--format=json", "--", *flags(processor)))
    before, followed = assemble(path, processor), []
    assert [it["function"] for it in report["atomics"]] == [f"case{it}" for it in sorted(before)]
    for index, (case, atomic) in enumerate(zip(CASES, report["atomics"], strict=True)):
        said = atomic["lowering"].replace("source-loop", "cas")
        assert said == kind(case, before[index]), (str(processor), case, atomic, before[index])
        tally[atomic["lowering"]] += 1
        options = (atomic["suggestion"] or "").split()
        # The whole suggestion, and then each part of it.
        for size in range(len(options), 0, -1):
            for part in itertools.combinations(options, size):
                changed = (*case[:2], [*case[2], " ".join(part)])
                followed.append((changed, atomic, size == len(options), before[index]))

    write(path, [it[0] for it in followed])
    after = assemble(path, processor)
    for index, (case, atomic, is_whole, old) in enumerate(followed):
        promised, code = atomic["suggested"]["lowering"], after[index]
        context = (str(processor), case, atomic, code)
        if is_whole:
            assert kind(case, code) == promised, context
            assert atomic["suggested"]["cost"] <= atomic["cost"], context
            assert mnemonics(code) != mnemonics(old), context
            tally["suggestions"] += 1
        elif promised == "native":
            assert kind(case, code) != promised, context
            tally["parts"] += 1
    assert tally["suggestions"], str(processor)
    return tally


def mnemonics(code):
    return re.findall(r"^\t([a-z@]\S*)", code, re.M)


with ThreadPoolExecutor(2) as pool:
    total = sum(pool.map(check, enumerate(PROCESSORS)), Counter())
print(len(PROCESSORS), "processors:", *(f"{name} {n}" for name, n in sorted(total.items())))
