"""Prints some fields of each site of a JSON report, in the order of the source."""

import json
import sys


def shown(value):
    if isinstance(value, dict):
        return ":".join(map(shown, value.values()))
    if isinstance(value, list):
        return " and ".join(map(shown, value))
    return f"{value:.2f}" if isinstance(value, float) else "-" if value is None else str(value)


report = json.load(sys.stdin)
assert report["version"] == 1
shares = [site["share"] for site in report["sites"]]
assert shares == sorted(shares, reverse=True) and sum(shares) < 1.000001, shares
for site in sorted(report["sites"], key=lambda it: (it["file"], it["line"], it["column"])):
    assert (site["suggestion"] is None) == (site["gain"] is None) == (site["reason"] is not None)
    assert [site["where"], site["pad"], site["reason"]].count(None) == 2, site
    print(f"{site['file']}:{site['line']}", *(shown(site[name]) for name in sys.argv[1:]))
