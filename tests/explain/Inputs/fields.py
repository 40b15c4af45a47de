"""Prints the named fields of each update in explain's JSON, one update to a line."""

import json
import sys

for entry in json.load(sys.stdin)["atomics"]:
    print(*(entry[name] for name in sys.argv[1:]))
