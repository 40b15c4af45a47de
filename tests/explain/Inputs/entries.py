"""Prints every list of explain's JSON with one line for each entry, for FileCheck."""

import json
import sys

report = json.load(sys.stdin)
lists = ("atomics", "accesses", "unread")
entries = [(entry["line"], name, entry) for name in lists for entry in report[name]]
for line, name, entry in sorted(entries, key=lambda row: row[:2]):
    parts = [entry.get(key) for key in ("op", "type", "lowering", "ordering", "scope", "space")]
    parts += [f"!{finding['name']}" for finding in entry.get("findings", [])]
    parts += [f"try={entry['suggestion']}" if entry.get("suggestion") else None]
    chain = " > ".join(callee["function"] for callee in entry["chain"])
    where = f"{entry['file'].rsplit('/')[-1]}:{line} {name}"
    print(where, *filter(None, parts), f"in {entry['display_name']} [{chain}] |", entry["reason"])
print("no more entries")
