"""sites.py PROFILE...: prints what each profile holds, a line for each site, without atomtool."""

import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

LINE = 64


def main() -> None:
    for path in sys.argv[1:]:
        profile = json.loads(Path(path).read_text())
        tallies = defaultdict(list)
        for unit in profile["units"]:
            for tally in unit["tallies"]:
                probe = unit["probes"][tally["probe"]]
                if probe != "loop":
                    site = probe["site"]
                    key = (Path(site["file"]).name, site["line"], site["op"], site["counts"])
                    tallies[key].append(tally)
        everyone = samples([tally for some in tallies.values() for tally in some])
        owners, neighbours = defaultdict(set), defaultdict(set)
        for thread, address, _ in everyone:
            owners[address].add(thread)
            neighbours[address // LINE].add(thread)
        print(f"profile: sites={len(tallies)} slots={len(profile['threads'])}")
        for (file, line, op, counts), own in sorted(tallies.items()):
            count, failures = (sum(tally[key] for tally in own) for key in ("count", "failures"))
            print(f"{file}:{line} {op} {counts}={count} failures={failures}", end="")
            if taken := samples(own):
                cells = {address for _, address, _ in taken}
                sharing = "none"
                if any(len(neighbours[cell // LINE]) > 1 for cell in cells):
                    sharing = "true" if any(len(owners[cell]) > 1 for cell in cells) else "false"
                unchanged = sum(is_unchanged for _, _, is_unchanged in taken) / len(taken)
                print(f" cells={len(cells)} unchanged={unchanged:.0%} sharing={sharing}", end="")
            print(f" ticks={sum(tally['ticks'] for tally in own)}")


def samples(tallies: list[dict[str, Any]]) -> list[list[int]]:
    return [sample for tally in tallies for sample in tally["samples"]]


main()
