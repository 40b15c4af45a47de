"""Compares `atomtool check` with the compiler on each file with a pragma in a folder of tests.

The files that a test holds for split-file are unpacked into the current folder. Prints how many
findings the two share.
"""

import re
import subprocess
import sys
from pathlib import Path

import diagnostics

PRAGMA = re.compile(r'(#\s*pragma\s+|_Pragma\s*\(\s*")clang\s+(atomic|cache_hint)\b')
NEEDS_LOOKUP = re.compile(
    r"undeclared identifier|is not a pointer|no data member|needs a (pointer|struct)|data pointer"
)
GPU = ["-xhip", "--cuda-host-only", "-nogpuinc", "-nogpulib"]
CXX = ["-xc++", "-std=c++20"]
LANGUAGES = {".c": [["-std=gnu23"], CXX], ".cpp": [CXX], ".h": [CXX], ".cu": [GPU], ".hip": [GPU]}


def sources(folder):
    files = []
    for test in filter(Path.is_file, folder.rglob("*")):
        if re.search(r"^(#|//)--- ", test.read_text("latin1"), re.M):
            subprocess.run(["split-file", test, test.relative_to(folder)], check=True)
        else:
            files.append(test)
    files += filter(Path.is_file, Path().rglob("*"))
    return [it for it in files if it.suffix in LANGUAGES and PRAGMA.search(it.read_text("latin1"))]


def comparable(found, file, lines):
    """Those on a pragma's line. For `_Pragma`, the compiler points at the operator."""
    for it in found:
        if it.file == str(file) and PRAGMA.search(lines[it.line - 1]):
            yield it._replace(column=0) if "_Pragma" in lines[it.line - 1] else it


def compile_every_branch(file, text):
    tested = re.findall(r"^#\s*(?:el)?if\w*\W*(?:defined\W+)?([A-Z]\w*)", text, re.M)
    for language in LANGUAGES[file.suffix][: 2 if "__cplusplus" in text else 1]:
        for macro in {"-U_", *(f"-D{name}" for name in tested)}:
            yield from diagnostics.compiler(*language, "-fopenmp", macro, file)


files = sources(Path(sys.argv[1]))
checked, shared, differences = diagnostics.check(*files), 0, []
for file in files:
    text = file.read_text("latin1")
    lines = text.split("\n")
    ours = set(comparable(checked, file, lines))
    theirs = set(comparable(compile_every_branch(file, text), file, lines))
    theirs = {it for it in theirs if not NEEDS_LOOKUP.search(it.text)}
    shared += len(ours & theirs)
    differences += [f"only check: {it}" for it in ours - theirs]
    differences += [f"only the compiler: {it}" for it in theirs - ours]
print(f"{shared} findings in {len(files)} files")
sys.exit("\n".join(sorted(differences)) or None)
