"""Writes the pragmas that `atomtool profile` suggests into the source, as a user would.

As a program, it reads the JSON report on standard input, and prints each pragma and its place.
"""

import json
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

TOKEN = re.compile(r"""//.*|/\*(?s:.*?)\*/|\#(?:\\\n|.)*|"(?:\\.|[^"])*"|'\\?.'|\w+|\S""")


def follow(report: Mapping[str, Any]) -> list[str]:
    """Each pragma gets a new block, and no line of the source changes its number."""
    blocks = {
        (site["where"]["file"], site["where"]["line"], site["suggestion"])
        for site in report["sites"]
        if site["where"]
    }
    for file, line, options in sorted(blocks, reverse=True):
        text = Path(file).read_text()
        start, first_line = statement_start(text, line)
        end = statement_end(text, start)
        opening = f"{{\n#pragma clang atomic {options}\n#line {first_line}\n"
        Path(file).write_text(f"{text[:start]}{opening}{text[start:end]} }}{text[end:]}")
    return [f"{Path(file).name}:{line} {options}" for file, line, options in sorted(blocks)]


def statement_start(text: str, line: int) -> tuple[int, int]:
    """The offset and the number of the line that starts it, with its directives."""
    lines = text.splitlines(keepends=True)
    first = line - 1
    if found := re.match(r"(\s*)\} while", lines[first]):
        while not lines[first].startswith(f"{found[1]}do"):
            first -= 1
    while re.match(r"\s*#\s*pragma (?!omp barrier|clang atomic)|.*[(,=&|]\s*$", lines[first - 1]):
        first -= 1
    return sum(map(len, lines[:first])), first + 1


def statement_end(text: str, start: int) -> int:
    tokens, depth = list(code(text, start)), 0
    unfinished = tokens[0][0] == "do"
    for token, following in zip(tokens, tokens[1:], strict=False):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        # A macro may stand for a whole statement, with no semicolon.
        is_last = token[0] in (";", "}") or following[0] == "}"
        if depth == 0 and is_last and following[0] != "else":
            if not unfinished:
                return token.end()
            unfinished = False
    raise ValueError("the statement has no end")


def code(text: str, start: int) -> Iterator[re.Match[str]]:
    return (it for it in TOKEN.finditer(text, start) if not it[0].startswith(("//", "/*", "#")))


if __name__ == "__main__":
    print(*follow(json.load(sys.stdin)), sep="\n")
