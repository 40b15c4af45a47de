"""Puts a pragma at the end of every line of code in some files, and compares where `atomtool
check` and the compiler find it misplaced.

usage: sprinkle.py FILE... -- COMPILER_ARGUMENTS
"""

import re
import sys
from pathlib import Path

import diagnostics

# The compiler reports the bad value wherever it reads the pragma, so not under a false `#if`.
PRAGMA = ' _Pragma("clang atomic lowering(seen)")'
NO_CODE = re.compile(r"""/\*.*?\*/|//[^\n]*|"(\\.|[^"\\\n])*"|^[ \t]*#(\\\n|[^\n])*""", re.S | re.M)


def sprinkle(file):
    text = file.read_text()
    code = NO_CODE.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), text)
    for end in reversed([match.end() for match in re.finditer(r"[{};](?= *$)", code, re.M)]):
        text = text[:end] + PRAGMA + text[end:]
    file.write_text(text)


def lines(found, words):
    return {(Path(it.file).resolve(), it.line) for it in found if words in it.text}


split = sys.argv.index("--")
files, arguments = [Path(it) for it in sys.argv[1:split]], sys.argv[split + 1 :]
for file in files:
    sprinkle(file)
compiled = diagnostics.compiler(*arguments)
seen, theirs = lines(compiled, "'seen'"), lines(compiled, "can only appear")
ours = lines(diagnostics.check(*files), "can only appear") & seen
print(f"{len(seen - theirs)} well placed, {len(theirs)} misplaced")
print("false findings:", sorted(ours - theirs))
print("missed:", sorted(theirs - ours))
