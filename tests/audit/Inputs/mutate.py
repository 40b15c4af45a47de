"""mutate.py COUNT FILE...: audits seeded mutants of each file, which must get a report or an error.

A crash, a panic or a hang fails, and names the mutants, which are left in the current folder.
"""

import json
import random
import subprocess
import sys
from pathlib import Path

EXTREMES = [b"\0" * 8, b"\xff" * 8, b"\xff" * 7 + b"\x7f", b"\xff\xff\xff\x7f", b"\1", b"\x80"]


def mutant(original: bytes, rng: random.Random) -> bytes:
    if rng.random() < 0.1:
        return original[: rng.randrange(len(original))]
    data = bytearray(original)
    # Headers are at the start, and an ELF file's tables at the end.
    edge = min(len(data), 2048)
    start, end = rng.choice([(0, len(data)), (0, min(edge, 128)), (len(data) - edge, len(data))])
    for _ in range(rng.choice([1, 2, 8, 64])):
        new = rng.choice([rng.choice(EXTREMES), rng.randbytes(rng.choice([1, 1, 4]))])
        at = rng.randrange(start, end) // len(new) * len(new)
        data[at : at + len(new)] = new
    return bytes(data)


def main(count: int, files: list[Path]) -> None:
    for file in files:
        rng = random.Random(file.name)
        mutants = [Path(f"{file.name}.{number}") for number in range(count)]
        for path in mutants:
            path.write_bytes(mutant(file.read_bytes(), rng))
        command: list[str | Path] = ["atomtool", "audit", "--format=json", "--listing", *mutants]
        done = subprocess.run(command, capture_output=True, timeout=60 + count)
        assert done.returncode in (0, 1), f"{file.name}.*: {done.returncode} {done.stderr[-400:]!r}"
        report = json.loads(done.stdout)
        assert report["sites"] and report["unread"], f"{file.name}.* are all sound, or none is"
        for path in mutants:
            path.unlink()


if __name__ == "__main__":
    main(int(sys.argv[1]), [Path(it) for it in sys.argv[2:]])
