"""Reads IR with line tables, and prints each distinct hinted operand, in order of source line.

The line is the outermost one that the access was inlined at.
"""

import re
import sys

ir = sys.stdin.read()
if "atomcc.mark" in ir:
    sys.exit("a scope mark is left in the IR")
nodes = dict(re.findall(r"^(!\d+) = (?:distinct )?(.*)$", ir, re.M))


def operands(node):
    return [text.split()[-1].lstrip("!").strip('"') for text in nodes[node][2:-1].split(", ")]


def pairs(node):
    return zip(operands(node)[::2], operands(node)[1::2], strict=True)


def line(location):
    caller = re.search(r"inlinedAt: (!\d+)", nodes[location])
    return line(caller[1]) if caller else int(re.search(r"line: (\d+)", nodes[location])[1])


found = set()
for text, node in re.findall(r"^(.*), !mem.cache_hint (!\d+)", ir, re.M):
    kind = re.search(r"\b(load|store|atomicrmw|cmpxchg|memcpy|memmove|memset)\b", text)[1]
    location = re.search(r"!dbg (!\d+)", text)
    for operand, hints in pairs(node):
        settings = " ".join(sorted(f"{key}={value}" for key, value in pairs(f"!{hints}")))
        found.add((line(location[1]) if location else 0, f"{kind}.{operand} {settings}"))
for number, access in sorted(found):
    print(f"{number}: {access}")
