"""Reads the diagnostics of the compiler and of `atomtool check` into one form."""

import re
import subprocess
from typing import NamedTuple


class Diagnostic(NamedTuple):
    file: str
    line: int
    column: int
    level: str
    text: str


def errors_of(command):
    result = subprocess.run(command, capture_output=True, errors="replace")
    assert result.returncode in (0, 1), result
    return result.stderr


def compiler(*arguments):
    quiet = ["-fsyntax-only", "-ferror-limit=0", "-fno-caret-diagnostics"]
    printed = errors_of(["atomcc", *quiet, "-fno-diagnostics-show-option", *arguments])
    found = re.findall(r"^(.+?):(\d+):(\d+): (error|warning): (.*)", printed, re.M)
    return {Diagnostic(file, int(line), int(column), *rest) for file, line, column, *rest in found}


def check(*paths):
    printed = errors_of(["atomtool", "check", *paths])
    assert "atomtool: error" not in printed, printed
    found = re.findall(r"^(error|warning): (.*)\n *--> (.+):(\d+):(\d+)$", printed, re.M)
    return {
        Diagnostic(file, int(line), int(column), level, text)
        for level, text, file, line, column in found
    }
