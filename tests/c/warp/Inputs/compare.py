"""Compares each kernel's SASS from atomcc with that from Clang, by the first word of its name.

Usage: compare.py OURS STOCK
"""

import re
import sys
from pathlib import Path


def kernels(path: str) -> dict[str, list[str]]:
    """The opcodes of each kernel, without their modifiers."""
    _, *parts = re.split(r"^\.text\.(\w+):$", Path(path).read_text(), flags=re.MULTILINE)
    opcode = re.compile(r"^\s+/\*\w+\*/\s+(?:@\S+ )?(?!NOP)([A-Z]\w+)", re.MULTILINE)
    return {name: opcode.findall(text) for name, text in zip(parts[::2], parts[1::2], strict=True)}


ours, stock = map(kernels, sys.argv[1:])
assert ours.keys() == stock.keys()
assert {name.split("_")[0] for name in ours} == {"joined", "merged", "plain"}
for name, code in ours.items():
    kind = name.split("_")[0]
    assert ("MATCH" in code) == (kind == "joined"), name
    assert ("VOTEU" in stock[name]) == (kind == "merged"), name
    assert "MEMBAR" not in code, name
    if kind != "joined":
        assert ("VOTEU" in code) == (kind == "merged"), name
        assert len(code) <= len(stock[name]), (name, len(code), len(stock[name]))
