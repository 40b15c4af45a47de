"""expect.py SOURCE... -- COMMAND...

Runs a program built with -fatomic-check. Fails unless it reports just what its sources say, each
once, and exits to match. A pragma that is to be reported ends in `// promise NAME`. Each line that
may be reported for it ends in `// breaks NAME`.
"""

import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

REPORT = re.compile(r"^atomcc: (\S+): broken promise '(.*?)': .*\n  (\S+): promised here$", re.M)


def main() -> int:
    split = sys.argv.index("--")
    promises: dict[str, tuple[str, str]] = {}
    breaches = defaultdict(set)
    for source in map(Path, sys.argv[1:split]):
        for number, line in enumerate(source.read_text().splitlines(), 1):
            place = f"{source.name}:{number}"
            if found := re.search(r"// promise (\S+)$", line):
                promises[place] = found[1], line
            if found := re.search(r"// breaks (\S+)$", line):
                breaches[found[1]].add(place)

    ran = subprocess.run(sys.argv[split + 1 :], stderr=subprocess.PIPE, text=True, timeout=120)
    faults = []
    reports = REPORT.findall(ran.stderr)
    unreported = dict(promises)
    for access, option, pragma in reports:
        name, line = unreported.pop(Path(pragma).name, (None, ""))
        if Path(access).name not in breaches[name] or option not in line:
            faults.append(f"{access} was wrongly reported, for {option} at {pragma}")
    faults += [f"{place}: '{name}' was not reported" for place, (name, _) in unreported.items()]
    if ran.stderr.count("atomcc:") != len(reports):
        faults.append("there is another message")
    if ran.returncode != (66 if promises else 0):
        faults.append(f"the status is {ran.returncode}")
    if faults:
        print(ran.stderr, *faults, sep="\n", file=sys.stderr)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
