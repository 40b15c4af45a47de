"""Compile time of one loop with many updates under `combine`, beside clang-22."""

from pathlib import Path

import harness
from harness import ATOMCC, Command, Table, median_seconds


def run(scratch: Path) -> None:
    rows = [row(scratch, count) for count in (1, 8, 64, 200)]
    header = ["Updates", "clang-22", "atomcc", "Ratio"]
    harness.publish(Table("Compiling one loop at -O2", header, rows))


def row(scratch: Path, count: int) -> list[str]:
    updates = "".join(
        f"    __atomic_fetch_add(p + x[i + {k}], 1, __ATOMIC_RELAXED);\n" for k in range(count)
    )
    source = scratch / "updates.c"
    source.write_text(f"""void add(int *p, int *x, int n) {{
#pragma clang atomic combine(on)
  for (int i = 0; i < n; i++) {{
{updates}  }}
}}
""")
    flags: Command = ["-O2", "-c", source, "-o", scratch / "updates.o"]
    commands: dict[str, Command] = {
        "stock": [harness.llvm("clang"), *flags],
        "ours": [ATOMCC, *flags],
    }
    stock, ours = map(median_seconds, harness.interleave(commands, 7).values())
    verdict = "" if ours < max(3 * stock, 1) else " (misses)"
    return [str(count), f"{stock:.2f} s", f"{ours:.2f} s", f"{ours / stock:.1f}x{verdict}"]
