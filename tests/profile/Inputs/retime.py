"""Gives a real profile made-up times, so that the advice depends on no clock.

Usage: retime.py PROFILE ATOMIC_NS OTHER_MS [FIELD=JSON...]. Every atomic takes that long, its probe
a little more, and each thread does that much other work. Counts and addresses stay. A field is the
process's or a thread's.
"""

import json
import sys
from pathlib import Path

TICK = 10_000
PROBE_NS = 0.5

path, atomic, other, *fields = sys.argv[1:]
profile = json.loads(Path(path).read_text())
threads = profile["threads"]
for thread in threads:
    thread["ticks"] = int(float(other) * 1e6 / TICK)
for unit in profile["units"]:
    for tally in unit["tallies"]:
        probe = unit["probes"][tally["probe"]]
        site = {} if probe == "loop" else probe["site"]
        takes_time = bool(site) and site["counts"] != "gathered" and not site.get("skips")
        tally["ticks"] = int(takes_time * tally["count"] * (float(atomic) + PROBE_NS) / TICK)
        threads[tally["thread"]]["ticks"] += tally["ticks"]
for thread in threads:
    thread.update(cpu_ns=thread["ticks"] * TICK, sampled_ns=thread["ticks"] * TICK, waited_ns=0)
times = [thread["cpu_ns"] for thread in threads]
profile.update(cpu_ns=sum(times), wall_ns=max(times), processors=len(times), atomic_ps=2000)
for name, value in (field.split("=") for field in fields):
    for owner in [profile] if name in profile else threads:
        owner[name] = json.loads(value)
json.dump(profile, sys.stdout)
