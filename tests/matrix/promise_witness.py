"""Checks the promises that an atomic is said to rest on, by compiling it with every set of them.

It rests on a promise if some set gives the same atomic instructions as all do, and no longer does
without that one.
"""

import re
import sys
from collections.abc import Iterator

import batches
from backend import INSTRUCTION, Backend, Module, Outcome
from cases import Case
from lowering import lower


def check(backend: Backend, batch: list[batches.Fields]) -> Iterator[str]:
    variants = [(witness, variant) for witness in batch for variant in witness["variants"]]
    cases = [Case.parse(variant["case"]) for _, variant in variants]
    source = Module.of(cases)
    ours = [number for number, (witness, _) in enumerate(variants) if witness["by_atomcc"]]
    outcomes = backend.compile(source.only([it for it in source.functions if it not in ours]))
    if ours:
        outcomes |= backend.compile(lower(source.only(ours), backend.processor)[0])
    for witness in batch:
        own = {
            frozenset(variant["promises"]): number
            for number, (owner, variant) in enumerate(variants)
            if owner is witness
        }
        code = {made: mnemonics(outcomes[number]) for made, number in own.items()}
        every = max(code, key=len)
        same = [made for made in code if code[made] == code[every]]
        needed = {it for made in same for it in made if made - {it} not in same}
        if needed != set(witness["rests_on"]):
            maker = "atomcc" if witness["by_atomcc"] else "llc"
            yield f"{cases[own[every]]}: {maker} needs {sorted(needed)}, not {witness['rests_on']}"


def mnemonics(outcome: Outcome) -> set[str]:
    lines = [line for line in outcome.assembly.splitlines() if INSTRUCTION.match(line)]
    return {re.split(r"\s", line.strip())[0] for line in lines}


if __name__ == "__main__":
    sys.exit(batches.run(__doc__, check))
