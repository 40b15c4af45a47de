"""What every benchmark shares: the programs, interleaved timing, and tables."""

import os
import re
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / "benches/programs"
BIN = Path(os.environ.get("ATOMCC_BIN", ROOT / "target/release")).resolve()
ATOMCC, ATOMCXX, ATOMTOOL = BIN / "atomcc", BIN / "atomcxx", BIN / "atomtool"
UPDATES_DOCS = os.environ.get("UPDATE_DOCS") == "1"


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_megabytes: float
    output: str


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def output(command: Command) -> str:
    """Runs a command that must succeed, and returns what it prints."""
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def llvm(name: str) -> Path:
    """One of the programs of the LLVM that atomcc is built on."""
    config = os.environ.get("LLVM_CONFIG", "llvm-config-22")
    return Path(output([config, "--bindir"]).strip()) / name


def crate_source(crate: str) -> Path:
    return Path(output([ROOT / "scripts/crate-source", crate]).strip())


def run_once(command: Command) -> Run:
    with tempfile.TemporaryFile("w+") as printed:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=printed)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        printed.seek(0)
        return Run(seconds, usage.ru_maxrss / 1024, printed.read())


def interleave(commands: Mapping[str, Command], rounds: int) -> dict[str, list[Run]]:
    """Runs the commands by turns, so that a slow spell of the machine falls on all alike."""
    runs: dict[str, list[Run]] = {name: [] for name in commands}
    for number in range(rounds):
        for name in reversed(list(commands)) if number % 2 else commands:
            runs[name].append(run_once(commands[name]))
    return runs


def take_turns(commands: Sequence[Command], turns: int) -> list[str]:
    """Runs programs that stop themselves before each turn and after the last, one at a time.

    Two turns lie so close together that the machine's speed is the same for both. Returns what
    each program prints.
    """

    def await_stop(process: subprocess.Popen[str]) -> None:
        found = os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED)
        require(found is not None and found.si_code == os.CLD_STOPPED, f"{process.args!r} ended")

    processes = [subprocess.Popen(it, stdout=subprocess.PIPE, text=True) for it in commands]
    try:
        for process in processes:
            await_stop(process)
        for _ in range(turns):
            for process in processes:
                process.send_signal(signal.SIGCONT)
                await_stop(process)
        for process in processes:
            process.send_signal(signal.SIGCONT)
        printed = [process.communicate()[0] for process in processes]
        require(not any(it.returncode for it in processes), f"one of {commands} failed")
        return printed
    finally:
        for process in processes:
            process.kill()


def median_seconds(runs: Iterable[Run]) -> float:
    return statistics.median(run.seconds for run in runs)


def peak_megabytes(runs: Iterable[Run]) -> float:
    return statistics.median(run.peak_megabytes for run in runs)


def show_times(seconds: Iterable[float]) -> str:
    """The median, and half the distance between the quartiles as a share of it."""
    low, median, high = statistics.quantiles(seconds, n=4, method="inclusive")
    value = f"{median:.2f} s" if median >= 1 else f"{median * 1000:.1f} ms"
    return f"{value} ±{(high - low) / 2 / median:.0%}"


def at_most(ratio: float, goal: float) -> str:
    return f"{ratio:.2f}x ({'within' if ratio <= goal else 'MISSES'} {goal:g}x)"


def at_least(ratio: float, goal: float) -> str:
    return f"{ratio:.2f}x ({'meets' if ratio >= goal else 'MISSES'} {goal:g}x)"


def require(condition: bool, otherwise: str) -> None:
    """A time is worth nothing if the result is wrong."""
    if not condition:
        raise SystemExit(f"benchmark failed: {otherwise}")


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Prints Markdown, aligned for a terminal."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    print(f"\n{title}\n")
    for row in (header, ["-" * width for width in widths], *rows):
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        print("|", " | ".join(cells), "|", flush=True)


def publish(table: Table) -> None:
    """Prints a table. If asked, it also replaces the one under its title in the docs."""
    print_table(table.title, table.header, table.rows)
    if UPDATES_DOCS:
        page = ROOT / "docs/performance.md"
        lines = [f"| {' | '.join(row)} |\n" for row in (table.header, *table.rows)]
        lines.insert(1, "|---" * len(table.header) + "|\n")
        old = rf"(?<=# {re.escape(table.title)}\n\n)(\|.*\n)+"
        text, count = re.subn(old, lambda _: "".join(lines), page.read_text())
        require(count == 1, f"{page} has no table under '{table.title}'")
        page.write_text(text)
