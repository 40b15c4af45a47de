"""`atomtool audit` beside `llvm-objdump -d`, on LLVM's own library and on ever longer code."""

import json
from pathlib import Path

import harness
from harness import ATOMTOOL, Command, at_most, median_seconds, peak_megabytes, show_times

HEADER = ["File", "llvm-objdump -d", "audit", "Time", "llvm-objdump's memory", "audit's memory"]


def run(scratch: Path) -> None:
    library = harness.llvm("../lib/libLLVM.so").resolve()
    files = [library, *(long_function(scratch, megabytes) for megabytes in (4, 32))]
    harness.print_table("Reading machine code", HEADER, [compare(file) for file in files])


def long_function(scratch: Path, megabytes: int) -> Path:
    """One function of 8-byte instructions, with an atomic at its end."""
    source, built = scratch / "long.s", scratch / f"{megabytes}-MB-of-code.o"
    source.write_text(f".fill {megabytes << 17}, 8, 0x841f0f\nlock incl (%rdi)\n")
    harness.output([harness.llvm("clang"), "--target=x86_64-linux-gnu", "-c", source, "-o", built])
    return built


def compare(file: Path) -> list[str]:
    discard: Command = ["sh", "-c", 'exec "$@" > /dev/null', "sh"]
    commands: dict[str, Command] = {
        "objdump": [*discard, harness.llvm("llvm-objdump"), "-d", file],
        "audit": [ATOMTOOL, "audit", "--format=json", file],
    }
    objdump, audit = harness.interleave(commands, 2).values()
    report = json.loads(audit[0].output)
    harness.require(bool(report["sites"]), f"audit found no atomic in {file.name}")
    return [
        file.name,
        *(show_times(it.seconds for it in runs) for runs in (objdump, audit)),
        at_most(median_seconds(audit) / median_seconds(objdump), 1.2),
        *(f"{peak_megabytes(runs):.0f} MB" for runs in (objdump, audit)),
    ]
