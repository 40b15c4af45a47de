"""Prints explain's JSON with one line for each entry, for FileCheck."""

import json
import sys

report = json.load(sys.stdin)
assert report["version"] == 1
for it in report["atomics"]:
    words = [f"{it['file']}:{it['line']}", it["function"], it["target"], it["op"], it["type"]]
    words += [it["lowering"], it["heat"], f"via={it['wrapper']}", f"try={it['suggestion']}"]
    words += [f"rests={','.join(promise['option'] for promise in it['rests_on'])}"]
    for option in it["options"]:
        origin = "caller-" * option["from_caller"] + option["origin"]
        words += [f"{option['name']}({option['value']})@{origin}:{option['line'] or ''}"]
    print(*words, "|", it["reason"])
for it in report["hints"]:
    fate = "applied" if it["applied"] else "dropped"
    print(f"{it['file']}:{it['line']}", it["target"], it["key"], it["value"], fate, it["reason"])
for it in report["failures"]:
    print("failed", it["file"])
print("end")
