"""contains.py NEW OLD: fails unless the first JSON file is the second with, at most, more keys."""

import json
import sys
from pathlib import Path


def check(new, old, path):
    if isinstance(old, dict):
        for key in old:
            check(new[key], old[key], f"{path}.{key}")
    elif isinstance(old, list):
        for index, pair in enumerate(zip(new, old, strict=True)):
            check(*pair, f"{path}[{index}]")
    else:
        assert new == old, f"{path} was {old!r}, and is {new!r}"


check(*(json.loads(Path(name).read_text()) for name in sys.argv[1:]), "report")
