"""Requires audit to find, in each linked file, just the atomic instructions and the calls to named
atomics that llvm-objdump shows, at the same addresses, and to leave nothing unread."""

import json
import re
import subprocess
import sys

ATOMIC = re.compile(
    r"""^\ *([0-9a-f]+):\s+(?:
        x(?:acquire|release)\n.*(?:lock|xchg) | lock\b | xchg[bwlq]\s.*(?:\(|%fs:)
      | (?:cas|swp|(?:ld|st)(?:add|clr|set|eor|[su]m(?:ax|in))|lda?x[rp])\w*\s
      | (?:amo\w+|lr)\.
      | (?:callq|jmp|bl?|j|jalr?)\s.*<__(?:atomic|sync)_(?!is_lock_free|fe[r])\w+(?:@plt)?>
    )""",
    re.M | re.X,
)


def main(files: list[str]) -> None:
    for file in files:
        text = subprocess.check_output(
            ["llvm-objdump", "-d", "--no-show-raw-insn", file], text=True
        )
        shown = {int(address, 16) for address in ATOMIC.findall(text)}
        report = json.loads(subprocess.check_output(["atomtool", "audit", "--format=json", file]))
        # Without their symbols, llvm-objdump cannot tell these calls from others.
        is_named = re.compile(r"(?!call )|call __(atomic|sync)_").match
        found = {site["address"] for site in report["sites"] if is_named(site["instruction"])}
        missed, invented = (
            [hex(it) for it in sorted(a - b)] for a, b in [(shown, found), (found, shown)]
        )
        assert shown and not missed and not invented, f"{file}: {missed=} {invented=}"
        assert not report["unread"], f"{file}: {report['unread']}"
        print(f"{file}: {len(shown)} atomics")


if __name__ == "__main__":
    main(sys.argv[1:])
