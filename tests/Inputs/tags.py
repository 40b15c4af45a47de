"""Reads IR and prints a line for each atomicrmw: its operand, then its options in sorted order.

With `__LINE__` as the operand, a test can say beside each atomic what it expects there.
A scope mark that is left in the IR is an error.
"""

import re
import sys

ir = sys.stdin.read()
if "atomcc.mark" in ir:
    sys.exit("a scope mark is left in the IR")
strings = dict(re.findall(r'^(!\d+) = !\{!"(\w+)"\}$', ir, re.M))
for operand, rest in re.findall(r"atomicrmw .*?, \w+ (\S+) (?:sync|mono|acq|rel|seq)(.*)", ir):
    tags = [
        name.removeprefix("atomcc.") + (f"={strings[node]}" if node in strings else "")
        for name, node in re.findall(r"!((?:atomcc|amdgpu)\.[\w.]+) (!\d+)", rest)
        if name not in ("atomcc.annotated", "atomcc.location")
    ]
    number = f"{float(operand):g}" if re.fullmatch(r"[\d.]+e.\d+", operand) else operand
    print(f"{number}:", *sorted(tags) or ["none"])
