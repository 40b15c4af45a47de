"""Reads IR and prints, for each function that has any, its atomic instructions without operands."""

import re
import sys

ATOMIC = re.compile(r"(atomicrmw|cmpxchg|load atomic) (.*)")
WORD = re.compile(
    r"\b(?:f(?:add|sub|min|max)\w*|half|float|double|monotonic|acquire|release|acq_rel|seq_cst)\b"
    r'|syncscope\("[\w-]+"\)|!(?:atomcc|amdgpu)\.[\w.]+'
)
UNTOLD = ("!atomcc.annotated", "!atomcc.location", "!atomcc.source.loop")

for name, body in re.findall(r"^define [^@]*@(\S+?)\((.*?)^}", sys.stdin.read(), re.M | re.S):
    atomics = []
    for kind, rest in ATOMIC.findall(body):
        words = [word for word in WORD.findall(re.sub(r"%[\w.-]+", "", rest)) if word not in UNTOLD]
        words.sort(key=lambda word: word if word.startswith("!") else "")
        atomics.append(" ".join(words) if kind == "atomicrmw" else kind.split()[0])
    if atomics:
        print(f"{name}: {', '.join(atomics)};")
