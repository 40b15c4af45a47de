"""Every compound operator on every kind of `_Atomic` object, against GCC.

`write` prints a program with one function for each case, which prints what each gives.
`judge GCC CLANG REPORT` takes two outputs of it, and checks that the report has a finding for just
the cases in which they differ.
"""

import json
import sys
from itertools import product
from pathlib import Path

OBJECTS = ["bool", "signed char", "unsigned char", "short", "int", "unsigned", "long", "double"]
OPERANDS = ["bool", "int", "unsigned", "long", "float", "double", "long double"]
OPERATORS = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"]
CONSTANTS = [("int", "+", "-6.0"), ("int", "-", "2.5"), ("int", "+", "3.0"), ("short", "-", "1.0f")]


def is_floating(name):
    return "float" in name or "double" in name


def values(name):
    if name == "bool":
        return [0, 1]
    if is_floating(name):
        return [-6, -2.5, -0.5, 0.25, 2.5]
    return [0, 1, 2, 7, 11, 20] + ([] if "unsigned" in name else [-1, -7, -20])


def is_defined(cell, operand, operator, old, by):
    if operator in ("/", "%") and by == 0:
        return False
    if operator in ("<<", ">>"):
        return 0 <= by < 8 and (old >= 0 or operator == ">>")
    if is_floating(operand) and "unsigned" in cell:
        return {"+": old + by, "-": old - by, "*": old * by, "/": old / by}[operator] > -1
    return True


def cases():
    """The object's type, the operand's, the expression, and the pairs of values to try."""
    for cell, operand, operator in product(OBJECTS, OPERANDS, OPERATORS):
        if operator in "+-*/" or not (is_floating(cell) or is_floating(operand)):
            pairs = product(values(cell), values(operand))
            pairs = [it for it in pairs if is_defined(cell, operand, operator, *it)]
            yield cell, operand, f"*p {operator}= by", pairs
    for cell, operator, constant in CONSTANTS:
        yield cell, "int", f"*p {operator}= {constant}", [(old, 0) for old in values(cell)]
    yield "__int128", "double", "*p += by", [(10, -2.5), (-20, 0.25)]
    yield "volatile int", "double", "*p += by", [(10, -2.5), (-20, 0.25)]


def write():
    print("#include <stdbool.h>\n#include <stdio.h>")
    print("#ifndef ASK\n#define ASK\n#endif")
    tests = []
    for number, (cell, operand, expression, pairs) in enumerate(cases()):
        plain = cell.removeprefix("volatile ")
        pointer = f"{cell.removesuffix(plain)}_Atomic({plain}) *"
        # A wrong _Bool shows in its byte.
        stored = "*(volatile char *)&cell" if cell == "bool" else "cell"
        rows = ", ".join(f"{{{old}, {by}}}" for old, by in pairs)
        print(f"""
__attribute__((noinline)) double case{number}({pointer}p, {operand} by) {{ ASK
  return ({plain})({expression});
}}
void test{number}(void) {{
  static const double pairs[][2] = {{{rows}}};
  printf("case{number} {cell}, {operand}, {expression}:");
  for (int i = 0; i < {len(pairs)}; i++) {{
    {plain} cell = ({plain})pairs[i][0];
    double result = case{number}(({pointer})&cell, ({operand})pairs[i][1]);
    printf(" %g,%g", result, (double){stored});
  }}
  puts("");
}}""")
        tests.append(f"test{number}();")
    print("int main(void) {", *tests, "}")


def judge(right, stock, report):
    pairs = zip(right.splitlines(), stock.splitlines(), strict=True)
    wrong = {one.split()[0] for one, other in pairs if one != other}
    entries = json.loads(report)["atomics"]
    findings = [(it["function"], one["name"]) for it in entries for one in it["findings"]]
    found = {function for function, name in findings if name == "miscompiled"}
    titles = [line.split(":")[0] for line in right.splitlines()]
    for verdict, names in [("missed", wrong - found), ("falsely reported", found - wrong)]:
        assert not names, (verdict, [it for it in titles if it.split()[0] in names])
    assert len(entries) == len(titles), "not one entry for each case"
    print(f"{len(wrong)} of {len(titles)} are miscompiled")


if sys.argv[1] == "write":
    write()
else:
    judge(*(Path(name).read_text() for name in sys.argv[2:]))
