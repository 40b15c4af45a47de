"""Runs the `$ ` commands of a page of the manual, which must print what the page shows.

A C or C++ example whose first line is a comment with a file's name is saved under that name first.
"""

import re
import subprocess
import sys
from pathlib import Path

page = Path(sys.argv[1]).read_text()
for source, name in re.findall(r"^```c(?:\+\+)?\n(// (\S+)\n.*?)^```", page, re.S | re.M):
    Path(name).write_text(source)
commands = re.findall(r"^\$ (.*?)\n(.*?)(?=^\$ |^```)", page, re.S | re.M)
for command, shown in commands:
    printed = subprocess.run(f"{command} 2>&1", shell=True, capture_output=True, text=True).stdout
    assert re.sub(r" +$", "", printed, flags=re.M).rstrip() == shown.rstrip(), (
        f"{command} printed:\n{printed}"
    )
print(len(commands), "commands")
