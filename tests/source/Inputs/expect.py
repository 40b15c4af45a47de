"""Runs atomtool, and compares what it reports with the comments in the files that it is given.

A line that must have a finding ends with `// finds: WORDS`. Where a message has a note, the
comment stands on the note's line.
"""

import re
import subprocess
import sys
from pathlib import Path

arguments = sys.argv[1:]
expected = {
    (name, number): match[1]
    for name in arguments
    if Path(name).is_file()
    for number, line in enumerate(Path(name).read_text().split("\n"), 1)
    if (match := re.search(r"// finds: (.*)", line))
}
result = subprocess.run(["atomtool", *arguments], capture_output=True, text=True)
problems, met = [], set()
for message in re.split(r"^(?=error|warning)", result.stderr, flags=re.M)[1:]:
    text, name, line = re.findall(r"^(?!help)\w+: (.*)\n *--> (.+):(\d+):\d+$", message, re.M)[-1]
    if expected.get((name, int(line)), "\n") in text:
        met.add((name, int(line)))
    else:
        problems.append(f"{name}:{line}: unexpected: {text}")
problems += [f"{at[0]}:{at[1]}: not found: {expected[at]}" for at in sorted(expected.keys() - met)]
if result.returncode != bool(expected) or "atomtool: " in result.stderr:
    problems.append(f"exit status {result.returncode}")
print(result.stdout, end="")
sys.exit("\n".join(problems) or None)
