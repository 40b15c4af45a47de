"""Prints IR with each !mem.cache_hint at the end of its line, as `HINT 0: key=value`."""

import re
import sys

text = sys.stdin.read()
nodes = {
    name: body.split(", ") for name, body in re.findall(r"^(!\d+) = !\{(.*)\}$", text, re.MULTILINE)
}


def pairs(name):
    items = [re.sub(r'^!"(.*)"$', r"\1", it) for it in nodes[name]]
    return zip(items[::2], items[1::2], strict=True)


def spell(match):
    operands = (
        number.removeprefix("i32 ") + ": " + ", ".join(f"{k}={v}" for k, v in pairs(hints))
        for number, hints in pairs(match[1])
    )
    return f"{match[2]} HINT {'; '.join(operands)}"


print(re.sub(r", !mem\.cache_hint (!\d+)(.*)", spell, text))
