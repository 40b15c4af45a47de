"""Checks that a file's optimised IR, less its hints, is that of the file with no hints.

Usage: costs_nothing.py ATOMCC FILE [FLAG...]
"""

import re
import subprocess
import sys

HINTS = r"#pragma clang cache_hint.*|clang cache_hint[^\"\n]*|, !mem\.cache_hint (!\d+|!\{.*\})"

atomcc, path, *flags = sys.argv[1:]
language = {"ll": "ir", "c": "c"}[path.rsplit(".", 1)[1]]
with open(path, encoding="utf-8") as file:
    hinted = file.read()
plain = re.sub(HINTS, "", hinted)
assert plain != hinted, "the file has no hints"


def optimise(source, level):
    command = [atomcc, "-x", language, "-", *flags, level, "-S", "-emit-llvm", "-o", "-"]
    return subprocess.run(
        command, input=source, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def without_hints(text):
    """The code, then the nodes that it still reaches, numbered in the order of their use."""
    nodes = dict(re.findall(r"^(!\d+) = (.*)$", text, re.MULTILINE))
    text = re.sub(r"^!\d+ = .*\n|, !mem\.cache_hint !\d+", "", text, flags=re.MULTILINE)
    order = []

    def renumber(match):
        if match[0] not in order:
            order.append(match[0])
        return f"!{order.index(match[0])}"

    lines = re.sub(r"!\d+", renumber, text).splitlines()
    lines.extend(re.sub(r"!\d+", renumber, nodes[name]) for name in order)
    return lines


for level in ("-O0", "-O1", "-O2", "-O3", "-Os"):
    ours = optimise(hinted, level)
    assert "!mem.cache_hint" in ours, f"no hint is left at {level}"
    for got, wanted in zip(without_hints(ours), without_hints(optimise(plain, level)), strict=True):
        assert got == wanted, f"at {level}, hints make\n{got}\nof\n{wanted}"
