"""compare.py SOURCE FLAG...: explain and audit must find the same kinds of atomic in each function
and memory space. Prints how many of each kind they agree on."""

import json
import subprocess
import sys
import tempfile
from collections import Counter

source, *flags = sys.argv[1:]
is_nvidia = any("sm_" in flag for flag in flags)
is_x86 = any("x86_64" in flag for flag in flags)
KINDS = {"cas": "loop", "source-loop": "loop", "native": "native", "llsc": "llsc"}


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def explained():
    report = json.loads(run("atomtool", "explain", source, "--format=json", "--", *flags))
    for entry in report["unread"]:
        yield entry["display_name"], entry["reason"], "doubt"
    for entry in report["atomics"] + report["accesses"]:
        kind, space = KINDS.get(entry["lowering"]), entry["space"]
        if entry in report["accesses"] and kind != "loop":
            # On x86 a sequentially consistent store or fence is made of an update.
            drains = entry["op"] in ("store", "fence") and entry["ordering"] == "seq_cst"
            kind = "native" if is_x86 and drains else None
        elif entry["lowering"] == "libcall":
            kind = "call"
        for symbol in entry["symbols"] if kind else []:
            yield symbol, space, kind
            if "and shared memory a CAS loop" in entry["reason"]:
                yield symbol, "shared", "loop"
            if "which this address never takes" in entry["reason"]:
                other = ("shared", "loop") if space == "global" else ("generic", "native")
                never_taken.add((symbol, *other))


def audited():
    with tempfile.NamedTemporaryFile() as code:
        stage = ["-S"] if is_nvidia else ["-c"]
        run("atomcxx", *flags, *stage, source, "-o", code.name)
        report = json.loads(run("atomtool", "audit", code.name, "--format=json"))
    assert not report["unread"], report["unread"]
    for site in report["sites"]:
        is_access = site["op"] in ("cmpxchg", "load", "store")
        if site["lowering"] in KINDS or (site["lowering"] == "libcall" and not is_access):
            yield site["symbol"], site["space"], KINDS.get(site["lowering"], "call")


never_taken = set()
said, found = set(explained()), set(audited())
found -= never_taken - said
# A generic instruction serves whichever memory explain knows its address to be in.
for symbol, space, kind in [site for site in found if site[1] == "generic"]:
    known = {site for site in said if (site[0], site[2]) == (symbol, kind)}
    found = found - {(symbol, space, kind)} | known if known else found
for who, extra in (("explain", said - found), ("audit", found - said)):
    for symbol, space, kind in sorted(extra, key=str):
        print(f"only {who} has a {kind} on {space} memory in {symbol}", file=sys.stderr)
counts = Counter(kind for _, _, kind in said & found)
print(*(f"{kind} {count}" for kind, count in sorted(counts.items())), sep=", ")
sys.exit(said != found)
