"""Applies the rule of LLVM's "Memory Model Relaxation Annotations" to each pair of a module's tags.

Two operations keep their happens-before order only if, for each prefix that both have, they share
a tag with it.
"""

import itertools
import re
import sys

text = sys.stdin.read()
nodes = dict(re.findall(r"^(!\d+) = !\{(.*)\}$", text, re.M))


def tags(name):
    pair = re.fullmatch(r'!"(.*)", !"(.*)"', nodes[name])
    return {pair.groups()} if pair else set().union(*map(tags, nodes[name].split(", ")))


def compatible(one, other):
    def prefixes(tags):
        return {prefix for prefix, _ in tags}

    return prefixes(one) & prefixes(other) == prefixes(one & other)


sets = [tags(name) for name in re.findall(r"!mmra (!\d+)", text)]
unordered = sum(not compatible(*pair) for pair in itertools.combinations(sets, 2))
print(f"{len(sets)} tagged, {unordered} pairs unordered")
