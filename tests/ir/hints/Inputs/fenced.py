"""Checks x86-64 assembly: on no path does a streaming store reach, without an sfence between, a
return, a call, a locked instruction or a store to `flag`. Prints each function's name, then
`streams` or `plain`, then `slow` if an sfence lies in an innermost loop that does not stream."""

import re
import sys

PUBLISHES = re.compile(r"^(ret|call|lock|xchg|mfence|jmp\w*\s+[^.*\s])|flag|#MEMBARRIER")

for name, body in re.findall(r"^(\w+):.*\n((?:.*\n)*?)\.Lfunc_end", sys.stdin.read(), re.MULTILINE):
    lines = [line.strip() for line in body.splitlines()]
    labels = {line.split(":")[0]: at for at, line in enumerate(lines) if re.match(r"\.L\w+:", line)}
    streams = [at for at, line in enumerate(lines) if re.match(r"v?movnt", line)]
    pending, seen = list(streams), set()
    while pending:
        at = pending.pop()
        if at in seen or lines[at] == "sfence":
            continue
        seen.add(at)
        assert not PUBLISHES.search(lines[at]), f"in {name}, no sfence before {lines[at]}"
        if jump := re.match(r"j\w+\s+(\S+)", lines[at]):
            pending.append(labels[jump[1]])
        if not lines[at].startswith("jmp"):
            pending.append(at + 1)

    blocks = re.split(r"^(?=\.LBB|# %bb)", body, flags=re.MULTILINE)
    slow = any("Inner Loop Header" in it and "sfence" in it and "movnt" not in it for it in blocks)
    print(name, "streams" if streams else "plain", *["slow"] * slow)
