"""Audits files, and requires each function to hold what its name starts with.

by_name.py SOURCE FILE...: the names are those of SOURCE.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

NAME = re.compile(r"\b((native|cas|lone|none)_[a-z_]+)\(")


def kind(sites: list[dict[str, str]]) -> str:
    if any(site["lowering"] == "cas" for site in sites):
        return "cas"
    if any(site["op"] == "cmpxchg" for site in sites):
        return "lone"
    return "native" if sites else "none"


def main(source: Path, files: list[str]) -> None:
    expected = dict(NAME.findall(source.read_text()))
    assert len(expected) > 2
    faults = []
    for file in files:
        command = ["atomtool", "audit", "--format=json", file]
        report = json.loads(subprocess.check_output(command))
        faults += [f"{file}: unread: {it['reason']}" for it in report["unread"]]
        sites = defaultdict(list)
        for site in report["sites"]:
            if name := NAME.search(site["function"] + "("):
                sites[name[1]].append(site)
        faults += [
            f"{file}: {name} is {kind(sites[name])}"
            for name, wanted in expected.items()
            if kind(sites[name]) != wanted
        ]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
