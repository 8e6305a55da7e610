"""Timing a command as a user would run it."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

HELDOUT = [str(Path(sys.executable).with_name("heldout"))]
NBGRADER = [str(Path(sys.executable).with_name("nbgrader"))]


@dataclass(frozen=True)
class Measured:
    """`megabytes` is the peak resident memory of the command's own process."""

    seconds: float
    megabytes: float


def use_two_cores() -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])


def measure(*commands: list[str], cwd: Path) -> Measured:
    """Runs the commands side by side, until all have ended."""
    started, peak = time.perf_counter(), 0
    quiet = subprocess.DEVNULL
    processes = [psutil.Popen(command, cwd=cwd, stdout=quiet, stderr=quiet) for command in commands]
    for process in processes:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(min(0.1, 0.002 + (time.perf_counter() - started) / 200))
        if process.returncode:
            raise SystemExit(f"{process.args} failed")
    return Measured(time.perf_counter() - started, peak / 2**20)


def heldout(cwd: Path, *arguments: object) -> Measured:
    return measure([*HELDOUT, *map(str, arguments)], cwd=cwd)


def report(label: str, figure: str) -> None:
    print(f"{label:<64}{figure}", flush=True)
